#include "core/learn/probable.h"

#include <math.h>

#include "core/graph/pog.h"
#include "core/learn/completion.h"
#include "core/learn/ranking.h"

enum {
    EXACT_VARIABLES = 14,
    EXACT_WORK = 1 << 28, /* sets of variables times rows */
    OPTIMA = 8,
    LEAST_SAMPLE = 100,
};

/* What a recipe becomes for the searches. */
typedef struct {
    View view;
    Knowledge knowledge;
    Objective objective;
} Setting;

/* An edge at a variable with one state changes no score, and would only crowd out real rivals. */
static Status ban_idle_edges(Task *task, const View *view, Knowledge *knowledge) {
    size_t count = view->names.count, words = (count + 63) / 64;
    uint64_t *banned;
    ALLOC(task, banned, count * words);
    for (Node child = 0; child < count; child++)
        for (Node parent = 0; parent < count; parent++) {
            bool idle =
                view->variables[child].state_count < 2 || view->variables[parent].state_count < 2;
            if (!knowledge_allows(knowledge, parent, child) ||
                (idle && !knowledge_requires(knowledge, parent, child)))
                banned[child * words + parent / 64] |= (uint64_t)1 << (parent % 64);
        }
    knowledge->banned = banned;
    knowledge->words = words;
    return STATUS_OK;
}

static Status convert_bonuses(Task *task, const CandidateRecipe *recipe, const Score **result) {
    size_t size = (size_t)recipe->view->names.count * recipe->view->names.count;
    double decisive = 1000 + 20 * (double)recipe->view->total; /* beyond what rows can say */
    Score *bonuses;
    ALLOC_RAW(task, bonuses, size);
    /* One unit off each edge settles exact ties, as on no rows, for the sparser graph. */
    for (size_t i = 0; i < size; i++) {
        double bonus = recipe->bonus ? fmin(fmax(recipe->bonus[i], -decisive), decisive) : 0;
        bonuses[i] = (bonus == 0 ? 0 : score_from_double(bonus)) - 1;
    }
    *result = bonuses;
    return STATUS_OK;
}

static Status setting_open(Task *task, const CandidateRecipe *recipe, Setting *setting) {
    setting->knowledge = *recipe->knowledge;
    setting->objective.knowledge = &setting->knowledge;
    TRY(view_complete(task, recipe->view, recipe->seed, &setting->view));
    TRY(ban_idle_edges(task, &setting->view, &setting->knowledge));
    TRY(convert_bonuses(task, recipe, &setting->objective.bonuses));
    return scorer_new(task, &setting->view, (ScoreSpec){&score_bdeu, recipe->ess},
                      &setting->objective.scorer);
}

/* By the total weight and not the stored rows, so that weighted and repeated rows go one way. */
static bool is_small(const View *view) {
    if (view->names.count > EXACT_VARIABLES)
        return false;
    double possible_rows = 1;
    for (Node v = 0; v < view->names.count; v++)
        possible_rows *= view->variables[v].state_count;
    return ldexp(fmin(possible_rows, (double)view->total), (int)view->names.count) <= EXACT_WORK;
}

static Status rank(Task *task, const CandidateRecipe *recipe, const Setting *setting,
                   Ranking *ranking) {
    if (is_small(&setting->view))
        return ranking_exact(task, &setting->objective, recipe->count, ranking);
    Optima optima = {0};
    TRY(order_search(task, &setting->objective, (OrderSearch){recipe->seed, 1, 1, .keep = OPTIMA},
                     &optima));
    return ranking_search(task, &setting->objective, &optima, recipe->count, ranking);
}

/* A sample of a class could miss every DAG that the reports favour. So their directions, as the
 * class's best member has them, are fixed before it is drawn. */
static Status follow_bonuses(Task *task, const CandidateRecipe *recipe, const Graph *best,
                             Graph *pog) {
    size_t count = best->names.count;
    for (Node v = 0; recipe->bonus && v < count; v++)
        for (size_t i = 0; i < best->parents[v].count; i++) {
            Node u = best->parents[v].items[i];
            if (recipe->bonus[v * count + u] > recipe->bonus[u * count + v] &&
                graph_link(pog, u, v) == LINK_UNDIRECTED)
                TRY(pog_orient(task, pog, u, v, NULL));
        }
    return STATUS_OK;
}

static Status add_class(Task *task, const CandidateRecipe *recipe, const Graph *best,
                        CandidateBuilder *builder) {
    uint32_t added = candidates_added(builder), room = CANDIDATES_MAX - added, size;
    Graph pog;
    TRY(knowledge_pog(task, recipe->knowledge, best, &pog));
    TRY(class_size(task, recipe->knowledge, best, &size));
    if (size <= room)
        return candidates_add_pog(task, builder, &pog, 1);
    TRY(follow_bonuses(task, recipe, best, &pog));
    uint32_t sample = recipe->count - added > LEAST_SAMPLE ? recipe->count - added : LEAST_SAMPLE;
    Random random = random_new(recipe->seed, added);
    return candidates_add_sample(task, builder, &pog, 1, sample < room ? sample : room, &random);
}

static Status gather(Task *task, const CandidateRecipe *recipe, Setting *setting, Arena *home,
                     CandidateSet *set) {
    CandidateBuilder *builder;
    Ranking ranking = {0};
    TRY(candidates_begin(task, recipe->view->names, &builder));
    TRY(setting_open(task, recipe, setting));
    TRY(rank(task, recipe, setting, &ranking));
    for (size_t i = 0; i < ranking.count && candidates_added(builder) < recipe->count; i++)
        TRY(add_class(task, recipe, &ranking.items[i].dag, builder));
    return candidates_finish(task, builder, home, set);
}

Status probable_candidates(Task *task, const CandidateRecipe *recipe, CandidateSet *set) {
    Arena arena = {0};
    Task scratch = task_using(task, &arena);
    Setting setting = {0};
    Status status = gather(&scratch, recipe, &setting, task->arena, set);
    scorer_free(setting.objective.scorer);
    arena_free(&arena);
    return status;
}

Status probable_best(Task *task, const CandidateRecipe *recipe, const Graph *start, Graph *dag) {
    Setting setting = {0};
    Optima optima = {0};
    Status status = setting_open(task, recipe, &setting);
    if (status == STATUS_OK)
        status = order_search(
            task, &setting.objective,
            (OrderSearch){recipe->seed, .effort = 0.25, .lookahead = 0.25, .start = start},
            &optima);
    scorer_free(setting.objective.scorer);
    if (status == STATUS_OK)
        *dag = optima.items[0].dag;
    return status;
}
