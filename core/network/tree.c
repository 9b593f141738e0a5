#include "core/network/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/network/elimination.h"

enum {
    SEARCH_CELLS = 400, /* a search takes about as long as this many cells for each variable */
    SHORTEST_INNER_WALK = 32,
};

static const double SEARCH_RUNS = 0.5;
static const double MOST_CELLS = 0x1p32; /* walks count in 32 bits */

static Status factor_add(Task *task, Clique *clique, Node table, uint32_t sender) {
    Factor *factor;
    ALLOC_RAW(task, factor, 1);
    *factor = (Factor){clique->factors, table, sender};
    clique->factors = factor;
    return STATUS_OK;
}

/* A table goes to the first clique that holds one of its variables. */
static Status place_table(Task *task, const Network *network, Tree *tree, Node v) {
    uint32_t first = CLIQUE_NONE;
    for (size_t i = 0; i < family_size(network, v); i++) {
        uint32_t clique = tree->clique_of[family_member(network, v, i)];
        first = MIN(clique, first);
    }
    if (first != CLIQUE_NONE)
        return factor_add(task, &tree->cliques[first], v, CLIQUE_NONE);
    PUSH(task, &tree->constants, v);
    return STATUS_OK;
}

typedef struct {
    uint32_t items[CLIQUE_MAX_WIDTH], count;
} Scope;

static void scope_add(Scope *scope, uint32_t clique) {
    uint32_t at = scope->count;
    while (at && scope->items[at - 1] > clique)
        at--;
    if (clique == CLIQUE_NONE || scope->count == CLIQUE_MAX_WIDTH ||
        (at && scope->items[at - 1] == clique))
        return;
    for (uint32_t i = scope->count++; i > at; i--)
        scope->items[i] = scope->items[i - 1];
    scope->items[at] = clique;
}

static void scope_add_factor(Scope *scope, const Network *network, const Tree *tree,
                             const Factor *factor) {
    if (factor->table != NODE_NONE)
        for (size_t i = 0; i < family_size(network, factor->table); i++)
            scope_add(scope, tree->clique_of[family_member(network, factor->table, i)]);
    else
        for (uint32_t i = 0; i < tree->cliques[factor->sender].width; i++)
            scope_add(scope, tree->cliques[factor->sender].separator[i]);
}

static Status outline_clique(Task *task, const Network *network, Tree *tree, uint32_t number) {
    Clique *clique = &tree->cliques[number];
    Scope scope;
    scope.items[0] = number;
    scope.count = 1;
    for (const Factor *factor = clique->factors; factor; factor = factor->next)
        scope_add_factor(&scope, network, tree, factor);
    clique->width = scope.count - 1;
    ALLOC_RAW(task, clique->separator, clique->width);
    double row_size = 1;
    for (uint32_t i = 0; i < clique->width; i++) {
        clique->separator[i] = scope.items[i + 1];
        row_size *= tree->cliques[clique->separator[i]].states;
    }
    clique->row_size = (size_t)fmin(row_size, MOST_CELLS);
    clique->start = (size_t)fmin(tree->cells, MOST_CELLS);
    tree->cells += row_size * (clique->states + 1);
    if (clique->row_size > tree->largest_row)
        tree->largest_row = clique->row_size;
    if (!clique->width)
        return STATUS_OK;
    Clique *receiver = &tree->cliques[clique->separator[0]];
    TRY(factor_add(task, receiver, NODE_NONE, number));
    clique->message = receiver->factors;
    return STATUS_OK;
}

Status tree_outline_in_order(Task *task, const Network *network, const Part *part,
                             const Node *order, Tree *tree) {
    *tree = (Tree){.count = (uint32_t)part->unknown.count};
    ALLOC_RAW(task, tree->cliques, tree->count);
    ALLOC_RAW(task, tree->clique_of, network->names.count);
    memset(tree->clique_of, 0xFF, network->names.count * sizeof *tree->clique_of);
    for (uint32_t i = 0; i < tree->count; i++) {
        tree->cliques[i] = (Clique){order[i], network_states(network, order[i])};
        tree->clique_of[order[i]] = i;
    }
    for (size_t i = 0; i < part->tables.count; i++)
        TRY(place_table(task, network, tree, part->tables.items[i]));
    for (uint32_t i = 0; i < tree->count && tree->cells < ldexp(1, CLIQUE_MAX_WIDTH); i++)
        TRY(outline_clique(task, network, tree, i));
    return STATUS_OK;
}

static int compare_ranks(const void *a, const void *b, void *ranks) {
    uint32_t first = ((const uint32_t *)ranks)[*(const Node *)a];
    uint32_t second = ((const uint32_t *)ranks)[*(const Node *)b];
    return (first > second) - (first < second);
}

static Status outline_by_search(Task *task, const Network *network, const Part *part, double runs,
                                Tree *tree) {
    Node *order;
    ALLOC_RAW(task, order, part->unknown.count);
    TRY(elimination_search(task, network, part, runs, order, &tree->cells));
    return tree_outline_in_order(task, network, part, order, tree);
}

