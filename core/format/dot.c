#include "core/format/dot.h"

#include <math.h>

#include "core/graph/edges.h"
#include "core/graph/pog.h"

static const char preamble[] =
    "digraph \"graph\" {\n"
    "  graph [bgcolor=white, pad=0.15, nodesep=0.3, ranksep=0.45];\n"
    "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#eef3f9\", color=\"#5b7390\",\n"
    "        fontname=Helvetica, fontsize=13, fontcolor=\"#17222e\", height=0.4, width=0.5];\n"
    "  edge [color=\"#33465c\", penwidth=1.3, arrowsize=0.8];\n";

/* Names are wider than tall, so the long ranks of a large graph are far shorter as columns. Their
 * gaps shrink as it grows, so that about 80 names fit a screen. */
#define SIDEWAYS                                                                                   \
    "  graph [rankdir=LR, nodesep=%.2f, ranksep=0.33];\n"                                          \
    "  node [height=0.26, margin=\"0.06,0.01\"];\n"

/* These cap the passes that place the nodes, which take minutes on a large graph. */
static const char hurried[] = "  graph [nslimit=1, mclimit=0.25, splines=line];\n";

static const char undirected_look[] =
    "class=undirected, dir=none, style=dashed, color=\"#c2570c\", penwidth=1.8";

/* Graphviz reads escapes and entities in a name, and takes one that starts with % for its own. */
static Status write_name(Task *task, const char *name, Text *text) {
    TRY(text_append(task, text, bytes_of("\"")));
    for (const char *at = name; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < ' ') {
            TRY(text_printf(task, text, "&#%d;", 0x2400 + byte));
        } else if (byte == '&' || (byte == '%' && at == name)) {
            TRY(text_printf(task, text, "&#%d;", byte));
        } else if (strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0) {
            at += 2;
            TRY(text_printf(task, text, "&#38;#x%s;", *at == '\xBE' ? "FFFE" : "FFFF"));
        } else {
            if (byte == '"' || byte == '\\')
                PUSH(task, text, '\\');
            PUSH(task, text, *at);
        }
    }
    return text_append(task, text, bytes_of("\""));
}

static Status write_edge(Task *task, const Graph *graph, Edge edge, Text *text) {
    bool directed = graph_link(graph, edge.from, edge.to) == LINK_FORWARD;
    TRY(text_append(task, text, bytes_of("  ")));
    TRY(write_name(task, graph->names.items[edge.from], text));
    TRY(text_append(task, text, bytes_of(" -> ")));
    TRY(write_name(task, graph->names.items[edge.to], text));
    return text_printf(task, text, " [id=\"edge-%u-%u\", %s];\n", edge_pair(edge).from,
                       edge_pair(edge).to, directed ? "class=directed" : undirected_look);
}

/* `dot` ranks the nodes along every edge, so undirected ones follow an extension if there is one.
 */
static Status lay_out_edges(Task *task, const Graph *graph, EdgeList *edges) {
    Graph dag;
    bool found;
    TRY(pog_try_extend(task, graph, &dag, &found));
    TRY(graph_directed_edges(task, found ? &dag : graph, edges));
    EdgeList rest = {0};
    if (!found)
        TRY(graph_undirected_edges(task, graph, &rest));
    for (size_t i = 0; i < rest.count; i++)
        PUSH(task, edges, rest.items[i]);
    return STATUS_OK;
}

Status dot_write(Task *task, const Graph *graph, Text *text) {
    EdgeList edges;
    TRY(lay_out_edges(task, graph, &edges));
    TRY(text_printf(task, text, "%s%s", preamble, edges.count > 300 ? hurried : ""));
    if (graph->names.count > 24)
        TRY(text_printf(task, text, SIDEWAYS, fmax(3.5 / graph->names.count, 0.05)));
    for (Node v = 0; v < graph->names.count; v++) {
        TRY(text_append(task, text, bytes_of("  ")));
        TRY(write_name(task, graph->names.items[v], text));
        TRY(text_printf(task, text, " [id=\"node-%u\"];\n", v));
    }
    for (size_t i = 0; i < edges.count; i++)
        TRY(write_edge(task, graph, edges.items[i], text));
    return text_append(task, text, bytes_of("}\n"));
}
