/* Small graphs and tables for tests, in the test's arena. */
#pragma once

#include "core/base/random.h"
#include "core/graph/knowledge.h"
#include "core/table/view.h"

/* "A", "B", ... for up to 26 variables, and "V0000", "V0001", ... for more. */
Names fixture_names(uint32_t count);

/* A graph on up to 26 nodes from words such as "A>B B-C". */
Graph fixture_graph(uint32_t node_count, const char *edges);

/* A DAG in a random order, with about `edges` edges and at most three parents a node. */
Graph fixture_random_dag(uint32_t node_count, uint32_t edges, Random *random);

/* A table from one string of digits a column, with '?' for a missing cell. A column's states run
 * from 0 to its highest digit. */
#define FIXTURE_VIEW(...) fixture_view((const char *[]){__VA_ARGS__, NULL})
View fixture_view(const char *const *columns);

/* Rows drawn from the DAG with random, strong tables of 2 to `max_states` states. */
View fixture_sample(const Graph *dag, uint32_t max_states, size_t rows, Random *random);

/* A copy in which each cell is missing with probability `share`. */
View fixture_blank(const View *view, double share, Random *random);

/* Whether a DAG has every required edge, no banned one, and no family too large. O(n + e). */
bool knowledge_admits(const Knowledge *knowledge, const Graph *dag);
