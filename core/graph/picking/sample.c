/* A draw retraces the count: pick a clique by its weight, order it, and go on to the flowers that
 * this leaves. The result is an order of the nodes, which directs the edges. */
#include "core/graph/edges.h"
#include "core/graph/picking/picking.h"

/* A flower that is still to be placed, within the one that it was cut from (NULL: none). */
typedef struct {
    Crossing crossing;
    const Flower *within;
} Pending;

typedef struct {
    DagSampler *sampler;
    Random *random;
    Effort effort;
    uint32_t *rank, placed;
    LIST(Pending) pending;
} Draw;

static bool starts_with(const Draw *draw, const Flower *flower, const NodeSet *separator) {
    size_t end = draw->placed + separator->count - flower->stem->count;
    for (size_t i = 0; i < separator->count; i++)
        if (draw->rank[separator->items[i]] >= end)
            return false;
    return true;
}

static bool belongs_above(const Draw *draw, const Flower *flower, uint32_t clique) {
    const CliqueForest *forest = &draw->sampler->forest;
    for (; flower_has_edge_above(forest, flower, clique); clique = forest->items[clique].inner)
        if (starts_with(draw, flower, &forest->items[clique].separator))
            return true;
    return false;
}

/* Where the clique has no arrows, at least half of its orders are accepted. */
static Status place_clique(Task *task, Draw *draw, const Flower *flower, uint32_t clique) {
    NodeSet rest;
    Node *order;
    TRY(node_set_without(task, &draw->sampler->forest.items[clique].nodes, flower->stem, &rest));
    ALLOC_RAW(task, order, rest.count);
    do {
        ArenaMark mark = arena_mark(task->arena);
        TRY(orderings_draw(task, &draw->effort, &draw->sampler->orderings, &rest, draw->random,
                           order));
        arena_rewind(task->arena, mark);
        for (uint32_t i = 0; i < rest.count; i++)
            draw->rank[order[i]] = draw->placed + i;
    } while (belongs_above(draw, flower, clique));
    draw->placed += (uint32_t)rest.count;
    return STATUS_OK;
}

static Status postpone(Task *task, Draw *draw, Crossing crossing, const Flower *within) {
    if (flower_has_crossing(&draw->sampler->forest, within, crossing))
        PUSH(task, &draw->pending, (Pending){crossing, within});
    return STATUS_OK;
}

/* Last in, first out: all of a flower is placed before what lies past its exits. */
static Status place_flower(Task *task, Draw *draw, Pending pending) {
    const Flower *flower = &draw->sampler->flowers[pending.crossing];
    for (size_t i = 0; pending.within && i < flower->exits.count; i++)
        TRY(postpone(task, draw, flower->exits.items[i], pending.within));
    size_t index;
    TRY(big_draw(task, flower->totals, flower->cliques.count, draw->random, &index));
    uint32_t clique = flower->cliques.items[index];
    TRY(place_clique(task, draw, flower, clique));
    const NodeSet *adjacent = &draw->sampler->forest.items[clique].adjacent;
    for (size_t i = 0; i < adjacent->count; i++)
        TRY(postpone(task, draw, crossing_between(clique, adjacent->items[i]), flower));
    return STATUS_OK;
}

static Status draw_ranks(Task *task, Draw *draw) {
    const CliqueForest *forest = &draw->sampler->forest;
    for (uint32_t clique = 0; clique < forest->count; clique++)
        if (forest->items[clique].parent == CLIQUE_NONE)
            PUSH(task, &draw->pending, (Pending){2 * clique});
    while (draw->pending.count)
        TRY(place_flower(task, draw, draw->pending.items[--draw->pending.count]));
    return STATUS_OK;
}

static Status draw_dag(Task *task, Draw draw, const EdgeList *open, Graph *dag) {
    SCOPED_ARENA scratch = {0};
    Task worker = task_using(task, &scratch);
    TRY(draw_ranks(&worker, &draw));
    for (size_t i = 0; i < open->count; i++) {
        Edge edge = open->items[i];
        Link link = draw.rank[edge.from] < draw.rank[edge.to] ? LINK_FORWARD : LINK_BACKWARD;
        if (graph_link(dag, edge.from, edge.to) != link)
            TRY(graph_set_link(task, dag, edge.from, edge.to, link));
    }
    return task_poll(task);
}

Status dags_sample(Task *task, const DagCount *count, size_t samples, Random *random,
                   DagVisitor *visit, void *context) {
    Draw blank = {count->sampler, random};
    Graph dag;
    EdgeList open;
    TRY(graph_copy(task, &count->sampler->pog, &dag));
    TRY(graph_undirected_edges(task, &dag, &open));
    ALLOC(task, blank.rank, dag.names.count);
    for (size_t i = 0; i < samples; i++) {
        TRY(draw_dag(task, blank, &open, &dag));
        TRY(visit(task, context, &dag));
    }
    return STATUS_OK;
}
