#include "server/api/json_text.h"

#include <math.h>
#include <sys/param.h>

#include "server/api/json.h"

enum {
    DIGITS = 15,
    MOST_FIVES = 27, /* whose product fits in 64 bits */
    DOUBT = 32,      /* in units of the last place: more than scale_and_round can be off */
};

Status json_text_string(Task *task, Text *text, const char *string) {
    size_t size = 0;
    while ((unsigned char)string[size] >= ' ' && string[size] != '"' && string[size] != '\\')
        size++;
    if (string[size])
        return json_print(task, json_string(string), text);
    PUSH(task, text, '"');
    TRY(text_append(task, text, (Bytes){string, size}));
    return text_append(task, text, bytes_of("\""));
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t base = 5; exponent; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

/* value × 10^power, which has about DIGITS digits, rounded; or 0 if it is too near a half to say.
 */
static uint64_t scale_and_round(double value, int power) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p64);
    int shift = 64 - exponent - power;
    for (; power > 0; power -= MOST_FIVES) {
        __uint128_t product = (__uint128_t)mantissa * power_of_five(MIN(power, MOST_FIVES));
        int excess = 64 - __builtin_clzll((uint64_t)(product >> 64));
        mantissa = (uint64_t)(product >> excess);
        shift -= excess;
    }
    uint64_t half = UINT64_C(1) << (shift - 1), rest = mantissa & (2 * half - 1);
    return rest + DOUBT >= half && rest <= half + DOUBT ? 0 : (mantissa >> shift) + (rest > half);
}

/* Writes `width` digits, the first of which may be zeros, and returns their end. */
static char *put_digits(char *out, uint64_t number, int width) {
    for (int at = width; at-- > 0; number /= 10)
        out[at] = (char)('0' + number % 10);
    return out + width;
}

/* Of DIGITS digits, whose first stands `place` places after the point. */
static Status put_fraction(Task *task, Text *text, uint64_t digits, int place) {
    char printed[sizeof "0.000e-000" + DIGITS] = "", *end;
    bool plain = place <= 4;
    end = put_digits(printed + 1, digits, DIGITS + (plain ? place : 0));
    printed[0] = printed[1];
    printed[1] = '.';
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    if (!plain)
        end = put_digits(mempcpy(end, "e-", 2), (uint64_t)place, place < 100 ? 2 : 3);
    return text_append(task, text, (Bytes){printed, (size_t)(end - printed)});
}

Status json_text_number(Task *task, Text *text, double value) {
    if (value == 0 || value == 1)
        return json_text_count(task, text, value == 1);
    if (value > 0 && value < 1) {
        int place = -(int)floor(log10(value));
        uint64_t digits = scale_and_round(value, place + DIGITS - 1);
        if (digits > (uint64_t)1e14 && digits < (uint64_t)1e15)
            return put_fraction(task, text, digits, place);
    }
    return text_printf(task, text, "%.15g", value);
}

Status json_text_count(Task *task, Text *text, uint64_t count) {
    char printed[sizeof "18446744073709551615"];
    int width = 1;
    for (uint64_t rest = count / 10; rest; rest /= 10)
        width++;
    put_digits(printed, count, width);
    return text_append(task, text, (Bytes){printed, (size_t)width});
}

/* Equivalent candidates have equal probabilities, and stand side by side. */
Status json_text_numbers(Task *task, Text *text, const double *values, size_t count) {
    PUSH(task, text, '[');
    for (size_t i = 0, size = 0; i < count; i++) {
        if (i)
            PUSH(task, text, ',');
        size_t start = text->count;
        if (i && values[i] == values[i - 1])
            TRY(text_append(task, text, (Bytes){text->items + start - 1 - size, size}));
        else
            TRY(json_text_number(task, text, values[i]));
        size = text->count - start;
    }
    return text_append(task, text, bytes_of("]"));
}

void json_text_reopen(Text *text) {
    if (text->items[text->count - 2] == '{')
        text->count--;
    else
        text->items[text->count - 1] = ',';
}
