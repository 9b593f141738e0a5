/* Finds a view's gaps, and keeps of each what inference needs. */
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "core/count/distinct.h"
#include "core/network/elimination.h"
#include "core/network/expectation.h"
#include "core/network/gaps.h"
#include "core/network/tree.h"

enum {
    SEARCH_ABOVE_CELLS = 100 /* for each variable of a tree */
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
