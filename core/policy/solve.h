/* One look-up, with no memory: chooses among the solvers, and takes the cheapest plan. */
#pragma once

#include "core/policy/policy.h"

/* `effort` scales the work that may go into a situation that is not solved exactly; at 1 that is
 * a millisecond or two. It leaves nothing in the arena. */
Status solve_situation(Task *task, const PolicyProblem *problem, const Situation *situation,
                       double effort, Advice *advice);
