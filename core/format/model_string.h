/* bnlearn's model strings, such as [A][B|A][C|A:B]. They cannot hold [, ], | or : in a name, so
 * those are written %5B, %5D, %7C and %3A, and a % that would read as one of the five codes %25. */
#pragma once

#include "core/base/text.h"
#include "core/graph/graph.h"

/* White space between the brackets is skipped. A fault is INVALID, with its position. Every parent
 * needs brackets of its own, so a string that was cut short seldom passes for a graph. */
Status model_string_read(Task *task, Bytes text, Graph *graph);

/* Appends a DAG, parents first. Any other graph is INVALID. */
Status model_string_write(Task *task, const Graph *dag, Text *text);
