#include "server/api/json_text.h"

#include <math.h>

#include "server/api/json.h"

enum {
    DIGITS = 15,
    MANTISSA_BITS = 53,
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

/* value × scale, rounded exactly, a half to the even side. */
static uint64_t scale_exactly(double value, uint64_t scale) {
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    int shift = MANTISSA_BITS - exponent;
    __uint128_t product = (__uint128_t)mantissa * scale, half = (__uint128_t)1 << (shift - 1);
    return (uint64_t)((product + half - 1 + (product >> shift & 1)) >> shift);
}

Status json_text_number(Task *task, Text *text, double value) {
    if (value == 0 || value == 1)
        return text_append(task, text, bytes_of(value == 0 ? "0" : "1"));
    if (!(value > 1e-4 && value < 0.99999999999999))
        return text_printf(task, text, "%.15g", value);
    size_t zeros = (size_t)(value < 0.1) + (value < 0.01) + (value < 0.001);
    static const uint64_t scales[] = {(uint64_t)1e15, (uint64_t)1e16, (uint64_t)1e17,
                                      (uint64_t)1e18};
    uint64_t digits = scale_exactly(value, scales[zeros]);
    char printed[sizeof "0.000" + DIGITS] = "0.";
    size_t size = strlen("0.") + zeros + DIGITS;
    for (size_t at = size; at > strlen("0."); digits /= 10)
        printed[--at] = (char)('0' + digits % 10);
    while (printed[size - 1] == '0')
        size--;
    return text_append(task, text, (Bytes){printed, size});
}

Status json_text_numbers(Task *task, Text *text, const double *values, size_t count) {
    PUSH(task, text, '[');
    for (size_t i = 0; i < count; i++) {
        if (i)
            PUSH(task, text, ',');
        TRY(json_text_number(task, text, values[i]));
    }
    return text_append(task, text, bytes_of("]"));
}

void json_text_reopen(Text *text) {
    if (text->items[text->count - 2] == '{')
        text->count--;
    else
        text->items[text->count - 1] = ',';
}
