/* Graphs of up to 8 nodes as 64-bit words, and what their definitions say about them, slowly.
 * Bit 8u + v is the edge u→v; an undirected edge has both bits. */
#pragma once

#include "core/base/random.h"
#include "core/graph/graph.h"

typedef uint64_t Bits;
typedef LIST(Bits) BitsList;

static inline Bits bits_edge(Node u, Node v) {
    return (Bits)1 << (8 * u + v);
}

Bits bits_reversed(Bits graph);
Bits bits_of_graph(const Graph *graph);
Graph graph_of_bits(Bits bits, uint32_t node_count);

bool brute_acyclic(Bits dag);

/* Whether they have the same skeleton and the same colliders. */
bool brute_equivalent(Bits a, Bits b);

/* Every orientation with no cycle and no new collider, rising. */
BitsList brute_extensions(Bits pog);

/* Every DAG on so many nodes. */
BitsList brute_dags(uint32_t node_count);

/* The pog that directs just what all the DAGs agree on. */
Bits brute_consensus(BitsList dags);

/* d-separation of sets, given as masks, by the moral graph of their ancestors. */
bool brute_separated(Bits dag, unsigned a, unsigned b, unsigned given);

void bits_sort(BitsList list);

/* A DagVisitor that appends to a BitsList. */
Status bits_collect(Task *owner, void *list, const Graph *dag);

/* A connected DAG without a collider: each node joins some of an earlier family. */
Bits random_moral_dag(uint32_t node_count, Random *random);

/* check's own assertions write to a file even when they hold, which is slow in long loops. */
#define HOLDS(condition, bits)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s fails on graph %016jx", #condition, (uintmax_t)(bits));               \
    } while (0)
