/* Quotient normalised maximum likelihood: each set of variables is taken as one multinomial, and
 * pays its regret, the logarithm of the sum C of the maximum likelihoods of all possible data. */
#include "core/score/score.h"

#include <math.h>

enum {
    EXACT_UP_TO_CELLS = 100,
    SERIES_FROM_ROWS = 1000
};

/* C for two cells is one more than Ramanujan's Q function, whose series is good to 1e-11 here. */
static double binomial_sum(double rows) {
    if (rows >= SERIES_FROM_ROWS)
        return sqrt(M_PI * rows / 2) * (1 + 1 / (12 * rows) + 1 / (288 * rows * rows)) + 2.0 / 3 -
               4 / (135 * rows) + 8 / (2835 * rows * rows);
    double sum = 1;
    double term = 1;
    for (unsigned k = 1; term > 1e-18; k++) {
        sum += term;
        term *= 1 - k / rows;
    }
    return sum;
}

/* C(k + 2) = C(k + 1) + C(k) * rows / k, carried as a ratio, since C itself can overflow. */
static double exact_regret(double rows, unsigned cells) {
    double ratio = binomial_sum(rows);
    double regret = 0;
    double product = 1;
    for (unsigned k = 1; k < cells; k++) {
        product *= ratio;
        ratio = 1 + rows / (k * ratio);
        if (product > 1e200) {
            regret += log(product);
            product = 1;
        }
    }
    return regret + log(product);
}

/* Szpankowski and Weinberger's approximation, which is off by about 1 / (6 * cells). It is
 * rearranged so that nothing cancels, whether rows or cells are the more numerous. */
static double approximate_regret(double rows, double cells) {
    double share = cells / rows;
    double excess = 2 / share / (1 + sqrt(1 + 4 / share));
    double root = 1 + excess;
    return rows * (log1p(share * root) - 1 / root) + cells * log1p(excess) -
           log(root + 2 / share) / 2;
}

static TermForm qnml_form(const TermShape *shape) {
    double rows = (double)shape->rows;
    if (!shape->rows)
        return (TermForm){0};
    if (shape->cells <= EXACT_UP_TO_CELLS)
        return (TermForm){.penalty = exact_regret(rows, (unsigned)shape->cells)};
    return (TermForm){.penalty = approximate_regret(rows, shape->cells)};
}

const ScoreRule score_qnml = {"qnml", &score_by_terms, .equivalent = true, .form = qnml_form};
