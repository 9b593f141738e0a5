#include "core/network/fit.h"

#include <math.h>
#include <string.h>

#include "core/network/expectation.h"
#include "core/network/observations.h"

/* EM ends when a step gains less, in nats. Such a step is 0.005 standard errors long. It ends also
 * when the step moves probabilities by about 1e-6, which huge weights would have it refine further.
 */
static const double SMALLEST_GAIN = 1e-5, SMALLEST_GAIN_FOR_A_ROW = 1e-12;

/* EM starts from tables with this prior, as it could never leave a probability of 0. */
static const double STARTING_ESS = 1;

/* A leap reaches at most so many steps ahead, leaves each probability at least that share of
 * itself, and stands unless it loses more nats than the slack. */
static const double LONGEST_LEAP = 8, DEEPEST_LEAP = 0.01, LEAP_SLACK = 1;

Status conditional_fit(Task *task, Conditional *table, uint32_t states, const uint64_t *counts,
                       double ess) {
    double row_prior = ess / (double)table->rows;
    ALLOC_RAW(task, table->experience, table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        uint64_t total = 0;
        for (size_t cell = row * states; cell < (row + 1) * states; cell++)
            total += counts[cell];
        table->experience[row] = (double)total + row_prior;
        for (size_t cell = row * states; cell < (row + 1) * states; cell++)
            table->probabilities[cell] =
                ((double)counts[cell] + row_prior / states) / table->experience[row];
    }
    return STATUS_OK;
}

/* A network on its way to the tables that fit best. */
typedef struct {
    const Network *network;
    FitSpec spec;
    FitReport *report;
    uint64_t **counts; /* of complete families */
    double smallest_gain;
    Expectation expectation;
    double objective; /* the log-posterior of the tables that the last step began with */
    double gain;      /* of that step, in the expected log-posterior */
} Fit;

/* `known` are the counts of complete families, and `expected` those of the gaps. */
static void maximise_row(Fit *fit, double *probabilities, const uint64_t *known,
                         const double *expected, uint32_t states, double prior) {
    double total = 0;
    for (uint32_t state = 0; state < states; state++)
        total += expected[state] + (double)known[state];
    fit->report->unseen_rows += total == 0;
    total += prior * states;
    for (uint32_t state = 0; state < states; state++) {
        double before = probabilities[state],
               count = expected[state] + (double)known[state] + prior;
        probabilities[state] = total > 0 ? count / total : 1.0 / states;
        if (probabilities[state] > 0 && before > 0 && fit->expectation.groups.count) {
            fit->objective += ((double)known[state] + prior) * log(before);
            fit->gain += count * log(probabilities[state] / before);
        }
    }
}

static Status fit_step(Task *task, Fit *fit) {
    const Network *network = fit->network;
    ArenaMark mark = arena_mark(task->arena);
    double **expected;
    TRY(counts_new(task, network, &expected));
    TRY(expectation_infer(task, &fit->expectation, network, expected, &fit->objective));
    fit->gain = 0;
    fit->report->unseen_rows = 0;
    for (Node v = 0; v < network->names.count; v++) {
        size_t size = network_table_size(network, v);
        for (size_t cell = 0; cell < size; cell += network_states(network, v))
            maximise_row(fit, network->tables[v]->probabilities + cell, fit->counts[v] + cell,
                         expected[v] + cell, network_states(network, v),
                         fit->spec.ess / (double)size);
    }
    arena_rewind(task->arena, mark);
    fit->report->iterations += fit->expectation.groups.count > 0;
    fit->report->converged = fit->gain < fit->smallest_gain;
    task_progress(task, (double)fit->report->iterations / fit->spec.max_iterations);
    return STATUS_OK;
}

static bool fit_goes_on(const Fit *fit) {
    return !fit->report->converged && fit->report->iterations < fit->spec.max_iterations;
}

static void tables_save(const Network *network, double *const *saved) {
    for (Node v = 0; v < network->names.count; v++)
        memcpy(saved[v], network->tables[v]->probabilities,
               network_table_size(network, v) * sizeof **saved);
}

