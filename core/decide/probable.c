#include "core/decide/probable.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/count/distinct.h"
#include "core/graph/edges.h"
#include "core/graph/pog.h"
#include "core/learn/auto.h"
#include "core/learn/completion.h"
#include "core/learn/learn.h"
#include "core/learn/ranking.h"

enum {
    EXACT_VARIABLES = 14,
    EXACT_WORK = 1 << 28, /* sets of variables times rows */
    OPTIMA = 8,
    LEAST_SAMPLE = 100,
};

/* Shakes grow with the variables, and so does the cost of each. */
static const double WIDE_EFFORT = 0.25;

/* What a recipe becomes for the searches. */
typedef struct {
    View view;
    Knowledge knowledge;
    Objective objective;
} Setting;

/* Edges at a constant would crowd out real rivals. Fewer than two rows do not show one. */
static Status list_idle(Task *task, const View *view, NodeSet *idle) {
    if (view->total >= 2)
        return learn_constants(task, view, idle);
    for (Node node = 0; node < view->names.count; node++)
        if (view->variables[node].state_count < 2)
            PUSH(task, idle, node);
    return STATUS_OK;
}

static void allow_if_favoured(const CandidateRecipe *recipe, Node parent, Node child,
                              Knowledge *isolated) {
    if (recipe->bonus[(size_t)child * recipe->view->names.count + parent] > 0 &&
        knowledge_allows(recipe->knowledge, parent, child))
        bit_put((uint64_t *)isolated->banned + child * isolated->words, parent, false);
}

static Status ban_idle_edges(Task *task, const CandidateRecipe *recipe, Knowledge *knowledge) {
    NodeSet idle = {0};
    TRY(list_idle(task, recipe->view, &idle));
    TRY(knowledge_isolate(task, knowledge, &idle));
    for (size_t i = 0; recipe->bonus && i < idle.count; i++)
        for (Node other = 0; other < recipe->view->names.count; other++) {
            allow_if_favoured(recipe, idle.items[i], other, knowledge);
            allow_if_favoured(recipe, other, idle.items[i], knowledge);
        }
    return STATUS_OK;
}

static Status convert_bonuses(Task *task, const CandidateRecipe *recipe, const Score **result) {
    size_t size = (size_t)recipe->view->names.count * recipe->view->names.count;
    double decisive = 1000 + 20 * (double)recipe->view->total; /* beyond what rows can say */
    Score *bonuses;
    ALLOC_RAW(task, bonuses, size);
    for (size_t i = 0; i < size; i++) {
        double bonus = fmin(fmax(recipe->bonus[i], -decisive), decisive);
        bonuses[i] = bonus == 0 ? 0 : score_from_double(bonus);
    }
    *result = bonuses;
    return STATUS_OK;
}

