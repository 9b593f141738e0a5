/* Stochastic structural EM: fill the cells from a network, learn a better network from the filled
 * rows, and repeat. Cells drawn without edges would blur every relation, which takes many rounds to
 * undo. So the first network is PC's, whose tests and tables use only the cells that are there. */
#include "core/learn/completion.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/random.h"
#include "core/count/distinct.h"
#include "core/learn/learn.h"
#include "core/network/imputation.h"
#include "core/network/observations.h"

enum {
    START_ROWS = 10000,
    ROUNDS_AT_A_HALF = 7,
    CHEAP_ROUNDS = 3,
    MOST_ROUNDS = 12,
    EARLY_ONE_IN = 3,
    MOST_TABLE_CELLS = 1 << 18,
    SETTLED_NATS = 10,
    /* Past this, what PC and hill climbing hold for all pairs would not fit a small machine. The
     * line does not move with the memory limit, since results must not. */
    PAIRED_VARIABLES = 2048,
    ROUNDS_FOR_NO_START = 2,
};

static const double START_ALPHA = 0.01, START_EFFORT = 0.1, CAREFUL_EFFORT = 0.01;
static const double CLIMBS_UP_TO_MISSING = 0.35; /* of all cells */
static const double ODDS_FOR_A_CHEAP_ROUND = 0.04;
static const double SMALL_TABLE_WORK = 1e8; /* rows times the square of the columns */

typedef struct {
    Task task;    /* on the arena for what lasts through all rounds */
    Arena tables; /* one round's */
    View distinct;
    const Counter *present; /* of the rows as they came */
    double most_missing;    /* the largest share of the rows that a column lacks */
    unsigned least_rounds;
    unsigned climbs; /* the first rounds, which climb hills; the rest make a short run of `auto` */
    bool wide;       /* too wide for a table of all pairs */
    Knowledge knowledge;
    Random random;
    Graph dag;
    Network network;
} Completion;

/* A column without a filled cell in the distinct rows gets one state. */
static Status settle_states(Task *task, View *view, const View *distinct) {
    static const char *const no_state[] = {""};
    Variable *variables;
    ALLOC_RAW(task, variables, view->names.count);
    for (Node v = 0; v < view->names.count; v++) {
        variables[v] = view->variables[v];
        if (distinct->variables[v].missing == distinct->rows)
            variables[v] = (Variable){1, no_state, NULL, variables[v].cells, variables[v].missing};
    }
    view->variables = variables;
    return STATUS_OK;
}

static Status drop_empty_rows(Task *task, View *distinct) {
    uint8_t *lowest;
    uint64_t *weights;
    ALLOC_RAW(task, lowest, distinct->rows);
    ALLOC_RAW(task, weights, distinct->rows);
    memset(lowest, VIEW_MISSING, distinct->rows);
    for (Node v = 0; v < distinct->names.count; v++) {
        const uint8_t *cells = distinct->variables[v].cells;
        for (size_t row = 0, rows = distinct->rows; row < rows; row++)
            lowest[row] = MIN(lowest[row], cells[row]);
    }
    distinct->total = 0;
    for (size_t row = 0; row < distinct->rows; row++)
        distinct->total += weights[row] = lowest[row] == VIEW_MISSING ? 0 : distinct->weights[row];
    distinct->weights = weights;
    return STATUS_OK;
}

/* Tables are held in full, while a score counts only the cells that occur. */
static void trim_large_families(Graph *dag, const View *view) {
    for (Node child = 0; child < dag->names.count; child++) {
        const NodeSet *parents = &dag->parents[child];
        while (table_size(view, parents->items, parents->count) *
                   view->variables[child].state_count >
               MOST_TABLE_CELLS)
            graph_unlink(dag, parents->items[parents->count - 1], child);
    }
}

/* Each state of the parents starts from one row, spread like the child's own states. */
static void smooth_table(const Conditional *table, uint32_t states, const uint64_t *counts) {
    double overall[VIEW_MAX_STATES], total = 1;
    for (uint32_t state = 0; state < states; state++) {
        overall[state] = 1.0 / states;
        for (size_t row = 0; row < table->rows; row++)
            overall[state] += (double)counts[row * states + state];
        total += overall[state] - 1.0 / states;
    }
    for (size_t first = 0; first < table->rows * states; first += states) {
        double rows = 1;
        for (uint32_t state = 0; state < states; state++)
            rows += (double)counts[first + state];
        for (uint32_t state = 0; state < states; state++)
            table->probabilities[first + state] =
                ((double)counts[first + state] + overall[state] / total) / rows;
    }
}

