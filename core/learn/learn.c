#include "core/learn/learn.h"

#include <string.h>

#include "core/base/text.h"
#include "core/graph/order.h"
#include "core/graph/pog.h"
#include "core/learn/completion.h"
#include "core/learn/missing.h"
#include "core/score/scorer.h"

const Algorithm learn_algorithms[] = {
    {"auto", learn_auto, &score_adaptive, LEARN_EFFORT | LEARN_START, .searches_dags = true},
    {"pc", learn_pc, &score_bic, LEARN_TEST | LEARN_EFFORT, .by_tests = true},
    {"framework", learn_framework, &score_bic},
    {"ges", learn_ges, &score_bic, LEARN_EFFORT | LEARN_START},
    {"hc", learn_hc, &score_bic, LEARN_START, .searches_dags = true},
    {"tabu", learn_tabu, &score_bic, LEARN_START, .searches_dags = true},
    {"chow_liu", learn_chow_liu, &score_bic},
    {"exact", learn_exact, &score_bic, .searches_dags = true},
    {0},
};

const char *const learn_option_names[] = {"test", "effort", "start", NULL};

/* The names of the algorithms that take all of `options`, and search DAGs if that is asked. */
static Status name_algorithms(Task *task, unsigned options, bool searching_dags, Text *names) {
    *names = (Text){0};
    for (const Algorithm *row = learn_algorithms; row->name; row++)
        if ((row->options & options) == options && (row->searches_dags || !searching_dags))
            TRY(text_printf(task, names, "%s%s", names->count ? ", " : "", row->name));
    return STATUS_OK;
}

Status learn_find(Task *task, const char *name, const Algorithm **algorithm) {
    for (*algorithm = learn_algorithms; (*algorithm)->name; (*algorithm)++)
        if (strcmp((*algorithm)->name, name) == 0)
            return STATUS_OK;
    Text known;
    TRY(name_algorithms(task, 0, false, &known));
    return FAIL(task, INVALID, "There is no algorithm \"%s\". Choose one of %s.", name,
                known.items);
}

Status learn_check_options(Task *task, const Algorithm *algorithm, unsigned given) {
    unsigned ignored = given & ~algorithm->options;
    if (!ignored)
        return STATUS_OK;
    int option = __builtin_ctz(ignored);
    Text takers;
    TRY(name_algorithms(task, 1U << option, false, &takers));
    return FAIL(task, INVALID,
                "%s takes no \"%s\". Leave it out, or choose an algorithm that does: %s.",
                algorithm->name, learn_option_names[option], takers.items);
}

LearnProblem learn_problem(const Algorithm *algorithm, const View *view,
                           const Knowledge *knowledge) {
    return (LearnProblem){.view = view,
                          .knowledge = knowledge,
                          .score = {algorithm->usual_score, 1},
                          .test = TEST_G2,
                          .alpha = 0.01,
                          .effort = 1};
}

/* Whether a row that counts set exactly one of the two by intervention. */
static bool set_apart(const View *view, const Variable *a, const Variable *b) {
    for (size_t word = 0; (a->intervened || b->intervened) && word * 64 < view->rows; word++) {
        uint64_t differing =
            (a->intervened ? a->intervened[word] : 0) ^ (b->intervened ? b->intervened[word] : 0);
        for (; differing; differing &= differing - 1) {
            size_t row = word * 64 + (size_t)__builtin_ctzll(differing);
            if (row < view->rows && view_weight(view, row) > 0)
                return true;
        }
    }
    return false;
}

static Status refuse_experiments(Task *task, const Algorithm *algorithm, const View *view) {
    for (Node node = 0; node < view->names.count; node++) {
        if (!set_apart(view, &view->variables[node], &(Variable){0}))
            continue;
        Text able;
        TRY(name_algorithms(task, 0, true, &able));
        return FAIL(task, INVALID,
                    "%s cannot use rows from experiments, and some rows set \"%s\" by "
                    "intervention. Choose an algorithm that searches over DAGs: %s.",
                    algorithm->name, view->names.items[node], able.items);
    }
    return STATUS_OK;
}

/* The start graph with the required edges, which users need not list twice. */
static Status settle_start(Task *task, const Knowledge *knowledge, const Graph *given,
                           Graph *start) {
    const char *const *names = given->names.items;
    TRY(graph_copy(task, &knowledge->required, start));
    Graph dag;
    TRY(pog_extend(task, given, &dag));
    for (Node child = 0; child < dag.names.count; child++) {
        for (size_t i = 0; i < dag.parents[child].count; i++) {
            Node parent = dag.parents[child].items[i];
            if (!knowledge_allows(knowledge, parent, child))
                return FAIL(
                    task, INVALID,
                    "It has \"%s\" -> \"%s\", which required, forbidden or tiers rules out.",
                    names[parent], names[child]);
            TRY(graph_set_link(task, start, parent, child, LINK_FORWARD));
        }
        if (start->parents[child].count > knowledge->max_parents)
            return FAIL(task, INVALID, "It gives \"%s\" %zu parents, and max_parents is %u.",
                        names[child], start->parents[child].count, knowledge->max_parents);
    }
    return graph_require_acyclic(task, start);
}

