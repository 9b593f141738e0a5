/* Awkward tables, and counts and scores by their definitions, to check the fast ones against. */
#pragma once

#include "core/count/counter.h"
#include "core/score/score.h"
#include "tests/support/fixtures.h"

/* Skewed, dependent columns of 1 to 5 states, some never seen, and now and then one of 40. */
View awkward_view(uint32_t variables, size_t rows, Random *random);

/* A copy with weights below `bound`, some of them 0. */
View view_with_weights(const View *view, uint64_t bound, Random *random);

/* A copy in which about half of the variables are set by intervention in a quarter of the rows. */
View view_with_interventions(const View *view, Random *random);

/* The same rows in another order, with their weights and interventions. */
View view_shuffled(const View *view, Random *random);

/* All the rows, `times` over. */
View view_repeated(const View *view, size_t times);

/* Up to `most` distinct nodes other than `except`. */
NodeSet random_nodes(uint32_t variables, uint32_t most, Node except, Random *random);

/* As count_table, row by row. */
uint64_t *naive_table(const View *view, const Node *nodes, size_t count, const RowFilter *filter);

/* From the textbook formula of each score, over the family's full table. */
double naive_family_score(const View *view, ScoreSpec spec, Node child, const NodeSet *parents);
