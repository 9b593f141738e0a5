/* Natural numbers of any size, as immutable values in an arena, and the work that they cost. */
#pragma once

#include <tommath.h>

#include "core/base/random.h"
#include "core/base/task.h"

/* A step is about a nanosecond, or a quarter of a byte kept. No clock plays a part, so the same
 * pog is always counted or always refused. */
#define EFFORT_LIMIT ((uint64_t)1 << 30)

typedef struct {
    uint64_t steps;
} Effort;

/* LIMIT past EFFORT_LIMIT. It also polls the task. */
Status effort_spend(Task *task, Effort *effort, uint64_t steps);

/* Zero is 0. */
typedef struct {
    const mp_digit *digits;
    int used;
} Big;

Big big_one(void);
Status big_of(Task *task, uint32_t value, Big *big);
Status big_copy(Task *task, Big big, Big *copy);

/* Each replaces `a` with the result. A difference must not be negative; a quotient is exact. */
Status big_add(Task *task, Effort *effort, Big *a, Big b);
Status big_subtract(Task *task, Effort *effort, Big *a, Big b);
Status big_multiply(Task *task, Effort *effort, Big *a, Big b);
Status big_divide(Task *task, Effort *effort, Big *a, Big b);

Status big_decimal(Task *task, Big big, const char **decimal);
uint64_t big_saturated(Big big);

/* Given the running totals of `count` weights, the last above 0: an index, drawn by weight. */
Status big_draw(Task *task, const Big *totals, size_t count, Random *random, size_t *index);
