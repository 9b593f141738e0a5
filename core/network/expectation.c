#include "core/network/expectation.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "core/count/distinct.h"
#include "core/network/beliefs.h"
#include "core/network/elimination.h"
#include "core/network/gaps.h"

enum {
    /* The gaps are cut into this many shares whatever the threads, and the shares added in order.
     */
    MOST_SHARES = 16,
    KEPT_TREE_BYTES = 64 << 20,
    SEARCH_ABOVE_CELLS = 100, /* for each variable of a tree */
};

typedef struct {
    const Network *network;
    View view;
    Expectation *by_root;
    Arena *home;
    pthread_mutex_t home_mutex;
} Keeper;

/* A missing variable sums to 1 unless a filled cell descends from it. Leaving those out makes the
 * trees smaller, and EM converge sooner. `needed` is by variable of the excerpt. */
static void mark_needed(const Excerpt *excerpt, bool *needed, Node *pending) {
    size_t count = 0;
    for (size_t i = 0; i < excerpt->part.tables.count; i++) {
        Node v = excerpt->part.tables.items[i];
        if (v >= excerpt->part.unknown.count)
            needed[pending[count++] = v] = true;
    }
    while (count) {
        const Conditional *table = excerpt->network.tables[pending[--count]];
        for (size_t i = 0; table && i < table->parents.count; i++)
            if (!needed[table->parents.items[i]])
                needed[pending[count++] = table->parents.items[i]] = true;
    }
}

static void keep_needed(NodeList *nodes, const NodeList *in_excerpt, const bool *needed) {
    nodes->count = 0;
    for (size_t i = 0; i < in_excerpt->count; i++)
        if (needed[in_excerpt->items[i]])
            nodes->items[nodes->count++] = nodes->items[i];
}

static Status prune_part(Task *task, const Excerpt *excerpt, Part *part) {
    bool *needed;
    Node *pending;
    ALLOC(task, needed, excerpt->network.names.count);
    ALLOC_RAW(task, pending, excerpt->network.names.count);
    mark_needed(excerpt, needed, pending);
    keep_needed(&part->tables, &excerpt->part.tables, needed);
    keep_needed(&part->unknown, &excerpt->part.unknown, needed);
    return STATUS_OK;
}

/* The order serves every gap in every step, so a better one is soon worth a search. */
static Status improve_order(Task *task, const Excerpt *excerpt, size_t gaps, Part *part) {
    Tree tree;
    Node *order;
    double cells;
    const Network *network = &excerpt->network;
    TRY(tree_outline_in_order(task, network, &excerpt->part, excerpt->part.unknown.items, &tree));
    if (tree.cells <= (double)tree.count * SEARCH_ABOVE_CELLS)
        return STATUS_OK;
    ALLOC_RAW(task, order, tree.count);
    TRY(elimination_search(task, network, &excerpt->part, (double)gaps, order, &cells));
    if (cells >= tree.cells)
        return tree_afford(task, &tree);
    for (uint32_t i = 0; i < tree.count; i++)
        part->unknown.items[i] = excerpt->nodes[order[i]];
    TRY(tree_outline_in_order(task, network, &excerpt->part, order, &tree));
    return tree_afford(task, &tree);
}

static Status make_room(Task *home, Keeper *keeper, Node root, size_t width, KeptGaps *kept) {
    Part *part = &kept->part;
    Node *nodes;
    TRY(task_afford(home, (double)(home->arena->bytes + kept->count * width),
                    "The distinct patterns of missing cells"));
    ALLOC_RAW(home, nodes, part->tables.count + part->unknown.count);
    ALLOC(home, kept->weights, kept->count);
    ALLOC_RAW(home, kept->states, kept->count * width);
    part->tables.items = memcpy(nodes, part->tables.items, part->tables.count * sizeof *nodes);
    part->unknown.items = memcpy(nodes + part->tables.count, part->unknown.items,
                                 part->unknown.count * sizeof *nodes);
    PUSH(home, &keeper->by_root[root].groups, *kept);
    return STATUS_OK;
}

