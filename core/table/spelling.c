#include "core/table/spelling.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

#include "core/table/number.h"

enum {
    MAX_SHOWN = 80,
    MAX_PLAIN_DIGITS = 20, /* a longer whole number may be written with an exponent */
};

/* The size of the character at `at` if it is white space, else 0. */
static size_t space_at(const char *at, const char *end) {
    if ((uint8_t)*at < 0x80)
        return *at == ' ' || (*at >= '\t' && *at <= '\r');
    ucs4_t character;
    size_t size = (size_t)u8_mbtouc(&character, (const uint8_t *)at, (size_t)(end - at));
    bool invisible = character == 0x200B || character == 0xFEFF;
    return invisible || uc_is_property_white_space(character) ? size : 0;
}

Bytes spelling_trim(Bytes text) {
    const char *start = text.data;
    const char *end = start + text.size;
    for (size_t size; start < end && (size = space_at(start, end)) > 0;)
        start += size;
    while (start < end) {
        const char *last = end - 1;
        while (last > start && (*last & 0xC0) == 0x80)
            last--;
        if (last + space_at(last, end) != end)
            break;
        end = last;
    }
    return (Bytes){start, (size_t)(end - start)};
}

static bool is_ascii(Bytes text) {
    uint8_t bits = 0;
    for (size_t at = 0; at < text.size; at++)
        bits |= (uint8_t)text.data[at];
    return bits < 0x80;
}

static Status ascii_key(Task *task, Bytes text, bool fold, Bytes *key) {
    Text copy = {0};
    TRY(text_append(task, &copy, text));
    for (size_t at = 0; fold && at < copy.count; at++)
        if (copy.items[at] >= 'A' && copy.items[at] <= 'Z')
            copy.items[at] += 'a' - 'A';
    *key = text_bytes(&copy);
    return STATUS_OK;
}

static Status unicode_key(Task *task, Bytes text, bool fold, uninorm_t form, Bytes *key) {
    const uint8_t *source = (const uint8_t *)text.data;
    uint8_t *normal = fold ? u8_casefold(source, text.size, NULL, form, NULL, &key->size)
                           : u8_normalize(form, source, text.size, NULL, &key->size);
    NEED(task, normal);
    Status status = string_copy(task, (Bytes){(const char *)normal, key->size}, &key->data);
    free(normal);
    return status;
}

Status spelling_compose(Task *task, Bytes text, Bytes *composed) {
    *composed = text;
    return is_ascii(text) ? STATUS_OK : unicode_key(task, text, false, UNINORM_NFC, composed);
}

Status spelling_key(Task *task, Bytes text, bool fold, Bytes *key) {
    Number number;
    if (number_parse(text, &number))
        return ascii_key(task, bytes_of(number.text), false, key);
    return is_ascii(text) ? ascii_key(task, text, fold, key)
                          : unicode_key(task, text, fold, UNINORM_NFC, key);
}

bool spelling_is_key(Bytes text) {
    bool digits = text.size <= MAX_PLAIN_DIGITS;
    for (size_t at = 0; digits && at < text.size; at++)
        digits = text.data[at] >= '0' && text.data[at] <= '9';
    return digits || (is_ascii(text) && !number_read(text, &(double){0}));
}

Status spelling_skeleton(Task *task, Bytes text, Bytes *skeleton) {
    TRY(is_ascii(text) ? ascii_key(task, text, true, &text)
                       : unicode_key(task, text, true, UNINORM_NFKC, &text));
    while (text.size > 1 && text.data[text.size - 1] == '.')
        text.size--;
    while (text.size > 1 && text.data[0] == '0' && text.data[1] >= '0' && text.data[1] <= '9')
        text = (Bytes){text.data + 1, text.size - 1};
    char *kept;
    ALLOC_RAW(task, kept, text.size);
    *skeleton = (Bytes){kept, 0};
    for (size_t at = 0; at < text.size; at++)
        if (text.data[at] != ' ' && text.data[at] != '_')
            kept[skeleton->size++] = text.data[at];
    return STATUS_OK;
}

/* A run of letters. */
typedef struct {
    size_t length;
    bool regular; /* all letters after the first are in one case */
    bool alleles; /* one letter repeated, or letters in pairs: AAA, aabb */
} Run;

static Run read_run(const uint8_t **at, const uint8_t *end) {
    Run run = {.regular = true};
    bool repeated = true, paired = true;
    for (ucs4_t letter, previous = 0; *at < end; previous = letter, run.length++) {
        *at += u8_mbtouc(&letter, *at, (size_t)(end - *at));
        if (!uc_is_alpha(letter))
            break;
        bool same = uc_tolower(letter) == uc_tolower(previous);
        repeated &= same || run.length == 0;
        paired &= same || run.length % 2 == 0;
        run.regular &= run.length < 2 || uc_is_upper(letter) == uc_is_upper(previous);
    }
    run.alleles = repeated || (paired && run.length % 2 == 0);
    return run;
}

static bool is_short_word(Bytes text) {
    static const char *const words[] = {"no", "ok", "on", "up", "ja", "si", "sí",
                                        "sì", "da", "ne", "ei", "да", "ні"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        int order;
        if (u8_casecmp((const uint8_t *)text.data, text.size, (const uint8_t *)words[i],
                       strlen(words[i]), NULL, UNINORM_NFC, &order) == 0 &&
            order == 0)
            return true;
    }
    return false;
}

bool spelling_is_word(Bytes text) {
    const uint8_t *at = (const uint8_t *)text.data;
    for (const uint8_t *end = at + text.size; at < end;) {
        Run run = read_run(&at, end);
        if (!run.alleles && run.length >= (run.regular ? 3 : 5))
            return true;
    }
    return is_short_word(text);
}

Status spelling_check(Task *task, Bytes text) {
    if (memchr(text.data, '\0', text.size))
        return FAIL(task, INVALID,
                    "The text holds a NUL byte. Remove it or, if the file is UTF-16 (Excel's "
                    "\"Unicode Text\"), add ?charset=utf-16.");
    if (!is_ascii(text) && u8_check((const uint8_t *)text.data, text.size))
        return FAIL(task, INVALID,
                    "The text is not UTF-8. Name its encoding with ?charset=: Excel's \"CSV\" "
                    "needs charset=windows-1252 (in western languages; charset=macintosh from an "
                    "older Mac), and its \"Unicode Text\" charset=utf-16.");
    return STATUS_OK;
}

int spelling_shown_size(Bytes text) {
    size_t size = MIN(text.size, MAX_SHOWN);
    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    return (int)size;
}
