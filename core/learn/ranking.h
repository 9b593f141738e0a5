/* Equivalence classes in falling order of score, for probable.c: exactly, or by search. */
#pragma once

#include "core/graph/dags.h"
#include "core/learn/order_search.h"

/* The best member of each class, best first. */
typedef LIST(ScoredDag) Ranking;

/* Each ranks classes until they hold `wanted` admitted DAGs or more, if there are that many. */
Status ranking_exact(Task *task, const Objective *objective, uint32_t wanted, Ranking *ranking);
Status ranking_search(Task *task, const Objective *objective, const Optima *optima, uint32_t wanted,
                      Ranking *ranking);

enum {
    CLASS_SIZE_CAP = 1 << 30
};

/* How many admitted DAGs a class has, up to the cap. */
uint32_t class_size_of(const DagCount *count);
Status class_size(Task *task, const Knowledge *knowledge, const Graph *dag, uint32_t *size);
