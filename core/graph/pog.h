/* Partially oriented graphs. A pog stands for its extensions: the ways to direct its undirected
 * edges that make no cycle and no new collider. Below, d is the largest degree. Working memory
 * stays in the task's arena, so a caller in a loop should mark and rewind. */
#pragma once

#include "core/graph/graph.h"

/* The pog of a DAG's equivalence class. INVALID unless it is a DAG. O(n + e log d), by
 * Chickering's labelling. */
Status pog_of_dag(Task *task, const Graph *dag, Graph *pog);

/* One step of that: puts the edges into `child` in the pog, which holds those into its parents. */
Status pog_label_family(Task *task, const Graph *dag, Node child, Graph *pog, bool *changed);

/* Directs edges in place by Meek's four rules until none applies. If the pog has an extension,
 * exactly the edges on which all its extensions agree end up directed. If it has none, nothing
 * fails, and the result may have new colliders, so look for an extension first, not afterwards.
 * O(e d²), and near-linear on sparse graphs. */
Status pog_close(Task *task, Graph *pog);

/* Directs the undirected edge from–to of a closed pog, and closes it again, looking only near the
 * change. Each edge directed, this one included, is appended to `trail` unless that is NULL. */
Status pog_orient(Task *task, Graph *pog, Node from, Node to, EdgeList *trail);

/* One extension, by Dor and Tarsi's algorithm; the same for the same pog, and a DAG is its own.
 * INVALID if there is none: the message shows a cycle, or names the nodes left. O(n + e d²). */
Status pog_extend(Task *task, const Graph *pog, Graph *dag);

/* As pog_extend, for searches: having no extension only clears `found`. */
Status pog_try_extend(Task *task, const Graph *pog, Graph *dag, bool *found);

/* The pog of the whole class that a DAG's or pog's extensions lie in. Fails as pog_extend does. */
Status pog_complete(Task *task, const Graph *graph, Graph *pog);

/* Fails as pog_extend does, and makes nothing. */
Status pog_require_extension(Task *task, const Graph *pog);

/* A closed copy of a pog. Fails as pog_extend does. */
Status pog_closure(Task *task, const Graph *pog, Graph *closed);
