/* Every number here is a probability, and so is all that it is later multiplied by. A cell that
 * underflows thus moves the total by less than 1e-307, which is nothing if the total is above
 * SAFE_TOTAL. Below that, the pass is made again in logarithms. */
#include "core/network/beliefs.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/softmax.h"

enum {
    POLLED_CELLS = 1024
};

static const double SAFE_TOTAL = 1e-250;

Status beliefs_init(Task *task, Beliefs *beliefs, const Tree *tree, const Network *network) {
    *beliefs = (Beliefs){tree, network};
    ALLOC_RAW(task, beliefs->cells, (size_t)tree->cells + tree->largest_row);
    beliefs->spare_row = beliefs->cells + (size_t)tree->cells;
    return STATUS_OK;
}

static size_t size_of(const Clique *clique) {
    return clique->states * clique->row_size;
}

/* A poll can cost more than a small clique. */
static Status poll_before(Task *task, const Clique *clique) {
    return size_of(clique) < POLLED_CELLS ? STATUS_OK : task_poll(task);
}

static double *rows_of(const Beliefs *beliefs, const Clique *clique) {
    return beliefs->cells + clique->start;
}

static double *message_of(const Beliefs *beliefs, const Clique *clique) {
    return rows_of(beliefs, clique) + size_of(clique);
}

/* A table's known variables only move its start. */
static const double *values_of(const Beliefs *beliefs, const Factor *factor) {
    if (factor->table == NODE_NONE)
        return message_of(beliefs, &beliefs->tree->cliques[factor->sender]);
    return beliefs->network->tables[factor->table]->probabilities +
           network_cell(beliefs->network, factor->table, beliefs->states);
}

static void fill(double *cells, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        cells[i] = value;
}

static void walk_copy(Walk walk, const double *restrict values, double *restrict cells) {
    for (uint32_t o = 0; o < walk.outer_count; o++, cells += walk.inner_count) {
        const double *start = values + walk.outer[o];
        for (uint32_t i = 0; i < walk.inner_count; i++)
            cells[i] = start[walk.inner[i]];
    }
}

static void walk_multiply(Walk walk, const double *restrict values, double *restrict cells) {
    for (uint32_t o = 0; o < walk.outer_count; o++, cells += walk.inner_count) {
        const double *start = values + walk.outer[o];
        for (uint32_t i = 0; i < walk.inner_count; i++)
            cells[i] *= start[walk.inner[i]];
    }
}

static void walk_gather(Walk walk, const double *restrict cells, double weight,
                        double *restrict sums) {
    for (uint32_t o = 0; o < walk.outer_count; o++, cells += walk.inner_count) {
        double *start = sums + walk.outer[o];
        for (uint32_t i = 0; i < walk.inner_count; i++)
            start[walk.inner[i]] += weight * cells[i];
    }
}

static void collect_plainly(const Beliefs *beliefs, const Clique *clique, Combine combine) {
    double *restrict rows = rows_of(beliefs, clique), *restrict message = rows + size_of(clique);
    const Factor *factor = clique->factors;
    if (factor)
        walk_copy(factor->walk, values_of(beliefs, factor), rows);
    else
        fill(rows, size_of(clique), 1);
    while (factor && (factor = factor->next))
        walk_multiply(factor->walk, values_of(beliefs, factor), rows);
    for (uint32_t state = 1; state < clique->states; state++) {
        const double *row = rows + state * clique->row_size, *so_far = state > 1 ? message : rows;
        if (combine == COMBINE_SUM)
            for (size_t i = 0; i < clique->row_size; i++)
                message[i] = so_far[i] + row[i];
        else
            for (size_t i = 0; i < clique->row_size; i++)
                message[i] = MAX(so_far[i], row[i]);
    }
}

static void add_logarithms(const Factor *factor, const double *values, double *cells) {
    for (uint32_t o = 0; o < factor->walk.outer_count; o++)
        for (uint32_t i = 0; i < factor->walk.inner_count; i++) {
            double value = values[factor->walk.outer[o] + factor->walk.inner[i]];
            *cells++ += factor->table == NODE_NONE ? value : log(value);
        }
}

/* Leaves the message as a logarithm, and the rows as plain ratios to it. */
static void collect_in_logarithms(const Beliefs *beliefs, const Clique *clique, Combine combine) {
    double *rows = rows_of(beliefs, clique), *message = message_of(beliefs, clique);
    fill(rows, size_of(clique), 0);
    for (const Factor *factor = clique->factors; factor; factor = factor->next)
        add_logarithms(factor, values_of(beliefs, factor), rows);
    for (size_t i = 0; i < clique->row_size; i++) {
        double column[VIEW_MAX_STATES], high = -INFINITY;
        for (uint32_t state = 0; state < clique->states; state++) {
            column[state] = rows[state * clique->row_size + i];
            high = MAX(column[state], high);
        }
        double total = softmax(column, clique->states);
        message[i] = combine == COMBINE_SUM ? total : high;
        for (uint32_t state = 0; state < clique->states; state++)
            rows[state * clique->row_size + i] = column[state];
    }
}

static double log_constants(const Beliefs *beliefs) {
    double total = 0;
    for (size_t i = 0; i < beliefs->tree->constants.count; i++) {
        Factor constant = {.table = beliefs->tree->constants.items[i]};
        total += log(*values_of(beliefs, &constant));
    }
    return total;
}

