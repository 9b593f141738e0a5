#include "core/score/method.h"

enum {
    RESULT_CACHE_BYTES = 96 << 20,
    EXTENSION_CACHE_BYTES = 32 << 20,
    NARROW_EXTENSION_CACHE_BYTES = 96 << 20, /* for all the narrow scorers together */
};

static Status require_complete(Task *task, const View *view) {
    for (Node node = 0; node < view->names.count; node++)
        if (view->variables[node].missing)
            return FAIL(task, INVALID,
                        "\"%s\" is missing in %zu rows, and a score needs complete rows.",
                        view->names.items[node], view->variables[node].missing);
    return STATUS_OK;
}

/* All but what scorer_additions needs. Nothing is held outside the task's arena yet. */
static Status scorer_begin(Task *task, const View *view, ScoreSpec spec, Scorer **scorer) {
    TRY(require_complete(task, view));
    Scorer *made;
    ALLOC(task, made, 1);
    *made = (Scorer){.spec = spec, .view = view};
    memo_init(&made->results, task_cache_bytes(task, RESULT_CACHE_BYTES));
    memo_init(&made->extensions, task_cache_bytes(task, EXTENSION_CACHE_BYTES));
    *scorer = made;
    TRY(counter_new(task, view, &made->counter));
    return spec.rule->method->prepare ? spec.rule->method->prepare(task, made) : STATUS_OK;
}

Status scorer_new(Task *task, const View *view, ScoreSpec spec, Scorer **scorer) {
    *scorer = NULL;
    Scorer *made;
    TRY(scorer_begin(task, view, spec, &made));
    TRY(extender_init(task, &made->extender, made->counter));
    TRY(stretches_new(task, &made->extender, &made->stretches));
    *scorer = made;
    return STATUS_OK;
}

Status scorer_narrow(Task *task, Scorer *whole, const NodeSet *nodes, size_t peers,
                     Scorer **narrow) {
    Scorer *made;
    ALLOC(task, made, 1);
    *made = (Scorer){.spec = whole->spec, .state = whole->state, .borrowed = true};
    memo_init(&made->results, task_cache_bytes(task, RESULT_CACHE_BYTES) / peers);
    memo_init(&made->extensions, task_cache_bytes(task, NARROW_EXTENSION_CACHE_BYTES) / peers);
    TRY(counter_narrow(task, whole->counter, nodes, &made->counter));
    made->view = counter_view(made->counter);
    if (made->spec.rule->method->narrow)
        TRY(made->spec.rule->method->narrow(task, nodes, &made->state));
    TRY(extender_init(task, &made->extender, made->counter));
    *narrow = made;
    return STATUS_OK;
}

void scorer_free(Scorer *scorer) {
    if (!scorer)
        return;
    memo_free(&scorer->results);
    memo_free(&scorer->extensions);
    if (!scorer->borrowed && scorer->spec.rule->method->release)
        scorer->spec.rule->method->release(scorer->state);
}

const Counter *scorer_counter(const Scorer *scorer) {
    return scorer->counter;
}

bool scorer_uses_threads(const Scorer *scorer) {
    return scorer->stretches.count > 0;
}

ScoreSpec scorer_spec(const Scorer *scorer) {
    return scorer->spec;
}

static Status score_by(Task *task, FamilyScoring *scoring, Scorer *scorer, Node child,
                       const NodeSet *parents, Score *scores) {
    ArenaMark mark = arena_mark(task->arena);
    TRY(scoring(task, scorer, child, parents, scores));
    arena_rewind(task->arena, mark);
    return task_poll(task);
}

Status scorer_family(Task *task, Scorer *scorer, Node child, const NodeSet *parents, Score *score) {
    return score_by(task, scorer->spec.rule->method->family, scorer, child, parents, score);
}

Status scorer_additions(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                        Score *scores) {
    return score_by(task, scorer->spec.rule->method->additions, scorer, child, parents, scores);
}

Status scorer_removals(Task *task, Scorer *scorer, Node child, const NodeSet *parents,
                       Score *scores) {
    return score_by(task, scorer->spec.rule->method->removals, scorer, child, parents, scores);
}

Status scorer_dag(Task *task, Scorer *scorer, const Graph *dag, Score *score) {
    *score = 0;
    for (Node child = 0; child < dag->names.count; child++) {
        Score family;
        TRY(scorer_family(task, scorer, child, &dag->parents[child], &family));
        *score += family;
        if (*score < SCORE_NONE / 2)
            return FAIL(task, LIMIT,
                        "The graph's score is below the limit of %.3g. Give its "
                        "variables fewer parents.",
                        score_to_double(SCORE_NONE / 2));
    }
    return STATUS_OK;
}

Status score_dag(Task *task, const View *view, ScoreSpec spec, const Graph *dag, Score *score) {
    ArenaMark mark = arena_mark(task->arena);
    Scorer *scorer;
    TRY(scorer_begin(task, view, spec, &scorer));
    Status status = scorer_dag(task, scorer, dag, score);
    scorer_free(scorer);
    arena_rewind(task->arena, mark);
    return status;
}
