/* Every state of knowledge that the questions of a shortlist can lead to, as a tensor with one axis
 * a topic. The likelihood of a state is a product over the axes, so all states are weighed in one
 * pass an axis, in time that does not depend on the number of candidates. */
#pragma once

#include "core/policy/shortlist.h"

/* How many of each answer a topic has had. States are numbered by rising total. */
typedef struct {
    uint32_t after[ANSWER_COUNT];    /* the state after each answer; 0 where none is left */
    double likelihood[ANSWER_COUNT]; /* of one sequence of its answers, by the axis's column */
} AxisState;

typedef struct {
    const Question *question;
    const AxisState *states;
    size_t count;  /* of states */
    size_t stride; /* the first axis varies slowest */
    size_t width;  /* a column for each link that a possible candidate holds */
    uint8_t column_of[ANSWER_COUNT];
} Axis;

/* Nothing here is normalised: each figure is joint with one sequence of the state's answers. */
typedef struct {
    Axis axes[SHORTLIST_MAX_TOPICS];
    uint32_t axis_count;
    size_t states;
    double *mass;  /* by state: its probability */
    double *stop;  /* by state: the loss of the best decision */
    double *spare; /* as large, for the caller */
} Lattice;

/* O(M topics + states) for 0/1 loss, and otherwise O(states) more for each decision that another
 * does not beat everywhere. */
Status lattice_make(Task *task, const Focus *focus, const Shortlist *shortlist, Lattice *lattice);
