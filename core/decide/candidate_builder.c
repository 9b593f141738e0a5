/* Gathering DAGs into a candidate set. */
#include "core/decide/candidate_builder.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#include "core/graph/edges.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"

Status candidates_begin(Task *task, Names nodes, CandidateBuilder **builder) {
    if (nodes.count > CANDIDATES_MAX_NODES)
        return FAIL(task, LIMIT, "The candidates have %u nodes, and the limit is %d.", nodes.count,
                    CANDIDATES_MAX_NODES);
    ALLOC(task, *builder, 1);
    (*builder)->nodes = nodes;
    ALLOC(task, (*builder)->tables, nodes.count);
    ALLOC(task, (*builder)->row, nodes.count);
    return STATUS_OK;
}

uint32_t candidates_added(const CandidateBuilder *builder) {
    return (uint32_t)builder->weights.count;
}

static uint64_t name_digest(Names names, Node node, uint64_t seed) {
    return XXH3_64bits_withSeed(names.items[node], strlen(names.items[node]), seed);
}

static __uint128_t set_digest(uint64_t low, uint64_t high) {
    uint64_t sums[] = {low, high};
    XXH128_hash_t hash = XXH3_128bits(sums, sizeof sums);
    return (__uint128_t)hash.high64 << 64 | hash.low64;
}

static Digest family_digest(Names names, Node child, const NodeSet *parents) {
    uint64_t edges = 0, low = 0, high = 0, seed = name_digest(names, child, 0);
    for (size_t i = 0; i < parents->count; i++) {
        Random stream = random_new(0, parents->items[i]);
        low += random_next(&stream);
        high += random_next(&stream);
        edges += name_digest(names, parents->items[i], seed);
    }
    Random stream = random_new(0, child);
    uint64_t with_low = low + random_next(&stream), with_high = high + random_next(&stream);
    return (Digest){edges, set_digest(with_low, with_high) - set_digest(low, high)};
}

/* Leaves the family's number in table->latest. Successive DAGs mostly have the same family. */
static Status find_family(Task *task, FamilyTable *table, const Graph *dag, Node child) {
    const NodeSet *parents = &dag->parents[child];
    Bytes key = {parents->count ? (const char *)parents->items : "", parents->count * sizeof(Node)};
    if (table->digests.count) {
        Bytes latest = table->parent_sets.keys.items[table->latest];
        if (latest.size == key.size && memcmp(latest.data, key.data, key.size) == 0)
            return STATUS_OK;
    }
    uint32_t number;
    TRY(interner_add(task, &table->parent_sets, key, &number));
    if (number == table->digests.count)
        PUSH(task, &table->digests, family_digest(dag->names, child, parents));
    table->latest = (uint16_t)number;
    return STATUS_OK;
}

/* `number` is candidates_added() if the DAG is new, and else that of the same DAG. */
static Status find_dag(Task *task, CandidateBuilder *builder, const Graph *dag, uint32_t *number) {
    for (Node v = 0; v < builder->nodes.count; v++) {
        TRY(find_family(task, &builder->tables[v], dag, v));
        builder->row[v] = builder->tables[v].latest;
    }
    Bytes key = {(const char *)builder->row, builder->nodes.count * sizeof *builder->row};
    return interner_add(task, &builder->rows, key, number);
}

static Status add_name(Task *task, CandidateBuilder *builder, const char *name, uint64_t digest) {
    Text made = {0};
    if (!name)
        TRY(text_printf(task, &made, "dag-%016" PRIx64, random_mix(digest)));
    uint32_t number;
    TRY(interner_add(task, &builder->names, name ? bytes_of(name) : text_bytes(&made), &number));
    if (number < candidates_added(builder))
        return FAIL(task, INVALID, "The name \"%s\" is also that of candidates[%u]. Rename one.",
                    builder->names.keys.items[number].data, number);
    return STATUS_OK;
}

static Status add_to_class(Task *task, CandidateBuilder *builder, __uint128_t imset) {
    uint32_t number;
    TRY(interner_add(task, &builder->imsets, (Bytes){(const char *)&imset, sizeof imset}, &number));
    if (number == builder->classes.count)
        PUSH(task, &builder->classes, (CandidateClass){.first = candidates_added(builder)});
    builder->classes.items[number].members++;
    PUSH(task, &builder->class_of, (uint16_t)number);
    return STATUS_OK;
}

