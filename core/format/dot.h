/* Graphs for Graphviz: DOT text, and an SVG picture that its `dot` program draws from that.
 *
 * Node v has the id "node-v", and the edge between u < v the id "edge-u-v" and the class "directed"
 * or "undirected", so a page can restyle the picture. Names are text whatever they hold; a control
 * character, which XML cannot carry, shows as its symbol. */
#pragma once

#include "core/base/text.h"
#include "core/graph/graph.h"

enum {
    PICTURE_MAX_NODES = 2000,
    PICTURE_MAX_EDGES = 4000,
    PICTURE_MAX_SECONDS = 30,
};

Status dot_write(Task *task, const Graph *graph, Text *text);

/* Appends one <svg> element. It waits for the child process, and ends it if the task is stopped.
 * LIMIT past the sizes or the time above; UNAVAILABLE if `dot` cannot be started. */
Status svg_write(Task *task, const Graph *graph, Text *text);
