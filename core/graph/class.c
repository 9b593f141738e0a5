#include "core/graph/class.h"

#include "core/graph/pog.h"
#include "core/graph/region.h"

typedef struct {
    Class *class;
    Task keeper;     /* for the class's graphs */
    NodeSet pending; /* whose families must be labelled again */
    NodeSet touched; /* the ends of the plain pog's changed edges */
    LinkChanges *changes;
} Update;

Status class_init(Task *task, Class *class, const Knowledge *knowledge) {
    *class = (Class){.knowledge = knowledge};
    Task keeper = task_using(task, &class->arena);
    TRY(graph_init(&keeper, &class->dag, knowledge->required.names));
    TRY(graph_init(&keeper, &class->plain, knowledge->required.names));
    return graph_init(&keeper, &class->pog, knowledge->required.names);
}

void class_free(Class *class) {
    arena_free(&class->arena);
}

static Status show_link(Task *task, Update *update, Node u, Node v, Link link) {
    Link before = graph_link(&update->class->pog, u, v);
    if (before == link)
        return STATUS_OK;
    PUSH(task, update->changes, (LinkChange){{u, v}, before});
    return graph_set_link(&update->keeper, &update->class->pog, u, v, link);
}

static Status add_parents(Task *task, Update *update, const NewFamily *family) {
    Class *class = update->class;
    for (size_t i = 0; i < family->parents.count; i++) {
        Node parent = family->parents.items[i];
        if (node_set_has(&class->dag.parents[family->child], parent))
            continue;
        graph_unlink(&class->plain, parent, family->child);
        TRY(graph_set_link(&update->keeper, &class->dag, parent, family->child, LINK_FORWARD));
    }
    return node_set_add(task, &update->pending, family->child);
}

/* After add_parents on all the families, so that an edge that only turns round is not dropped. */
static Status drop_parents(Task *task, Update *update, const NewFamily *family) {
    Class *class = update->class;
    const NodeSet *parents = &class->dag.parents[family->child];
    for (size_t i = parents->count; i-- > 0;) {
        Node parent = parents->items[i];
        if (node_set_has(&family->parents, parent))
            continue;
        graph_unlink(&class->dag, parent, family->child);
        graph_unlink(&class->plain, parent, family->child);
        TRY(show_link(task, update, parent, family->child, LINK_ABSENT));
        TRY(node_set_add(task, &update->touched, parent));
    }
    TRY(node_set_add(task, &update->touched, family->child));
    return node_set_add_all(task, &update->pending, &class->dag.children[family->child]);
}

/* A family's labels depend on its parents' families alone, so changes only spread downwards. */
static Status relabel(Task *task, Update *update) {
    Class *class = update->class;
    while (update->pending.count > 0) {
        Node child = update->pending.items[--update->pending.count];
        bool changed;
        TRY(pog_label_family(&update->keeper, &class->dag, child, &class->plain, &changed));
        if (!changed)
            continue;
        TRY(node_set_add(task, &update->touched, child));
        TRY(node_set_add_all(task, &update->touched, &class->dag.parents[child]));
        TRY(node_set_add_all(task, &update->pending, &class->dag.children[child]));
    }
    return STATUS_OK;
}

static Status apply_knowledge(Task *task, const Knowledge *knowledge, Region *region) {
    const Node *outer = region->nodes.items;
    Graph *pog = &region->graph;
    for (Node u = 0; u < pog->names.count; u++)
        for (size_t i = pog->neighbours[u].count; i-- > 0;) {
            Node v = pog->neighbours[u].items[i];
            if (!knowledge_allows(knowledge, outer[v], outer[u]))
                TRY(graph_set_link(task, pog, u, v, LINK_FORWARD));
        }
    return pog_close(task, pog);
}

static Status show_family(Task *task, Update *update, const Region *region, Node inner) {
    Node child = region->nodes.items[inner];
    const NodeSet *parents = &update->class->dag.parents[child];
    for (size_t i = 0; i < parents->count; i++) {
        Node parent = parents->items[i];
        Link link = node_set_has(&update->class->plain.parents[child], parent)
                        ? LINK_FORWARD
                        : graph_link(&region->graph, region_node(region, parent), inner);
        TRY(show_link(task, update, parent, child, link));
    }
    return STATUS_OK;
}

Status class_change(Task *task, Class *class, const NewFamilies *families, LinkChanges *changes) {
    *changes = (LinkChanges){0};
    Update update = {class, task_using(task, &class->arena), .changes = changes};
    for (size_t i = 0; i < families->count; i++)
        TRY(add_parents(task, &update, &families->items[i]));
    for (size_t i = 0; i < families->count; i++)
        TRY(drop_parents(task, &update, &families->items[i]));
    TRY(relabel(task, &update));
    Region region;
    TRY(region_around(task, &class->plain, &update.touched, &region));
    if (class->knowledge->banned)
        TRY(apply_knowledge(task, class->knowledge, &region));
    for (Node inner = 0; inner < region.nodes.count; inner++)
        TRY(show_family(task, &update, &region, inner));
    return STATUS_OK;
}
