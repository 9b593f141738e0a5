#include "core/policy/stopping.h"

#include <math.h>
#include <sys/param.h>

#define HIGHEST_THRESHOLD 24.0
#define THRESHOLD_STEP 0.6
#define ROUNDING 1e-5 /* of a cost worked out in single precision */

StoppingRules stopping_rules(const Focus *focus) {
    StoppingRules rules = {.count = STOPPING_RULES};
    double heaviest = 0, threshold = HIGHEST_THRESHOLD;
    for (uint32_t i = 0; i < focus->belief.count; i++)
        heaviest = MAX(focus->belief.weights[i], heaviest);
    rules.stake = (focus->stop - focus->unavoidable) / fmax(1 - heaviest, 1e-15);
    for (uint32_t r = 0; r < rules.count; r++, threshold *= THRESHOLD_STEP)
        rules.items[r].threshold = threshold;
    return rules;
}

void stopping_record(StoppingRules *rules, uint32_t rule, const Ending *ending) {
    StoppingRule *sums = &rules->items[rule];
    double paths = ending->end_path - ending->first_path;
    double cost_jump = ending->cost - sums->last_cost, luck_jump = ending->luck - sums->last_luck;
    sums->cost += paths * ending->cost;
    sums->luck += paths * ending->luck;
    sums->questions += paths * ending->asked;
    sums->last_cost = ending->cost;
    sums->last_luck = ending->luck;
    if (!ending->first_path)
        return;
    sums->cost_jumps += cost_jump * cost_jump;
    sums->luck_jumps += luck_jump * luck_jump;
    sums->joint_jumps += cost_jump * luck_jump;
}

/* Luck is known to average 0, so what the sample owes to it is taken out: a control variate. A
 * sample whose luck hardly varies could fit any slope, so it is kept to what makes sense. */
static Plan rule_estimate(const StoppingRule *rule, double paths, double stake) {
    double fitted = rule->luck_jumps > 1e-9 ? rule->joint_jumps / rule->luck_jumps : 0;
    double slope = fmin(fmax(fitted, -2 * stake), 0);
    double jumps =
        fmax(rule->cost_jumps - slope * (2 * rule->joint_jumps - slope * rule->luck_jumps), 0);
    return (Plan){.asks = true,
                  .cost = (rule->cost - slope * rule->luck) / paths,
                  .margin = 2 * sqrt(jumps / 2) / paths,
                  .questions = rule->questions / paths};
}

Plan stopping_conclude(StoppingRules *rules, uint32_t paths, uint32_t spared) {
    Plan plan = {.cost = INFINITY};
    uint32_t best = 0;
    rules->paths += paths;
    for (uint32_t r = 0; r < rules->count; r++) {
        Plan estimate = rule_estimate(&rules->items[r], rules->paths, rules->stake);
        if (estimate.cost <= plan.cost) {
            best = r;
            plan = estimate;
        }
    }
    uint32_t first = best - MIN(spared, best);
    rules->count = MIN(best + 1 + spared, rules->count) - first;
    memmove(rules->items, rules->items + first, rules->count * sizeof *rules->items);
    plan.margin += ROUNDING * plan.cost;
    plan.cost += plan.margin;
    return plan;
}

StoppingRules stopping_afresh(const StoppingRules *rules) {
    StoppingRules fresh = {.count = rules->count, .stake = rules->stake};
    for (uint32_t r = 0; r < rules->count; r++)
        fresh.items[r].threshold = rules->items[r].threshold;
    return fresh;
}
