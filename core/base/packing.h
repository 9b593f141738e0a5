/* Values as bytes for storage, the same on every machine. A number takes seven bits a byte, the
 * lowest first, with the top bit set on all but its last. A word is eight bytes, the lowest first.
 * A text is its size as a number, and then its bytes. */
#pragma once

#include "core/base/text.h"

Status pack_number(Task *task, Text *out, uint64_t number);
Status pack_word(Task *task, Text *out, uint64_t word);
Status pack_double(Task *task, Text *out, double value); /* as a word, to the bit */
Status pack_text(Task *task, Text *out, Bytes text);

/* Past the end or out of range, a read sets `damaged`, and it and all later ones give 0 or no
 * bytes. So one check at the end will do. What is read borrows from `rest`. */
typedef struct {
    Bytes rest;
    bool damaged;
} Unpacker;

/* A number below `bound`. */
uint64_t unpack_number(Unpacker *in, uint64_t bound);

/* The length of a list whose items take a byte or more. */
static inline size_t unpack_length(Unpacker *in) {
    return unpack_number(in, in->rest.size);
}

uint64_t unpack_word(Unpacker *in);
double unpack_double(Unpacker *in);
Bytes unpack_bytes(Unpacker *in, size_t size);
Bytes unpack_text(Unpacker *in);