static Status setting_open(Task *task, const CandidateRecipe *recipe, Setting *setting) {
    setting->knowledge = *recipe->knowledge;
    setting->objective.knowledge = &setting->knowledge;
    View complete;
    TRY(view_complete(task, recipe->view, recipe->seed, &complete));
    TRY(view_merge_repeats(task, &complete, &setting->view));
    TRY(ban_idle_edges(task, recipe, &setting->knowledge));
    if (recipe->bonus)
        TRY(convert_bonuses(task, recipe, &setting->objective.bonuses));
    setting->objective.toll = 1; /* settles exact ties, as on no rows, for the sparser graph */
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

static Status find_optima(Task *task, const Setting *setting, OrderSearch search, Optima *optima) {
    if (districts_suit(&setting->view))
        search.effort *= WIDE_EFFORT;
    return auto_optima(task, &setting->objective, search, optima);
}

static Status rank(Task *task, const CandidateRecipe *recipe, const Setting *setting,
                   Ranking *ranking) {
    if (is_small(&setting->view))
        return ranking_exact(task, &setting->objective, recipe->count, ranking);
    Optima optima = {0};
    TRY(find_optima(task, setting, (OrderSearch){recipe->seed, 1, 1, .keep = OPTIMA}, &optima));
    return ranking_search(task, &setting->objective, &optima, recipe->count, ranking);
}

/* A direction that the reports favour, and by how much. */
typedef struct {
    Edge edge;
    double lead;
} Leaning;

static int by_falling_lead(const void *first, const void *second) {
    const Leaning *a = first, *b = second;
    return a->lead != b->lead ? (a->lead > b->lead ? -1 : 1) : edge_compare(&a->edge, &b->edge);
}

/* A sample of a class could miss every DAG that the reports favour. So their directions are fixed
 * before it is drawn, the surest first. */
static Status follow_bonuses(Task *task, const double *bonus, Graph *pog) {
    size_t count = pog->names.count;
    LIST(Leaning) leanings = {0};
    for (Node v = 0; bonus && v < count; v++)
        for (size_t i = 0; i < pog->neighbours[v].count; i++) {
            Node u = pog->neighbours[v].items[i];
            if (bonus[v * count + u] > bonus[u * count + v])
                PUSH(task, &leanings,
                     (Leaning){{u, v}, bonus[v * count + u] - bonus[u * count + v]});
        }
    if (leanings.count)
        qsort(leanings.items, leanings.count, sizeof(Leaning), by_falling_lead);
    for (size_t i = 0; i < leanings.count; i++) {
        Edge edge = leanings.items[i].edge;
        if (graph_link(pog, edge.from, edge.to) == LINK_UNDIRECTED)
            TRY(pog_orient(task, pog, edge.from, edge.to, NULL));
    }
    return STATUS_OK;
}

/* How many DAGs a set should have at least, and may have at most. */
typedef struct {
    uint32_t least, most;
} Quota;

static Status add_class(Task *task, const CandidateRecipe *recipe, const Graph *best, Quota quota,
                        CandidateBuilder *builder) {
    uint32_t added = candidates_added(builder), room = quota.most - added, size;
    Graph pog, favoured;
    TRY(knowledge_pog(task, recipe->knowledge, best, &pog));
    TRY(class_size(task, recipe->knowledge, best, &size));
    if (size <= room)
        return candidates_add_pog(task, builder, &pog, 1);
    TRY(graph_copy(task, &pog, &favoured));
    TRY(follow_bonuses(task, recipe->bonus, &favoured));
    uint32_t sample = quota.least - added > LEAST_SAMPLE ? quota.least - added : LEAST_SAMPLE;
    Random random = random_new(recipe->seed, added);
    TRY(candidates_add_sample(task, builder, &favoured, 1, MIN(sample, room), &random));
    /* However weak those reports are, the sample agrees with them, so their edges count as open. */
    return candidates_mark_sample(task, builder, &pog);
}

static Status add_classes(Task *task, const CandidateRecipe *recipe, const Ranking *ranking,
                          Quota quota, CandidateBuilder **builder) {
    TRY(candidates_begin(task, recipe->view->names, builder));
    for (size_t i = 0; i < ranking->count && candidates_added(*builder) < quota.least; i++)
        TRY(add_class(task, recipe, &ranking->items[i].dag, quota, *builder));
    return STATUS_OK;
}

/* Lowers the quota until its set keeps to `max_pairs`, as a single DAG does. */
static Status fit_quota(Task *task, const CandidateRecipe *recipe, const Ranking *ranking,
                        Quota *quota) {
    for (bool fits = !recipe->max_pairs; !fits;) {
        ArenaMark mark = arena_mark(task->arena);
        CandidateBuilder *builder;
        CandidateSet set;
        TRY(add_classes(task, recipe, ranking, *quota, &builder));
        TRY(candidates_finish(task, builder, task->arena, &set));
        uint32_t fitting = candidates_within_pairs(&set, recipe->max_pairs);
        fits = fitting == set.count;
        if (!fitting)
            *quota = (Quota){1, set.classes[0].members * 3 / 4};
        else if (!fits)
            quota->least = fitting;
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status gather(Task *task, const CandidateRecipe *recipe, Setting *setting, Arena *home,
                     CandidateSet *set) {
    CandidateBuilder *builder;
    Ranking ranking = {0};
    Quota quota = {recipe->count, CANDIDATES_MAX};
    TRY(candidates_begin(task, recipe->view->names, &builder)); /* refuses too many nodes early */
    TRY(setting_open(task, recipe, setting));
    TRY(rank(task, recipe, setting, &ranking));
    TRY(fit_quota(task, recipe, &ranking, &quota));
    TRY(add_classes(task, recipe, &ranking, quota, &builder));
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

Status probable_best(Task *task, const CandidateRecipe *recipe, Graph *dag) {
    Setting setting = {0};
    Optima optima = {0};
    Status status = setting_open(task, recipe, &setting);
    if (status == STATUS_OK)
        status =
            find_optima(task, &setting,
                        (OrderSearch){recipe->seed, .effort = 0.25, .lookahead = 0.25}, &optima);
    scorer_free(setting.objective.scorer);
    if (status == STATUS_OK)
        *dag = optima.items[0].dag;
    return status;
}
