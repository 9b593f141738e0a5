/* The case at hand says a little about the tables too: those under which its findings are likely
 * gain weight. Weighing draws by that would waste most of them where there are many findings.
 * Instead each draw first completes the case, then adds it to the tables' experience, which gives
 * the same distribution exactly. */
#include "core/network/interval.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/network/beliefs.h"
#include "core/network/exact.h"

/* Smaller probabilities become 0: their products would be denormal, which is slow. */
static const double SMALLEST_LOGARITHM = -70;

static double draw_normal(Random *random) {
    for (;;) {
        double x = 2 * random_unit(random) - 1, y = 2 * random_unit(random) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(-2 * log(square) / square);
    }
}

/* By Marsaglia and Tsang's method. A small shape gives draws that only a logarithm can hold. */
static double draw_log_gamma(Random *random, double shape) {
    if (shape == 0)
        return -INFINITY;
    double shift = shape < 1 ? log(1 - random_unit(random)) / shape : 0;
    double d = shape + (shape < 1) - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = draw_normal(random), root = 1 + c * x, v = root * root * root;
        double u = 1 - random_unit(random);
        if (v > 0 && (u < 1 - 0.0331 * x * x * x * x || log(u) < x * x / 2 + d * (1 - v + log(v))))
            return log(d * v) + shift;
    }
}

/* Replaces the parameters of a Dirichlet distribution by a draw from it. */
static void draw_dirichlet(Random *random, double *row, uint32_t count) {
    double high = -INFINITY, sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        row[i] = draw_log_gamma(random, row[i]);
        high = MAX(row[i], high);
    }
    for (uint32_t i = 0; i < count; i++)
        sum += row[i] = row[i] - high < SMALLEST_LOGARITHM ? 0 : exp(row[i] - high);
    for (uint32_t i = 0; i < count; i++)
        row[i] /= sum;
}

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
    draw_dirichlet(random, cells + row * states, states);
}

static Status draw_network(Task *task, const Draws *draws, Random *random, Network *drawn) {
    const Network *network = draws->network;
    uint8_t *states;
    ALLOC_RAW(task, states, network->names.count);
    memcpy(states, draws->evidence.states, network->names.count);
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
