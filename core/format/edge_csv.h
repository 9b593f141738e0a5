/* A graph as a CSV with the columns from and to, like bnlearn's arcs: an undirected edge is a row
 * each way. A node without edges is a row with an empty `to`. */
#pragma once

#include "core/base/text.h"
#include "core/graph/graph.h"

/* The columns may come in either order and any letter case, and after R's unnamed column of row
 * numbers. A fault names its line. */
Status edge_csv_read(Task *task, Bytes text, Graph *graph);

Status edge_csv_write(Task *task, const Graph *graph, Text *text);
