/* From a mask to the numbers of its rows. */
#include "core/count/avx2.h"

#if defined(__x86_64__)

enum {
    FEW_HALF_WORDS = 2
};

/* For each set of 8 lanes, the numbers of its lanes, a byte each. */
#define PLACE(set, lane)                                                                           \
    ((uint64_t)((set) >> (lane)&1) * (lane) << 8 * __builtin_popcount((set) & ((1 << (lane)) - 1)))
#define LANES(set)                                                                                 \
    (PLACE(set, 1) | PLACE(set, 2) | PLACE(set, 3) | PLACE(set, 4) | PLACE(set, 5) |               \
     PLACE(set, 6) | PLACE(set, 7))
#define LANES_4(set) LANES(set), LANES((set) + 1), LANES((set) + 2), LANES((set) + 3)
#define LANES_16(set) LANES_4(set), LANES_4((set) + 4), LANES_4((set) + 8), LANES_4((set) + 12)
#define LANES_64(set)                                                                              \
    LANES_16(set), LANES_16((set) + 16), LANES_16((set) + 32), LANES_16((set) + 48)
static const uint64_t lanes_of_set[256] = {LANES_64(0), LANES_64(64), LANES_64(128), LANES_64(192)};

/* The half words of a mask that still have bits to list, and the row of each one's bit 0. */
typedef struct {
    uint32_t bits[2 * LIST_BLOCK_WORDS + 8];
    uint32_t bases[2 * LIST_BLOCK_WORDS + 8];
} Unlisted;

/* Appends the lanes in which `bits` is not 0 at `count`, and returns the new count. */
INLINE size_t keep_occupied(Unlisted *unlisted, size_t count, __m256i bits, __m256i bases) {
    __m256i empty = _mm256_cmpeq_epi32(bits, _mm256_setzero_si256());
    unsigned occupied = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(empty)) ^ 255;
    __m256i lanes = widen_bytes(&lanes_of_set[occupied]);
    store(unlisted->bits + count, _mm256_permutevar8x32_epi32(bits, lanes));
    store(unlisted->bases + count, _mm256_permutevar8x32_epi32(bases, lanes));
    return count + (size_t)__builtin_popcount(occupied);
}

/* The place of each lane's only bit, read from its exponent as a float. */
INLINE __m256i place_of_bit(__m256i bit) {
    __m256i exponent = _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(bit)), 23);
    return _mm256_sub_epi32(exponent & _mm256_set1_epi32(255), _mm256_set1_epi32(127));
}

/* Lists the lowest bit of 8 * `ways` half words from `first`, and keeps those that have more. */
INLINE size_t list_ways(Unlisted *unlisted, size_t first, unsigned ways, size_t kept,
                        uint32_t *rows) {
    __m256i bits[4];
    __m256i bases[4];
    UNROLL for (size_t i = 0; i < ways; i++) {
        bits[i] = load(unlisted->bits + first + 8 * i);
        bases[i] = load(unlisted->bases + first + 8 * i);
    }
    UNROLL for (size_t i = 0; i < ways; i++) {
        __m256i rest = bits[i] & _mm256_sub_epi32(bits[i], _mm256_set1_epi32(1));
        store(rows + first + 8 * i, _mm256_add_epi32(bases[i], place_of_bit(bits[i] ^ rest)));
        kept = keep_occupied(unlisted, kept, rest, bases[i]);
    }
    return kept;
}

INLINE size_t list_lowest_bits(Unlisted *unlisted, size_t count, uint32_t *rows) {
    store(unlisted->bits + count, _mm256_setzero_si256());
    size_t kept = 0;
    size_t i = 0;
    for (; i + 24 < count; i += 32)
        kept = list_ways(unlisted, i, 4, kept, rows);
    for (; i < count; i += 8)
        kept = list_ways(unlisted, i, 1, kept, rows);
    return kept;
}

/* Takes up the half words of 4 * `ways` words, and moves `bases` past them. */
INLINE size_t take_ways(Unlisted *unlisted, size_t count, const uint64_t *mask, unsigned ways,
                        __m256i *bases) {
    __m256i bits[8];
    UNROLL for (size_t i = 0; i < ways; i++) bits[i] = load(mask + 4 * i);
    UNROLL for (size_t i = 0; i < ways; i++) {
        count = keep_occupied(unlisted, count, bits[i], *bases);
        *bases = _mm256_add_epi32(*bases, _mm256_set1_epi32(4 * 64));
    }
    return count;
}

/* A loop over each word's bits would be mispredicted once a word. Here a pass takes one bit from
 * every half word, eight at a time, and drops the spent ones without a branch. */
KERNEL size_t avx2_list(const uint64_t *mask, size_t words, uint32_t first_row, uint32_t *rows) {
    Unlisted unlisted;
    size_t left = 0;
    __m256i bases = _mm256_add_epi32(_mm256_set1_epi32((int)first_row),
                                     _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224));
    size_t w = 0;
    for (; w + 32 <= words; w += 32)
        left = take_ways(&unlisted, left, mask + w, 8, &bases);
    for (; w < words; w += 8)
        left = take_ways(&unlisted, left, mask + w, 2, &bases);
    size_t count = 0;
    while (left > FEW_HALF_WORDS) {
        size_t listed = left;
        left = list_lowest_bits(&unlisted, left, rows + count);
        count += listed;
    }
    for (size_t i = 0; i < left; i++)
        for (uint32_t bits = unlisted.bits[i]; bits; bits &= bits - 1)
            rows[count++] = unlisted.bases[i] + _tzcnt_u32(bits);
    return count;
}
#endif
