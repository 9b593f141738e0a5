/* Plans that run to the end, however many questions are open. Each asks the question that tells the
 * most for its price (or the next in the ranking), and stops when that ratio falls below its own
 * threshold. Their trees of answers are far too large to sum, so they are sampled: stratified, from
 * a fixed seed, and with the expected loss at each leaf rather than a drawn one. */
#pragma once

#include "core/policy/parts.h"

/* The cheapest of those plans, all of which ask at least once. Its cost includes two standard
 * errors. Sampling ends when that margin is small, both in itself and beside the lead over the cost
 * `rival`, or after about `budget` nanoseconds' worth of counted work. */
Status rollout_plan(Task *task, const Focus *focus, const Parts *parts, double rival,
                    uint64_t budget, Plan *plan);

/* Replaces each of `plans` by one that starts with its pair, whatever that tells, in parallel and
 * in about `budget` each. One is left alone if no answer on its pair could tell anything. */
Status rollout_plans_from(Task *task, const Focus *focus, const Parts *parts, uint64_t budget,
                          Plan *plans, size_t count);
