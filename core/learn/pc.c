/* PC, and the tests on rows that drive it. Each test counts the rows that hold its own variables.
 */
#include "core/learn/pc.h"

#include <math.h>
#include <string.h>

#include "core/learn/pc_skeleton.h"

enum {
    SETS_FOR_UNIT_EFFORT = 128,
    ROWS_FOR_A_CELL = 5,       /* on average, in a sound test */
    LARGEST_FULL_TABLE = 4096, /* beyond it, only the strata that occur are counted */
};

typedef struct {
    const LearnProblem *problem;
    const Counter *counter;
    const Strata *all_rows;
    CellTable cells;
    double log_alpha;
    double *statistics; /* [x * n + y], x below y, with nothing given */
} Tester;

static double *pair_statistic(const Tester *tester, Node x, Node y) {
    size_t n = tester->problem->view->names.count;
    return &tester->statistics[x < y ? x * n + y : y * n + x];
}

static Status test_pairs(Task *task, void *context, Node x, const Node *ys, size_t count,
                         Verdict *verdicts) {
    const Tester *tester = context;
    Contingency *tables;
    ALLOC_RAW(task, tables, count);
    TRY(strata_cross(task, tester->all_rows, x, ys, count, tables));
    for (size_t i = 0; i < count; i++) {
        TestOutcome outcome = independence_test(tester->problem->test, &tester->cells, &tables[i]);
        *pair_statistic(tester, x, ys[i]) = outcome.statistic;
        verdicts[i] = (Verdict){.log_p = outcome.log_p, .rows = outcome.rows};
    }
    return STATUS_OK;
}

/* By the chain rule, G²(x, y | z) is at least G²(x, y) less the smaller of G²(x, z) and G²(y, z).
 * Where that alone rejects independence there is no need to count. Returns the bound on log p. */
static double bound_from_pairs(const Tester *tester, Edge pair, Node z) {
    const Variable *variables = tester->problem->view->variables;
    const Variable *x = &variables[pair.from], *y = &variables[pair.to];
    if (tester->problem->test != TEST_G2 || x->missing || y->missing || variables[z].missing)
        return 0;
    double explained =
        fmin(*pair_statistic(tester, pair.from, z), *pair_statistic(tester, pair.to, z));
    double statistic = *pair_statistic(tester, pair.from, pair.to) - explained;
    uint32_t freedom = (x->state_count - 1) * (y->state_count - 1) * variables[z].state_count;
    return statistic > freedom ? chi_square_log_tail(statistic, freedom) : 0;
}

static Status cross_pair(Task *task, const Tester *tester, Edge pair, const NodeSet *given,
                         Contingency *table) {
    const View *view = tester->problem->view;
    double strata_count = table_size(view, given->items, given->count);
    table->x_states = view->variables[pair.from].state_count;
    table->y_states = view->variables[pair.to].state_count;
    if (strata_count * table->x_states * table->y_states > LARGEST_FULL_TABLE) {
        const Strata *strata;
        TRY(strata_new(task, tester->counter, given->items, given->count, NULL, &strata));
        return strata_cross(task, strata, pair.from, &pair.to, 1, table);
    }
    Node *nodes;
    ALLOC_RAW(task, nodes, given->count + 2);
    memcpy(nodes, given->items, given->count * sizeof *nodes);
    nodes[given->count] = pair.from;
    nodes[given->count + 1] = pair.to;
    table->strata = (size_t)strata_count;
    return count_table(task, tester->counter, nodes, given->count + 2, NULL, &table->counts);
}

static Status test_given(Task *task, void *context, Edge pair, const NodeSet *given,
                         Verdict *verdict) {
    const Tester *tester = context;
    double bound = given->count == 1 ? bound_from_pairs(tester, pair, given->items[0]) : 0;
    if (bound < tester->log_alpha) {
        *verdict = (Verdict){.log_p = bound, .rows = tester->problem->view->total};
        return STATUS_OK;
    }
    Contingency table;
    TRY(cross_pair(task, tester, pair, given, &table));
    TestOutcome outcome = independence_test(tester->problem->test, &tester->cells, &table);
    *verdict =
        (Verdict){.log_p = outcome.log_p, .rows = outcome.rows, .blind = outcome.freedom == 0};
    return STATUS_OK;
}

Status pc_search(Task *task, const PcProblem *problem, LearnResult *result) {
    Skeleton skeleton;
    PcDetails *details;
    ALLOC(task, details, 1);
    TRY(skeleton_find(task, problem, &skeleton));
    size_t n = skeleton.graph.names.count;
    details->tests = n * (n - 1) / 2;
    for (size_t i = 0; i < skeleton.trials.count; i++) {
        const Trial *trial = &skeleton.trials.items[i];
        details->tests += trial->tests;
        details->cut_short += trial->cut_short && !trial->separated;
    }
    result->pc = details;
    if (skeleton.fewest_rows < result->used.rows)
        result->used = (RowsUsed){"test_wise_deletion", skeleton.fewest_rows};
    return skeleton_orient(task, problem, &skeleton, &result->dag, details);
}

static Status tester_init(Task *task, Tester *tester, const LearnProblem *problem) {
    size_t n = problem->view->names.count;
    *tester = (Tester){.problem = problem, .log_alpha = log(problem->alpha)};
    TRY(task_afford(task, 2.0 * (double)n * (double)n * sizeof(double), "The tests of all pairs"));
    ALLOC_RAW(task, tester->statistics, n * n);
    TRY(counter_new(task, problem->view, &tester->counter));
    TRY(strata_new(task, tester->counter, NULL, 0, NULL, &tester->all_rows));
    return cell_table_init(task, &tester->cells, 0, problem->view->total);
}

/* States that are declared and never seen play no part in a test. */
static Status count_seen_states(Task *task, const Counter *counter, const uint32_t **states) {
    uint32_t n = counter_view(counter)->names.count, *seen;
    ALLOC_RAW(task, seen, n);
    for (Node node = 0; node < n; node++) {
        Cells cells;
        TRY(count_cells(task, counter, &node, 1, NULL, &cells));
        seen[node] = (uint32_t)cells.count;
    }
    *states = seen;
    return STATUS_OK;
}

Status learn_pc(Task *task, const LearnProblem *problem, LearnResult *result) {
    Tester tester;
    TRY(tester_init(task, &tester, problem));
    PcProblem pc = {.judge = {test_pairs, test_given, &tester},
                    .knowledge = problem->knowledge,
                    .log_alpha = tester.log_alpha,
                    .sound_cells = (double)problem->view->total / ROWS_FOR_A_CELL,
                    .most_sets = (uint64_t)ceil(SETS_FOR_UNIT_EFFORT * problem->effort)};
    TRY(count_seen_states(task, tester.counter, &pc.states));
    return pc_search(task, &pc, result);
}
