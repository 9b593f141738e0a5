#include "core/table/number.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_DIGITS = 40,
    MAX_EXPONENT = 300,
    MAX_PADDING = 20 /* more zeros than this are written as an exponent */
};

/* 0.DIGITS times ten to the `point`, with no zero at either end of the digits. */
typedef struct {
    bool negative;
    char digits[MAX_DIGITS];
    int count, point;
} Decimal;

static bool digit_at(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

size_t number_sign_size(Bytes text) {
    static const char minus[] = "\u2212";
    if (text.size && (*text.data == '-' || *text.data == '+'))
        return 1;
    size_t size = sizeof minus - 1;
    return text.size >= size && memcmp(text.data, minus, size) == 0 ? size : 0;
}

/* Returns whether it is a minus. */
static bool skip_sign(const char **at, const char *end) {
    size_t size = number_sign_size((Bytes){*at, (size_t)(end - *at)});
    bool negative = size && **at != '+';
    *at += size;
    return negative;
}

static bool read_digits(const char **at, const char *end, bool whole, Decimal *decimal) {
    const char *next = *at;
    int count = decimal->count;
    for (; count == 0 && next < end && *next == '0'; next++)
        decimal->point -= !whole;
    for (; count < MAX_DIGITS && digit_at(next, end); next++)
        decimal->digits[count++] = *next;
    decimal->point += whole ? count - decimal->count : 0;
    decimal->count = count;
    *at = next;
    return !digit_at(next, end);
}

static bool read_exponent(const char **at, const char *end, Decimal *decimal) {
    bool negative = skip_sign(at, end);
    const char *first = *at;
    int exponent = 0;
    for (; digit_at(*at, end) && exponent <= MAX_EXPONENT; ++*at)
        exponent = 10 * exponent + (**at - '0');
    decimal->point += negative ? -exponent : exponent;
    return *at > first;
}

static bool decimal_parse(Bytes text, Decimal *decimal) {
    const char *at = text.data;
    const char *end = at + text.size;
    *decimal = (Decimal){.negative = skip_sign(&at, end)};
    if (!digit_at(at, end) && !(at < end && *at == '.' && digit_at(at + 1, end)))
        return false;
    if ((*at == '0' && digit_at(at + 1, end)) || !read_digits(&at, end, true, decimal))
        return false;
    if (at < end && *at == '.' && (at++, !read_digits(&at, end, false, decimal)))
        return false;
    if (at < end && (*at == 'e' || *at == 'E') && (at++, !read_exponent(&at, end, decimal)))
        return false;
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
    return at == end && abs(decimal->point) <= MAX_EXPONENT;
}

static void decimal_print(const Decimal *decimal, char *out) {
    if (decimal->count == 0) {
        memcpy(out, "0", sizeof "0");
        return;
    }
    bool plain = decimal->point > -MAX_PADDING && decimal->point <= decimal->count + MAX_PADDING;
    int point = plain ? decimal->point : 1;
    if (decimal->negative)
        *out++ = '-';
    for (int at = point > 0 ? 0 : point - 1; at < decimal->count || at < point; at++) {
        if (at == point)
            *out++ = '.';
        *out++ = (char)(at >= 0 && at < decimal->count ? decimal->digits[at] : '0');
    }
    *out = '\0';
    if (!plain)
        snprintf(out, sizeof "e+2147483648", "e%+d", decimal->point - 1);
}

/* Up to 15 digits and a power of ten up to 22 are both exact, so one operation rounds rightly. */
static double decimal_value(const Decimal *decimal) {
    int exponent = decimal->point - decimal->count;
    if (decimal->count == 0 || decimal->count > 15 || abs(exponent) > 22) {
        Number number;
        decimal_print(decimal, number.text);
        return strtod(number.text, NULL);
    }
    int64_t whole = 0;
    double power = 1;
    for (int at = 0; at < decimal->count; at++)
        whole = 10 * whole + (decimal->digits[at] - '0');
    for (int left = abs(exponent); left > 0; left--)
        power *= 10;
    double value = exponent < 0 ? (double)whole / power : (double)whole * power;
    return decimal->negative ? -value : value;
}

bool number_parse(Bytes text, Number *number) {
    Decimal decimal;
    if (!decimal_parse(text, &decimal))
        return false;
    decimal_print(&decimal, number->text);
    number->value = decimal_value(&decimal);
    return true;
}

bool number_read(Bytes text, double *value) {
    Decimal decimal;
    if (!decimal_parse(text, &decimal))
        return false;
    *value = decimal_value(&decimal);
    return true;
}

Number number_of(double value) {
    Number number = {.value = value};
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            break;
    }
    (void)number_parse(bytes_of(number.text), &number);
    return number;
}
