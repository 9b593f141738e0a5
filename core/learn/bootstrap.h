/* How far each edge can be trusted: learn again from many resamples of the rows, and count. */
#pragma once

#include "core/learn/learn.h"

enum {
    BOOTSTRAP_MAX_RESAMPLES = 10000
};

/* In how many resamples' pogs a pair was joined, and how. */
typedef struct {
    Edge pair; /* the lower node first */
    uint32_t forward, backward, undirected;
} EdgeVotes;

typedef struct {
    uint32_t resamples;
    LIST(EdgeVotes) edges; /* the pairs that any resample joined, in order */

    /* A DAG that the knowledge admits, of the pairs that more than half of the resamples joined. */
    Graph consensus;
} Bootstrap;

/* Shares of the resamples, which sum to 1. An undirected edge counts half for each direction. */
typedef struct {
    double absent, forward, backward;
} EdgeShares;

EdgeShares bootstrap_shares(const Bootstrap *bootstrap, const EdgeVotes *votes);

/* Runs the algorithm once on each resample, in parallel. The result depends on the problem's seed,
 * and not on the order of rows or the number of threads. */
Status bootstrap_run(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                     uint32_t resamples, Bootstrap *bootstrap);

/* Sets bootstrap->consensus from its edges. Stronger edges are placed first, each as most resamples
 * directed it; one that would close a cycle or break the knowledge is turned round, or left out. */
Status bootstrap_agree(Task *task, const Knowledge *knowledge, Bootstrap *bootstrap);
