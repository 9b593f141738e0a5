#include "core/network/weighting.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/softmax.h"
#include "core/network/draw.h"

enum {
    ROUND_BLOCKS = 32, /* drawn in parallel, then added in order */
    SUM_COPIES = 8,
};

typedef struct {
    Drawer drawer;
    const Targets *targets;
    double **logs; /* by observed variable and row of its table: of its state's probability */
    uint64_t seed, first_block;
    Estimate blocks[ROUND_BLOCKS];
} Weighting;

static Status find_logs(Task *task, Weighting *weighting) {
    const Network *network = weighting->drawer.network;
    ALLOC(task, weighting->logs, network->names.count);
    for (size_t i = 0; i < weighting->drawer.part.tables.count; i++) {
        Node v = weighting->drawer.part.tables.items[i];
        const Conditional *table = network->tables[v];
        uint8_t state = weighting->drawer.evidence.states[v];
        if (state == VIEW_MISSING)
            continue;
        ALLOC_RAW(task, weighting->logs[v], table->rows);
        for (size_t row = 0; row < table->rows; row++)
            weighting->logs[v][row] =
                log(table->probabilities[row * network_states(network, v) + state]);
    }
    return STATUS_OK;
}

/* Gives the logarithm of the weights' sum, and scales them to a sum of 1. */
static double find_weights(const Weighting *weighting, const uint8_t *cells, double *weights) {
    const Network *network = weighting->drawer.network;
    for (Node v = 0; v < network->names.count; v++) {
        if (!weighting->logs[v])
            continue;
        uint32_t rows[BLOCK_ROWS];
        block_table_rows(network, v, cells, rows);
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            weights[i] += weighting->logs[v][rows[i]];
    }
    return softmax(weights, BLOCK_ROWS);
}

/* A weight and its square. */
typedef double Powers __attribute__((vector_size(16)));

/* Adding to the same sum twice in a row stalls, so the cases take turns among copies. */
static void add_target(const uint8_t *states, const Powers *weights, size_t first_cell,
                       size_t state_count, Estimate *estimate) {
    Powers sums[VIEW_MAX_STATES][SUM_COPIES];
    memset(sums, 0, state_count * sizeof *sums);
    for (size_t i = 0; i < BLOCK_ROWS; i += SUM_COPIES)
#pragma GCC unroll SUM_COPIES
        for (size_t copy = 0; copy < SUM_COPIES; copy++)
            sums[states[i + copy]][copy] += weights[i + copy];
    for (size_t state = 0; state < state_count; state++)
        for (size_t copy = 0; copy < SUM_COPIES; copy++) {
            estimate->probabilities[first_cell + state] += sums[state][copy][0];
            estimate->squares[first_cell + state] += sums[state][copy][1];
        }
}

static Status weigh_block(Task *worker, void *context, size_t index) {
    Weighting *weighting = context;
    const Targets *targets = weighting->targets;
    Estimate *estimate = &weighting->blocks[index];
    uint8_t *cells;
    double weights[BLOCK_ROWS] = {0};
    TRY(drawer_draw(worker, &weighting->drawer, weighting->seed, weighting->first_block + index,
                    &cells));
    estimate_clear(estimate);
    estimate->log_evidence = find_weights(weighting, cells, weights);
    Powers pairs[BLOCK_ROWS];
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        pairs[i] = (Powers){weights[i], weights[i] * weights[i]};
        estimate->all_squares += pairs[i][1];
    }
    for (size_t t = 0; t < targets->nodes.count; t++)
        add_target(cells + (size_t)targets->nodes.items[t] * BLOCK_STRIDE, pairs,
                   targets->starts[t], targets->starts[t + 1] - targets->starts[t], estimate);
    return STATUS_OK;
}

Status weighting_marginals(Task *task, const Network *network, Evidence evidence,
                           const Targets *targets, uint64_t samples, uint64_t seed,
                           Estimate *estimate) {
    ArenaMark mark = arena_mark(task->arena);
    Weighting weighting = {.targets = targets, .seed = seed};
    TRY(drawer_init(task, &weighting.drawer, network, evidence, &targets->nodes));
    TRY(find_logs(task, &weighting));
    uint64_t blocks = (samples + BLOCK_ROWS - 1) / BLOCK_ROWS;
    for (size_t i = 0; i < ROUND_BLOCKS && i < blocks; i++)
        TRY(estimate_init(task, &weighting.blocks[i], targets));
    estimate_clear(estimate);
    for (; weighting.first_block < blocks; weighting.first_block += ROUND_BLOCKS) {
        uint64_t left = blocks - weighting.first_block;
        size_t count = MIN(left, ROUND_BLOCKS);
        TRY(task_parallel(task, count, weigh_block, &weighting));
        for (size_t i = 0; i < count; i++)
            estimate_add(estimate, &weighting.blocks[i], -log((double)blocks * BLOCK_ROWS));
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