static Status keep_group(Task *worker, void *context, const GapGroup *group) {
    Keeper *keeper = context;
    KeptGaps kept = {group->part, group->count};
    Excerpt excerpt;
    TRY(excerpt_init(worker, &excerpt, keeper->network, &kept.part, group->scratch));
    TRY(prune_part(worker, &excerpt, &kept.part));
    if (!kept.part.tables.count)
        return STATUS_OK;
    TRY(excerpt_init(worker, &excerpt, keeper->network, &kept.part, group->scratch));
    TRY(improve_order(worker, &excerpt, kept.count, &kept.part));
    TRY(excerpt_init(worker, &excerpt, keeper->network, &kept.part, group->scratch));
    size_t width = excerpt.network.names.count, i = 0;
    Task home = task_using(worker, keeper->home);
    pthread_mutex_lock(&keeper->home_mutex);
    Status status = make_room(&home, keeper, group->root, width, &kept);
    pthread_mutex_unlock(&keeper->home_mutex);
    for (const Gap *gap = group->gaps; status == STATUS_OK && gap; gap = gap->next, i++) {
        for (uint32_t r = 0; r < gap->count; r++)
            kept.weights[i] += keeper->view.weights[gap->rows[r]];
        excerpt_read(&excerpt, &keeper->view, gap->rows[0], kept.states + i * width);
    }
    return status;
}

/* A variable of one state lacks nothing. */
static Status weigh_incomplete_rows(Task *task, const View *view, uint64_t *weight) {
    uint8_t *highest;
    ALLOC(task, highest, view->rows);
    for (const Variable *v = view->variables; v < view->variables + view->names.count; v++)
        for (size_t row = 0; v->missing && v->state_count > 1 && row < view->rows; row++)
            highest[row] = MAX(highest[row], v->cells[row]);
    for (size_t row = 0; row < view->rows; row++)
        *weight += highest[row] == VIEW_MISSING ? view_weight(view, row) : 0;
    return STATUS_OK;
}

Status expectation_init(Task *task, Expectation *expectation, const Network *network,
                        const View *view) {
    *expectation = (Expectation){0};
    if (!view_has_missing(view))
        return STATUS_OK;
    SCOPED_ARENA arena = {0};
    Task scratch = task_using(task, &arena);
    Keeper keeper = {network, .home = task->arena, .home_mutex = PTHREAD_MUTEX_INITIALIZER};
    GapFinder *finder;
    TRY(view_distinct(&scratch, view, &keeper.view));
    TRY(weigh_incomplete_rows(&scratch, &keeper.view, &expectation->incomplete_rows));
    ALLOC(&scratch, keeper.by_root, network->names.count);
    TRY(gap_finder_new(&scratch, network, &keeper.view, &finder));
    TRY(gaps_visit(&scratch, finder, keep_group, &keeper));
    for (Node root = 0; root < network->names.count; root++)
        for (size_t i = 0; i < keeper.by_root[root].groups.count; i++)
            PUSH(task, &expectation->groups, keeper.by_root[root].groups.items[i]);
    return STATUS_OK;
}

struct GapTree {
    Excerpt excerpt;
    Tree tree;
};

static Status gap_tree_new(Task *task, const Network *network, const Part *part, uint32_t *scratch,
                           const GapTree **result) {
    GapTree *made;
    ALLOC_RAW(task, made, 1);
    Excerpt *excerpt = &made->excerpt;
    TRY(excerpt_init(task, excerpt, network, part, scratch));
    TRY(tree_outline_in_order(task, &excerpt->network, &excerpt->part, excerpt->part.unknown.items,
                              &made->tree));
    *result = made;
    return tree_prepare(task, &excerpt->network, &made->tree);
}

Status expectation_keep_trees(Task *task, Expectation *expectation, const Network *network) {
    size_t room =
        task->memory_limit ? MIN(KEPT_TREE_BYTES, task->memory_limit / 16) : KEPT_TREE_BYTES;
    size_t end = task->arena->bytes + room;
    uint32_t *scratch;
    ALLOC(task, scratch, network->names.count);
    for (size_t i = 0; i < expectation->groups.count && task->arena->bytes < end; i++) {
        KeptGaps *group = &expectation->groups.items[i];
        TRY(gap_tree_new(task, network, &group->part, scratch, &group->tree));
    }
    return STATUS_OK;
}

