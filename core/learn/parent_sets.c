#include "core/learn/parent_sets.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/score/subsets.h"

/* Covers the rounding in a bound, in nats. */
static const double BOUND_SLACK = 1;

/* Which parent sets one child may have. */
typedef struct {
    uint32_t required, allowed;
    double most_cells; /* past this a set's penalty alone puts it out of the margin */
} Range;

typedef struct {
    const Objective *objective;
    const View *view;
    uint32_t n;
    double margin;
    Range ranges[PARENT_SETS_MAX_VARIABLES];

    /* The children whose terms are counted together, because they count on the same rows. */
    uint32_t batch;
    uint32_t child_states[PARENT_SETS_MAX_VARIABLES + 1];
    Score *terms[PARENT_SETS_MAX_VARIABLES + 1];

    Score *best; /* by parent set, with the child's bit taken out: the best of its subsets */
} Lister;

static Node lowest_of(uint32_t set) {
    return (Node)__builtin_ctz(set);
}

static double cells_of(const View *view, uint32_t set) {
    double cells = 1;
    for (; set; set &= set - 1)
        cells *= view->variables[lowest_of(set)].state_count;
    return cells;
}

static Score bonus_of(const Objective *objective, Node child, uint32_t parents) {
    Score bonus = 0;
    for (; parents && (objective->bonuses || objective->toll); parents &= parents - 1)
        bonus += objective_bonus(objective, lowest_of(parents), child);
    return bonus;
}

/* What a family of `cells` parent states pays, whatever its counts. It rises with `cells`. */
static Status family_penalty(Task *task, const Lister *lister, Node child, double cells,
                             uint64_t rows, double *penalty) {
    ScoreSpec spec = scorer_spec(lister->objective->scorer);
    uint32_t states = lister->view->variables[child].state_count;
    TermForm joint, margin;
    TRY(score_form(task, spec.rule, &(TermShape){cells * states, 0, 0, rows, spec.ess}, &joint));
    TRY(score_form(task, spec.rule, &(TermShape){cells, 0, states, rows, spec.ess}, &margin));
    *penalty = joint.penalty - margin.penalty;
    return STATUS_OK;
}

/* But for its penalty a score is the logarithm of a probability, so it is at most 0. */
static Status range_bound(Task *task, const Lister *lister, Node child, Range *range) {
    const Objective *objective = lister->objective;
    Score least;
    Cells rows;
    TRY(scorer_family(task, objective->scorer, child,
                      &objective->knowledge->required.parents[child], &least));
    TRY(count_cells(task, scorer_counter(objective->scorer), &child, 1,
                    &(RowFilter){.observed = {&child, 1}}, &rows));
    for (uint32_t rest = range->allowed & ~range->required; rest; rest &= rest - 1)
        if (objective_bonus(objective, lowest_of(rest), child) > 0)
            least -= objective_bonus(objective, lowest_of(rest), child);
    double room = lister->margin + BOUND_SLACK - score_to_double(least);
    double most = cells_of(lister->view, range->allowed);
    for (double cells = cells_of(lister->view, range->required); cells < most && cells < 0x1p53;) {
        double penalty;
        cells = ceil(cells * 1.05);
        TRY(family_penalty(task, lister, child, cells, rows.total, &penalty));
        if (penalty > room) {
            range->most_cells = cells - 1;
            break;
        }
    }
    return STATUS_OK;
}

static Status range_init(Task *task, const Lister *lister, Node child, Range *range) {
    const Knowledge *knowledge = lister->objective->knowledge;
    *range = (Range){.most_cells = INFINITY};
    for (Node node = 0; node < lister->n; node++) {
        range->required |= (uint32_t)knowledge_requires(knowledge, node, child) << node;
        range->allowed |= (uint32_t)knowledge_allows(knowledge, node, child) << node;
    }
    if (!scorer_spec(lister->objective->scorer).rule->form || !lister->view->total)
        return STATUS_OK;
    return range_bound(task, lister, child, range);
}

/* Whether the child may have these parents, with any required ones that they lack. */
static bool in_range(const Lister *lister, Node child, uint32_t parents) {
    const Range *range = &lister->ranges[child];
    parents |= range->required;
    return !(parents & ~range->allowed) &&
           (uint32_t)__builtin_popcount(parents) <= lister->objective->knowledge->max_parents &&
           (range->most_cells == INFINITY || cells_of(lister->view, parents) <= range->most_cells);
}

static bool batch_wants(const void *context, uint32_t subset) {
    const Lister *lister = context;
    for (uint32_t rest = lister->batch; rest; rest &= rest - 1)
        if (in_range(lister, lowest_of(rest), subset & ~(1U << lowest_of(rest))))
            return true;
    return false;
}

/* Which table holds T(parents) for this child. It is the first free one, if none does yet. */
static size_t margin_kind(const Lister *lister, Node child) {
    if (scorer_spec(lister->objective->scorer).rule->equivalent)
        return 0;
    size_t kind = 1;
    while (lister->child_states[kind] &&
           lister->child_states[kind] != lister->view->variables[child].state_count)
        kind++;
    return kind;
}

