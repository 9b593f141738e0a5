/* Bit vectors turned on their side, so that a few rows can be summed over many states at once. */
#pragma once

#include "core/count/kernels.h"

/* A row's bands lie side by side, so that one cache line serves several. */
typedef struct {
    Band *items; /* BAND_SLOTS vectors to each */
    size_t count;
} Bands;

/* Each vector has `words` words, and its last bit is clear. O(count * words), in parallel. */
Status bands_new(Task *task, const uint64_t *const *vectors, size_t count, size_t words,
                 Bands *bands);