static Status refit(Completion *completion, const Counter *counter, Graph *dag) {
    trim_large_families(dag, &completion->distinct);
    TRY(graph_copy(&completion->task, dag, &completion->dag));
    arena_free(&completion->tables);
    Task task = task_using(&completion->task, &completion->tables);
    Network *network = &completion->network;
    uint64_t **counts;
    *network = (Network){completion->distinct.names, completion->distinct.variables};
    ALLOC(&task, network->tables, network->names.count);
    for (Node v = 0; v < network->names.count; v++)
        TRY(conditional_new(&task, network, v, &completion->dag.parents[v], &(size_t){0},
                            &network->tables[v]));
    TRY(network_count(&task, network, counter, &counts));
    for (Node v = 0; v < network->names.count; v++)
        smooth_table(network->tables[v], network_states(network, v), counts[v]);
    return STATUS_OK;
}

/* The more of a column is missing, the less each round corrects. And a weak edge that the network
 * lacks is blurred, so it may take a few draws to show, which a small table can afford. */
static unsigned count_rounds(const Completion *completion) {
    double odds = completion->most_missing / (1 - completion->most_missing);
    double rounds = ceil(odds * ROUNDS_AT_A_HALF), n = completion->distinct.names.count;
    if ((double)completion->distinct.total * n * n <= SMALL_TABLE_WORK)
        rounds = fmax(rounds, fmin(ceil(odds / ODDS_FOR_A_CHEAP_ROUND), CHEAP_ROUNDS));
    return (unsigned)fmin(MOST_ROUNDS, rounds + (completion->wide ? ROUNDS_FOR_NO_START : 0));
}

/* Hill climbing by qNML is quick, and adds edges readily. Over many rounds, or among many filled
 * cells, it would feed its false ones too. */
static unsigned count_climbs(const Completion *completion, double mean_missing) {
    if (completion->wide || mean_missing > CLIMBS_UP_TO_MISSING)
        return 0;
    return completion->least_rounds > 1 ? completion->least_rounds / EARLY_ONE_IN : MOST_ROUNDS;
}

static Status plan_rounds(Task *task, Completion *completion) {
    double n = completion->distinct.names.count, most_missing = 0, mean_missing = 0;
    for (Node v = 0; v < completion->distinct.names.count; v++) {
        Cells cells;
        TRY(count_cells(task, completion->present, &v, 1, NULL, &cells));
        if (cells.count < 2)
            continue;
        double missing = 1 - (double)cells.total / (double)completion->distinct.total;
        most_missing = fmax(most_missing, missing);
        mean_missing += missing / n;
    }
    completion->most_missing = most_missing;
    completion->wide = n > PAIRED_VARIABLES;
    completion->least_rounds = count_rounds(completion);
    completion->climbs = count_climbs(completion, mean_missing);
    return STATUS_OK;
}

/* `rows` becomes the view behind completion->present. */
static Status completion_init(Completion *completion, View *rows) {
    Task *task = &completion->task;
    TRY(view_distinct(task, rows, &completion->distinct));
    TRY(drop_empty_rows(task, &completion->distinct));
    TRY(settle_states(task, rows, &completion->distinct));
    TRY(settle_states(task, &completion->distinct, &completion->distinct));
    TRY(counter_new(task, rows, &completion->present));
    TRY(knowledge_init(task, &completion->knowledge, rows->names, NULL));
    return plan_rounds(task, completion);
}

/* A long table is sampled, so that about START_ROWS rows hold any three of its columns. A wide
 * table's first network has no edges. */
static Status fit_first(Completion *completion) {
    SCOPED_ARENA arena = {0};
    Task task = task_using(&completion->task, &arena);
    View rows = *counter_view(completion->present);
    double enough = START_ROWS / pow(1 - completion->most_missing, 3);
    if (enough < (double)completion->distinct.total)
        TRY(view_thin(&task, &completion->distinct, (uint64_t)enough, &rows));
    LearnProblem problem = {&rows, &completion->knowledge, .test = TEST_G2, .alpha = START_ALPHA,
                            .effort = START_EFFORT};
    LearnResult result = {0};
    TRY(completion->wide ? graph_init(&task, &result.dag, rows.names)
                         : learn_pc(&task, &problem, &result));
    return refit(completion, completion->present, &result.dag);
}

