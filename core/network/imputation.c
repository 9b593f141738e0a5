#include "core/network/imputation.h"

#include <math.h>
#include <string.h>

#include "core/count/distinct.h"
#include "core/network/filler.h"
#include "core/network/gaps.h"

enum {
    HEAVY_FROM = 16,
    POLL_COMPLETIONS = 1024,
    COMPLETIONS_FOR_A_ROW = 64,        /* on average */
    COMPLETIONS_FOR_A_TABLE = 1 << 14, /* however few its rows */
};

typedef struct {
    const Network *network;
    const View *distinct;
    View light; /* the same, with no weight in the heavy rows */
    LIST(uint32_t) heavy;
    GapFinder *finder;
    uint64_t seed;

    /* By distinct row: how many completed rows it gives, and the first of them. */
    uint64_t *copies;
    uint32_t *starts;
    atomic_size_t rows;
    uint8_t **columns; /* NULL while the heavy rows' completions are only counted */
    uint64_t *weights;
} Imputation;

static Status afford_rows(Task *task, const Imputation *imputation, size_t rows) {
    double bytes = (double)rows * (imputation->network->names.count + 12.0);
    TRY(task_afford(task, bytes, "The rows with their missing cells filled"));
    if (rows > UINT32_MAX)
        return FAIL(task, LIMIT, "Filling the missing cells would make over %u rows.", UINT32_MAX);
    return task_poll(task);
}

static void write_row(const Imputation *imputation, const Filler *filler, size_t row) {
    for (Node v = 0; v < filler->excerpt->part.unknown.count; v++)
        imputation->columns[filler->excerpt->nodes[v]][row] = filler->states[v];
}

static Status fill_light(Task *worker, void *context, const GapGroup *group) {
    const Imputation *imputation = context;
    Random random = random_new(imputation->seed, (uint64_t)(group->root + 1) << 32 | group->number);
    Excerpt excerpt;
    Filler filler;
    TRY(excerpt_init(worker, &excerpt, imputation->network, &group->part, group->scratch));
    TRY(filler_init(worker, &filler, &excerpt, 1));
    for (const Gap *gap = group->gaps; gap; gap = gap->next) {
        TRY(filler_observe(worker, &filler, imputation->distinct, gap->rows[0]));
        for (const uint32_t *row = gap->rows; row < gap->rows + gap->count; row++)
            for (size_t at = imputation->starts[*row]; at < imputation->starts[*row + 1]; at++) {
                TRY(filler_draw(worker, &filler, &random));
                write_row(imputation, &filler, at);
            }
    }
    return STATUS_OK;
}

typedef struct {
    Imputation *imputation;
    uint64_t next; /* row to write, or count so far */
} HeavyRow;

static Status take_completion(Task *task, void *context, const Filler *filler, uint64_t weight) {
    HeavyRow *row = context;
    Imputation *imputation = row->imputation;
    if (!imputation->columns)
        return ++row->next % POLL_COMPLETIONS
                   ? STATUS_OK
                   : afford_rows(task, imputation, imputation->rows + row->next);
    if (imputation->weights)
        imputation->weights[row->next] = weight;
    for (uint64_t copies = imputation->weights ? 1 : weight; copies > 0; copies--)
        write_row(imputation, filler, row->next++);
    return STATUS_OK;
}

/* It runs twice on the same random numbers: to count the completions, and to write them. */
static Status fill_heavy(Task *worker, void *context, size_t index) {
    Imputation *imputation = context;
    uint32_t row = imputation->heavy.items[index];
    uint64_t weight = imputation->distinct->weights[row];
    Random random = random_new(imputation->seed, index);
    HeavyRow heavy = {imputation, imputation->columns ? imputation->starts[row] : 0};
    Excerpt excerpt;
    Filler filler;
    TRY(gaps_of_row(worker, imputation->finder, row, &excerpt));
    TRY(filler_init(worker, &filler, &excerpt, (double)weight));
    TRY(filler_observe(worker, &filler, imputation->distinct, row));
    TRY(filler_deal(worker, &filler, weight, &random, take_completion, &heavy));
    if (imputation->columns)
        return STATUS_OK;
    imputation->copies[row] = heavy.next;
    size_t before = atomic_fetch_add(&imputation->rows, heavy.next);
    return afford_rows(worker, imputation, before + heavy.next);
}

