#include "core/learn/lookahead.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/graph/edges.h"

enum {
    FINDS_PER_NODE = 8,
    PAIRS_PER_CHILD = 8,
};

typedef struct {
    Score gain;
    Node child;
    Edge parents;
} Find;

typedef struct {
    Node node;
    uint32_t ties; /* how many variables raise its score alone */
} Loner;

typedef struct {
    const Objective *objective;
    uint32_t n;
    bool *helps;   /* [child * n + parent] */
    Loner *loners; /* fewest ties first */
    double reach;  /* the i-th loner meets the j-th, counting from 1, if i * j is within this */
    Find *finds;   /* FINDS_PER_NODE for each loner, best first; the gain of an unused one is 0 */
} Lookahead;

static Status find_ties(Task *task, void *context, size_t child) {
    Lookahead *look = context;
    Score *scores;
    ALLOC_RAW(task, scores, look->n);
    TRY(scorer_additions(task, look->objective->scorer, (Node)child, &(NodeSet){0}, scores));
    look->loners[child] = (Loner){(Node)child};
    for (Node x = 0; x < look->n; x++)
        look->loners[child].ties += look->helps[child * look->n + x] = scores[x] > scores[child];
    return STATUS_OK;
}

static int loner_compare(const void *left, const void *right) {
    const Loner *a = left, *b = right;
    return a->ties != b->ties ? (a->ties < b->ties ? -1 : 1) : (a->node < b->node ? -1 : 1);
}

/* One past the last loner that the one at `index` meets. */
static size_t partners_end(const Lookahead *look, size_t index) {
    double end = look->reach / (double)(index + 1);
    return end < look->n ? (size_t)end : look->n;
}

static double count_probes(const Lookahead *look) {
    double probes = 0;
    for (size_t i = 0; i + 1 < partners_end(look, i); i++)
        probes += (double)(partners_end(look, i) - i - 1);
    return probes;
}

static bool is_hidden_parent(const Lookahead *look, Node parent, Node child) {
    return !look->helps[(size_t)child * look->n + parent] &&
           knowledge_allows(look->objective->knowledge, parent, child);
}

static void note(const Lookahead *look, Find *finds, Score gain, Node child, Edge parents) {
    if (!is_hidden_parent(look, parents.from, child) || !is_hidden_parent(look, parents.to, child))
        return;
    Find find = {gain, child, edge_pair(parents)};
    for (size_t i = 0; i < FINDS_PER_NODE; i++)
        if (find.gain > finds[i].gain) {
            Find displaced = finds[i];
            finds[i] = find;
            find = displaced;
        }
}

/* If a and b are independent, but not given c, then any of the three may be the others' child. */
static Status probe(Task *task, void *context, size_t index) {
    const Lookahead *look = context;
    Scorer *scorer = look->objective->scorer;
    Find *finds = look->finds + index * FINDS_PER_NODE;
    Node a = look->loners[index].node;
    Score *singly, *doubly;
    ALLOC_RAW(task, singly, look->n);
    ALLOC_RAW(task, doubly, look->n);
    TRY(scorer_additions(task, scorer, a, &(NodeSet){0}, singly));
    for (size_t partner = index + 1; partner < partners_end(look, index); partner++) {
        Node b = look->loners[partner].node;
        if (singly[b] > singly[a])
            continue;
        TRY(scorer_additions(task, scorer, a, &(NodeSet){&b, 1, 1}, doubly));
        for (Node c = 0; c < look->n; c++) {
            Score gain = doubly[c] - MAX(singly[c], singly[a]);
            if (gain <= 0)
                continue;
            note(look, finds, gain, a, (Edge){b, c});
            note(look, finds, gain, b, (Edge){a, c});
            note(look, finds, gain, c, (Edge){a, b});
        }
    }
    return STATUS_OK;
}

static int find_compare(const void *left, const void *right) {
    const Find *a = left, *b = right;
    return a->gain != b->gain ? (a->gain > b->gain ? -1 : 1)
                              : edge_compare(&a->parents, &b->parents);
}

static Status add_pair(Task *task, EdgeList *pairs, Edge pair) {
    for (size_t i = 0; i < pairs->count; i++)
        if (edge_compare(&pairs->items[i], &pair) == 0)
            return STATUS_OK;
    if (pairs->count < PAIRS_PER_CHILD)
        PUSH(task, pairs, pair);
    return STATUS_OK;
}

Status lookahead_pairs(Task *task, const Objective *objective, double probes, EdgeList **pairs) {
    uint32_t n = objective_view(objective)->names.count;
    size_t find_count = (size_t)n * FINDS_PER_NODE;
    ALLOC(task, *pairs, n);
    if (probes < 1 || objective->knowledge->max_parents < 2)
        return STATUS_OK;
    Lookahead look = {objective, n, .reach = (double)n * n};
    TRY(task_afford(task, (double)n * n, "The table of related pairs"));
    ALLOC_RAW(task, look.helps, (size_t)n * n);
    ALLOC_RAW(task, look.loners, n);
    ALLOC(task, look.finds, find_count);
    TRY(task_parallel(task, n, find_ties, &look));
    qsort(look.loners, n, sizeof *look.loners, loner_compare);
    while (count_probes(&look) > probes)
        look.reach *= 0.9;
    TRY(task_parallel(task, n, probe, &look));
    qsort(look.finds, find_count, sizeof *look.finds, find_compare);
    for (size_t i = 0; i < find_count && look.finds[i].gain > 0; i++)
        TRY(add_pair(task, &(*pairs)[look.finds[i].child], look.finds[i].parents));
    return STATUS_OK;
}
