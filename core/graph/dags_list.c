/* In a closed pog each undirected edge points either way in some extension. So direct the first
 * one forward, close, and go on; then take that back and direct it backward. */
#include "core/graph/dags.h"
#include "core/graph/edges.h"
#include "core/graph/pog.h"

/* An edge that has been tried forward only. */
typedef struct {
    size_t edge, trail_length;
} Choice;

typedef struct {
    Graph graph;
    EdgeList open;  /* the undirected edges of the closed pog */
    EdgeList trail; /* those directed since, oldest first */
    LIST(Choice) choices;
} Listing;

static Status descend(Task *task, Listing *listing, size_t first) {
    for (size_t i = first; i < listing->open.count; i++) {
        Edge edge = listing->open.items[i];
        if (!node_set_has(&listing->graph.neighbours[edge.from], edge.to))
            continue;
        PUSH(task, &listing->choices, (Choice){i, listing->trail.count});
        TRY(pog_orient(task, &listing->graph, edge.from, edge.to, &listing->trail));
    }
    return STATUS_OK;
}

static Status advance(Task *task, Listing *listing) {
    Choice choice = listing->choices.items[--listing->choices.count];
    while (listing->trail.count > choice.trail_length) {
        Edge undone = listing->trail.items[--listing->trail.count];
        TRY(graph_set_link(task, &listing->graph, undone.from, undone.to, LINK_UNDIRECTED));
    }
    Edge edge = listing->open.items[choice.edge];
    TRY(pog_orient(task, &listing->graph, edge.to, edge.from, &listing->trail));
    return descend(task, listing, choice.edge + 1);
}

Status dags_list(Task *task, const Graph *pog, size_t limit, DagVisitor *visit, void *context) {
    Listing listing = {0};
    TRY(pog_closure(task, pog, &listing.graph));
    TRY(graph_undirected_edges(task, &listing.graph, &listing.open));
    for (size_t listed = 0; listed < limit && (!listed || listing.choices.count); listed++) {
        TRY(listed ? advance(task, &listing) : descend(task, &listing, 0));
        TRY(visit(task, context, &listing.graph));
    }
    return STATUS_OK;
}
