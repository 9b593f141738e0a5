#include "core/score/adaptive_priors.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/interner.h"

/* A cell's prior count is a strength times its state's frequency, plus an equal part of the floor.
 * An edge's price is the log of the number of variables, which offsets the number of ways to find
 * one by chance, and a little more. A first parent costs extra, since it frees the child from a
 * prior that was fitted to it. All were chosen by measurement: see docs/auto.md. */
static const double STRENGTHS[ADAPTIVE_STRENGTHS] = {0.25, 1, 8, 64};
static const double FLOOR = 1.0 / 3;
static const double EDGE_PRICE = 0.5;
#define FIRST_PARENT_PRICE (2 * SCORE_ONE)

enum {
    FREQUENCY_STEPS = 64, /* frequencies are rounded to these, so that variables share tables */
    TABLE_SIZE = 2048,
    SHORT_TABLE_SIZE = 256, /* once there are many tables */
    MANY_TABLES = 256,
};

typedef struct {
    Adaptive *adaptive;
    uint64_t rows;
    Interner priors;
    LIST(const GammaTable *) tables;
} Builder;

/* Stirling's series, which is good to 1e-8 past the shortest table. The strengths share one
 * logarithm, since log(n + prior) = log n + 2 atanh(prior / (2 n + prior)). */
void gamma_add_large(Lanes *sum, const GammaTable *table, uint64_t n) {
    double count = (double)n, log_count = log(count), values[ADAPTIVE_STRENGTHS];
    for (int lane = 0; lane < ADAPTIVE_STRENGTHS; lane++) {
        double x = table->priors[lane] + count;
        double u = table->priors[lane] / (x + count), v = u * u;
        double series = 1 + v * (1.0 / 3 + v * (1.0 / 5)) +
                        v * v * v * (1.0 / 7 + v * (1.0 / 9 + v * (1.0 / 11)));
        values[lane] =
            (x - 0.5) * (log_count + 2 * u * series) - x + 1 / (12 * x) + table->offsets[lane];
    }
    for (int lane = 0; lane < ADAPTIVE_STRENGTHS; lane++)
        (*sum)[lane] += (int64_t)(values[lane] * table->unit);
}

static Status table_fill(Task *task, GammaTable *table) {
    ALLOC_RAW(task, table->known, table->size);
    table->known[0] = (Lanes){0};
    for (int lane = 0, sign; lane < ADAPTIVE_STRENGTHS; lane++) {
        double sum = 0;
        for (uint64_t n = 1; n < table->size; n++) {
            sum += log(table->priors[lane] + (double)(n - 1));
            table->known[n][lane] = (int64_t)(sum * table->unit);
        }
        table->offsets[lane] = log(2 * M_PI) / 2 - lgamma_r(table->priors[lane], &sign);
    }
    return task_poll(task);
}

static Status table_find(Task *task, Builder *builder, uint32_t steps, double floor,
                         const GammaTable **found) {
    double key[] = {steps, floor};
    uint32_t number;
    TRY(interner_add(task, &builder->priors, (Bytes){(const char *)key, sizeof key}, &number));
    if (number == builder->tables.count) {
        uint64_t size = number < MANY_TABLES ? TABLE_SIZE : SHORT_TABLE_SIZE;
        GammaTable *table;
        ALLOC(task, table, 1);
        for (int lane = 0; lane < ADAPTIVE_STRENGTHS; lane++)
            table->priors[lane] = STRENGTHS[lane] * steps / FREQUENCY_STEPS + floor;
        table->unit = ldexp(1, builder->adaptive->bits);
        table->size = builder->rows < size ? builder->rows + 1 : size;
        TRY(table_fill(task, table));
        PUSH(task, &builder->tables, table);
    }
    *found = builder->tables.items[number];
    return STATUS_OK;
}

static Status child_init(Task *task, Builder *builder, const Counter *counter, Node child) {
    Adaptive *adaptive = builder->adaptive;
    uint32_t states = counter_view(counter)->variables[child].state_count, all_steps = 0;
    uint64_t *counts, total = 0;
    TRY(count_table(task, counter, &child, 1, &(RowFilter){.observed = {&child, 1}}, &counts));
    for (uint32_t state = 0; state < states; state++)
        total += counts[state];
    ALLOC(task, adaptive->cells[child], states);
    for (uint32_t state = 0; state < states; state++) {
        double frequency = total ? (double)counts[state] / (double)total : 0;
        uint32_t steps = (uint32_t)lround(FREQUENCY_STEPS * frequency);
        TRY(table_find(task, builder, steps, FLOOR / states, &adaptive->cells[child][state]));
        all_steps += steps;
    }
    return table_find(task, builder, all_steps, FLOOR, &adaptive->totals[child]);
}

Status adaptive_init(Task *task, Adaptive *adaptive, const Counter *counter) {
    const View *view = counter_view(counter);
    Builder builder = {adaptive, view->total};
    ALLOC(task, adaptive->cells, view->names.count);
    ALLOC(task, adaptive->totals, view->names.count);
    /* No row adds more than 64 nats to a sum, which must stay below 2^62. */
    adaptive->bits = (int)fmin(SCORE_BITS, 55 - ilogb((double)view->total + 1));
    adaptive->edge_price = score_from_double(log(fmax(1, view->names.count)) + EDGE_PRICE);
    for (Node child = 0; child < view->names.count; child++)
        TRY(child_init(task, &builder, counter, child));
    return STATUS_OK;
}

Status adaptive_narrow(Task *task, const NodeSet *nodes, void **adaptive) {
    const Adaptive *whole = *adaptive;
    Adaptive *made;
    ALLOC_RAW(task, made, 1);
    *made = *whole;
    ALLOC_RAW(task, made->cells, nodes->count);
    ALLOC_RAW(task, made->totals, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        made->cells[i] = whole->cells[nodes->items[i]];
        made->totals[i] = whole->totals[nodes->items[i]];
    }
    *adaptive = made;
    return STATUS_OK;
}

Score adaptive_score(const Adaptive *adaptive, const Lanes *joint, const Lanes *margin,
                     size_t parents) {
    Lanes lanes = *joint - *margin;
    int64_t best = lanes[0];
    for (int lane = 1; lane < ADAPTIVE_STRENGTHS; lane++)
        best = MAX(lanes[lane], best);
    Score price = parents ? (Score)parents * adaptive->edge_price + FIRST_PARENT_PRICE : 0;
    return best * ((Score)1 << (SCORE_BITS - adaptive->bits)) - price;
}