static Status family_score(Task *task, const Lister *lister, Node child, uint32_t parents,
                           Score *score) {
    if (lister->terms[0]) {
        *score = lister->terms[0][parents | 1U << child] -
                 lister->terms[margin_kind(lister, child)][parents];
        return STATUS_OK;
    }
    Node nodes[PARENT_SETS_MAX_VARIABLES];
    NodeSet set = {nodes};
    for (; parents; parents &= parents - 1)
        nodes[set.count++] = lowest_of(parents);
    return scorer_family(task, lister->objective->scorer, child, &set, score);
}

static int parent_set_compare(const void *left, const void *right) {
    const ParentSet *a = left, *b = right;
    return a->score != b->score ? (a->score > b->score ? -1 : 1)
                                : (a->members < b->members ? -1 : 1);
}

static uint32_t without_bit(uint32_t set, Node bit) {
    uint32_t below = (1U << bit) - 1;
    return (set & below) | (set >> 1 & ~below);
}

static Status consider(Task *task, const Lister *lister, Node child, uint32_t parents,
                       ParentSets *sets) {
    Score score, rival = SCORE_NONE;
    TRY(family_score(task, lister, child, parents, &score));
    score += bonus_of(lister->objective, child, parents);
    uint32_t place = without_bit(parents, child);
    for (uint32_t rest = without_bit(parents & ~lister->ranges[child].required, child); rest;
         rest &= rest - 1)
        if (lister->best[place ^ 1U << lowest_of(rest)] > rival)
            rival = lister->best[place ^ 1U << lowest_of(rest)];
    lister->best[place] = MAX(score, rival);
    if (score > rival || (lister->margin > 0 && score_to_double(rival - score) < lister->margin))
        PUSH(task, sets, (ParentSet){score, parents});
    return task_poll(task);
}

static Status list_child(Task *task, const Lister *lister, Node child, ParentSets *sets) {
    const Range *range = &lister->ranges[child];
    uint32_t optional = range->allowed & ~range->required, chosen = 0;
    do {
        if (in_range(lister, child, chosen))
            TRY(consider(task, lister, child, chosen | range->required, sets));
        chosen = (chosen - optional) & optional;
    } while (chosen);
    qsort(sets->items, sets->count, sizeof *sets->items, parent_set_compare);
    return STATUS_OK;
}

/* The rows on which a child's family counts: all, or those that did not set it. */
static Node observed_for(const Lister *lister, Node child) {
    return lister->view->variables[child].intervened ? child : NODE_NONE;
}

static Status list_batches(Task *task, Lister *lister, size_t kinds, ParentSets *sets) {
    for (uint32_t left = (1U << lister->n) - 1; left; left &= ~lister->batch) {
        Node observed = observed_for(lister, lowest_of(left));
        lister->batch = 0;
        for (Node child = 0; child < lister->n; child++)
            lister->batch |= (uint32_t)(observed_for(lister, child) == observed) << child;
        SubsetTerms request = {batch_wants,          lister,       observed, kinds,
                               lister->child_states, lister->terms};
        if (kinds)
            TRY(subset_terms_fill(task, lister->objective->scorer, &request));
        for (uint32_t rest = lister->batch; rest; rest &= rest - 1)
            TRY(list_child(task, lister, lowest_of(rest), &sets[lowest_of(rest)]));
        task_progress(task,
                      0.9 * (1 - (double)__builtin_popcount(left & ~lister->batch) / lister->n));
    }
    return STATUS_OK;
}

static size_t count_kinds(Lister *lister) {
    size_t kinds = scorer_spec(lister->objective->scorer).rule->form != NULL;
    for (Node child = 0; kinds && child < lister->n; child++)
        if (margin_kind(lister, child) == kinds)
            lister->child_states[kinds++] = lister->view->variables[child].state_count;
    return kinds;
}

static Status list_all(Task *task, Task *tables, Lister *lister, ParentSets *sets) {
    size_t kinds = count_kinds(lister), subsets = (size_t)1 << lister->n;
    double listed = lister->margin == INFINITY ? lister->n / 2.0 * sizeof(ParentSet) : 0;
    /* Whoever uses the lists needs a table of all subsets too, so at least one is counted. */
    double bytes = (fmax(1, (double)kinds) + 0.5) * sizeof(Score) + listed;
    TRY(task_afford(task, bytes * (double)subsets, "The exact search's tables"));
    for (size_t kind = 0; kind < kinds; kind++)
        ALLOC_RAW(tables, lister->terms[kind], subsets);
    ALLOC_RAW(tables, lister->best, subsets / 2);
    for (Node child = 0; child < lister->n; child++)
        TRY(range_init(tables, lister, child, &lister->ranges[child]));
    return list_batches(task, lister, kinds, sets);
}

Status parent_sets_list(Task *task, const Objective *objective, double margin, ParentSets **sets) {
    const View *view = objective_view(objective);
    Lister lister = {objective, view, view->names.count, margin};
    TRY(parent_sets_admit(task, lister.n));
    ALLOC(task, *sets, lister.n);
    SCOPED_ARENA arena = {0};
    Task tables = task_using(task, &arena);
    return list_all(task, &tables, &lister, *sets);
}

Status parent_sets_admit(Task *task, uint32_t variables) {
    if (variables > PARENT_SETS_MAX_VARIABLES)
        return FAIL(task, LIMIT,
                    "The exact search takes at most %d variables, since its memory doubles with "
                    "each, and there are %u. Use \"auto\", or leave some columns out.",
                    PARENT_SETS_MAX_VARIABLES, variables);
    return STATUS_OK;
}
