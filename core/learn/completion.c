/* Stochastic structural EM: fill the cells from a network, learn a better network from the filled
 * rows, and repeat. The first network has no edges. */
#include "core/learn/completion.h"

#include <math.h>

#include "core/base/random.h"
#include "core/learn/imputation.h"
#include "core/learn/order_search.h"

enum {
    LEAST_ROUNDS = 2,
    MOST_ROUNDS = 10,
    /* Cells that were filled without edges blur every relation, which calls for false ones. Tables
     * fitted to cells that are really there give those no weight, where EM would need many rounds.
     * The later rounds are true EM, which also holds where being missing depends on other cells. */
    ROUNDS_ON_FILLED_CELLS = 2,
};

typedef struct {
    Task task;          /* on the arena for what lasts through all rounds */
    Arena rows, tables; /* one round's */
    Patterns patterns;
    const Counter *original;
    Knowledge knowledge;
    Random random;
    Graph dag;
    Imputer imputer;
} Completion;

/* BIC keeps every table smaller than the data, and is the quickest score to search. */
static Status learn_dag(Task *task, Completion *completion, Scorer *scorer) {
    Objective objective = {scorer, &completion->knowledge};
    OrderSearch settings = {random_next(&completion->random), .start = &completion->dag};
    Optima optima;
    TRY(order_search(task, &objective, settings, &optima));
    return graph_copy(&completion->task, &optima.items[0].dag, &completion->dag);
}

static Status refit(Completion *completion, const Counter *counter) {
    arena_free(&completion->tables);
    Task task = task_using(&completion->task, &completion->tables);
    return imputer_fit(&task, &completion->patterns, counter, &completion->dag,
                       &completion->imputer);
}

static Status draw(Task *task, Completion *completion, View *completed) {
    return imputer_draw(task, &completion->imputer, &completion->patterns,
                        random_next(&completion->random), completed);
}

static Status run_round(Completion *completion, unsigned round) {
    arena_free(&completion->rows);
    Task task = task_using(&completion->task, &completion->rows);
    View completed;
    Scorer *scorer;
    TRY(draw(&task, completion, &completed));
    TRY(scorer_new(&task, &completed, (ScoreSpec){&score_bic}, &scorer));
    Status status = learn_dag(&task, completion, scorer);
    if (status == STATUS_OK)
        status = refit(completion, round < ROUNDS_ON_FILLED_CELLS ? completion->original
                                                                  : scorer_counter(scorer));
    scorer_free(scorer);
    return status;
}

static Status run_rounds(Completion *completion, const View *view) {
    Task *task = &completion->task;
    TRY(patterns_of_view(task, view, &completion->patterns));
    TRY(counter_new(task, view, &completion->original));
    TRY(knowledge_init(task, &completion->knowledge, view->names, NULL));
    TRY(graph_init(task, &completion->dag, view->names));
    TRY(refit(completion, completion->original));
    double share = completion->patterns.most_missing;
    unsigned rounds = share > 0 ? (unsigned)fmin(MOST_ROUNDS, LEAST_ROUNDS + round(16 * share)) : 0;
    for (unsigned i = 0; i < rounds; i++)
        TRY(run_round(completion, i));
    return STATUS_OK;
}

bool view_has_missing(const View *view) {
    for (Node node = 0; node < view->names.count; node++)
        if (view->variables[node].missing)
            return true;
    return false;
}

Status view_complete(Task *task, const View *view, uint64_t seed, View *completed) {
    if (!view_has_missing(view)) {
        *completed = *view;
        return STATUS_OK;
    }
    Arena arena = {0};
    Completion completion = {task_using(task, &arena), .random = random_new(seed, 0)};
    completion.task.quiet = true;
    Status status = run_rounds(&completion, view);
    arena_free(&completion.rows);
    if (status == STATUS_OK)
        status = draw(task, &completion, completed);
    arena_free(&completion.tables);
    arena_free(&arena);
    return status;
}
