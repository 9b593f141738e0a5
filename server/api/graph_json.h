/* Graphs and knowledge, from and to JSON. Every route goes through here. */
#pragma once

#include "core/graph/knowledge.h"
#include "server/api/call.h"

/* Reads a value that is valid by "graphs.json#/$defs/graph_in": nodes and edges, a model string,
 * an edge CSV, or a stored network's graph. With `names`, the graph is put on those nodes and may
 * use no other; with NULL it has its own. A cycle is refused. Errors start with `field`. */
Status graph_read(Call *call, const json_t *value, const char *field, const Names *names,
                  Graph *graph);

/* Reads an array of names (NULL: none) as a set. Errors start with `field`. */
Status node_set_read(Task *task, const json_t *array, const char *field, Names names, NodeSet *set);

/* Reads and checks an object's `required`, `forbidden`, `tiers` and `max_parents`, each optional
 * and valid by its namesake in "graphs.json#/$defs". */
Status knowledge_read(Task *task, const json_t *object, Names names, Knowledge *knowledge);

/* As jansson values: ["A", "B"], an array of those, and an array of names. */
json_t *edge_json(Names names, Edge edge);
json_t *edges_json(Names names, const EdgeList *edges);
json_t *nodes_json(Names names, const Node *nodes, size_t count);

/* Prints graphs straight to text, without jansson's values. One printer serves any number
 * of graphs on the same nodes, and any thread may use it. */
typedef struct {
    const Bytes *quoted; /* by node: its name as a JSON string */
    Bytes nodes;         /* all of them, separated by commas */
} GraphPrinter;

Status graph_printer_init(Task *task, GraphPrinter *printer, Names names);

/* Appends the graph as an object. */
Status graph_print(Task *task, const GraphPrinter *printer, const Graph *graph, Text *text);

/* `text` ends with a printed object. These add to that object: the graph as the member `key`
 * (which needs no escaping), or the graph's own three members. */
Status graph_print_member(Task *task, const GraphPrinter *printer, const char *key,
                          const Graph *graph, Text *text);
Status graph_print_merged(Task *task, const GraphPrinter *printer, const Graph *graph, Text *text);
