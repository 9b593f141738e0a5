/* Tests of conditional independence on contingency tables. */
#pragma once

#include "core/count/strata.h"
#include "core/score/fixed.h"

typedef enum {
    TEST_G2,  /* the likelihood ratio */
    TEST_CHI2 /* Pearson's */
} IndependenceTest;

/* "g2" or "chi2". */
const char *independence_test_name(IndependenceTest test);
Status independence_test_find(Task *task, const char *name, IndependenceTest *test);

/* Sums of n log n over a table and its margins. G² is twice joint - with_x - with_y + strata. */
typedef struct {
    Score joint, with_x, with_y, strata;
} TestTerms;

typedef struct {
    double statistic;
    uint64_t freedom; /* degrees of it, from the strata and states that occur */
    double log_p;     /* 0 where there is no degree of freedom */
    uint64_t rows;
    TestTerms terms; /* under G² only */
} TestOutcome;

/* Tests x against y within the strata. `cells` is a table of n log n. O(size of the table). */
TestOutcome independence_test(IndependenceTest test, const CellTable *cells,
                              const Contingency *table);

/* log P(chi-square > statistic), which stays finite where the probability itself would underflow.
 * It is 0 without a degree of freedom. O(sqrt(freedom)). */
double chi_square_log_tail(double statistic, uint64_t freedom);
