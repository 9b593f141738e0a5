/* The case at hand says a little about the tables too: those under which its findings are likely
 * gain weight. Weighing draws by that would waste most of them where there are many findings.
 * Instead each draw first completes the case, then adds it to the tables' experience, which gives
 * the same distribution exactly. */
#include "core/network/interval.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/distributions.h"
#include "core/network/beliefs.h"
#include "core/network/exact.h"

/* The draws from one member. */
typedef struct {
    const Network *network;
    Evidence evidence;
    const Targets *targets;
    Plan plan;
    Part needed;
    Tree evidence_tree;
    Beliefs completer;
    bool *observes; /* by variable: whether the evidence depends on its table */
    uint64_t seed;
    size_t first, total;
    double *values; /* by cell, then by draw */
} Draws;

/* Draws the rows that agree with the known parents from `parent` on; no other row is read. */
static void draw_rows(const Draws *draws, Node v, size_t parent, size_t row, size_t seen_cell,
                      Random *random, double *cells) {
    const Conditional *table = draws->network->tables[v];
    for (; parent < table->parents.count; parent++) {
        Node node = table->parents.items[parent];
        uint32_t count = network_states(draws->network, node);
        uint8_t known = draws->evidence.states[node];
        row = row * count + (known == VIEW_MISSING ? 0 : known);
        for (uint32_t state = 1; known == VIEW_MISSING && state < count; state++)
            draw_rows(draws, v, parent + 1, row + state, seen_cell, random, cells);
    }
    uint32_t states = network_states(draws->network, v);
    for (size_t cell = row * states; cell < (row + 1) * states; cell++)
        cells[cell] = table->probabilities[cell] * table->experience[row] + (cell == seen_cell);
    random_dirichlet(random, cells + row * states, states);
}

static Status draw_network(Task *task, const Draws *draws, Random *random, Network *drawn) {
    const Network *network = draws->network;
    uint8_t *states;
    ALLOC_COPY(task, states, draws->evidence.states, network->names.count);
    beliefs_complete(&draws->completer, random, states);
    *drawn = *network;
    ALLOC(task, drawn->tables, network->names.count);
    for (size_t i = 0; i < draws->needed.tables.count; i++) {
        Node v = draws->needed.tables.items[i];
        ALLOC_RAW(task, drawn->tables[v], 1);
        *drawn->tables[v] = *network->tables[v];
        ALLOC_RAW(task, drawn->tables[v]->probabilities, network_table_size(network, v));
        size_t seen_cell = draws->observes[v] ? network_cell(network, v, states) : SIZE_MAX;
        draw_rows(draws, v, 0, 0, seen_cell, random, drawn->tables[v]->probabilities);
    }
    return STATUS_OK;
}

static Status draw_prediction(Task *worker, void *context, size_t index) {
    const Draws *draws = context;
    Random random = random_new(draws->seed, draws->first + index);
    Network drawn;
    Estimate estimate;
    TRY(draw_network(worker, draws, &random, &drawn));
    TRY(estimate_init(worker, &estimate, draws->targets));
    TRY(plan_marginals(worker, &draws->plan, &drawn, draws->evidence, draws->targets, &estimate));
    for (size_t cell = 0; cell < estimate.cells; cell++)
        draws->values[cell * draws->total + draws->first + index] = estimate.probabilities[cell];
    return STATUS_OK;
}

static Status draw_from(Task *task, Draws *draws, const Network *network, size_t count) {
    ArenaMark mark = arena_mark(task->arena);
    Part observed;
    draws->network = network;
    TRY(plan_build(task, network, draws->evidence, draws->targets, &draws->plan));
    TRY(part_find(task, network, draws->evidence, &draws->targets->nodes, &draws->needed));
    TRY(part_find(task, network, draws->evidence, NULL, &observed));
    TRY(tree_build(task, network, &observed, &draws->evidence_tree));
    TRY(beliefs_init(task, &draws->completer, &draws->evidence_tree, network));
    TRY(beliefs_collect(task, &draws->completer, draws->evidence.states, COMBINE_SUM));
    ALLOC(task, draws->observes, network->names.count);
    for (size_t i = 0; i < observed.tables.count; i++)
        draws->observes[observed.tables.items[i]] = true;
    TRY(task_parallel(task, count, draw_prediction, draws));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static Status sort_cell(Task *worker, void *context, size_t cell) {
    (void)worker;
    const Draws *draws = context;
    qsort(draws->values + cell * draws->total, draws->total, sizeof(double), compare_doubles);
    return STATUS_OK;
}

Status interval_find(Task *task, const Mixture *mixture, Evidence evidence, const Targets *targets,
                     IntervalSpec spec, uint64_t seed, double *lower, double *upper) {
    ArenaMark mark = arena_mark(task->arena);
    size_t cells = targets_cells(targets);
    Draws draws = {.evidence = evidence, .targets = targets, .seed = seed, .total = spec.draws};
    TRY(task_afford(task, (double)cells * spec.draws * sizeof(double), "The intervals' draws"));
    ALLOC_RAW(task, draws.values, cells * spec.draws);
    double weight = 0;
    for (size_t i = 0; i < mixture->count; i++) {
        weight += mixture->items[i].weight;
        size_t end = i + 1 == mixture->count ? spec.draws : (size_t)round(weight * spec.draws);
        if (end > draws.first)
            TRY(draw_from(task, &draws, &mixture->items[i].network, end - draws.first));
        draws.first = end;
    }
    TRY(task_parallel(task, cells, sort_cell, &draws));
    size_t tail = (size_t)((1 - spec.level) / 2 * (spec.draws - 1));
    for (size_t cell = 0; cell < cells; cell++) {
        lower[cell] = draws.values[cell * spec.draws + tail];
        upper[cell] = draws.values[(cell + 1) * spec.draws - 1 - tail];
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
