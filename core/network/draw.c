#include "core/network/draw.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"

/* A draw is below 2^31, and its state is the number of limits that it exceeds. */
static Status find_limits(Task *task, const Network *network, Node v, int32_t **limits) {
    const Conditional *table = network->tables[v];
    uint32_t states = network_states(network, v);
    ALLOC_RAW(task, *limits, table->rows * (states - 1));
    for (size_t row = 0; row < table->rows; row++) {
        double sum = 0;
        for (uint32_t state = 0; state + 1 < states; state++) {
            sum += table->probabilities[row * states + state];
            (*limits)[state * table->rows + row] = (int32_t)(round(fmin(sum, 1) * 0x1p31) - 1);
        }
    }
    return STATUS_OK;
}

Status drawer_init(Task *task, Drawer *drawer, const Network *network, Evidence evidence,
                   const NodeSet *wanted) {
    *drawer = (Drawer){network, evidence};
    TRY(part_find(task, network, evidence, wanted, &drawer->part));
    ALLOC(task, drawer->limits, network->names.count);
    for (size_t i = 0; i < drawer->part.unknown.count; i++) {
        Node v = drawer->part.unknown.items[i];
        TRY(find_limits(task, network, v, &drawer->limits[v]));
    }
    return STATUS_OK;
}

void block_table_rows(const Network *network, Node v, const uint8_t *cells,
                      uint32_t *restrict rows) {
    const NodeSet *parents = &network->tables[v]->parents;
    memset(rows, 0, BLOCK_ROWS * sizeof *rows);
    uint32_t step = 1;
    for (size_t p = parents->count; p-- > 0; step *= network_states(network, parents->items[p])) {
        const uint8_t *states = cells + (size_t)parents->items[p] * BLOCK_STRIDE;
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            rows[i] += states[i] * step;
    }
}

static void draw_variable(const Drawer *drawer, Node v, Random random, uint8_t *cells) {
    uint32_t rows[BLOCK_ROWS];
    int32_t draws[BLOCK_ROWS], drawn[BLOCK_ROWS] = {0};
    block_table_rows(drawer->network, v, cells, rows);
    for (size_t i = 0; i < BLOCK_ROWS; i += 2) {
        uint64_t bits = random_next(&random);
        draws[i] = (int32_t)(bits & INT32_MAX);
        draws[i + 1] = (int32_t)(bits >> 33);
    }
    const int32_t *limits = drawer->limits[v];
    for (uint32_t state = 1; state < network_states(drawer->network, v); state++) {
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            drawn[i] += draws[i] > limits[rows[i]];
        limits += drawer->network->tables[v]->rows;
    }
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        cells[(size_t)v * BLOCK_STRIDE + i] = (uint8_t)drawn[i];
}

Status drawer_draw(Task *task, const Drawer *drawer, uint64_t seed, uint64_t block,
                   uint8_t **cells) {
    uint32_t count = drawer->network->names.count;
    ALLOC_RAW(task, *cells, (size_t)count * BLOCK_STRIDE);
    for (Node v = 0; v < count; v++) {
        uint8_t state = drawer->evidence.states[v];
        if (!drawer->limits[v])
            memset(*cells + (size_t)v * BLOCK_STRIDE, state == VIEW_MISSING ? 0 : state,
                   BLOCK_ROWS);
    }
    for (size_t i = 0; i < drawer->part.unknown.count; i++) {
        Node v = drawer->part.unknown.items[i];
        draw_variable(drawer, v, random_new(seed, block * count + v), *cells);
    }
    return STATUS_OK;
}