Status learn_set_start(Task *task, LearnProblem *problem, const Graph *given) {
    Graph pog, *start;
    ALLOC(task, start, 1);
    TRY(pog_extend(task, given, &pog)); /* closing could hide that it has no extension */
    TRY(graph_copy(task, given, &pog));
    TRY(knowledge_orient(task, problem->knowledge, &pog));
    problem->start = start;
    return settle_start(task, problem->knowledge, &pog, start);
}

/* An experiment on one end of an edge, and not on the other, shows its direction. */
static Status direct_by_experiments(Task *task, const View *view, const Graph *dag, Graph *pog) {
    for (Node child = 0; child < dag->names.count; child++)
        for (size_t i = 0; i < dag->parents[child].count; i++) {
            Node parent = dag->parents[child].items[i];
            if (graph_link(pog, parent, child) == LINK_UNDIRECTED &&
                set_apart(view, &view->variables[parent], &view->variables[child]))
                TRY(pog_orient(task, pog, parent, child, NULL));
        }
    return STATUS_OK;
}

static bool is_constant(const View *view, const Variable *variable) {
    uint8_t seen = VIEW_MISSING;
    for (size_t row = 0; row < view->rows; row++) {
        uint8_t cell = variable->cells[row];
        if (cell == seen || cell == VIEW_MISSING || view_weight(view, row) == 0)
            continue;
        if (seen != VIEW_MISSING)
            return false;
        seen = cell;
    }
    return true;
}

/* A copy of the start graph without the edges that the knowledge now bans. */
static Status prune_start(Task *task, LearnProblem *problem) {
    const Graph *given = problem->start;
    Graph *start;
    ALLOC(task, start, 1);
    TRY(graph_copy(task, given, start));
    for (Node child = 0; child < given->names.count; child++)
        for (size_t i = 0; i < given->parents[child].count; i++)
            if (!knowledge_allows(problem->knowledge, given->parents[child].items[i], child))
                graph_unlink(start, given->parents[child].items[i], child);
    problem->start = start;
    return STATUS_OK;
}

Status learn_constants(Task *task, const View *view, NodeSet *constants) {
    *constants = (NodeSet){0};
    for (Node node = 0; node < view->names.count; node++)
        if (is_constant(view, &view->variables[node]))
            PUSH(task, constants, node);
    return STATUS_OK;
}

static Status isolate_constants(Task *task, LearnProblem *problem) {
    NodeSet constants;
    TRY(learn_constants(task, problem->view, &constants));
    if (constants.count == 0)
        return STATUS_OK;
    Knowledge *knowledge;
    ALLOC(task, knowledge, 1);
    *knowledge = *problem->knowledge;
    TRY(knowledge_isolate(task, knowledge, &constants));
    problem->knowledge = knowledge;
    return problem->start ? prune_start(task, problem) : STATUS_OK;
}

Status learn_structure(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                       LearnResult *result) {
    const View *view = problem->view;
    if (view->names.count == 0)
        return FAIL(task, INVALID, "The dataset has no variable that learning uses.");
    if (view->total == 0)
        return FAIL(task, INVALID, "The dataset has no rows to learn from. Add some first.");
    if (!algorithm->searches_dags)
        TRY(refuse_experiments(task, algorithm, view));
    *result = (LearnResult){.score = SCORE_NONE, .used = {"complete", view->total}};
    LearnProblem narrowed = *problem;
    TRY(isolate_constants(task, &narrowed));
    TRY(algorithm->by_tests || !view_has_missing(view)
            ? algorithm->search(task, &narrowed, result)
            : learn_with_missing(task, algorithm->search, &narrowed, result));
    TRY(knowledge_pog(task, problem->knowledge, &result->dag, &result->pog));
    return direct_by_experiments(task, view, &result->dag, &result->pog);
}

Status learn_score(Task *task, const View *view, ScoreSpec spec, LearnResult *result) {
    if (result->score != SCORE_NONE)
        return STATUS_OK;
    Score score;
    Status status = score_dag(task, view, spec, &result->dag, &score);
    if (status == STATUS_OK)
        result->score = score;
    return status == STATUS_LIMIT ? STATUS_OK : status;
}

Status learn_run(Task *task, const Algorithm *algorithm, const LearnProblem *problem,
                 LearnResult *result) {
    TRY(learn_structure(task, algorithm, problem, result));
    if (!view_has_missing(problem->view))
        return learn_score(task, problem->view, problem->score, result);
    /* A search by score has scored its DAG on the rows that it completed. */
    return algorithm->by_tests ? missing_score(task, problem, result) : STATUS_OK;
}