static Status sort_by_weight(Task *task, Imputation *imputation) {
    const View *distinct = imputation->distinct;
    uint64_t *light;
    size_t rows = 0;
    ALLOC_RAW(task, light, distinct->rows);
    ALLOC_RAW(task, imputation->copies, distinct->rows);
    for (uint32_t row = 0; row < distinct->rows; row++) {
        light[row] = distinct->weights[row] < HEAVY_FROM ? distinct->weights[row] : 0;
        rows += imputation->copies[row] = light[row];
        if (distinct->weights[row] >= HEAVY_FROM)
            PUSH(task, &imputation->heavy, row);
    }
    imputation->rows = rows;
    imputation->light = *distinct;
    imputation->light.weights = light;
    return STATUS_OK;
}

/* Copies of the rows, still with their missing cells. */
static Status lay_out(Task *task, Task *scratch, Imputation *imputation, View *completed) {
    const View *distinct = imputation->distinct;
    bool weighted = distinct->total > MERGED_FROM_COPIES * imputation->rows;
    size_t rows = weighted ? imputation->rows : distinct->total;
    const uint64_t *copies = weighted ? imputation->copies : distinct->weights;
    const uint32_t *sources;
    TRY(afford_rows(task, imputation, rows));
    TRY(rows_repeat(scratch, copies, distinct->rows, rows, &sources));
    ALLOC(scratch, imputation->starts, distinct->rows + 1);
    for (size_t row = 0; row < distinct->rows; row++)
        imputation->starts[row + 1] = imputation->starts[row] + (uint32_t)copies[row];
    if (weighted)
        ALLOC_RAW(task, imputation->weights, rows);
    for (size_t row = 0; weighted && row < rows; row++)
        imputation->weights[row] = 1;
    TRY(view_pick_rows(task, distinct, sources, imputation->weights, rows, completed));
    completed->total = distinct->total;
    ALLOC_RAW(scratch, imputation->columns, distinct->names.count);
    for (Node v = 0; v < distinct->names.count; v++) {
        Variable *variable = (Variable *)&completed->variables[v]; /* picked rows are copies */
        imputation->columns[v] = (uint8_t *)variable->cells;
        if (variable->state_count == 1)
            memset(imputation->columns[v], 0, rows);
        variable->missing = 0;
    }
    return STATUS_OK;
}

/* By row, the ways to fill it. */
static Status count_ways(Task *task, const View *view, double **ways) {
    ALLOC_RAW(task, *ways, view->rows);
    for (size_t row = 0; row < view->rows; row++)
        (*ways)[row] = 1;
    for (const Variable *v = view->variables; v < view->variables + view->names.count; v++)
        for (size_t row = 0; v->missing && row < view->rows; row++)
            (*ways)[row] *= v->cells[row] == VIEW_MISSING ? v->state_count : 1;
    return STATUS_OK;
}

static double most_completions(const View *view, const double *ways, uint64_t total) {
    double sum = 0, share = (double)total / (double)view->total;
    for (size_t row = 0; row < view->rows; row++)
        sum += fmin(ways[row], share * (double)view->weights[row]);
    return sum;
}

/* Fewer completions under the full weights would pass their noise off as evidence. */
Status view_make_fillable(Task *task, View *distinct) {
    double most = fmax(COMPLETIONS_FOR_A_TABLE, (double)distinct->rows * COMPLETIONS_FOR_A_ROW);
    uint64_t total = distinct->total;
    if ((double)total <= most)
        return STATUS_OK;
    double *ways;
    TRY(count_ways(task, distinct, &ways));
    while (most_completions(distinct, ways, total) > most)
        total -= total / 4;
    return total < distinct->total ? view_lighten(task, distinct, total, distinct) : STATUS_OK;
}

Status network_impute(Task *task, const Network *network, const View *distinct, uint64_t seed,
                      View *completed) {
    SCOPED_ARENA arena = {0};
    Task scratch = task_using(task, &arena);
    Imputation imputation = {network, distinct, .seed = seed};
    TRY(sort_by_weight(&scratch, &imputation));
    TRY(gap_finder_new(&scratch, network, &imputation.light, &imputation.finder));
    TRY(task_parallel(&scratch, imputation.heavy.count, fill_heavy, &imputation));
    TRY(lay_out(task, &scratch, &imputation, completed));
    TRY(task_parallel(&scratch, imputation.heavy.count, fill_heavy, &imputation));
    return gaps_visit(&scratch, imputation.finder, fill_light, &imputation);
}