typedef struct {
    const Expectation *expectation;
    const Network *network;
    size_t shares;
    double **counts[MOST_SHARES];
    double log_likelihoods[MOST_SHARES];
} Inference;

/* A variable that an intervention set to an unknown state has no table, and is taken as uniform. */
static double log_uniform(const Excerpt *excerpt) {
    double logarithm = 0;
    for (Node v = 0; v < excerpt->part.unknown.count; v++)
        if (!excerpt->network.tables[v])
            logarithm -= log(network_states(&excerpt->network, v));
    return logarithm;
}

static Status refuse_gap(Task *task, const Network *network, const Excerpt *excerpt,
                         const uint8_t *states) {
    uint8_t *known;
    TRY(states_unknown(task, network, &known));
    for (Node v = 0; v < excerpt->network.names.count; v++)
        known[excerpt->nodes[v]] = states[v];
    return refuse_impossible_rows(task, network, known);
}

static Status infer_group(Task *task, Inference *inference, size_t share, const KeptGaps *group,
                          uint32_t *scratch) {
    const GapTree *built = group->tree;
    if (!built)
        TRY(gap_tree_new(task, inference->network, &group->part, scratch, &built));
    const Excerpt *excerpt = &built->excerpt;
    const Network *own = &excerpt->network;
    Beliefs beliefs;
    double **counts = NULL;
    TRY(beliefs_init(task, &beliefs, &built->tree, own));
    if (inference->counts[share])
        ALLOC_RAW(task, counts, own->names.count);
    for (Node v = 0; counts && v < own->names.count; v++)
        counts[v] = inference->counts[share][excerpt->nodes[v]];
    double log_likelihood = 0, shift = log_uniform(excerpt);
    for (size_t i = 0; i < group->count; i++) {
        TRY(beliefs_collect(task, &beliefs, group->states + i * own->names.count, COMBINE_SUM));
        if (beliefs.log_total == -INFINITY)
            return refuse_gap(task, inference->network, excerpt, beliefs.states);
        log_likelihood += (double)group->weights[i] * (beliefs.log_total + shift);
        if (!counts)
            continue;
        TRY(beliefs_distribute(task, &beliefs, NULL));
        beliefs_count(&beliefs, (double)group->weights[i], counts);
    }
    inference->log_likelihoods[share] += log_likelihood;
    return task_poll(task);
}

static Status infer_share(Task *worker, void *context, size_t share) {
    Inference *inference = context;
    const Expectation *expectation = inference->expectation;
    uint32_t *scratch;
    ALLOC(worker, scratch, inference->network->names.count);
    for (size_t i = share; i < expectation->groups.count; i += inference->shares) {
        ArenaMark mark = arena_mark(worker->arena);
        TRY(infer_group(worker, inference, share, &expectation->groups.items[i], scratch));
        arena_rewind(worker->arena, mark);
    }
    return STATUS_OK;
}

Status expectation_infer(Task *task, const Expectation *expectation, const Network *network,
                         double *const *counts, double *log_likelihood) {
    ArenaMark mark = arena_mark(task->arena);
    size_t affordable = 2 * (size_t)NETWORK_MAX_CELLS / network_cells(network);
    Inference inference = {expectation, network,
                           MIN(expectation->groups.count, MIN(affordable, MOST_SHARES))};
    for (size_t share = 0; counts && share < inference.shares; share++)
        TRY(counts_new(task, network, &inference.counts[share]));
    TRY(task_parallel(task, inference.shares, infer_share, &inference));
    *log_likelihood = 0;
    for (size_t share = 0; share < inference.shares; share++) {
        *log_likelihood += inference.log_likelihoods[share];
        for (Node v = 0; counts && v < network->names.count; v++)
            for (size_t cell = 0; cell < network_table_size(network, v); cell++)
                counts[v][cell] += inference.counts[share][v][cell];
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status counts_new(Task *task, const Network *network, double ***counts) {
    ALLOC(task, *counts, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        ALLOC(task, (*counts)[v], network_table_size(network, v));
    return STATUS_OK;
}
