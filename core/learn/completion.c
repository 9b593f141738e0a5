/* Stochastic structural EM: fill the cells from a network, learn a better network from the filled
 * rows, and repeat. The first network has no edges. */
#include "core/learn/completion.h"

#include <math.h>

#include "core/base/random.h"
#include "core/learn/imputation.h"
#include "core/learn/order_search.h"

enum {
    /* Cells that were drawn without edges blur every relation, which calls for false edges. So the
     * first rounds are rough: they search by BIC, which is quick, and fit tables only to the cells
     * that are really there, which gives those edges no weight at once. The later rounds are true
     * EM, which also holds where being missing depends on other cells. */
    ROUGH_ROUNDS = 2,
    ROUNDS_PER_ROOT_SHARE = 12,
    MOST_ROUNDS = 10,
    MOST_TABLE_CELLS = 1 << 18,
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

/* Tables are held in full, while a score counts only the cells that occur. */
static void trim_large_families(Graph *dag, const View *shape) {
    for (Node child = 0; child < dag->names.count; child++) {
        const NodeSet *parents = &dag->parents[child];
        while (table_size(shape, parents->items, parents->count) *
                   shape->variables[child].state_count >
               MOST_TABLE_CELLS)
            graph_unlink(dag, parents->items[parents->count - 1], child);
    }
}

static Status learn_dag(Task *task, Completion *completion, Scorer *scorer) {
    Objective objective = {scorer, &completion->knowledge};
    OrderSearch settings = {random_next(&completion->random), .start = &completion->dag};
    Optima optima;
    TRY(order_search(task, &objective, settings, &optima));
    trim_large_families(&optima.items[0].dag, &completion->patterns.shape);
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

static Status run_round(Completion *completion, bool rough) {
    arena_free(&completion->rows);
    Task task = task_using(&completion->task, &completion->rows);
    View completed;
    Scorer *scorer;
    TRY(draw(&task, completion, &completed));
    TRY(scorer_new(&task, &completed, (ScoreSpec){rough ? &score_bic : &score_adaptive}, &scorer));
    Status status = learn_dag(&task, completion, scorer);
    if (status == STATUS_OK)
        status = refit(completion, rough ? completion->original : scorer_counter(scorer));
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
    /* The more is missing, the less each round corrects. */
    double wanted = ceil(ROUNDS_PER_ROOT_SHARE * sqrt(completion->patterns.most_missing));
    unsigned rounds = wanted > 0 ? (unsigned)fmin(MOST_ROUNDS, wanted + 1) : 0;
    for (unsigned i = 0; i < rounds; i++)
        TRY(run_round(completion, i < ROUGH_ROUNDS));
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
    SCOPED_ARENA arena = {0};
    Completion completion = {task_using(task, &arena), .random = random_new(seed, 0)};
    completion.task.quiet = true;
    Status status = run_rounds(&completion, view);
    arena_free(&completion.rows);
    if (status == STATUS_OK)
        status = draw(task, &completion, completed);
    arena_free(&completion.tables);

    return status;
}