static void tables_restore(const Network *network, double *const *saved) {
    for (Node v = 0; v < network->names.count; v++)
        memcpy(network->tables[v]->probabilities, saved[v],
               network_table_size(network, v) * sizeof **saved);
}

/* Moves a row towards where its steps from `first` and from `second` would end if each were a fixed
 * share of the one before (Varadhan and Roland's SQUAREM), but not near a probability of 0. */
static void leap_row(const double *first, const double *second, double *row, uint32_t states) {
    double steps = 0, bends = 0, leapt[VIEW_MAX_STATES];
    for (uint32_t i = 0; i < states; i++) {
        double step = second[i] - first[i], bend = row[i] - second[i] - step;
        steps += step * step;
        bends += bend * bend;
    }
    double reach = bends > 0 ? fmin(sqrt(steps / bends), LONGEST_LEAP) : 1;
    while (reach > 1) {
        bool safe = true;
        for (uint32_t i = 0; i < states; i++) {
            double step = second[i] - first[i], bend = row[i] - second[i] - step;
            leapt[i] = first[i] + reach * (2 * step + reach * bend);
            safe &= leapt[i] >= row[i] * DEEPEST_LEAP;
        }
        if (safe) {
            memcpy(row, leapt, states * sizeof *row);
            return;
        }
        reach /= 2;
    }
}

/* Two steps, a leap, and a step from there. If the leap lost ground, both are undone. */
static Status fit_cycle(Task *task, Fit *fit, double **const saved[3]) {
    const Network *network = fit->network;
    for (int i = 0; i < 2 && fit_goes_on(fit); i++) {
        tables_save(network, saved[i]);
        TRY(fit_step(task, fit));
    }
    if (!fit_goes_on(fit))
        return STATUS_OK;
    double before = fit->objective;
    tables_save(network, saved[2]);
    for (Node v = 0; v < network->names.count; v++)
        for (size_t cell = 0, states = network_states(network, v);
             cell < network_table_size(network, v); cell += states)
            leap_row(saved[0][v] + cell, saved[1][v] + cell,
                     network->tables[v]->probabilities + cell, (uint32_t)states);
    TRY(fit_step(task, fit));
    if (fit->objective < before - LEAP_SLACK) {
        tables_restore(network, saved[2]);
        fit->report->converged = false;
    }
    return STATUS_OK;
}

Status fit_blame(Task *task, Status status) {
    if (status == STATUS_LIMIT)
        error_prefix(task->error, "EM cannot fill in these missing cells, but \"missing\": "
                                  "\"available_cases\" fits without them. ");
    return status;
}

static Status fit_tables(Task *task, Fit *fit, const View *view) {
    if (fit->spec.em)
        TRY(fit_blame(task, expectation_init(task, &fit->expectation, fit->network, view)));
    fit->report->incomplete_rows = fit->expectation.incomplete_rows;
    TRY(fit_step(task, fit));
    if (!fit_goes_on(fit))
        return STATUS_OK;
    double **saved[3];
    for (size_t i = 0; i < COUNT_OF(saved); i++)
        TRY(counts_new(task, fit->network, &saved[i]));
    while (fit_goes_on(fit))
        TRY(fit_cycle(task, fit, saved));
    return STATUS_OK;
}

Status network_fit(Task *task, const View *view, const Graph *dag, FitSpec spec, Network *network,
                   FitReport *report) {
    const Counter *counter;
    uint64_t **counts;
    *report = (FitReport){0};
    TRY(network_of_dag(task, dag, view->variables, network));
    TRY(counter_new(task, view, &counter));
    TRY(network_count(task, network, counter, &counts));
    for (Node v = 0; v < network->names.count; v++) {
        TRY(conditional_fit(task, network->tables[v], network_states(network, v), counts[v],
                            spec.ess > 0 ? spec.ess : STARTING_ESS));
        if (spec.ess == 0)
            network->tables[v]->experience = NULL;
    }
    double smallest_gain = fmax(SMALLEST_GAIN, SMALLEST_GAIN_FOR_A_ROW * (double)view->total);
    return fit_tables(task, &(Fit){network, spec, report, counts, smallest_gain}, view);
}
