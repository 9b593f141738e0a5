#include "tests/support/objectives.h"

#include "core/graph/order.h"
#include "tests/support/harness.h"
#include "tests/support/learning.h"
#include "tests/support/tables.h"

Objective random_objective(uint32_t variables, uint64_t seed) {
    size_t rules = 1;
    while (score_rules[rules])
        rules++;
    Random random = random_new(seed, variables);
    uint64_t features = random_next(&random);
    size_t rows = 10 + random_below(&random, 400);
    Graph truth = fixture_random_dag(variables, 3 * variables / 2, &random);
    View *view = TEST_ARRAY(View, 1);
    *view = features & 1 ? awkward_view(variables, rows, &random)
                         : fixture_sample(&truth, 4, rows, &random);
    if (features & 2)
        *view = view_with_weights(view, 4, &random);
    if (features & 4)
        *view = view_with_interventions(view, &random);
    Score *bonuses = TEST_ARRAY(Score, (size_t)variables * variables);
    for (uint32_t i = 0; i < variables * variables; i++)
        bonuses[i] = score_from_double(30 * random_unit(&random) - 20);
    Objective objective = {.knowledge = features & 8 ? knowledge_true_of(&truth, &random)
                                                     : knowledge_from(view->names, "", ""),
                           .bonuses = features & 16 ? bonuses : NULL};
    MUST(scorer_new(task, view, (ScoreSpec){score_rules[seed % rules], 2}, &objective.scorer));
    return objective;
}

Score objective_family(const Objective *objective, Node child, uint32_t parents) {
    Node nodes[32];
    NodeSet set = {nodes};
    Score score, bonus = 0;
    for (Node node = 0; node < 32; node++)
        if (parents >> node & 1) {
            nodes[set.count++] = node;
            bonus += objective_bonus(objective, node, child);
        }
    MUST(scorer_family(task, objective->scorer, child, &set, &score));
    return score + bonus;
}

void expect_sound(const Objective *objective, const ScoredDag *found) {
    MUST(graph_require_dag(task, &found->dag));
    ck_assert(knowledge_admits(objective->knowledge, &found->dag));
    Score score = 0;
    for (Node child = 0; child < found->dag.names.count; child++) {
        uint32_t parents = 0;
        for (size_t i = 0; i < found->dag.parents[child].count; i++)
            parents |= 1U << found->dag.parents[child].items[i];
        score += objective_family(objective, child, parents);
    }
    ck_assert(score == found->score);
}