/* Whether fitting the table to these counts would gain no more than noise does: about half a nat
 * for each cell that occurs. */
static bool table_is_settled(const Conditional *table, uint32_t states, const uint64_t *counts) {
    double excess = 0;
    for (size_t first = 0; first < table->rows * states; first += states) {
        double rows = 0;
        for (size_t cell = first; cell < first + states; cell++)
            rows += (double)counts[cell];
        for (size_t cell = first; cell < first + states; cell++) {
            double count = (double)counts[cell];
            excess += count > 0 ? count * log(count / rows / table->probabilities[cell]) - 1 : 0;
        }
    }
    return excess < SETTLED_NATS;
}

/* Where being missing depends on other cells, the first tables are off, and rounds move them. */
static Status check_settled(Task *task, const Network *network, const Counter *filled,
                            bool *settled) {
    uint64_t **counts;
    TRY(network_count(task, network, filled, &counts));
    *settled = true;
    for (Node v = 0; v < network->names.count; v++)
        *settled &= table_is_settled(network->tables[v], network_states(network, v), counts[v]);
    return STATUS_OK;
}

typedef enum {
    ROUND_MOVED,   /* more rounds are needed */
    ROUND_SETTLED, /* the new network is good enough to fill the rows from */
    ROUND_IDLE,    /* so was the one that filled them */
} Outcome;

static bool families_within(const Graph *dag, const Graph *other) {
    for (Node v = 0; v < dag->names.count; v++)
        for (size_t i = 0; i < dag->parents[v].count; i++)
            if (!node_set_has(&other->parents[v], dag->parents[v].items[i]))
                return false;
    return true;
}

/* In the first of many rounds, the filled cells say little but what the last network did, so the
 * tables are still fitted to those that are there. */
static Status run_round(Completion *completion, const View *completed, unsigned number,
                        Outcome *outcome) {
    SCOPED_ARENA arena = {0};
    Task task = task_using(&completion->task, &arena);
    const Counter *filled;
    bool settled;
    TRY(counter_new(&task, completed, &filled));
    TRY(check_settled(&task, &completion->network, filled, &settled));
    bool early = number * EARLY_ONE_IN <= completion->least_rounds;
    bool careful = number > completion->climbs;
    LearnProblem problem = {completed,
                            &completion->knowledge,
                            {careful ? &score_adaptive : &score_qnml},
                            .effort = CAREFUL_EFFORT,
                            .start = &completion->dag};
    LearnResult result = {0};
    TRY((careful ? learn_auto : learn_hc)(&task, &problem, &result));
    *outcome = !settled || number < completion->least_rounds    ? ROUND_MOVED
               : families_within(&result.dag, &completion->dag) ? ROUND_IDLE
                                                                : ROUND_SETTLED;
    return refit(completion, early ? completion->present : filled, &result.dag);
}

static Status run_rounds(Task *task, Completion *completion, View rows, View *completed) {
    TRY(completion_init(completion, &rows));
    TRY(fit_first(completion));
    TRY(view_make_fillable(&completion->task, &completion->distinct));
    Outcome outcome = ROUND_MOVED;
    ArenaMark mark = arena_mark(task->arena);
    for (unsigned number = 1; outcome != ROUND_IDLE; number++) {
        arena_rewind(task->arena, mark);
        TRY(network_impute(task, &completion->network, &completion->distinct,
                           random_next(&completion->random), completed));
        if (outcome == ROUND_SETTLED || number > MOST_ROUNDS || !completed->total)
            break;
        TRY(run_round(completion, completed, number, &outcome));
    }
    return STATUS_OK;
}

Status view_complete(Task *task, const View *view, uint64_t seed, View *completed) {
    if (!view_has_missing(view)) {
        *completed = *view;
        return STATUS_OK;
    }
    SCOPED_ARENA arena = {0};
    Completion completion = {task_using(task, &arena), .random = random_new(seed, 0)};
    completion.task.quiet = true;
    Status status = run_rounds(task, &completion, *view, completed);
    arena_free(&completion.tables);
    return status;
}
