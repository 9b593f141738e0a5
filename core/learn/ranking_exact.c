/* The best classes on a set of variables are the best on the set less a sink, each with a parent
 * set for that sink (Chen and Tian 2014). Each set's list is extended only when the list above it
 * needs more (Huang and Chiang 2005), so few sets ever get past their first entry. */
#include "core/base/heap.h"
#include "core/base/interner.h"
#include "core/graph/class_hash.h"
#include "core/learn/parent_sets.h"
#include "core/learn/ranking.h"

typedef struct {
    Score score;
    uint64_t hash;
    Node sink;
    uint32_t rest;    /* the rank of the DAG on the other variables */
    uint32_t parents; /* a place in the sink's parent sets */
} Derivation;

typedef struct {
    LIST(Derivation) ranked;
    Heap frontier;
    Interner classes;
    Derivation last; /* taken from the frontier, with its successors not yet put there */
} Sublist;

typedef struct {
    uint32_t node_count;
    const ParentSets *sets;
    Score *best;     /* by set of variables; SCORE_NONE where no DAG is admitted */
    Sublist **lists; /* by set of variables, once asked for */
} Ranker;

static bool derivation_before(const void *first, const void *second) {
    const Derivation *a = first, *b = second;
    if (a->score != b->score)
        return a->score > b->score;
    if (a->sink != b->sink)
        return a->sink < b->sink;
    return a->rest != b->rest ? a->rest < b->rest : a->parents < b->parents;
}

/* The first place from `from` on whose parents all lie in `allowed`, or the count. */
static uint32_t next_within(const ParentSets *sets, uint32_t from, uint32_t allowed) {
    while (from < sets->count && (sets->items[from].members & ~allowed))
        from++;
    return from;
}

static Status fill_best(Task *task, Ranker *ranker) {
    size_t size = (size_t)1 << ranker->node_count;
    ALLOC(task, ranker->best, size);
    for (uint32_t set = 1; set < size; set++) {
        TRY(task_poll(task));
        ranker->best[set] = SCORE_NONE;
        for (uint32_t left = set; left; left &= left - 1) {
            const ParentSets *sets = &ranker->sets[__builtin_ctz(left)];
            uint32_t rest = set ^ (left & -left);
            uint32_t place = next_within(sets, 0, rest);
            if (ranker->best[rest] != SCORE_NONE && place < sets->count &&
                ranker->best[rest] + sets->items[place].score > ranker->best[set])
                ranker->best[set] = ranker->best[rest] + sets->items[place].score;
        }
    }
    return STATUS_OK;
}

static Status find(Task *task, Ranker *ranker, uint32_t set, uint32_t rank, Derivation *found);

/* Puts a derivation on the frontier, if its parts exist. */
static Status offer(Task *task, Ranker *ranker, uint32_t set, Node sink, uint32_t rest,
                    uint32_t from) {
    const ParentSets *sets = &ranker->sets[sink];
    uint32_t others = set & ~(1U << sink), place = next_within(sets, from, others);
    Derivation below = {.score = ranker->best[others]};
    if (place == sets->count)
        return STATUS_OK;
    if (rest > 0)
        TRY(find(task, ranker, others, rest, &below));
    if (below.score == SCORE_NONE)
        return STATUS_OK;
    Derivation next = {below.score + sets->items[place].score, 0, sink, rest, place};
    return heap_push(task, &ranker->lists[set]->frontier, &next);
}

static Status open_list(Task *task, Ranker *ranker, uint32_t set) {
    ALLOC(task, ranker->lists[set], 1);
    ranker->lists[set]->frontier = HEAP_OF(Derivation, derivation_before);
    ranker->lists[set]->last.sink = NODE_NONE;
    for (uint32_t left = set; left; left &= left - 1)
        TRY(offer(task, ranker, set, (Node)__builtin_ctz(left), 0, 0));
    return STATUS_OK;
}

/* Only the best rest moves on to other parents, so each derivation is offered once. */
static Status offer_successors(Task *task, Ranker *ranker, uint32_t set, Derivation taken) {
    if (taken.sink == NODE_NONE)
        return STATUS_OK;
    if (taken.rest == 0)
        TRY(offer(task, ranker, set, taken.sink, 0, taken.parents + 1));
    return offer(task, ranker, set, taken.sink, taken.rest + 1, taken.parents);
}

static Status keep_if_new(Task *task, Ranker *ranker, uint32_t set, Derivation taken) {
    Sublist *list = ranker->lists[set];
    Derivation below;
    TRY(find(task, ranker, set & ~(1U << taken.sink), taken.rest, &below));
    uint64_t parents = 0;
    for (uint32_t left = ranker->sets[taken.sink].items[taken.parents].members; left;
         left &= left - 1)
        parents += class_member_hash((Node)__builtin_ctz(left));
    taken.hash = below.hash + class_family_hash(taken.sink, parents);
    uint32_t number;
    TRY(interner_add(task, &list->classes, (Bytes){(char *)&taken.hash, sizeof taken.hash},
                     &number));
    if (number == list->ranked.count)
        PUSH(task, &list->ranked, taken);
    return STATUS_OK;
}

/* The score is SCORE_NONE if the set has too few classes. */
static Status find(Task *task, Ranker *ranker, uint32_t set, uint32_t rank, Derivation *found) {
    *found = (Derivation){.score = set == 0 && rank == 0 ? 0 : SCORE_NONE};
    if (set == 0)
        return STATUS_OK;
    if (!ranker->lists[set])
        TRY(open_list(task, ranker, set));
    Sublist *list = ranker->lists[set];
    while (list->ranked.count <= rank) {
        TRY(task_poll(task));
        TRY(offer_successors(task, ranker, set, list->last));
        list->last.sink = NODE_NONE;
        if (!heap_pop(&list->frontier, &list->last))
            return STATUS_OK;
        TRY(keep_if_new(task, ranker, set, list->last));
    }
    *found = list->ranked.items[rank];
    return STATUS_OK;
}

static Status build_dag(Task *task, const Ranker *ranker, uint32_t set, uint32_t rank, Graph *dag) {
    while (set) {
        const Derivation *step = &ranker->lists[set]->ranked.items[rank];
        for (uint32_t left = ranker->sets[step->sink].items[step->parents].members; left;
             left &= left - 1)
            TRY(graph_set_link(task, dag, (Node)__builtin_ctz(left), step->sink, LINK_FORWARD));
        set &= ~(1U << step->sink);
        rank = step->rest;
    }
    return STATUS_OK;
}

Status ranking_exact(Task *task, const Objective *objective, uint32_t wanted, Ranking *ranking) {
    Names names = objective->knowledge->required.names;
    ParentSets *sets;
    TRY(parent_sets_list(task, objective, __builtin_inf(), &sets));
    Ranker ranker = {names.count, sets};
    TRY(fill_best(task, &ranker));
    ALLOC(task, ranker.lists, (size_t)1 << names.count);
    uint32_t all = (1U << names.count) - 1;
    for (uint32_t rank = 0, held = 0; held < wanted; rank++) {
        Derivation found;
        TRY(find(task, &ranker, all, rank, &found));
        if (found.score == SCORE_NONE)
            break;
        ScoredDag best = {.score = found.score};
        TRY(graph_init(task, &best.dag, names));
        TRY(build_dag(task, &ranker, all, rank, &best.dag));
        PUSH(task, ranking, best);
        uint32_t size;
        TRY(class_size(task, objective->knowledge, &best.dag, &size));
        held += size;
    }
    return STATUS_OK;
}
