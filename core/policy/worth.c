#include "core/policy/worth.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/policy/rollout.h"
#include "core/policy/shortlist.h"
#include "core/policy/solve.h"

enum {
    APPRAISED_PAIRS = 32,
    APPRAISAL_BUDGET = 1000000, /* of one question's sample */
};

Status situation_after(Task *task, const PolicyProblem *problem, const Situation *situation,
                       uint32_t pair, Finding answer, Outcome *outcome) {
    const uint8_t *links = holds_of_pair(&problem->holds, pair);
    double *belief, chance = 0;
    uint8_t *open;
    ALLOC_RAW(task, belief, problem->holds.candidates);
    ALLOC_COPY(task, open, situation->open, problem->holds.pairs);
    for (uint32_t i = 0; i < problem->holds.candidates; i++) {
        belief[i] =
            situation->belief[i] * finding_likelihood(answer, links[i], problem->reliability);
        chance += belief[i];
    }
    for (uint32_t i = 0; i < problem->holds.candidates && chance > 0; i++)
        belief[i] /= chance;
    open[pair]--;
    *outcome = (Outcome){{belief, open, situation->ranking}, chance};
    return STATUS_OK;
}

typedef struct {
    const PolicyProblem *problem;
    const Situation *situation;
    QuestionWorth *worths;
} Appraisal;

static Status solve_outcomes(Task *task, void *context, size_t index) {
    const Appraisal *appraisal = context;
    const PolicyProblem *problem = appraisal->problem;
    QuestionWorth *worth = &appraisal->worths[index];
    double cost = problem->costs[worth->pair];
    for (Finding answer = 0; answer <= FINDING_BACKWARD; answer++) {
        Outcome outcome;
        Advice advice;
        TRY(situation_after(task, problem, appraisal->situation, worth->pair, answer, &outcome));
        if (!(outcome.chance > 0))
            continue;
        TRY(solve_situation(task, problem, &outcome.situation, 1, &advice));
        cost += outcome.chance * advice.expected_cost;
    }
    worth->expected_cost = fmin(worth->expected_cost, cost);
    return STATUS_OK;
}

static Status sample_plans(Task *task, const Focus *focus, QuestionWorth *worths, size_t count) {
    Parts parts;
    Plan plans[APPRAISED_PAIRS];
    for (size_t i = 0; i < count; i++)
        plans[i] = (Plan){.pair = worths[i].pair, .cost = INFINITY};
    TRY(parts_find(task, focus, &parts));
    TRY(rollout_plans_from(task, focus, &parts, APPRAISAL_BUDGET, plans, count));
    for (size_t i = 0; i < count; i++)
        worths[i].expected_cost = fmin(worths[i].expected_cost, plans[i].cost);
    return STATUS_OK;
}

/* Where no exact search has bettered the sampled plans, one sample that starts with a question does
 * as well as a search after each of its answers. */
static bool rests_on_samples(const Focus *focus, const Advice *advice) {
    return focus->open > EXACT_QUESTIONS + 1 &&
           (advice->cost_margin > 0 || (advice->action != ACTION_ASK && !advice->exact));
}

static int by_falling_worth(const void *a, const void *b) {
    const QuestionWorth *first = a, *second = b;
    if (first->worth != second->worth)
        return first->worth > second->worth ? -1 : 1;
    return first->pair < second->pair ? -1 : 1;
}

/* Any question can be asked first and its answer set aside until the advised plan wants it, which
 * bounds its cost. For now `worth` holds its gain for its price, to choose which to look into. */
static Status list_open(Task *task, const Focus *focus, const Situation *situation,
                        const Advice *advice, QuestionWorths *worths) {
    double promise[POLICY_MAX_PAIRS] = {0};
    for (const Question *q = focus->questions; q < focus->questions + focus->question_count; q++)
        if (focus->stop > focus->unavoidable)
            promise[q->pair] = focus_gain(focus, q->mass) / focus_price(focus, q->cost);
    *worths = (QuestionWorths){0};
    RESERVE(task, worths, focus->holds.pairs);
    for (uint32_t pair = 0; pair < focus->holds.pairs; pair++) {
        bool advised = advice->action == ACTION_ASK && advice->pair == pair;
        double cost = advice->expected_cost + (advised ? 0 : focus->problem->costs[pair]);
        if (situation->open[pair])
            worths->items[worths->count++] = (QuestionWorth){pair, cost, promise[pair]};
    }
    qsort(worths->items, worths->count, sizeof *worths->items, by_falling_worth);
    return STATUS_OK;
}

Status worths_find(Task *task, const PolicyProblem *problem, const Situation *situation,
                   const Advice *advice, QuestionWorths *worths) {
    Focus focus;
    TRY(focus_make(task, problem, situation, &focus));
    TRY(list_open(task, &focus, situation, advice, worths));
    size_t count = MIN(worths->count, APPRAISED_PAIRS);
    Appraisal appraisal = {problem, situation, worths->items};
    TRY(rests_on_samples(&focus, advice) ? sample_plans(task, &focus, worths->items, count)
                                         : task_parallel(task, count, solve_outcomes, &appraisal));
    for (size_t i = 0; i < worths->count; i++)
        worths->items[i].worth = focus.stop - worths->items[i].expected_cost;
    qsort(worths->items, worths->count, sizeof *worths->items, by_falling_worth);
    return STATUS_OK;
}
