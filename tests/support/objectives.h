/* Random problems for the order search and the exact search, and their scores family by family. */
#pragma once

#include "core/learn/objective.h"

/* Over the seeds it meets every score, with and without each of: awkward columns, weights,
 * interventions, knowledge and bonuses. The caller frees the scorer. */
Objective random_objective(uint32_t variables, uint64_t seed);

/* With its bonuses. Bit u of `parents` is variable u. */
Score objective_family(const Objective *objective, Node child, uint32_t parents);

/* Fails the test unless the DAG is acyclic and admitted, and has the score that it claims. */
void expect_sound(const Objective *objective, const ScoredDag *found);
