#include "core/network/observations.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/base/interner.h"
#include "core/network/beliefs.h"

/* The gaps are cut into this many shares whatever the threads, and the shares added in order. */
enum {
    MOST_SHARES = 16
};

/* A key is a Shape, then the state of each member of each of its tables. */
typedef struct {
    uint32_t tables, unknown;
    Node nodes[]; /* the tables, then the unknown variables */
} Shape;

static const Shape *shape_of(const Gap *gap) {
    return (const Shape *)gap->key.data;
}

static size_t shape_size(const Shape *shape) {
    return sizeof *shape + (shape->tables + shape->unknown) * sizeof(Node);
}

typedef struct {
    const Network *network;
    const View *view;
    Observations *observations;
    Interner keys;
    double bytes;

    /* Of one row. */
    uint8_t *states;
    bool *forced, *listed;
    Node *leaders, *first_table, *next_table; /* each leader's tables, as a linked list */
    Shape *shape;
} Finder;

static Bytes make_key(Finder *finder, Node leader) {
    const Network *network = finder->network;
    Shape *shape = finder->shape;
    *shape = (Shape){0};
    for (Node v = finder->first_table[leader]; v != NODE_NONE; v = finder->next_table[v])
        shape->nodes[shape->tables++] = v;
    for (uint32_t t = 0; t < shape->tables; t++)
        for (size_t i = 0; i < family_size(network, shape->nodes[t]); i++) {
            Node member = family_member(network, shape->nodes[t], i);
            if (finder->states[member] == VIEW_MISSING && !finder->listed[member])
                shape->nodes[shape->tables + shape->unknown++] = member;
            finder->listed[member] = true;
        }
    char *end = (char *)shape + shape_size(shape);
    for (uint32_t t = 0; t < shape->tables; t++)
        for (size_t i = 0; i < family_size(network, shape->nodes[t]); i++)
            *end++ = (char)finder->states[family_member(network, shape->nodes[t], i)];
    return (Bytes){(char *)shape, (size_t)(end - (char *)shape)};
}

static Status add_gap(Task *task, Finder *finder, Bytes key, uint64_t weight) {
    uint32_t number;
    TRY(interner_add(task, &finder->keys, key, &number));
    if (number == finder->observations->gaps.count) {
        finder->bytes += (double)(key.size + 4 * sizeof(Gap));
        TRY(task_afford(task, finder->bytes, "The distinct patterns of missing cells"));
        PUSH(task, &finder->observations->gaps, (Gap){finder->keys.keys.items[number]});
    }
    finder->observations->gaps.items[number].weight += weight;
    return STATUS_OK;
}

