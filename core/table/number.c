#include "core/table/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_DIGITS = 40,
    QUICK_DIGITS = 19, /* they fit 64 bits */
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

/* whole / 10^places, rightly rounded. */
static double divide(uint64_t whole, size_t places) {
    static const uint64_t tens[QUICK_DIGITS + 1] = {1U,
                                                    10U,
                                                    100U,
                                                    1000U,
                                                    10000U,
                                                    100000U,
                                                    1000000U,
                                                    10000000U,
                                                    100000000U,
                                                    1000000000U,
                                                    10000000000U,
                                                    100000000000U,
                                                    1000000000000U,
                                                    10000000000000U,
                                                    100000000000000U,
                                                    1000000000000000U,
                                                    10000000000000000U,
                                                    100000000000000000U,
                                                    1000000000000000000U,
                                                    10000000000000000000U};
    if (whole >> 53 == 0) /* both are exact, so one operation rounds rightly */
        return (double)(int64_t)whole / (double)tens[places];
    /* A quotient of 63 or 64 bits, whose last says whether anything was left over. */
    int shift = 63 + __builtin_clzll(whole) - __builtin_clzll(tens[places]);
    unsigned __int128 scaled = (unsigned __int128)whole << shift;
    uint64_t quotient = (uint64_t)(scaled / tens[places]);
    quotient |= (unsigned __int128)quotient * tens[places] != scaled;
    return ldexp((double)quotient, -shift);
}

static const char *add_digits(const char *at, const char *end, uint64_t *whole) {
    for (; digit_at(at, end); at++)
        *whole = 10 * *whole + (uint64_t)(*at - '0');
    return at;
}

/* Most numbers are a few digits, with perhaps a minus and a point. */
static bool read_quickly(Bytes text, double *value) {
    const char *end = text.data + text.size, *start = text.data + (text.size && *text.data == '-');
    uint64_t whole = 0;
    const char *point = add_digits(start, end, &whole), *stop = point;
    if (point < end && *point == '.')
        stop = add_digits(point + 1, end, &whole);
    size_t places = (size_t)(stop - point) - (stop > point), before = (size_t)(point - start);
    if (stop < end || before == 0 || (*start == '0' && before > 1) ||
        places + before - (*start == '0') > QUICK_DIGITS)
        return false;
    double size = divide(whole, places);
    *value = start > text.data && whole ? -size : size;
    return true;
}

bool number_parse(Bytes text, Number *number) {
    Decimal decimal;
    if (!decimal_parse(text, &decimal))
        return false;
    decimal_print(&decimal, number->text);
    if (!read_quickly(bytes_of(number->text), &number->value))
        number->value = strtod(number->text, NULL);
    return true;
}

bool number_read(Bytes text, double *value) {
    if (read_quickly(text, value))
        return true;
    Number number;
    if (!number_parse(text, &number))
        return false;
    *value = number.value;
    return true;
}

/* The nearest decimal with this many places, if it reads back as the value. Scaled by 5^places, the
 * value's bits and the gap to its neighbours are whole numbers, so nothing is rounded. */
static bool decimal_with_places(double value, int places, Decimal *decimal) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53), gap = 1;
    for (int i = 0; i < places; i++)
        gap *= 5;
    int shift = 53 - exponent - places;
    __uint128_t exact = (__uint128_t)mantissa * gap, half = (__uint128_t)1 << (shift - 1);
    uint64_t digits = (uint64_t)((exact + half - 1 + (exact >> shift & 1)) >> shift);
    __uint128_t rounded = (__uint128_t)digits << shift;
    unsigned below = mantissa == UINT64_C(1) << 52 ? 4 : 2; /* the gap halves below a power of 2 */
    if ((rounded > exact ? 2 * (rounded - exact) : below * (exact - rounded)) > gap)
        return false;
    *decimal = (Decimal){.negative = value < 0};
    for (; digits % 10 == 0; digits /= 10)
        places--;
    for (uint64_t rest = digits; rest; rest /= 10)
        decimal->count++;
    for (int at = decimal->count; at-- > 0; digits /= 10)
        decimal->digits[at] = (char)('0' + digits % 10);
    decimal->point = decimal->count - places;
    return true;
}

/* Within this range the products above fit, and the C library takes ten times as long. */
static bool decimal_of(double value, Decimal *decimal) {
    *decimal = (Decimal){0};
    if (!(fabs(value) >= 1e-10 && fabs(value) < 1e12))
        return value == 0;
    int places = 14 - (int)floor(log10(fabs(value)));
    for (int more = 0; more < 3; more++)
        if (decimal_with_places(value, places + more, decimal))
            return true;
    return false;
}

Number number_of(double value) {
    Number number = {.value = value + 0.0};
    Decimal decimal;
    if (decimal_of(value, &decimal)) {
        decimal_print(&decimal, number.text);
        return number;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            break;
    }
    (void)number_parse(bytes_of(number.text), &number);
    return number;
}
