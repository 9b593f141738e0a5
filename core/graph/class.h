/* A DAG that changes a few families at a time, with its pog kept up to date. */
#pragma once

#include "core/graph/knowledge.h"

typedef struct {
    Arena arena; /* holds the graphs */
    const Knowledge *knowledge;
    Graph dag;
    Graph plain; /* as pog_of_dag gives it */
    Graph pog;   /* as knowledge_pog gives it */
} Class;

typedef struct {
    Node child;
    NodeSet parents;
} NewFamily;
typedef LIST(NewFamily) NewFamilies;

/* A pair on which the pog has changed, and what it held there, as seen from pair.from. If the pair
 * has an arrow now, that points at pair.to. */
typedef struct {
    Edge pair;
    Link before;
} LinkChange;
typedef LIST(LinkChange) LinkChanges;

/* Starts without edges. Free the class even if this fails. */
Status class_init(Task *task, Class *class, const Knowledge *knowledge);
void class_free(Class *class);

/* Replaces families, which must leave a DAG that the knowledge admits. The time goes by the edges
 * that change and the undirected parts that they touch, and not by the size of the graph. */
Status class_change(Task *task, Class *class, const NewFamilies *families, LinkChanges *changes);
