/* Which pairs stay joined. Sets grow one size at a time, and within a size every pair draws on the
 * same graph, so pairs can be tried in any order and on any threads. */
#include "core/learn/pc_skeleton.h"

#include <math.h>
#include <stdlib.h>

#include "core/graph/edges.h"

typedef struct {
    const PcProblem *problem;
    Skeleton *skeleton;
    uint64_t *fewest_rows; /* by node, among its pairs with later nodes */
    size_t size;           /* of the sets being tried */
    LIST(Trial *) open;
} Round;

static Status judge_later_nodes(Task *task, void *context, size_t x) {
    Round *round = context;
    const Judge *judge = &round->problem->judge;
    size_t n = round->skeleton->graph.names.count, count = n - x - 1;
    Node *ys;
    Verdict *verdicts;
    ALLOC_RAW(task, ys, count);
    ALLOC_RAW(task, verdicts, count);
    for (size_t i = 0; i < count; i++)
        ys[i] = (Node)(x + 1 + i);
    TRY(judge->judge_pairs(task, judge->context, (Node)x, ys, count, verdicts));
    round->fewest_rows[x] = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        round->skeleton->log_p[x * n + ys[i]] = verdicts[i].log_p;
        round->skeleton->log_p[ys[i] * n + x] = verdicts[i].log_p;
        round->fewest_rows[x] = fewer(round->fewest_rows[x], verdicts[i].rows);
    }
    return STATUS_OK;
}

/* A pair that may not be joined is tried all the same, since its set decides colliders. */
static Status open_trial(Task *task, const PcProblem *problem, Skeleton *skeleton, Node x, Node y) {
    const Knowledge *knowledge = problem->knowledge;
    bool required = graph_adjacent(&knowledge->required, x, y);
    double log_p = skeleton_log_p(skeleton, x, y);
    if (!required && log_p > problem->log_alpha)
        return STATUS_OK;
    PUSH(task, &skeleton->trials,
         (Trial){.found = {.pair = {x, y}},
                 .log_p = log_p,
                 .open = !required,
                 .fewest_rows = UINT64_MAX});
    if (!knowledge_allows(knowledge, x, y) && !knowledge_allows(knowledge, y, x))
        return STATUS_OK;
    return graph_set_link(task, &skeleton->graph, x, y, LINK_UNDIRECTED);
}

static Status reserve_trials(Task *task, const PcProblem *problem, Skeleton *skeleton) {
    size_t n = skeleton->graph.names.count, count = 0;
    for (size_t i = 0; i < n * n; i++)
        count += skeleton->log_p[i] <= problem->log_alpha;
    count /= 2;
    TRY(task_afford(task, (double)count * sizeof(Trial), "The list of dependent pairs"));
    RESERVE(task, &skeleton->trials, count);
    return STATUS_OK;
}

static Status judge_all_pairs(Task *task, Round *round) {
    Skeleton *skeleton = round->skeleton;
    size_t n = skeleton->graph.names.count;
    ALLOC(task, skeleton->log_p, n * n);
    ALLOC(task, round->fewest_rows, n);
    TRY(task_parallel(task, n ? n - 1 : 0, judge_later_nodes, round));
    TRY(reserve_trials(task, round->problem, skeleton));
    for (Node x = 0; x + 1 < n; x++) {
        TRY(task_poll(task));
        skeleton->fewest_rows = fewer(skeleton->fewest_rows, round->fewest_rows[x]);
        for (Node y = x + 1; y < n; y++)
            TRY(open_trial(task, round->problem, skeleton, x, y));
    }
    return STATUS_OK;
}

static Status run_trial(Task *task, void *context, size_t index) {
    const Round *round = context;
    return trial_run(task, round->problem, round->skeleton, round->open.items[index]);
}

static Status round_begin(Task *task, Round *round) {
    round->open.count = 0;
    for (size_t i = 0; i < round->skeleton->trials.count; i++) {
        Trial *trial = &round->skeleton->trials.items[i];
        if (!trial->open)
            continue;
        ALLOC_RAW(task, trial->found.given.items, round->size);
        trial->found.given.count = trial->found.given.capacity = round->size;
        PUSH(task, &round->open, trial);
    }
    return STATUS_OK;
}

static int node_order(const void *a, const void *b) {
    return *(const Node *)a < *(const Node *)b ? -1 : 1;
}

static void separate(Skeleton *skeleton, Trial *trial) {
    trial->separated = true;
    trial->open = false;
    qsort(trial->found.given.items, trial->found.given.count, sizeof(Node), node_order);
    graph_unlink(&skeleton->graph, trial->found.pair.from, trial->found.pair.to);
}

/* Sets favour lower nodes on a tie, so their edges should be the last to go. */
static int weakest_first(const void *a, const void *b) {
    const Trial *first = *(Trial *const *)a, *second = *(Trial *const *)b;
    if (first->log_p != second->log_p)
        return first->log_p > second->log_p ? -1 : 1;
    return first > second ? -1 : 1;
}

/* Two copies of a variable each make the other independent of everything, and so does a table that
 * is thin enough. Believing all such tests would cut variables off, so each counts only while a
 * member of its set still joins the pair. */
static void round_end(Round *round) {
    Skeleton *skeleton = round->skeleton;
    size_t doubted = 0;
    for (size_t i = 0; i < round->open.count; i++) {
        Trial *trial = round->open.items[i];
        skeleton->fewest_rows = fewer(skeleton->fewest_rows, trial->fewest_rows);
        if (trial->separated)
            separate(skeleton, trial);
        else if (trial->doubted)
            round->open.items[doubted++] = trial;
    }
    if (doubted > 0)
        qsort(round->open.items, doubted, sizeof(Trial *), weakest_first);
    for (size_t i = 0; i < doubted; i++) {
        Trial *trial = round->open.items[i];
        if (skeleton_joins(skeleton, &trial->found.given, trial->found.pair))
            separate(skeleton, trial);
    }
}

Status skeleton_find(Task *task, const PcProblem *problem, Skeleton *skeleton) {
    *skeleton = (Skeleton){.fewest_rows = UINT64_MAX};
    Round round = {.problem = problem, .skeleton = skeleton};
    TRY(graph_init(task, &skeleton->graph, problem->knowledge->required.names));
    TRY(judge_all_pairs(task, &round));
    do {
        round.size++;
        task_progress(task, 1 - pow(0.7, (double)round.size));
        TRY(round_begin(task, &round));
        TRY(task_parallel(task, round.open.count, run_trial, &round));
        round_end(&round);
    } while (round.open.count > 0);
    return STATUS_OK;
}

const Trial *skeleton_trial(const Skeleton *skeleton, Edge pair) {
    _Static_assert(offsetof(Trial, found.pair) == 0, "a trial compares as its pair");
    pair = edge_pair(pair);
    return bsearch(&pair, skeleton->trials.items, skeleton->trials.count, sizeof(Trial),
                   edge_compare);
}

bool skeleton_joins(const Skeleton *skeleton, const NodeSet *given, Edge pair) {
    for (size_t i = 0; i < given->count; i++)
        if (graph_adjacent(&skeleton->graph, given->items[i], pair.from) &&
            graph_adjacent(&skeleton->graph, given->items[i], pair.to))
            return true;
    return false;
}
