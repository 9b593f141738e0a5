#include "core/policy/exact.h"

#include <math.h>
#include <sys/param.h>

#include "core/policy/lattice.h"

typedef struct {
    Lattice lattice;
    double *value; /* by state: the cost of the best plan from there, not normalised */
    bool ranked;
} Induction;

/* Lets `count` states in a row ask one question, if that is cheaper than their best so far. */
static inline void try_question(double cost, size_t count, const double *restrict mass,
                                const double *restrict absent, const double *restrict forward,
                                const double *restrict backward, double *restrict value) {
    for (size_t x = 0; x < count; x++) {
        double asking = cost * mass[x] + absent[x] + forward[x] + backward[x];
        value[x] = MIN(asking, value[x]);
    }
}

/* An axis of one question has the state before it, and one for each answer. */
static inline void try_only_question(const Axis *axis, size_t stride, const double *mass,
                                     double *value) {
    try_question(axis->question->cost, stride, mass, value + stride, value + 2 * stride,
                 value + 3 * stride, value);
}

/* induct, for two last axes of one question each. Their short slices are most of the calls. */
static inline void induct_last_two(const Axis *axis, const double *mass, double *value) {
    for (size_t slice = 4; slice < 16; slice += 4)
        try_only_question(axis + 1, 1, mass + slice, value + slice);
    try_only_question(axis, 4, mass, value);
    try_only_question(axis + 1, 1, mass, value);
}

/* Finishes the block of states that starts at `base` and spans the axes from `axis` on. Its slices
 * go from the most answers to the fewest, so that each leans on finished ones only. */
static void induct(const Induction *induction, const Axis *axis, size_t base) {
    const double *mass = induction->lattice.mass + base;
    double *value = induction->value + base;
    size_t stride = axis->stride;
    for (size_t state = axis->count; state-- > 0;) {
        const uint32_t *after = axis->states[state].after;
        if (after[0])
            try_question(axis->question->cost, stride, mass + state * stride,
                         value + after[0] * stride, value + after[1] * stride,
                         value + after[2] * stride, value + state * stride);
        if (stride == 1 || (induction->ranked && after[0]))
            continue;
        if (stride == 16 && !induction->ranked)
            induct_last_two(axis + 1, mass + state * stride, value + state * stride);
        else
            induct(induction, axis + 1, base + state * stride);
    }
}

/* The axis that the best plan asks on in a state, and the states that follow; NULL to stop. */
static const Axis *choose(const Induction *induction, size_t state, size_t next[ANSWER_COUNT]) {
    const Lattice *lattice = &induction->lattice;
    double good = induction->value[state] + cost_tie(induction->value[state], lattice->mass[state]);
    if (lattice->stop[state] <= good)
        return NULL;
    uint32_t rest = (uint32_t)state;
    for (const Axis *axis = lattice->axes; axis < lattice->axes + lattice->axis_count; axis++) {
        const uint32_t *after = axis->states[rest / (uint32_t)axis->stride].after;
        size_t origin = state - rest;
        rest %= (uint32_t)axis->stride;
        if (!after[0])
            continue;
        double asking = axis->question->cost * lattice->mass[state];
        for (int answer = 0; answer < ANSWER_COUNT; answer++) {
            next[answer] = origin + after[answer] * axis->stride + rest;
            asking += induction->value[next[answer]];
        }
        if (asking <= good)
            return axis;
    }
    return NULL;
}

/* The questions to come, joint with the state. A state's `stop` is never negative, and has no use
 * once its choice is made, so it remembers this instead, negated. */
static double expected_questions(const Induction *induction, size_t state) {
    double *memo = &induction->lattice.stop[state], mass = induction->lattice.mass[state];
    if (!signbit(*memo)) {
        size_t next[ANSWER_COUNT];
        double questions = 0;
        if (choose(induction, state, next))
            questions = mass + expected_questions(induction, next[0]) +
                        expected_questions(induction, next[1]) +
                        expected_questions(induction, next[2]);
        *memo = -questions;
    }
    return -*memo;
}

Status exact_plan(Task *task, const Focus *focus, const Shortlist *shortlist, Plan *plan) {
    *plan = (Plan){.cost = focus->stop};
    if (!shortlist->count)
        return STATUS_OK;
    ArenaMark mark = arena_mark(task->arena);
    Induction induction = {.ranked = focus->problem->order == ORDER_RANKED};
    const Lattice *lattice = &induction.lattice;
    TRY(lattice_make(task, focus, shortlist, &induction.lattice));
    induction.value = memcpy(lattice->spare, lattice->stop, lattice->states * sizeof(double));
    induct(&induction, lattice->axes, 0);

    size_t next[ANSWER_COUNT];
    const Axis *first = choose(&induction, 0, next);
    if (first)
        *plan = (Plan){.asks = true,
                       .pair = first->question->pair,
                       .cost = induction.value[0],
                       .questions = expected_questions(&induction, 0)};
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
