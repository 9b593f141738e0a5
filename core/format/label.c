#include "core/format/label.h"

#include <stdlib.h>
#include <unistr.h>

#define DIGITS "0123456789"

static const char EMPTY[] = "_x0000_";

static const char KEYWORDS[] =
    LABEL_STAND_IN " network variable probability property type discrete table default net node "
                   "potential states data experience label ID class instance continuous decision "
                   "utility function";

static bool is_letter(ucs4_t c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool is_digit(ucs4_t c) {
    return c >= '0' && c <= '9';
}

/* The length of the escape that starts the string, or 0. */
static size_t escape_at(const char *at, ucs4_t *character) {
    if (at[0] != '_' || at[1] != 'x')
        return 0;
    size_t digits = strspn(at + 2, DIGITS "ABCDEF");
    if (digits < 4 || digits > 6)
        return 0;
    *character = (ucs4_t)strtoul(at + 2, NULL, 16);
    return digits + 3;
}

/* pyAgrum reads 12 and 1_a as words, but takes 1.5, 1-2 and 1e for broken numbers. */
static bool starts_state_with_number(const char *text) {
    size_t sign = *text == '-', digits = strspn(text + sign, DIGITS);
    char next = text[sign + digits];
    bool word = next == '_' || (is_letter((unsigned char)next) && (next | 0x20) != 'e');
    return digits && (!next || (!sign && word));
}

static bool is_plain(const char *text, const char *at, ucs4_t c, LabelStyle style) {
    ucs4_t escaped;
    if (escape_at(at, &escaped))
        return false;
    if (at == text && (style == LABEL_QUOTED_STATE ? strcmp(text, LABEL_STAND_IN) == 0
                                                   : words_contain(KEYWORDS, " ", text)))
        return false;
    if (is_letter(c) || c == '_')
        return true;
    if (style == LABEL_NAME)
        return at > text && is_digit(c);
    if (style == LABEL_BARE_STATE)
        return at > text ? is_digit(c) || c == '.' || c == '-' : starts_state_with_number(text);
    /* bnlearn trims states, and takes "node A" for a declaration wherever it stands. */
    if (c == ' ')
        return at > text && at[1] && at[-1] != ' ' &&
               (at - text < 4 || strncmp(at - 4, "node", 4) != 0);
    return c > ' ' && c < 0x7F && !strchr("\"%\\(){}", (int)c);
}

Status label_escape(Task *task, const char *text, LabelStyle style, const char **label) {
    Text out = {0};
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        ucs4_t c;
        int size = u8_mbtouc(&c, (const uint8_t *)at, (size_t)(end - at));
        if (is_plain(text, at, c, style))
            TRY(text_append(task, &out, (Bytes){at, 1}));
        else
            TRY(text_printf(task, &out, "_x%04X_", c));
        at += size;
    }
    *label = out.count ? out.items : EMPTY;
    return STATUS_OK;
}

Status label_unescape(Task *task, Bytes label, const char **text) {
    if (memchr(label.data, 0, label.size) || u8_check((const uint8_t *)label.data, label.size))
        return FAIL(task, MALFORMED, "A name is not valid UTF-8. Save the file as UTF-8.");
    TRY(string_copy(task, label, text));
    char *out = (char *)*text;
    for (const char *at = strcmp(*text, EMPTY) == 0 ? "" : *text; *at;) {
        ucs4_t c = 0;
        size_t size = escape_at(at, &c);
        int written = c && at[size - 1] == '_' ? u8_uctomb((uint8_t *)out, c, 4) : 0;
        if (written > 0) {
            out += written;
            at += size;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    return STATUS_OK;
}