static Status link_tables(Task *task, Finder *finder) {
    const Network *network = finder->network;
    Evidence evidence = {finder->states, finder->forced};
    ArenaMark mark = arena_mark(task->arena);
    Part part;
    TRY(part_find(task, network, evidence, NULL, &part));
    for (Node v = 0; v < network->names.count; v++) {
        finder->leaders[v] = v;
        finder->first_table[v] = NODE_NONE;
        finder->listed[v] = false;
    }
    for (size_t i = 0; i < part.tables.count; i++) {
        Node v = part.tables.items[i];
        finder->next_table[v] = leaders_join_family(finder->leaders, network, evidence, v);
    }
    for (size_t i = 0; i < part.tables.count; i++) {
        Node v = part.tables.items[i];
        if (finder->next_table[v] == NODE_NONE)
            continue;
        Node leader = leader_find(finder->leaders, finder->next_table[v]);
        finder->next_table[v] = finder->first_table[leader];
        finder->first_table[leader] = v;
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

/* Whether the row lacks a cell. A variable of one state lacks nothing. */
static bool read_row(Finder *finder, size_t row) {
    bool incomplete = false;
    for (Node v = 0; v < finder->view->names.count; v++) {
        const Variable *variable = &finder->view->variables[v];
        finder->states[v] = variable->state_count > 1 ? variable->cells[row] : 0;
        finder->forced[v] = variable_intervened(variable, row);
        incomplete |= finder->states[v] == VIEW_MISSING;
    }
    return incomplete;
}

static Status add_row(Task *task, Finder *finder, size_t row) {
    uint64_t weight = view_weight(finder->view, row);
    if (!weight || !read_row(finder, row))
        return STATUS_OK;
    TRY(task_poll(task));
    finder->observations->incomplete_rows += weight;
    TRY(link_tables(task, finder));
    for (Node v = 0; v < finder->view->names.count; v++)
        if (finder->first_table[v] != NODE_NONE)
            TRY(add_gap(task, finder, make_key(finder, v), weight));
    return STATUS_OK;
}

/* Keys of one shape have one size, and those of two shapes differ before either ends. */
static int compare_gaps(const void *a, const void *b) {
    Bytes first = ((const Gap *)a)->key, second = ((const Gap *)b)->key;
    return memcmp(first.data, second.data, MIN(first.size, second.size));
}

Status observations_find_gaps(Task *task, const Network *network, const View *view,
                              Observations *observations) {
    Finder finder = {network, view, observations};
    size_t count = network->names.count, missing = 0, members = 0;
    for (Node v = 0; v < count; v++) {
        missing += view->variables[v].missing;
        members += family_size(network, v);
    }
    ALLOC(task, finder.states, count);
    ALLOC(task, finder.forced, count);
    ALLOC(task, finder.listed, count);
    ALLOC(task, finder.leaders, count);
    ALLOC(task, finder.first_table, count);
    ALLOC(task, finder.next_table, count);
    NEED(task, finder.shape =
                   arena_take(task->arena, 1, sizeof(Shape) + 2 * count * sizeof(Node) + members));
    for (size_t row = 0; missing && row < view->rows; row++)
        TRY(add_row(task, &finder, row));
    if (observations->gaps.count)
        qsort(observations->gaps.items, observations->gaps.count, sizeof(Gap), compare_gaps);
    return STATUS_OK;
}

typedef struct {
    const Network *network;
    const Observations *observations;
    size_t shares;
    double **expected[MOST_SHARES];
    double log_likelihoods[MOST_SHARES];
} Inference;

static void read_states(const Network *network, const Gap *gap, uint8_t *states) {
    const Shape *shape = shape_of(gap);
    const char *at = gap->key.data + shape_size(shape);
    for (uint32_t t = 0; t < shape->tables; t++)
        for (size_t i = 0; i < family_size(network, shape->nodes[t]); i++)
            states[family_member(network, shape->nodes[t], i)] = (uint8_t)*at++;
}

static bool same_shape(const Gap *a, const Gap *b) {
    size_t size = shape_size(shape_of(a));
    return size == shape_size(shape_of(b)) && memcmp(a->key.data, b->key.data, size) == 0;
}

/* A variable that an intervention set to an unknown state has no table, and is taken as uniform. */
static double log_uniform(const Network *network, const Part *part, const Tree *tree) {
    double choices = 0;
    for (size_t i = 0; i < part->unknown.count; i++)
        choices += log(network_states(network, part->unknown.items[i]));
    for (size_t i = 0; i < part->tables.count; i++)
        if (tree->clique_of[part->tables.items[i]] != CLIQUE_NONE)
            choices -= log(network_states(network, part->tables.items[i]));
    return -choices;
}

/* Infers the gaps from `*next` on that have its shape, through one tree. */
static Status infer_shape(Task *task, Inference *inference, size_t share, const Gap **next,
                          const Gap *end) {
    const Network *network = inference->network;
    const Gap *first = *next, *gap = first;
    Node *nodes = (Node *)shape_of(first)->nodes;
    Part part = {{nodes, shape_of(first)->tables},
                 {nodes + shape_of(first)->tables, shape_of(first)->unknown}};
    Tree tree;
    Beliefs beliefs;
    uint8_t *states;
    TRY(states_unknown(task, network, &states));
    TRY(tree_build(task, network, &part, &tree));
    TRY(beliefs_init(task, &beliefs, &tree, network));
    double log_likelihood = 0;
    double shift = inference->expected[share] ? 0 : log_uniform(network, &part, &tree);
    for (; gap < end && same_shape(first, gap); gap++) {
        read_states(network, gap, states);
        TRY(beliefs_collect(task, &beliefs, states, COMBINE_SUM));
        if (beliefs.log_total == -INFINITY)
            return refuse_impossible_rows(task, network, states);
        log_likelihood += (double)gap->weight * (beliefs.log_total + shift);
        if (!inference->expected[share])
            continue;
        TRY(beliefs_distribute(task, &beliefs, NULL));
        beliefs_count(&beliefs, (double)gap->weight, inference->expected[share]);
    }
    inference->log_likelihoods[share] += log_likelihood;
    *next = gap;
    return STATUS_OK;
}

static Status infer_share(Task *worker, void *context, size_t share) {
    Inference *inference = context;
    const Gap *gaps = inference->observations->gaps.items;
    size_t count = inference->observations->gaps.count;
    const Gap *end = gaps + count * (share + 1) / inference->shares;
    for (const Gap *gap = gaps + count * share / inference->shares; gap < end;) {
        ArenaMark mark = arena_mark(worker->arena);
        TRY(infer_shape(worker, inference, share, &gap, end));
        arena_rewind(worker->arena, mark);
    }
    return STATUS_OK;
}

Status gaps_infer(Task *task, const Network *network, const Observations *observations,
                  double *const *expected, double *log_likelihood) {
    *log_likelihood = 0;
    if (!observations->gaps.count)
        return STATUS_OK;
    ArenaMark mark = arena_mark(task->arena);
    size_t affordable = 2 * (size_t)NETWORK_MAX_CELLS / network_cells(network);
    Inference inference = {network, observations, MIN(affordable, MOST_SHARES)};
    for (size_t share = 0; expected && share < inference.shares; share++)
        TRY(counts_new(task, network, &inference.expected[share]));
    TRY(task_parallel(task, inference.shares, infer_share, &inference));
    for (size_t share = 0; share < inference.shares; share++) {
        *log_likelihood += inference.log_likelihoods[share];
        for (Node v = 0; expected && v < network->names.count; v++)
            for (size_t cell = 0; cell < network_table_size(network, v); cell++)
                expected[v][cell] += inference.expected[share][v][cell];
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
