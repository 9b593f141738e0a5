#include "core/table/hints.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_UNIT = 8
};

typedef struct {
    char text[16]; /* in lower case; empty if it is longer */
} Word;

/* The last word before `*end`, which moves to its start. Words are split at anything but a letter,
 * and where camel case has a hump. */
static Word word_before(const char *name, size_t *end) {
    const unsigned char *text = (const unsigned char *)name;
    size_t stop = *end;
    while (stop > 0 && text[stop - 1] < 0x80 && !isalpha(text[stop - 1]))
        stop--;
    size_t start = stop;
    while (start > 0 && (isalpha(text[start - 1]) || text[start - 1] >= 0x80) &&
           !(start < stop && isupper(text[start]) && islower(text[start - 1])))
        start--;
    Word word = {{0}};
    for (size_t i = 0; stop - start < sizeof word.text && start + i < stop; i++)
        word.text[i] = (char)tolower(text[start + i]);
    *end = start;
    return word;
}

static bool is_among(Word word, const char *words) {
    return words_contain(words, " ", word.text);
}

NameHint hint_of_name(const char *name) {
    static const char owners[] = "patient pat subject participant respondent record case study "
                                 "hospital chart nhs account customer";
    static const char *const words[] = {
        [HINT_SERIAL] = "no nr num number key index row record patient subject case visit time",
        [HINT_CODE] = "code zip zipcode postcode phone",
        [HINT_DATE] = "date datetime timestamp dob dt birthdate birthday datum fecha",
        [HINT_IDENTIFIER] = "id uuid guid mrn ssn patientid subjectid recordid identifier unnamed",
    };
    size_t end = strlen(name);
    Word last = word_before(name, &end), first = last;
    bool alone = end == 0;
    if (alone ? is_among(last, "patient subject participant respondent")
              : is_among(last, "no nr num number") && is_among(word_before(name, &end), owners))
        return HINT_CODE;
    NameHint hint = HINT_IDENTIFIER;
    while (hint != HINT_NONE && !is_among(last, words[hint]))
        hint--;
    while (end > 0)
        first = word_before(name, &end);
    return hint < HINT_DATE && is_among(first, "date datum fecha") ? HINT_DATE : hint;
}

bool hint_is_day_number(double value) {
    enum {
        SERIAL_2010 = 40179,
        SERIAL_2040 = 51136
    };
    if (value >= SERIAL_2010 && value < SERIAL_2040)
        return true;
    if (value < 19000101 || value > 20991231)
        return false;
    int month = (int)value / 100 % 100, day = (int)value % 100;
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

bool hint_is_placeholder(const char *state) {
    static const char *const words[] = {".",       "-",       "--",    "\u2013", "\u2014",
                                        "n.a.",    "n/a",     "null",  "(null)", "(blank)",
                                        "#DIV/0!", "#VALUE!", "#REF!", "#NUM!",  "#NAME?",
                                        "#NV",     "-99",     "-999",  "-9999"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(state, words[i]) == 0)
            return true;
    return strcmp(state, "na") == 0;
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