/* Completes the DAG that find_dag has just found to be new. */
static Status add_new(Task *task, CandidateBuilder *builder, const char *name, double weight) {
    Digest sum = {0};
    for (Node v = 0; v < builder->nodes.count; v++) {
        const Digest *digest = &builder->tables[v].digests.items[builder->row[v]];
        sum.edges += digest->edges;
        sum.imset += digest->imset;
    }
    TRY(add_name(task, builder, name, sum.edges));
    TRY(add_to_class(task, builder, sum.imset));
    PUSH(task, &builder->weights, weight);
    return task_poll(task);
}

static Status add_dag(Task *task, CandidateBuilder *builder, const Graph *dag, const char *name,
                      double weight) {
    uint32_t number;
    TRY(find_dag(task, builder, dag, &number));
    if (number < candidates_added(builder))
        return FAIL(task, INVALID,
                    "This is the same DAG as candidates[%u], \"%s\". Give a duplicate once, with "
                    "the sum of the priors.",
                    number, builder->names.keys.items[number].data);
    return add_new(task, builder, name, weight);
}

Status candidates_add(Task *task, CandidateBuilder *builder, const Graph *dag, const char *name,
                      double weight) {
    if (candidates_added(builder) == CANDIDATES_MAX)
        return FAIL(task, LIMIT, "A set holds at most %d candidates. Give fewer.", CANDIDATES_MAX);
    if (!isfinite(weight) || weight < 0)
        return FAIL(task, INVALID, "The prior is %g. Give a weight of 0 or more.", weight);
    TRY(graph_require_dag(task, dag));
    return add_dag(task, builder, dag, name, weight);
}

typedef struct {
    CandidateBuilder *builder;
    double weight;
} Batch;

static Status add_listed(Task *task, void *context, const Graph *dag) {
    Batch *batch = context;
    return add_dag(task, batch->builder, dag, NULL, batch->weight);
}

static Status add_drawn(Task *task, void *context, const Graph *dag) {
    Batch *batch = context;
    uint32_t number;
    TRY(find_dag(task, batch->builder, dag, &number));
    bool repeat = number < candidates_added(batch->builder);
    return repeat ? STATUS_OK : add_new(task, batch->builder, NULL, batch->weight);
}

static Status add_counted(Task *task, Batch *batch, const Graph *pog, const DagCount *count) {
    uint32_t room = CANDIDATES_MAX - candidates_added(batch->builder);
    if (count->saturated <= room)
        return dags_list(task, pog, room, add_listed, batch);
    Text size = {0};
    size_t digits = strlen(count->decimal);
    TRY(digits <= 500 ? text_printf(task, &size, "%s", count->decimal)
                      : text_printf(task, &size, "at least 10^%zu", digits - 1));
    return FAIL(task, LIMIT,
                "The pog stands for %s DAGs, and a set holds at most %d candidates. Direct more of "
                "its edges, or ask for a sample of them.",
                size.items, CANDIDATES_MAX);
}

Status candidates_add_pog(Task *task, CandidateBuilder *builder, const Graph *pog, double weight) {
    DagCount count;
    TRY(dags_count(task, pog, &count));
    return add_counted(task, &(Batch){builder, weight}, pog, &count);
}

static Status mark_sample(Task *task, CandidateBuilder *builder, const Graph *pog,
                          const DagCount *count) {
    CandidateClass *class =
        &builder->classes.items[builder->class_of.items[candidates_added(builder) - 1]];
    *class = (CandidateClass){class->first, class->members, true, .size = count->decimal};
    Graph closed;
    TRY(pog_closure(task, pog, &closed));
    return graph_undirected_edges(task, &closed, &class->open);
}

Status candidates_add_sample(Task *task, CandidateBuilder *builder, const Graph *pog, double weight,
                             uint32_t room, Random *random) {
    Batch batch = {builder, weight};
    DagCount count;
    TRY(dags_count(task, pog, &count));
    uint32_t goal = candidates_added(builder) + room;
    if (count.saturated <= room || goal > CANDIDATES_MAX)
        return add_counted(task, &batch, pog, &count);
    if (!room)
        return STATUS_OK;
    /* Drawing until enough differ makes each subset of that size equally likely. */
    while (candidates_added(builder) < goal)
        TRY(dags_sample(task, &count, goal - candidates_added(builder), random, add_drawn, &batch));
    return mark_sample(task, builder, pog, &count);
}

Status candidates_mark_sample(Task *task, CandidateBuilder *builder, const Graph *pog) {
    DagCount count;
    TRY(dags_count(task, pog, &count));
    return mark_sample(task, builder, pog, &count);
}
