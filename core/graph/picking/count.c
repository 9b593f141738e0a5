#include <stdlib.h>

#include "core/graph/picking/picking.h"
#include "core/graph/pog.h"

typedef struct {
    DagSampler *sampler;
    const Clique *cliques;
    Task keep; /* the caller's; the functions' own task has a scratch arena */
    Effort effort;

    /* For the flower in hand. */
    const Flower *flower;
    Big *separator_orders; /* by clique: count_starts of its separator */
    Big *beyond;           /* by crossing: the DAGs of all that lies past it in the flower */
} Counting;

static void label_part(const Graph *pog, Node start, Node *part_of, Node *stack) {
    size_t height = 0;
    part_of[start] = stack[height++] = start;
    while (height) {
        const NodeSet *neighbours = &pog->neighbours[stack[--height]];
        for (size_t i = 0; i < neighbours->count; i++)
            if (part_of[neighbours->items[i]] == NODE_NONE) {
                part_of[neighbours->items[i]] = start;
                stack[height++] = neighbours->items[i];
            }
    }
}

/* The pog's undirected parts with the arrows inside them as undirected edges too, and by node
 * those arrows' tails. */
static Status find_parts(Task *task, const Graph *pog, Graph *chordal, NodeSet **before) {
    uint32_t count = pog->names.count;
    Node *part_of, *stack;
    ALLOC_RAW(task, part_of, count);
    ALLOC_RAW(task, stack, count);
    ALLOC(task, *before, count);
    TRY(graph_init(task, chordal, pog->names));
    for (Node v = 0; v < count; v++)
        part_of[v] = NODE_NONE;
    for (Node v = 0; v < count; v++) {
        if (part_of[v] == NODE_NONE)
            label_part(pog, v, part_of, stack);
        TRY(node_set_copy(task, &pog->neighbours[v], &chordal->neighbours[v]));
    }
    for (Node v = 0; v < count; v++)
        for (size_t i = 0; i < pog->parents[v].count; i++)
            if (part_of[pog->parents[v].items[i]] == part_of[v]) {
                PUSH(task, &(*before)[v], pog->parents[v].items[i]);
                TRY(graph_set_link(task, chordal, pog->parents[v].items[i], v, LINK_UNDIRECTED));
            }
    return STATUS_OK;
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static Status grow_flower(Task *task, Counting *counting, Crossing entry, Flower *flower) {
    Crossings reached = {0};
    PUSH(task, &reached, entry);
    flower->stem = &counting->cliques[entry / 2].separator;
    for (size_t next = 0; next < reached.count; next++) {
        uint32_t clique = crossing_target(&counting->sampler->forest, reached.items[next]);
        const NodeSet *adjacent = &counting->cliques[clique].adjacent;
        TRY(effort_spend(task, &counting->effort,
                         200 + adjacent->count * (32 + 4 * flower->stem->count)));
        PUSH(&counting->keep, &flower->cliques, clique);
        for (size_t i = 0; i < adjacent->count; i++) {
            Crossing onward = crossing_between(clique, adjacent->items[i]);
            const NodeSet *separator = &counting->cliques[onward / 2].separator;
            if (onward / 2 == reached.items[next] / 2)
                continue;
            if (separator->count > flower->stem->count && node_set_within(flower->stem, separator))
                PUSH(task, &reached, onward);
            else
                PUSH(&counting->keep, &flower->exits, onward);
        }
    }
    qsort(flower->cliques.items, flower->cliques.count, sizeof(uint32_t), compare_numbers);
    return STATUS_OK;
}

static Status count_rest(Task *task, Counting *counting, const NodeSet *set, const NodeSet *placed,
                         Big *count) {
    ArenaMark mark = arena_mark(task->arena);
    NodeSet rest;
    TRY(node_set_without(task, set, placed, &rest));
    TRY(orderings_count(task, &counting->effort, &counting->sampler->orderings, &rest, count));
    arena_rewind(task->arena, mark);
    return effort_spend(task, &counting->effort, 2 * set->count);
}

/* The orders of `set`, less the stem, that start with none of the separators from `banned` up.
 * Those are nested, so an order that fails is taken away under the smallest that it starts with. */
static Status count_starts(Task *task, Counting *counting, const NodeSet *set, uint32_t banned,
                           Big *count) {
    DagSampler *sampler = counting->sampler;
    TRY(count_rest(task, counting, set, counting->flower->stem, count));
    for (; flower_has_edge_above(&sampler->forest, counting->flower, banned);
         banned = counting->cliques[banned].inner) {
        const NodeSet *separator = &counting->cliques[banned].separator;
        if (!orderings_can_lead(&sampler->orderings, separator, set))
            continue;
        Big failing;
        TRY(count_rest(task, counting, set, separator, &failing));
        TRY(big_multiply(task, &counting->effort, &failing, counting->separator_orders[banned]));
        TRY(big_subtract(task, &counting->effort, count, failing));
    }
    return STATUS_OK;
}

static Status multiply_beyond(Task *task, Counting *counting, Crossing crossing, Big *product) {
    if (!flower_has_crossing(&counting->sampler->forest, counting->flower, crossing))
        return STATUS_OK;
    return big_multiply(task, &counting->effort, product, counting->beyond[crossing]);
}

static Status count_beyond(Task *task, Counting *counting, Crossing crossing) {
    const Flower *next = &counting->sampler->flowers[crossing];
    counting->beyond[crossing] = next->count;
    for (size_t i = 0; i < next->exits.count; i++)
        TRY(multiply_beyond(task, counting, next->exits.items[i], &counting->beyond[crossing]));
    return effort_spend(task, &counting->effort, 16 * next->exits.count);
}

static Status count_clique(Task *task, Counting *counting, uint32_t number, Big *count) {
    const Clique *clique = &counting->cliques[number];
    if (number != counting->flower->cliques.items[0])
        TRY(count_starts(task, counting, &clique->separator, clique->inner,
                         &counting->separator_orders[number]));
    TRY(count_starts(task, counting, &clique->nodes, number, count));
    for (size_t i = 0; i < clique->adjacent.count; i++)
        TRY(multiply_beyond(task, counting, crossing_between(number, clique->adjacent.items[i]),
                            count));
    return STATUS_OK;
}

static Status count_flower(Task *task, Counting *counting, Flower *flower) {
    const NodeSet *members = &flower->cliques;
    for (size_t i = 0; i < members->count; i++)
        if (!orderings_can_lead(&counting->sampler->orderings, flower->stem,
                                &counting->cliques[members->items[i]].nodes))
            return STATUS_OK;
    counting->flower = flower;
    /* The way down leads further down only. The way up leads further up, or down. */
    for (size_t i = members->count; i-- > 1;)
        TRY(count_beyond(task, counting, 2 * members->items[i]));
    for (size_t i = 1; i < members->count; i++)
        TRY(count_beyond(task, counting, 2 * members->items[i] + 1));
    ALLOC(&counting->keep, flower->totals, members->count);
    for (size_t i = 0; i < members->count; i++) {
        Big count;
        TRY(count_clique(task, counting, members->items[i], &count));
        TRY(big_add(task, &counting->effort, &flower->count, count));
        TRY(big_copy(&counting->keep, flower->count, &flower->totals[i]));
    }
    flower->count = flower->totals[members->count - 1];
    return STATUS_OK;
}

static int compare_by_stem(const void *a, const void *b, void *context) {
    const Clique *cliques = context;
    size_t x = cliques[*(const Crossing *)a / 2].separator.count;
    size_t y = cliques[*(const Crossing *)b / 2].separator.count;
    return x != y ? (x < y) - (x > y) : compare_numbers(a, b);
}

/* A flower inside another has a larger stem, so the largest stems go first. */
static Status count_flowers(Task *task, Counting *counting, Big *total) {
    DagSampler *sampler = counting->sampler;
    Crossings crossings = {0};
    RESERVE(task, &crossings, 2 * sampler->forest.count);
    for (Crossing crossing = 0; crossing < 2 * sampler->forest.count; crossing++)
        if (crossing_target(&sampler->forest, crossing) != CLIQUE_NONE)
            crossings.items[crossings.count++] = crossing;
    qsort_r(crossings.items, crossings.count, sizeof(Crossing), compare_by_stem,
            sampler->forest.items);
    ALLOC(&counting->keep, sampler->flowers, 2 * sampler->forest.count);
    ALLOC(task, counting->beyond, 2 * sampler->forest.count);
    ALLOC(task, counting->separator_orders, sampler->forest.count);
    *total = big_one();
    for (size_t i = 0; i < crossings.count; i++) {
        Flower *flower = &sampler->flowers[crossings.items[i]];
        ArenaMark mark = arena_mark(task->arena);
        TRY(grow_flower(task, counting, crossings.items[i], flower));
        TRY(count_flower(task, counting, flower));
        arena_rewind(task->arena, mark);
        if (!flower->stem->count)
            TRY(big_multiply(task, &counting->effort, total, flower->count));
    }
    return STATUS_OK;
}

static Status count_all(Task *task, Counting *counting, DagCount *count) {
    Big total;
    TRY(count_flowers(task, counting, &total));
    count->saturated = big_saturated(total);
    return big_decimal(&counting->keep, total, &count->decimal);
}

Status dags_count(Task *task, const Graph *pog, DagCount *count) {
    ALLOC(task, count->sampler, 1);
    DagSampler *sampler = count->sampler;
    Graph chordal;
    NodeSet *before;
    TRY(pog_closure(task, pog, &sampler->pog));
    TRY(find_parts(task, &sampler->pog, &chordal, &before));
    TRY(cliques_find(task, &chordal, &sampler->forest));
    Counting counting = {sampler, sampler->forest.items, *task};
    size_t largest = 0;
    for (size_t i = 0; i < sampler->forest.count; i++)
        if (counting.cliques[i].nodes.count > largest)
            largest = counting.cliques[i].nodes.count;
    TRY(orderings_init(task, &counting.effort, &sampler->orderings, before, largest));
    SCOPED_ARENA scratch = {0};
    Task worker = task_using(task, &scratch);
    return count_all(&worker, &counting, count);
}
