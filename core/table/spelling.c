#include "core/table/spelling.h"

#include <stdlib.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

#include "core/table/number.h"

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

Status spelling_key(Task *task, Bytes text, bool fold, Bytes *key) {
    Number number;
    if (number_parse(text, &number))
        return ascii_key(task, bytes_of(number.text), false, key);
    if (is_ascii(text))
        return ascii_key(task, text, fold, key);
    const uint8_t *source = (const uint8_t *)text.data;
    uint8_t *normal = fold ? u8_casefold(source, text.size, NULL, UNINORM_NFC, NULL, &key->size)
                           : u8_normalize(UNINORM_NFC, source, text.size, NULL, &key->size);
    NEED(task, normal);
    Status status = string_copy(task, (Bytes){(const char *)normal, key->size}, &key->data);
    free(normal);
    return status;
}
