#include "core/learn/bootstrap.h"

#include <stdlib.h>

#include "core/base/bits.h"
#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "core/learn/descendants.h"
#include "core/learn/resample.h"

typedef struct {
    Task *task; /* the caller's, for progress */
    const Algorithm *algorithm;
    const LearnProblem *problem;
    RowPool pool;
    uint32_t resamples;
    atomic_uint done;
    atomic_uint *directed, *undirected; /* [from * n + to] */
} Election;

static void vote(atomic_uint *votes, const NodeSet *ends) {
    for (size_t i = 0; i < ends->count; i++)
        atomic_fetch_add_explicit(&votes[ends->items[i]], 1, memory_order_relaxed);
}

static Status learn_resample(Task *task, void *context, size_t index) {
    Election *election = context;
    Random random = random_new(election->problem->seed, index);
    View resample;
    TRY(row_pool_draw(task, &election->pool, &random, &resample));
    LearnProblem problem = *election->problem;
    problem.view = &resample;
    problem.seed = random_next(&random);
    LearnResult result;
    TRY(learn_structure(task, election->algorithm, &problem, &result));
    size_t count = resample.names.count;
    for (Node node = 0; node < count; node++) {
        vote(election->directed + node * count, &result.pog.children[node]);
        vote(election->undirected + node * count, &result.pog.neighbours[node]);
    }
    task_progress(election->task, (double)++election->done / election->resamples);
    return STATUS_OK;
}

static uint32_t votes_for(const EdgeVotes *votes) {
    return votes->forward + votes->backward + votes->undirected;
}

static Status collect_votes(Task *task, const Election *election, Bootstrap *bootstrap) {
    size_t count = election->problem->view->names.count;
    for (Node u = 0; u < count; u++)
        for (Node v = u + 1; v < count; v++) {
            EdgeVotes votes = {{u, v},
                               election->directed[u * count + v],
                               election->directed[v * count + u],
                               election->undirected[u * count + v]};
            if (votes_for(&votes))
                PUSH(task, &bootstrap->edges, votes);
        }
    return STATUS_OK;
}

Status bootstrap_run(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                     uint32_t resamples, Bootstrap *bootstrap) {
    if (resamples < 1 || resamples > BOOTSTRAP_MAX_RESAMPLES)
        return FAIL(task, LIMIT, "bootstrap is %u, and must be from 1 to %d resamples.", resamples,
                    BOOTSTRAP_MAX_RESAMPLES);
    size_t pairs = (size_t)problem->view->names.count * problem->view->names.count;
    Election election = {task, algorithm, problem, .resamples = resamples};
    TRY(task_afford(task, 2.0 * (double)pairs * sizeof(atomic_uint), "The votes on all pairs"));
    ALLOC(task, election.directed, pairs);
    ALLOC(task, election.undirected, pairs);
    TRY(row_pool_init(task, &election.pool, problem->view));
    TRY(task_parallel(task, resamples, learn_resample, &election));
    *bootstrap = (Bootstrap){resamples};
    TRY(collect_votes(task, &election, bootstrap));
    return bootstrap_agree(task, problem->knowledge, bootstrap);
}

EdgeShares bootstrap_shares(const Bootstrap *bootstrap, const EdgeVotes *votes) {
    double all = bootstrap->resamples;
    double either = votes->undirected / 2.0;
    return (EdgeShares){(all - votes_for(votes)) / all, (votes->forward + either) / all,
                        (votes->backward + either) / all};
}

static uint32_t lead_of(const EdgeVotes *votes) {
    return (uint32_t)abs((int)votes->forward - (int)votes->backward);
}

/* The stronger first, then the one whose direction is clearer. */
static int compare_votes(const void *a, const void *b) {
    const EdgeVotes *first = a;
    const EdgeVotes *second = b;
    if (votes_for(first) != votes_for(second))
        return votes_for(first) > votes_for(second) ? -1 : 1;
    if (lead_of(first) != lead_of(second))
        return lead_of(first) > lead_of(second) ? -1 : 1;
    return edge_compare(&first->pair, &second->pair);
}

static Edge favoured_edge(const EdgeVotes *votes) {
    return votes->forward >= votes->backward ? votes->pair
                                             : (Edge){votes->pair.to, votes->pair.from};
}

/* Directing the undirected edges one by one would make colliders that no resample had. So they are
 * directed together, as an extension of the majority's pog, where that has one. */
static Status sketch_directions(Task *task, Names names, const EdgeVotes *majority, size_t count,
                                Graph *sketch) {
    Graph pog;
    TRY(graph_init(task, &pog, names));
    for (const EdgeVotes *votes = majority; votes < majority + count; votes++) {
        Edge edge = favoured_edge(votes);
        bool open = !lead_of(votes) ||
                    (votes->undirected > votes->forward && votes->undirected > votes->backward);
        TRY(graph_set_link(task, &pog, edge.from, edge.to, open ? LINK_UNDIRECTED : LINK_FORWARD));
    }
    bool found;
    TRY(pog_try_extend(task, &pog, sketch, &found));
    if (!found)
        *sketch = pog;
    return STATUS_OK;
}

static Status try_edge(Task *task, const Knowledge *knowledge, Edge edge, Descendants *descendants,
                       Graph *dag) {
    if (graph_adjacent(dag, edge.from, edge.to) ||
        !knowledge_allows(knowledge, edge.from, edge.to) ||
        dag->parents[edge.to].count >= knowledge->max_parents ||
        bit_get(descendants_of(descendants, edge.to), edge.from))
        return STATUS_OK;
    TRY(graph_set_link(task, dag, edge.from, edge.to, LINK_FORWARD));
    descendants_after_adding(descendants, edge);
    return STATUS_OK;
}

Status bootstrap_agree(Task *task, const Knowledge *knowledge, Bootstrap *bootstrap) {
    EdgeVotes *majority;
    ALLOC_RAW(task, majority, bootstrap->edges.count);
    size_t count = 0;
    for (size_t i = 0; i < bootstrap->edges.count; i++)
        if (2 * votes_for(&bootstrap->edges.items[i]) > bootstrap->resamples)
            majority[count++] = bootstrap->edges.items[i];
    qsort(majority, count, sizeof *majority, compare_votes);
    Graph sketch;
    Graph *dag = &bootstrap->consensus;
    Descendants descendants;
    TRY(sketch_directions(task, knowledge->required.names, majority, count, &sketch));
    TRY(graph_copy(task, &knowledge->required, dag));
    TRY(descendants_init(task, &descendants, dag));
    for (size_t i = 0; i < count; i++) {
        Edge edge = favoured_edge(&majority[i]);
        Edge turned = {edge.to, edge.from};
        bool turns = graph_link(&sketch, edge.from, edge.to) == LINK_BACKWARD;
        TRY(try_edge(task, knowledge, turns ? turned : edge, &descendants, dag));
        TRY(try_edge(task, knowledge, turns ? edge : turned, &descendants, dag));
    }
    return STATUS_OK;
}
