/* Scores in fixed point. Their sums are exact, so no result depends on the order of rows, cells or
 * families, and Markov-equivalent DAGs tie to the bit. */
#pragma once

#include "core/base/task.h"

/* Natural logarithms in units of 2^-40. Higher is better. */
__extension__ typedef __int128 Score;

#define SCORE_BITS 40
#define SCORE_ONE ((Score)1 << SCORE_BITS)

/* Below every real score. Compare with it, and do not add to it. */
#define SCORE_NONE (-((Score)1 << 126))

double score_to_double(Score score);

/* Rounds to the nearest unit. `value` must lie within +-2^86. */
Score score_from_double(double value);

/* What one cell of a table adds to a score: n log n where `prior` is 0, else
 * log Gamma(prior + n) - log Gamma(prior). The error is about 1e-15 n for n below 2^16, and
 * 1e-11 + 1e-19 n from there to 2^53. */
Score cell_score(double prior, uint64_t n);

/* Remembers cell_score for one prior and small counts. Any threads may share it. */
typedef struct {
    double prior;
    uint64_t size;
    _Atomic int64_t *known; /* the score plus one, or 0 until it is asked for */
} CellTable;

/* `total` is the highest count to expect. */
Status cell_table_init(Task *task, CellTable *table, double prior, uint64_t total);

/* The slow half of cell_table_get. */
Score cell_table_fill(const CellTable *table, uint64_t n);

/* Equals cell_score(table->prior, n). */
static inline Score cell_table_get(const CellTable *table, uint64_t n) {
    int64_t known =
        n < table->size ? atomic_load_explicit(&table->known[n], memory_order_relaxed) : 0;
    return __builtin_expect(known != 0, 1) ? known - 1 : cell_table_fill(table, n);
}
