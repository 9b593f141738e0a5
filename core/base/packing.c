#include "core/base/packing.h"

#include <endian.h>

enum {
    MAX_NUMBER_BYTES = 10
};

Status pack_number(Task *task, Text *out, uint64_t number) {
    RESERVE(task, out, MAX_NUMBER_BYTES);
    for (; number >= 0x80; number >>= 7)
        out->items[out->count++] = (char)(number | 0x80);
    out->items[out->count++] = (char)number;
    return STATUS_OK;
}

Status pack_word(Task *task, Text *out, uint64_t word) {
    word = htole64(word);
    return text_append(task, out, (Bytes){(const char *)&word, sizeof word});
}

Status pack_double(Task *task, Text *out, double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return pack_word(task, out, word);
}

Status pack_text(Task *task, Text *out, Bytes text) {
    TRY(pack_number(task, out, text.size));
    return text_append(task, out, text);
}

static void give_up(Unpacker *in) {
    *in = (Unpacker){{"", 0}, true};
}

uint64_t unpack_number(Unpacker *in, uint64_t bound) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && in->rest.size; shift += 7) {
        uint8_t byte = (uint8_t)*in->rest.data++;
        in->rest.size--;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (number >= bound)
            break;
        if (byte < 0x80)
            return number;
    }
    give_up(in);
    return 0;
}

Bytes unpack_bytes(Unpacker *in, size_t size) {
    if (size > in->rest.size) {
        give_up(in);
        return in->rest;
    }
    Bytes bytes = {in->rest.data, size};
    in->rest = (Bytes){bytes.data + size, in->rest.size - size};
    return bytes;
}

uint64_t unpack_word(Unpacker *in) {
    uint64_t word = 0;
    Bytes bytes = unpack_bytes(in, sizeof word);
    memcpy(&word, bytes.data, bytes.size);
    return le64toh(word);
}

double unpack_double(Unpacker *in) {
    uint64_t word = unpack_word(in);
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

Bytes unpack_text(Unpacker *in) {
    return unpack_bytes(in, unpack_length(in));
}
