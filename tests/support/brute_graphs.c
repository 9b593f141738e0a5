#include "tests/support/brute_graphs.h"

#include <stdlib.h>

#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

static unsigned row(Bits graph, Node u) {
    return graph >> 8 * u & 0xFF;
}

Bits bits_reversed(Bits graph) {
    Bits reversed = 0;
    for (; graph; graph &= graph - 1)
        reversed |= bits_edge((Node)__builtin_ctzll(graph) % 8, (Node)__builtin_ctzll(graph) / 8);
    return reversed;
}

Bits bits_of_graph(const Graph *graph) {
    Bits bits = 0;
    for (Node u = 0; u < graph->names.count; u++) {
        for (size_t i = 0; i < graph->parents[u].count; i++)
            bits |= bits_edge(graph->parents[u].items[i], u);
        for (size_t i = 0; i < graph->neighbours[u].count; i++)
            bits |= bits_edge(u, graph->neighbours[u].items[i]);
    }
    return bits;
}

static Status build(Bits bits, uint32_t node_count, Graph *graph) {
    TRY(graph_init(task, graph, fixture_names(node_count)));
    for (Node u = 0; u < node_count; u++)
        for (Node v = 0; v < node_count; v++)
            if (bits & bits_edge(u, v))
                TRY(graph_set_link(task, graph, u, v,
                                   bits & bits_edge(v, u) ? LINK_UNDIRECTED : LINK_FORWARD));
    return STATUS_OK;
}

Graph graph_of_bits(Bits bits, uint32_t node_count) {
    Graph graph;
    MUST(build(bits, node_count, &graph));
    return graph;
}

bool brute_acyclic(Bits dag) {
    unsigned left = 0xFF;
    for (unsigned before = 0; left != before;) {
        before = left;
        for (Node u = 0; u < 8; u++)
            if (!(row(dag, u) & left))
                left &= ~(1U << u);
    }
    return !left;
}

/* The arrows that meet another head to head, from tails that are apart. */
static Bits colliding(Bits graph) {
    Bits back = bits_reversed(graph), arrows = 0;
    for (Bits left = graph & ~back; left; left &= left - 1) {
        Node u = (Node)__builtin_ctzll(left) / 8, v = (Node)__builtin_ctzll(left) % 8;
        if (row(back & ~graph, v) & ~row(graph | back, u) & ~(1U << u))
            arrows |= bits_edge(u, v);
    }
    return arrows;
}

bool brute_equivalent(Bits a, Bits b) {
    return (a | bits_reversed(a)) == (b | bits_reversed(b)) && colliding(a) == colliding(b);
}

static Status orient_all(Bits dag, Bits open, const Bits *colliders, BitsList *dags) {
    if (!brute_acyclic(dag))
        return STATUS_OK;
    if (!open) {
        if (colliding(dag) == *colliders)
            PUSH(task, dags, dag);
        return STATUS_OK;
    }
    Bits edge = open & -open, reverse = bits_reversed(edge);
    TRY(orient_all(dag | edge, open & ~edge & ~reverse, colliders, dags));
    return orient_all(dag | reverse, open & ~edge & ~reverse, colliders, dags);
}

BitsList brute_extensions(Bits pog) {
    BitsList dags = {0};
    Bits open = pog & bits_reversed(pog), colliders = colliding(pog);
    MUST(orient_all(pog & ~open, open, &colliders, &dags));
    bits_sort(dags);
    return dags;
}

static Status add_pairs(Bits dag, Node u, Node v, uint32_t node_count, BitsList *dags) {
    if (!brute_acyclic(dag))
        return STATUS_OK;
    if (v >= node_count) {
        PUSH(task, dags, dag);
        return STATUS_OK;
    }
    Bits choices[] = {0, bits_edge(u, v), bits_edge(v, u)};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        TRY(add_pairs(dag | choices[i], (u + 1) % v, v + (u + 1 == v), node_count, dags));
    return STATUS_OK;
}

BitsList brute_dags(uint32_t node_count) {
    BitsList dags = {0};
    MUST(add_pairs(0, 0, 1, node_count, &dags));
    return dags;
}

Bits brute_consensus(BitsList dags) {
    Bits pog = 0;
    for (size_t i = 0; i < dags.count; i++)
        pog |= dags.items[i];
    return pog;
}

bool brute_separated(Bits dag, unsigned a, unsigned b, unsigned given) {
    Bits parents = bits_reversed(dag);
    unsigned kept = a | b | given, reached = a;
    for (unsigned before = 0; kept != before;) {
        before = kept;
        for (Node v = 0; v < 8; v++)
            kept |= kept >> v & 1 ? row(parents, v) : 0;
    }
    for (unsigned before = 0; reached != before;) {
        before = reached;
        for (Node v = 0; v < 8; v++) {
            unsigned family = kept >> v & 1 ? row(parents, v) | 1U << v : 0;
            reached |= family & reached ? family & ~given : 0;
        }
    }
    return !(reached & b);
}

static int compare_bits(const void *a, const void *b) {
    Bits x = *(const Bits *)a, y = *(const Bits *)b;
    return (x > y) - (x < y);
}

void bits_sort(BitsList list) {
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_bits);
}

Status bits_collect(Task *owner, void *list, const Graph *dag) {
    PUSH(owner, (BitsList *)list, bits_of_graph(dag));
    return STATUS_OK;
}

Bits random_moral_dag(uint32_t node_count, Random *random) {
    Node order[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    random_shuffle(random, order, node_count);
    Bits dag = 0;
    for (uint32_t i = 1; i < node_count; i++) {
        Node anchor = order[random_below(random, i)];
        for (Node u = 0; u < node_count; u++)
            if (u == anchor || (dag & bits_edge(u, anchor) && random_unit(random) < 0.8))
                dag |= bits_edge(u, order[i]);
    }
    return dag;
}
