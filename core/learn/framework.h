/* What Kłopotek's framework algorithm did, step by step. */
#pragma once

#include "core/learn/learn.h"

typedef struct {
    Edge edge;
    NodeSet collides_with; /* the other parents of edge.to that edge.from is not adjacent to */
    Score gain, score;

    /* The pog's edges that are new or changed, as they stand after the step. */
    EdgeList directed, undirected;
} FrameworkStep;

struct FrameworkSteps {
    LIST(FrameworkStep) list;
};
