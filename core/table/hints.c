#include "core/table/hints.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_UNIT = 8
};

/* Words are split at anything but a letter, and where camel case has a hump. */
static void last_word(const char *name, char *word, size_t capacity) {
    const unsigned char *text = (const unsigned char *)name;
    size_t end = strlen(name);
    while (end > 0 && text[end - 1] < 0x80 && !isalpha(text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && (isalpha(text[start - 1]) || text[start - 1] >= 0x80) &&
           !(start < end && isupper(text[start]) && islower(text[start - 1])))
        start--;
    size_t size = end - start < capacity ? end - start : 0;
    for (size_t i = 0; i < size; i++)
        word[i] = (char)tolower(text[start + i]);
    word[size] = '\0';
}

NameHint hint_of_name(const char *name) {
    static const char *const words[] = {
        [HINT_SERIAL] = "no nr num number key index row record patient subject case visit time",
        [HINT_CODE] = "code zip zipcode postcode phone",
        [HINT_DATE] = "date datetime timestamp dob",
        [HINT_IDENTIFIER] = "id uuid guid mrn ssn patientid subjectid recordid identifier",
    };
    char word[16];
    last_word(name, word, sizeof word);
    NameHint hint = HINT_IDENTIFIER;
    while (hint != HINT_NONE && !(*word && words_contain(words[hint], " ", word)))
        hint--;
    return hint;
}

static bool skip_month(const char **at) {
    for (const char *month = "janfebmaraprmayjunjulaugsepoctnovdec"; *month; month += 3) {
        if ((**at | 0x20) == *month && strncasecmp(*at, month, 3) == 0) {
            while (isalpha((unsigned char)**at))
                ++*at;
            return true;
        }
    }
    return false;
}

/* Writes the outline of the text's start: n for one or two digits, y for four, m for a month's
 * name, and separators as they are. It stops at anything else. */
static void outline(const char *at, char *shape, size_t capacity) {
    for (char *end = shape + capacity - 1; shape < end; shape++) {
        size_t digits = strspn(at, "0123456789");
        if (digits == 1 || digits == 2 || digits == 4) {
            *shape = digits == 4 ? 'y' : 'n';
            at += digits;
        } else if (*at && strchr("-/.:, ", *at)) {
            *shape = *at++;
        } else if (isalpha((unsigned char)*at) && skip_month(&at)) {
            *shape = 'm';
        } else {
            break;
        }
    }
    *shape = '\0';
}

bool hint_is_date(Bytes text) {
    static const char *const dates[] = {"y-n-n", "y/n/n", "y.n.n", "n/n/y",  "n.n.y", "n-n-y",
                                        "n m y", "n-m-y", "n-m-n", "m n, y", "m n y", "n:n:n"};
    char shape[8];
    outline(text.data, shape, sizeof shape);
    for (size_t i = 0; shape[0] && i < COUNT_OF(dates); i++)
        if (strncmp(shape, dates[i], strlen(dates[i])) == 0)
            return true;
    /* 1/2/3 may be a list, but 1/31/24 has a year of two digits. */
    return text.size >= sizeof "1/2/24" - 1 && strncmp(shape, "n/n/n", 5) == 0 && shape[5] != '/';
}

bool hint_is_quantity(Bytes text) {
    static const char *const currencies[] = {"$", "€", "£", "¥"};
    const char *start = text.data + (*text.data == '-'), *at = start;
    for (size_t i = 0; at == start && i < COUNT_OF(currencies); i++)
        if (strncmp(at, currencies[i], strlen(currencies[i])) == 0)
            at += strlen(currencies[i]);
    bool priced = at > start;
    if (!isdigit((unsigned char)at[priced && (*at == '-' || *at == ' ')]))
        return false;
    at += 1 + strspn(at + 1, "0123456789.,");
    if (priced || !*at)
        return priced && !*at;
    /* 12A and 3b are codes, and 12 Main St is an address. */
    bool apart = *at == ' ' || *at == '%' || (unsigned char)*at >= 0x80;
    const char *unit = at + (*at == ' ');
    size_t size = strcspn(unit, " 0123456789");
    return !unit[size] && size <= LONGEST_UNIT &&
           (apart || (size > 1 && islower((unsigned char)*unit)));
}
