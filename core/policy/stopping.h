/* Rules for when a sampled plan stops asking, and what each costs. They are all tried on the same
 * paths, since one that stops later only adds to the paths of one that stops sooner. */
#pragma once

#include "core/policy/focus.h"

enum {
    STOPPING_RULES = 12
};

/* One stopping rule, and its sums over the paths so far. */
typedef struct {
    double threshold; /* the least gain for its price at which it asks */
    double cost, luck, questions;

    /* In a stratified sample the differences of neighbouring paths measure the error. */
    double last_cost, last_luck;
    double cost_jumps, luck_jumps, joint_jumps; /* sums of their squares, and of their product */
} StoppingRule;

typedef struct {
    StoppingRule items[STOPPING_RULES]; /* from the one that stops soonest */
    uint32_t count;
    uint32_t paths; /* of all the samples that have been concluded */
    double stake;   /* the usual loss of a wrong decision */
} StoppingRules;

/* O(possible candidates). */
StoppingRules stopping_rules(const Focus *focus);

/* The first rule from `rule` on that asks a question of this gain for its price; else `count`. */
static inline uint32_t stopping_first_to_ask(const StoppingRules *rules, uint32_t rule,
                                             double ratio) {
    while (rule < rules->count && !(ratio * rules->stake >= rules->items[rule].threshold))
        rule++;
    return rule;
}

/* How some neighbouring paths ended. */
typedef struct {
    uint32_t first_path, end_path;
    uint32_t asked;
    double cost;
    double luck; /* any figure that averages 0 and is high where the cost is low */
} Ending;

/* Each rule must be told of every path of a sample once, in order. */
void stopping_record(StoppingRules *rules, uint32_t rule, const Ending *ending);

/* Ends a sample of so many paths. Gives the plan of the rule that is cheapest over all samples so
 * far, whose cost includes its margin, and keeps only `spared` rules on either side of that one. */
Plan stopping_conclude(StoppingRules *rules, uint32_t paths, uint32_t spared);

/* The same rules, with no paths yet. */
StoppingRules stopping_afresh(const StoppingRules *rules);
