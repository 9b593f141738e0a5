#include "core/policy/solve.h"

#include <math.h>

#include "core/policy/bound.h"
#include "core/policy/exact.h"
#include "core/policy/rollout.h"

#define ROLLOUT_BUDGET 1e6 /* steps, at an effort of 1 */
#define LATTICE_BUDGET 7e4 /* states under 0/1 loss, likewise */
#define NEAR_ENOUGH 0.002  /* of the cost: a plan this close to the bound ends the search */
#define EXACT_WITHIN 1e-9  /* of the loss at stake */
#define SETTLED_BELOW 1e-6 /* of the worst loss */

/* The best plan so far, and the best bound. */
typedef struct {
    Plan plan;
    double bound;
} Progress;

/* Other losses than 0/1 pass over the states once for each decision. */
static size_t affordable_states(const Focus *focus, double effort) {
    const PolicyProblem *problem = focus->problem;
    double passes = problem->loss.kind == LOSS_ZERO_ONE ? 0 : problem->holds.candidates;
    return (size_t)(fmin(effort, 4) * LATTICE_BUDGET /
                    (1 + passes * (16 + problem->holds.pairs) / 200));
}

static void consider(Progress *progress, Plan plan) {
    if (plan.cost < progress->plan.cost - cost_tie(plan.cost, 1))
        progress->plan = plan;
}

static Status search_shortlist(Task *task, const Focus *focus, const Shortlist *shortlist,
                               Progress *progress) {
    Plan plan;
    TRY(exact_plan(task, focus, shortlist, &plan));
    consider(progress, plan);
    progress->bound = fmax(progress->bound, plan.cost - shortlist->slack);
    return STATUS_OK;
}

static bool is_near_enough(const Progress *progress) {
    return progress->plan.cost - progress->bound <= NEAR_ENOUGH * progress->plan.cost;
}

/* A sampled cost can fall below what is proven only by chance. */
static Status search_sampled(Task *task, const Focus *focus, double effort, Progress *progress) {
    Parts parts;
    Plan plan;
    TRY(parts_find(task, focus, &parts));
    TRY(rollout_plan(task, focus, &parts, progress->plan.cost, (uint64_t)(effort * ROLLOUT_BUDGET),
                     &plan));
    plan.cost = fmax(plan.cost, progress->bound + plan.margin);
    consider(progress, plan);
    return STATUS_OK;
}

static Status search_whole(Task *task, const Focus *focus, double effort, Progress *progress) {
    size_t most = affordable_states(focus, effort);
    size_t room = focus->open <= EXACT_QUESTIONS || most > EXACT_STATES ? EXACT_STATES : most;
    Shortlist shortlist;
    TRY(shortlist_make(task, focus, room, &shortlist));
    TRY(search_shortlist(task, focus, &shortlist, progress));
    if (shortlist.whole || is_near_enough(progress))
        return STATUS_OK;
    if (most > room) {
        TRY(shortlist_make(task, focus, most, &shortlist));
        if (shortlist.whole)
            return search_shortlist(task, focus, &shortlist, progress);
    }
    double bound;
    TRY(bound_below(task, focus, &bound));
    progress->bound = fmax(progress->bound, bound);
    return is_near_enough(progress) ? STATUS_OK : search_sampled(task, focus, effort, progress);
}

/* Adds the best plan for one part, as a problem of its own. The parts are asked about in turn. */
static Status add_part(Task *task, const Focus *focus, const Situation *situation, const Part *part,
                       double effort, Progress *sum) {
    double costs[POLICY_MAX_PAIRS];
    uint8_t open[POLICY_MAX_PAIRS];
    for (uint32_t pair = 0; pair < part->holds.pairs; pair++) {
        costs[pair] = focus->problem->costs[part->pairs[pair]];
        open[pair] = situation->open[part->pairs[pair]];
    }
    PolicyProblem problem = *focus->problem;
    problem.holds = part->holds;
    problem.costs = costs;
    Advice advice;
    TRY(solve_situation(task, &problem, &(Situation){part->weights, open}, effort, &advice));
    if (advice.action == ACTION_ASK && !sum->plan.asks) {
        sum->plan.asks = true;
        sum->plan.pair = part->pairs[advice.pair];
    }
    sum->plan.cost += advice.expected_cost;
    sum->plan.margin += advice.cost_margin;
    sum->plan.questions += advice.expected_questions;
    sum->bound += advice.lower_bound;
    return STATUS_OK;
}

/* Distances add over independent parts, and so do the best plans. That needs every decision to be a
 * combination of their variants, so no candidate may have been ruled out. */
static Status search(Task *task, const Focus *focus, const Situation *situation, double effort,
                     Progress *progress) {
    const PolicyProblem *problem = focus->problem;
    Parts parts = {0};
    if (problem->loss.kind == LOSS_SHD && problem->order == ORDER_BEST &&
        focus->holds.candidates == problem->holds.candidates)
        TRY(parts_find(task, focus, &parts));
    if (parts.count < 2)
        return search_whole(task, focus, effort, progress);
    *progress = (Progress){0};
    for (const Part *part = parts.items; part < parts.items + parts.count; part++)
        TRY(add_part(task, focus, situation, part, effort / 2, progress));
    return STATUS_OK;
}

static Action reason_to_stop(const Focus *focus, const Situation *situation) {
    if (focus->stop - focus->unavoidable <= SETTLED_BELOW * fmin(focus->worst, 1))
        return ACTION_SETTLED;
    for (uint32_t pair = 0; pair < focus->holds.pairs; pair++)
        if (situation->open[pair])
            return ACTION_NOT_WORTH_THE_COST;
    return ACTION_NO_QUESTIONS_LEFT;
}

Status solve_situation(Task *task, const PolicyProblem *problem, const Situation *situation,
                       double effort, Advice *advice) {
    ArenaMark mark = arena_mark(task->arena);
    Focus focus;
    TRY(focus_make(task, problem, situation, &focus));
    Progress progress = {{.cost = focus.stop}, focus.unavoidable};
    TRY(search(task, &focus, situation, effort, &progress));
    const Plan *plan = &progress.plan;
    *advice = (Advice){
        .action = plan->asks ? ACTION_ASK : reason_to_stop(&focus, situation),
        .pair = plan->pair,
        .expected_cost = plan->cost,
        .cost_margin = plan->margin,
        .lower_bound = fmin(progress.bound, plan->cost),
        .expected_questions = plan->questions,
        .exact = plan->cost - progress.bound <= EXACT_WITHIN * fmax(focus.stop, 1),
    };
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
