/* The DAGs that a pog stands for: listed, counted and sampled. Any pog will do, closed or not, a
 * whole class or one that knowledge has directed further. One without an extension is INVALID, as
 * in pog_extend. */
#pragma once

#include "core/base/random.h"
#include "core/graph/graph.h"

/* `dag` is valid during the call only. What the visitor takes from the task's arena stays. */
typedef Status DagVisitor(Task *task, void *context, const Graph *dag);

/* Visits each DAG once, in an order fixed by the pog, and at most `limit` of them. No branch of
 * the search is a dead end, so the time is polynomial for each DAG. */
Status dags_list(Task *task, const Graph *pog, size_t limit, DagVisitor *visit, void *context);

typedef struct DagSampler DagSampler;

typedef struct {
    const char *decimal; /* exact */
    uint64_t saturated;  /* exact below UINT64_MAX */
    DagSampler *sampler;
} DagCount;

/* Counts without listing, by clique picking: polynomial where the pog is a whole class. Further
 * directions inside a clique make the problem #P-hard. LIMIT past a fixed amount of work.
 * The count borrows the pog's names, and nothing else of it. */
Status dags_count(Task *task, const Graph *pog, DagCount *count);

/* Visits `samples` independent, exactly uniform draws, so a DAG may come twice. One thread at a
 * time may use a count. */
Status dags_sample(Task *task, const DagCount *count, size_t samples, Random *random,
                   DagVisitor *visit, void *context);
