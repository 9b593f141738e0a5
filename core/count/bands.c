#include "core/count/bands.h"

#include <string.h>

/* The compiler maps these onto whatever vectors the target has. */
typedef uint64_t Words __attribute__((vector_size(STRIP_BYTES)));
typedef uint8_t Octets __attribute__((vector_size(STRIP_BYTES)));

enum {
    TILE_WORDS = STRIP_BYTES / 8,
    TASK_WORDS = 8 * VECTOR_WORDS,
};

typedef struct {
    const uint64_t *const *vectors;
    size_t count, words, stride;
    uint8_t *bytes;
} Builder;

/* In each byte's place, bit j of bits[i] and bit i of bits[j] change places. */
static inline void transpose_bits(Words bits[8]) {
    static const uint64_t patterns[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F};
    UNROLL for (unsigned stage = 0; stage < 3; stage++) {
        unsigned distance = 1U << stage;
        UNROLL for (unsigned i = 0; i < 8; i++) {
            if (i & distance)
                continue;
            Words difference = (bits[i] >> distance ^ bits[i + distance]) & patterns[stage];
            bits[i + distance] ^= difference;
            bits[i] ^= difference << distance;
        }
    }
}

/* Four of these perfect shuffles transpose a square of 16 x 16 bytes. */
static inline void interleave(const Octets *from, Octets *to) {
    UNROLL for (size_t i = 0; i < 8; i++) {
        to[2 * i] = __builtin_shufflevector(from[i], from[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                            5, 21, 6, 22, 7, 23);
        to[2 * i + 1] = __builtin_shufflevector(from[i], from[i + 8], 8, 24, 9, 25, 10, 26, 11, 27,
                                                12, 28, 13, 29, 14, 30, 15, 31);
    }
}

/* Turns one strip's slots for the 128 rows from `word` on. */
static inline __attribute__((always_inline)) void turn_tile(const Builder *builder, size_t width,
                                                            size_t first_slot, size_t word) {
    Octets squares[8][STRIP_BYTES]; /* [row % 8][the strip's byte][row / 8] */
    size_t stride = builder->stride;
    memset(squares, 0, width < STRIP_BYTES ? sizeof squares : 0);
    for (size_t byte = 0; byte < width; byte++) {
        Words bits[8];
        UNROLL for (size_t bit = 0; bit < 8; bit++) {
            size_t slot = first_slot + bit * width + byte;
            bits[bit] = (Words){0};
            if (slot < builder->count)
                memcpy(&bits[bit], builder->vectors[slot] + word, sizeof *bits);
        }
        transpose_bits(bits);
        UNROLL for (size_t row = 0; row < 8; row++) squares[row][byte] = (Octets)bits[row];
    }
    uint8_t *bytes = builder->bytes + 64 * word * stride + first_slot / 8;
    for (size_t row = 0; row < 8; row++) {
        Octets other[STRIP_BYTES];
        UNROLL for (int twice = 0; twice < 2; twice++) {
            interleave(squares[row], other);
            interleave(other, squares[row]);
        }
        UNROLL for (size_t i = 0; i < STRIP_BYTES; i++)
            memcpy(bytes + (8 * i + row) * stride, &squares[row][i], width);
    }
}

static Status turn_stretch(Task *task, void *context, size_t index) {
    (void)task;
    const Builder *builder = context;
    size_t end = MIN(builder->words, (index + 1) * TASK_WORDS);
    for (size_t word = index * TASK_WORDS; word < end; word += TILE_WORDS)
        if (builder->stride == 4)
            turn_tile(builder, 4, 0, word);
        else if (builder->stride == 8)
            turn_tile(builder, 8, 0, word);
        else
            for (size_t slot = 0; slot < builder->count; slot += STRIP_SLOTS)
                turn_tile(builder, STRIP_BYTES, slot, word);
    return STATUS_OK;
}

Status bands_new(Task *task, const uint64_t *const *vectors, size_t count, size_t words,
                 Bands *bands) {
    size_t rows = 64 * words;
    /* No band straddles two cache lines. */
    size_t stride = 4;
    while (8 * stride < count)
        stride += MIN(stride, BAND_SLOTS / 8);
    Builder builder = {vectors, count, words, stride};
    TRY(task_afford(task, (double)rows * (double)stride, "The index of these rows"));
    ALLOC_RAW(task, builder.bytes, rows * stride + STRIP_BYTES);
    bands->count = round_up(count, BAND_SLOTS) / BAND_SLOTS;
    ALLOC_RAW(task, bands->items, bands->count);
    for (size_t slot = 0; slot < count; slot += BAND_SLOTS)
        bands->items[slot / BAND_SLOTS] =
            (Band){builder.bytes + slot / 8, stride, (uint32_t)(rows - 1),
                   (uint32_t)MIN(round_up(count - slot, STRIP_BYTES), BAND_SLOTS)};
    return task_parallel(task, round_up(words, TASK_WORDS) / TASK_WORDS, turn_stretch, &builder);
}
