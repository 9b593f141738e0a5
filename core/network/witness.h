/* Tables for families that a network does not have, from rows with missing cells. */
#pragma once

#include "core/network/network.h"

typedef struct {
    Node child;
    Conditional *table;
} FamilyTable;

/* Fills in each table's probabilities, with BDeu's prior of `ess` above 0, from the counts that the
 * network expects its family to have in the view. This costs one step of EM. */
Status network_expect_tables(Task *task, const Network *network, const View *view, double ess,
                             const FamilyTable *families, size_t count);
