#include "core/score/independence.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char *const test_names[] = {[TEST_G2] = "g2", [TEST_CHI2] = "chi2"};

const char *independence_test_name(IndependenceTest test) {
    return test_names[test];
}

Status independence_test_find(Task *task, const char *name, IndependenceTest *test) {
    for (*test = 0; *test < COUNT_OF(test_names); (*test)++)
        if (strcmp(name, test_names[*test]) == 0)
            return STATUS_OK;
    return FAIL(task, INVALID, "There is no test \"%s\". Choose g2 or chi2.", name);
}

/* The tail is Q(a, x), the regularised incomplete gamma function at half the arguments. Both of its
 * series are sums of t(b) = x^b e^-x / Gamma(b + 1), each summed from its largest term. */
static double log_term(double b, double x) {
    int sign;
    return b * log(x) - x - lgamma_r(b + 1, &sign);
}

/* Q = 1 - (t(a) + t(a + 1) + ...), for x below a. */
static double log_tail_below_mean(double a, double x) {
    double sum = 1, term = 1, b = a;
    while (term > sum * DBL_EPSILON) {
        term *= x / ++b;
        sum += term;
    }
    return log1p(-exp(log_term(a, x)) * sum);
}

/* Q = t(a - 1) + t(a - 2) + ..., which ends at t(0) for a whole a. For a half, what is left after
 * t(1/2) is erfc(sqrt x); where that is small the series simply runs on, as its asymptotic form. */
static double log_tail_above_mean(double a, double x) {
    const double asymptotic_from = 40;
    bool adds_erfc = a != floor(a) && x < asymptotic_from;
    double sum = 0, term = 1, b = a - 1;
    while (fabs(term) > sum * DBL_EPSILON && !(adds_erfc && b < 0)) {
        sum += term;
        term *= b-- / x;
    }
    if (adds_erfc)
        return log(erfc(sqrt(x)) + (sum > 0 ? exp(log_term(a - 1, x)) * sum : 0));
    return log_term(a - 1, x) + log(sum);
}

double chi_square_log_tail(double statistic, uint64_t freedom) {
    if (freedom == 0 || statistic <= 0)
        return 0;
    double a = (double)freedom / 2, x = statistic / 2;
    return x < a && freedom > 1 ? log_tail_below_mean(a, x) : log_tail_above_mean(a, x);
}

typedef struct {
    const uint64_t *counts;
    uint32_t x_states, y_states;
    uint64_t x_totals[VIEW_MAX_STATES], y_totals[VIEW_MAX_STATES], total;
    uint32_t x_seen, y_seen; /* the states that occur */
} Stratum;

static void stratum_add_margins(Stratum *stratum) {
    stratum->total = stratum->x_seen = stratum->y_seen = 0;
    for (uint32_t x = 0; x < stratum->x_states; x++) {
        uint64_t sum = 0;
        for (uint32_t y = 0; y < stratum->y_states; y++)
            sum += stratum->counts[x * stratum->y_states + y];
        stratum->x_totals[x] = sum;
        stratum->x_seen += sum > 0;
        stratum->total += sum;
    }
    for (uint32_t y = 0; y < stratum->y_states && stratum->total > 0; y++) {
        uint64_t sum = 0;
        for (uint32_t x = 0; x < stratum->x_states; x++)
            sum += stratum->counts[x * stratum->y_states + y];
        stratum->y_totals[y] = sum;
        stratum->y_seen += sum > 0;
    }
}

static Score sum_n_log_n(const CellTable *cells, const uint64_t *counts, size_t count) {
    Score sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += cell_table_get(cells, counts[i]);
    return sum;
}

static void stratum_add_terms(const Stratum *stratum, const CellTable *cells, TestTerms *terms) {
    terms->joint +=
        sum_n_log_n(cells, stratum->counts, (size_t)stratum->x_states * stratum->y_states);
    terms->with_x += sum_n_log_n(cells, stratum->x_totals, stratum->x_states);
    terms->with_y += sum_n_log_n(cells, stratum->y_totals, stratum->y_states);
    terms->strata += cell_table_get(cells, stratum->total);
}

static Score stratum_chi2(const Stratum *stratum) {
    Score sum = 0;
    for (uint32_t x = 0; x < stratum->x_states; x++)
        for (uint32_t y = 0; y < stratum->y_states; y++) {
            double expected = (double)stratum->x_totals[x] * (double)stratum->y_totals[y] /
                              (double)stratum->total;
            double excess = (double)stratum->counts[x * stratum->y_states + y] - expected;
            if (expected > 0)
                sum += score_from_double(excess * excess / expected);
        }
    return sum;
}

/* The sum is in fixed point, so it does not depend on the order of strata, states or variables. */
TestOutcome independence_test(IndependenceTest test, const CellTable *cells,
                              const Contingency *table) {
    TestOutcome outcome = {0};
    Score statistic = 0;
    Stratum stratum;
    stratum.x_states = table->x_states;
    stratum.y_states = table->y_states;
    for (size_t i = 0; i < table->strata; i++) {
        stratum.counts = table->counts + i * table->x_states * table->y_states;
        stratum_add_margins(&stratum);
        if (stratum.total == 0)
            continue;
        uint64_t freedom = (uint64_t)(stratum.x_seen - 1) * (stratum.y_seen - 1);
        outcome.rows += stratum.total;
        outcome.freedom += freedom;
        if (test == TEST_G2)
            stratum_add_terms(&stratum, cells, &outcome.terms);
        else if (freedom > 0)
            statistic += stratum_chi2(&stratum);
    }
    const TestTerms *terms = &outcome.terms;
    statistic += 2 * (terms->joint - terms->with_x - terms->with_y + terms->strata);
    outcome.statistic = statistic > 0 ? score_to_double(statistic) : 0;
    outcome.log_p = chi_square_log_tail(outcome.statistic, outcome.freedom);
    return outcome;
}
