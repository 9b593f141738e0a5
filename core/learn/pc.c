/* PC, and the tests on rows that drive it. Each test counts the rows that hold its own variables.
 */
#include "core/learn/pc.h"

#include <math.h>
#include <string.h>

#include "core/learn/pc_skeleton.h"
#include "core/score/set_terms.h"

enum {
    SETS_FOR_UNIT_EFFORT = 128,
    ROWS_FOR_A_CELL = 5,       /* on average, in a sound test */
    LARGEST_FULL_TABLE = 4096, /* beyond it and the rows, only the strata that occur are counted */
};

typedef struct {
    const LearnProblem *problem;
    const Counter *counter;
    const Strata *all_rows;
    CellTable cells;
    uint32_t *states; /* those that occur: the others play no part in a test */
    double log_alpha;
    SetTerms terms;
} Tester;

static Status test_pairs(Task *task, void *context, Node x, const Node *ys, size_t count,
                         Verdict *verdicts) {
    Tester *tester = context;
    Contingency *tables;
    ALLOC_RAW(task, tables, count);
    TRY(strata_cross(task, tester->all_rows, x, ys, count, tables));
    for (size_t i = 0; i < count; i++) {
        TestOutcome outcome = independence_test(tester->problem->test, &tester->cells, &tables[i]);
        set_terms_note_pair(&tester->terms, (Edge){x, ys[i]}, &outcome.terms);
        verdicts[i] = (Verdict){.log_p = outcome.log_p, .rows = outcome.rows};
    }
    return STATUS_OK;
}

/* Terms from different rows do not add up. */
static bool shares_terms(const Tester *tester, Edge pair, const NodeSet *given) {
    const Variable *variables = tester->problem->view->variables;
    size_t missing = variables[pair.from].missing + variables[pair.to].missing;
    for (size_t i = 0; i < given->count; i++)
        missing += variables[given->items[i]].missing;
    return tester->problem->test == TEST_G2 && missing == 0;
}

/* The least that the statistic can be, against the most degrees of freedom that it can have. */
static Status recall_dependence(Task *task, void *context, Edge pair, const NodeSet *given,
                                bool *proven) {
    Tester *tester = context;
    if (!shares_terms(tester, pair, given))
        return STATUS_OK;
    double statistic, freedom = (tester->states[pair.from] - 1) * (tester->states[pair.to] - 1);
    for (size_t i = 0; i < given->count; i++)
        freedom *= tester->states[given->items[i]];
    TRY(set_terms_bound(task, &tester->terms, pair, given, &statistic));
    *proven = statistic > freedom &&
              chi_square_log_tail(statistic, (uint64_t)freedom) < tester->log_alpha;
    return STATUS_OK;
}

static Status cross_pair(Task *task, const Tester *tester, Edge pair, const NodeSet *given,
                         Contingency *table) {
    const View *view = tester->problem->view;
    double strata_count = table_size(view, given->items, given->count);
    table->x_states = view->variables[pair.from].state_count;
    table->y_states = view->variables[pair.to].state_count;
    if (strata_count * table->x_states * table->y_states >
        fmax(LARGEST_FULL_TABLE, (double)view->rows)) {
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
    Tester *tester = context;
    Contingency table;
    TRY(cross_pair(task, tester, pair, given, &table));
    TestOutcome outcome = independence_test(tester->problem->test, &tester->cells, &table);
    *verdict =
        (Verdict){.log_p = outcome.log_p, .rows = outcome.rows, .blind = outcome.freedom == 0};
    if (!shares_terms(tester, pair, given))
        return STATUS_OK;
    return set_terms_note(task, &tester->terms, pair, given, &outcome.terms);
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

static Status tester_prepare(Task *task, Tester *tester) {
    const View *view = tester->problem->view;
    TRY(counter_new(task, view, &tester->counter));
    TRY(strata_new(task, tester->counter, NULL, 0, NULL, &tester->all_rows));
    TRY(cell_table_init(task, &tester->cells, 0, view->total));
    ALLOC_RAW(task, tester->states, view->names.count);
    for (Node node = 0; node < view->names.count; node++) {
        Cells cells;
        TRY(count_cells(task, tester->counter, &node, 1, NULL, &cells));
        tester->states[node] = (uint32_t)cells.count;
    }
    return STATUS_OK;
}

Status learn_pc(Task *task, const LearnProblem *problem, LearnResult *result) {
    uint32_t n = problem->view->names.count;
    Tester tester = {.problem = problem, .log_alpha = log(problem->alpha)};
    TRY(task_afford(task, 2.0 * n * n * sizeof(double), "The tests of all pairs"));
    TRY(tester_prepare(task, &tester));
    TRY(set_terms_init(task, &tester.terms, tester.counter, &tester.cells));
    PcProblem pc = {.judge = {test_pairs, test_given, recall_dependence, &tester},
                    .knowledge = problem->knowledge,
                    .log_alpha = tester.log_alpha,
                    .states = tester.states,
                    .sound_cells = (double)problem->view->total / ROWS_FOR_A_CELL,
                    .most_sets = (uint64_t)ceil(SETS_FOR_UNIT_EFFORT * problem->effort)};
    Status status = pc_search(task, &pc, result);
    set_terms_free(&tester.terms);
    return status;
}