static Status collect_carefully(Task *task, Beliefs *beliefs, Combine combine) {
    const Clique *first = beliefs->tree->cliques, *end = first + beliefs->tree->count;
    beliefs->log_total = log_constants(beliefs);
    for (const Clique *clique = first; clique < end; clique++) {
        TRY(task_poll(task));
        collect_in_logarithms(beliefs, clique, combine);
        if (!clique->message)
            beliefs->log_total += *message_of(beliefs, clique);
    }
    for (const Clique *clique = first; clique < end; clique++)
        fill(message_of(beliefs, clique), clique->row_size, 1);
    return STATUS_OK;
}

Status beliefs_collect(Task *task, Beliefs *beliefs, const uint8_t *states, Combine combine) {
    beliefs->states = states;
    beliefs->log_total = log_constants(beliefs);
    for (uint32_t i = 0; i < beliefs->tree->count; i++) {
        const Clique *clique = &beliefs->tree->cliques[i];
        TRY(poll_before(task, clique));
        collect_plainly(beliefs, clique, combine);
        if (clique->message)
            continue;
        if (*message_of(beliefs, clique) < SAFE_TOTAL)
            return collect_carefully(task, beliefs, combine);
        beliefs->log_total += log(*message_of(beliefs, clique));
    }
    return STATUS_OK;
}

static uint8_t best_state(const Clique *clique, const double *column) {
    uint32_t best = 0;
    for (uint32_t state = 1; state < clique->states; state++)
        best = column[state * clique->row_size] > column[best * clique->row_size] ? state : best;
    return (uint8_t)best;
}

/* The point is below the total, so a state of no weight is never drawn. */
static uint8_t draw_state(const Clique *clique, const double *column, Random *random) {
    double sums[VIEW_MAX_STATES], total = 0;
    for (uint32_t state = 0; state < clique->states; state++)
        sums[state] = total += column[state * clique->row_size];
    double point = random_unit(random) * total;
    uint32_t drawn = 0;
    for (uint32_t state = 0; state + 1 < clique->states; state++)
        drawn += sums[state] <= point;
    return (uint8_t)drawn;
}

const double *beliefs_column(const Beliefs *beliefs, const Clique *clique, const uint8_t *states) {
    size_t column = 0;
    for (uint32_t i = 0; i < clique->width; i++) {
        const Clique *other = &beliefs->tree->cliques[clique->separator[i]];
        column = column * other->states + states[other->variable];
    }
    return rows_of(beliefs, clique) + column;
}

void beliefs_complete(const Beliefs *beliefs, Random *random, uint8_t *states) {
    for (uint32_t number = beliefs->tree->count; number-- > 0;) {
        const Clique *clique = &beliefs->tree->cliques[number];
        const double *column = beliefs_column(beliefs, clique, states);
        states[clique->variable] =
            random ? draw_state(clique, column, random) : best_state(clique, column);
    }
}

static void distribute_to(const Beliefs *beliefs, const Clique *clique) {
    double *restrict ratios = beliefs->spare_row, *restrict rows = rows_of(beliefs, clique);
    const double *message = message_of(beliefs, clique);
    fill(ratios, clique->row_size, clique->message ? 0 : 1);
    if (clique->message)
        walk_gather(clique->message->walk,
                    rows_of(beliefs, &beliefs->tree->cliques[clique->separator[0]]), 1, ratios);
    for (size_t i = 0; i < clique->row_size; i++)
        ratios[i] /= message[i] + (message[i] == 0); /* the ratio's top is 0 there too */
    for (uint32_t state = 0; state < clique->states; state++, rows += clique->row_size)
        for (size_t i = 0; i < clique->row_size; i++)
            rows[i] *= ratios[i];
}

Status beliefs_distribute(Task *task, Beliefs *beliefs, const NodeSet *wanted) {
    const Tree *tree = beliefs->tree;
    bool *needed = NULL;
    if (wanted)
        ALLOC(task, needed, tree->count);
    for (size_t i = 0; wanted && i < wanted->count; i++)
        for (uint32_t at = tree->clique_of[wanted->items[i]]; at != CLIQUE_NONE && !needed[at];
             at = tree->cliques[at].message ? tree->cliques[at].separator[0] : CLIQUE_NONE)
            needed[at] = true;
    for (uint32_t i = tree->count; i-- > 0;) {
        TRY(poll_before(task, &tree->cliques[i]));
        if (!needed || needed[i])
            distribute_to(beliefs, &tree->cliques[i]);
    }
    return STATUS_OK;
}

/* Four chains of additions run side by side. */
static double sum_of(const double *cells, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += cells[i + lane];
    for (; i < count; i++)
        sums[0] += cells[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void beliefs_marginal(const Beliefs *beliefs, const Clique *clique, double *probabilities) {
    const double *row = rows_of(beliefs, clique);
    double total = 0;
    for (uint32_t state = 0; state < clique->states; state++, row += clique->row_size)
        total += probabilities[state] = sum_of(row, clique->row_size);
    for (uint32_t state = 0; state < clique->states; state++)
        probabilities[state] /= total;
}

void beliefs_count(const Beliefs *beliefs, double weight, double *const *counts) {
    for (uint32_t i = 0; i < beliefs->tree->count; i++) {
        const Clique *clique = &beliefs->tree->cliques[i];
        for (const Factor *factor = clique->factors; factor; factor = factor->next)
            if (factor->table != NODE_NONE)
                walk_gather(factor->walk, rows_of(beliefs, clique), weight,
                            counts[factor->table] +
                                network_cell(beliefs->network, factor->table, beliefs->states));
    }
}
