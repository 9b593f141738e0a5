/* A part of a network as a small network of its own, so that inference in it costs nothing for the
 * variables outside it. */
#pragma once

#include "core/network/part.h"

/* The unknown variables come first, in their order, and then the others that the tables hold. The
 * probabilities are borrowed. There are no names, and no tables but the part's. */
typedef struct {
    Network network;
    Part part;
    Node *nodes; /* by variable: its number in the whole network */
} Excerpt;

/* `scratch` has a 0 for each variable of the whole, and is left so. O(the part's families). */
Status excerpt_init(Task *task, Excerpt *excerpt, const Network *whole, const Part *part,
                    uint32_t *scratch);

/* The states of its variables in a row of a view of the whole. */
void excerpt_read(const Excerpt *excerpt, const View *view, size_t row, uint8_t *states);
