/* A cost that no plan can beat, for situations that are too large to solve exactly. */
#pragma once

#include "core/policy/focus.h"

/* Joins two arguments: each answer carries only so much information for its price, and some loss
 * would remain even if every open question were answered for free. O(M K). */
Status bound_below(Task *task, const Focus *focus, double *bound);
