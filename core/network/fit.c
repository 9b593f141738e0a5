#include "core/network/fit.h"

#include <math.h>

#include "core/network/elimination.h"
#include "core/network/expectation.h"
#include "core/network/observations.h"

/* EM ends when a step gains less, in nats. Such a step is 0.005 standard errors long. */
static const double SMALLEST_GAIN = 1e-5;

/* EM starts from tables with this prior, as it could never leave a probability of 0. */
static const double STARTING_ESS = 1;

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

/* Gives the gain in the expected log-posterior. */
static double maximise_row(double *probabilities, const double *counts, uint32_t states,
                           double prior, FitReport *report) {
    double total = 0, gain = 0;
    for (uint32_t state = 0; state < states; state++)
        total += counts[state];
    report->unseen_rows += total == 0;
    total += prior * states;
    for (uint32_t state = 0; state < states; state++) {
        double before = probabilities[state], count = counts[state] + prior;
        probabilities[state] = total > 0 ? count / total : 1.0 / states;
        if (probabilities[state] > 0 && before > 0)
            gain += count * log(probabilities[state] / before);
    }
    return gain;
}

static Status fit_step(Task *task, const Network *network, uint64_t *const *counts,
                       const Expectation *expectation, double ess, FitReport *report,
                       double *gain) {
    ArenaMark mark = arena_mark(task->arena);
    double **expected, log_likelihood;
    TRY(counts_new(task, network, &expected));
    TRY(expectation_infer(task, expectation, network, expected, &log_likelihood));
    *gain = 0;
    report->unseen_rows = 0;
    for (Node v = 0; v < network->names.count; v++) {
        size_t size = network_table_size(network, v);
        for (size_t cell = 0; cell < size; cell++)
            expected[v][cell] += (double)counts[v][cell];
        for (size_t cell = 0; cell < size; cell += network_states(network, v))
            *gain += maximise_row(network->tables[v]->probabilities + cell, expected[v] + cell,
                                  network_states(network, v), ess / (double)size, report);
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status fit_tables(Task *task, const View *view, FitSpec spec, const Network *network,
                         uint64_t *const *counts, FitReport *report) {
    Expectation expectation = {0};
    if (spec.em)
        TRY(expectation_init(task, &expectation, network, view));
    report->incomplete_rows = expectation.incomplete_rows;
    do {
        double gain;
        TRY(fit_step(task, network, counts, &expectation, spec.ess, report, &gain));
        report->iterations += expectation.groups.count > 0;
        report->converged = !expectation.groups.count || gain < SMALLEST_GAIN;
        task_progress(task, (double)report->iterations / spec.max_iterations);
    } while (!report->converged && report->iterations < spec.max_iterations);
    return STATUS_OK;
}

Status network_fit(Task *task, const View *view, const Graph *dag, FitSpec spec, Network *network,
                   FitReport *report) {
    const Counter *counter;
    uint64_t **counts;
    *report = (FitReport){0};
    TRY(network_of_dag(task, dag, view->variables, network));
    TRY(network_compile(task, network));
    TRY(counter_new(task, view, &counter));
    TRY(network_count(task, network, counter, &counts));
    for (Node v = 0; v < network->names.count; v++) {
        TRY(conditional_fit(task, network->tables[v], network_states(network, v), counts[v],
                            spec.ess > 0 ? spec.ess : STARTING_ESS));
        if (spec.ess == 0)
            network->tables[v]->experience = NULL;
    }
    Status status = fit_tables(task, view, spec, network, counts, report);
    if (status == STATUS_LIMIT)
        error_prefix(task->error, "EM cannot fill in these missing cells, but \"missing\": "
                                  "\"available_cases\" fits without them. ");
    return status;
}
