/* A column's states, and which of them each spelling stands for. */
#pragma once

#include "core/table/treatment.h"
#include "core/table/view.h"

typedef struct {
    Variable variable; /* its states and cuts; none if it is left out of learning */
    uint8_t *states;   /* by spelling; left out of learning, 0 stands for any value */
    bool contested;    /* a state is named by the most common of several spellings */
} Meaning;

/* Discovered states are those with some weight: numbers first, by value, then text, in byte order
 * of its folded form. O(n log n) in the spellings. */
Status meaning_find(Task *task, const Treatment *treatment, Census *census, Meaning *meaning);

/* The state of one more spelling, where states are not discovered. */
Status meaning_extend(Task *task, const Treatment *treatment, const Variable *variable,
                      const char *name, Bytes spelling, uint8_t *state);
