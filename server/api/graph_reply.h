/* A graph as a whole reply, in the format that the request asks for. */
#pragma once

#include "core/graph/graph.h"
#include "server/api/call.h"

/* For a route's `parameters`. */
#define GRAPH_PARAMETERS "format"

typedef struct GraphFormat GraphFormat;

/* The format that ?format= or else Accept asks for: model, csv, dot or svg. It is NULL for JSON,
 * where the route gives its own reply. An unknown format is INVALID, so ask before long work.
 * A picture can take seconds, so a quick route should set `defers`: this then defers it. */
Status graph_format_choose(Call *call, const GraphFormat **format);

/* Whether the format cannot hold an undirected edge. */
bool graph_format_needs_dag(const GraphFormat *format);

/* Answers with the graph alone; as a JSON graph if `format` is NULL. */
Status graph_reply(Call *call, const GraphFormat *format, const Graph *graph);

/* Answers with a JSON object, and the graph as its last member. */
Status graph_reply_member(Call *call, json_t *object, const char *key, const Graph *graph);