Status tree_sketch(Task *task, const Network *network, const Part *part, Tree *tree) {
    if (!network->ranks)
        return outline_by_search(task, network, part, 0, tree);
    size_t count = part->unknown.count;
    Node *order;
    ALLOC_COPY(task, order, part->unknown.items, count);
    qsort_r(order, count, sizeof *order, compare_ranks, (void *)network->ranks);
    return tree_outline_in_order(task, network, part, order, tree);
}

Status tree_improve(Task *task, const Network *network, const Part *part, Tree *tree) {
    if (tree->cells <= (double)tree->count * SEARCH_CELLS)
        return STATUS_OK;
    Tree searched;
    TRY(outline_by_search(task, network, part, SEARCH_RUNS, &searched));
    if (searched.cells < tree->cells)
        *tree = searched;
    return STATUS_OK;
}

Status tree_outline(Task *task, const Network *network, const Part *part, Tree *tree) {
    TRY(tree_sketch(task, network, part, tree));
    return tree_improve(task, network, part, tree);
}

/* A clique's variables, slowest first, with their steps in one factor. */
typedef struct {
    uint32_t count, cliques[CLIQUE_MAX_WIDTH], states[CLIQUE_MAX_WIDTH], steps[CLIQUE_MAX_WIDTH];
} Axes;

static void axes_set_step(Axes *axes, uint32_t clique, uint32_t step) {
    for (uint32_t i = 0; i < axes->count; i++)
        if (axes->cliques[i] == clique)
            axes->steps[i] = step;
}

static void axes_set_steps(Axes *axes, const Network *network, const Tree *tree,
                           const Factor *factor) {
    memset(axes->steps, 0, axes->count * sizeof *axes->steps);
    uint32_t step = 1;
    if (factor->table != NODE_NONE) {
        for (size_t i = family_size(network, factor->table); i-- > 0;) {
            Node member = family_member(network, factor->table, i);
            axes_set_step(axes, tree->clique_of[member], step);
            step *= network_states(network, member);
        }
        return;
    }
    const Clique *sender = &tree->cliques[factor->sender];
    for (uint32_t i = sender->width; i-- > 0;) {
        axes_set_step(axes, sender->separator[i], step);
        step *= tree->cliques[sender->separator[i]].states;
    }
}

static void list_offsets(const Axes *axes, uint32_t first, uint32_t end, uint32_t *offsets) {
    uint32_t count = 1;
    offsets[0] = 0;
    for (uint32_t axis = end; axis-- > first; count *= axes->states[axis])
        for (uint32_t state = 1; state < axes->states[axis]; state++)
            for (uint32_t i = 0; i < count; i++)
                offsets[state * count + i] = offsets[i] + state * axes->steps[axis];
}

static Status prepare_clique(Task *task, const Network *network, Tree *tree, uint32_t number) {
    const Clique *clique = &tree->cliques[number];
    Axes axes;
    axes.count = clique->width + 1;
    for (uint32_t i = 0; i < axes.count; i++) {
        axes.cliques[i] = i ? clique->separator[i - 1] : number;
        axes.states[i] = tree->cliques[axes.cliques[i]].states;
    }
    /* Two lists about as long as the root of the clique's size stand for one of its full size. */
    uint32_t split = axes.count, inner = 1, outer = (uint32_t)clique->row_size * clique->states;
    while (split && (inner < SHORTEST_INNER_WALK || inner < outer)) {
        inner *= axes.states[--split];
        outer /= axes.states[split];
    }
    for (Factor *factor = clique->factors; factor; factor = factor->next) {
        uint32_t *offsets;
        ALLOC_RAW(task, offsets, (size_t)outer + inner);
        factor->walk = (Walk){offsets, offsets + outer, outer, inner};
        axes_set_steps(&axes, network, tree, factor);
        list_offsets(&axes, 0, split, factor->walk.outer);
        list_offsets(&axes, split, axes.count, factor->walk.inner);
    }
    return STATUS_OK;
}

Status tree_afford(Task *task, const Tree *tree) {
    const char *what = tree->cells < ldexp(1, CLIQUE_MAX_WIDTH)
                           ? "The junction tree for exact inference"
                           : "Even a part of the junction tree for exact inference";
    TRY(task_afford(task, (tree->cells + (double)tree->largest_row) * sizeof(double), what));
    if (tree->cells >= MOST_CELLS)
        return FAIL(task, LIMIT, "%s would take %.3g cells, and the limit is %.0f.", what,
                    tree->cells, MOST_CELLS);
    return STATUS_OK;
}

Status tree_prepare(Task *task, const Network *network, Tree *tree) {
    TRY(tree_afford(task, tree));
    for (uint32_t i = 0; i < tree->count; i++)
        TRY(prepare_clique(task, network, tree, i));
    return STATUS_OK;
}

Status tree_build(Task *task, const Network *network, const Part *part, Tree *tree) {
    TRY(tree_outline(task, network, part, tree));
    return tree_prepare(task, network, tree);
}
