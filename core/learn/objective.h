/* What the order search and the exact search maximise: the sum of a DAG's family scores and of its
 * edges' bonuses, over the DAGs that the knowledge admits. */
#pragma once

#include "core/graph/knowledge.h"
#include "core/score/scorer.h"

typedef struct {
    Scorer *scorer;
    const Knowledge *knowledge;
    const Score *bonuses; /* [child * n + parent], finite and of either sign; NULL: none */
    Score toll;           /* taken off every edge's bonus */
} Objective;

typedef struct {
    Graph dag;
    Score score; /* bonuses included */
} ScoredDag;

static inline const View *objective_view(const Objective *objective) {
    return counter_view(scorer_counter(objective->scorer));
}

static inline Score objective_bonus(const Objective *objective, Node parent, Node child) {
    size_t n = objective->knowledge->required.names.count;
    return (objective->bonuses ? objective->bonuses[child * n + parent] : 0) - objective->toll;
}

static inline Score objective_family_bonus(const Objective *objective, Node child,
                                           const NodeSet *parents) {
    Score sum = 0;
    for (size_t i = 0; i < parents->count; i++)
        sum += objective_bonus(objective, parents->items[i], child);
    return sum;
}
