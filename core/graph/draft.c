#include "core/graph/draft.h"

#include "core/graph/edges.h"

Status draft_node(Task *task, GraphDraft *draft, Bytes name, Node *node) {
    if (!name.size)
        return FAIL(task, INVALID, "A node's name is empty. Give it one.");
    TRY(interner_add(task, &draft->names, name, node));
    if (*node >= GRAPH_MAX_NODES)
        return FAIL(task, LIMIT, "The graph has more than the limit of %d nodes.", GRAPH_MAX_NODES);
    return STATUS_OK;
}

Status draft_link(Task *task, GraphDraft *draft, Edge edge, bool directed) {
    if (draft->directed.count + draft->undirected.count == GRAPH_MAX_EDGES)
        return FAIL(task, LIMIT, "The graph has more than the limit of %d edges.", GRAPH_MAX_EDGES);
    EdgeList *edges = directed ? &draft->directed : &draft->undirected;
    PUSH(task, edges, edge);
    return STATUS_OK;
}

Status draft_edge(Task *task, GraphDraft *draft, Bytes from, Bytes to, bool directed) {
    Edge edge;
    TRY(draft_node(task, draft, from, &edge.from));
    TRY(draft_node(task, draft, to, &edge.to));
    return draft_link(task, draft, edge, directed);
}

static void renumber(EdgeList *edges, const Node *numbers) {
    for (size_t i = 0; i < edges->count; i++)
        edges->items[i] = (Edge){numbers[edges->items[i].from], numbers[edges->items[i].to]};
}

Status names_of_interned(Task *task, const Interner *interner, Names *names) {
    const char **strings;
    ALLOC_RAW(task, strings, interner->keys.count);
    for (size_t i = 0; i < interner->keys.count; i++)
        strings[i] = interner->keys.items[i].data;
    *names = names_of(strings, interner->keys.count);
    return STATUS_OK;
}

Status draft_finish(Task *task, GraphDraft *draft, Graph *graph) {
    Names names;
    Node *numbers;
    TRY(names_of_interned(task, &draft->names, &names));
    ALLOC_RAW(task, numbers, names.count);
    for (Node v = 0; v < names.count; v++)
        numbers[interner_find(&draft->names, bytes_of(names.items[v]))] = v;
    renumber(&draft->directed, numbers);
    renumber(&draft->undirected, numbers);
    return graph_of_edges(task, names, &draft->directed, &draft->undirected, graph);
}
