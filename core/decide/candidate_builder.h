/* What the making of a candidate set shares among its steps. */
#pragma once

#include "core/base/interner.h"
#include "core/decide/candidates.h"

/* Sums over a DAG's families. `edges` depends on the names along its edges and on nothing else.
 * `imset` adds a 128-bit digest of each family and takes away one of its parents: Studený's
 * standard imset, which two DAGs share exactly when they are equivalent. */
typedef struct {
    uint64_t edges;
    __uint128_t imset;
} Digest;

typedef struct {
    Interner parent_sets;
    LIST(Digest) digests;
    uint16_t latest;
} FamilyTable;

struct CandidateBuilder {
    Names nodes;
    FamilyTable *tables; /* by node */
    uint16_t *row;       /* the DAG in hand, as a family number for each node */
    Interner rows, names, imsets;
    LIST(double) weights;
    LIST(uint16_t) class_of;
    LIST(CandidateClass) classes;
};

/* The last step, from a builder or from storage: fills in the disputed pairs, in `home`, from the
 * families. LIMIT past CANDIDATES_MAX_HOLDINGS. */
Status candidates_index_pairs(Task *task, Arena *home, CandidateSet *set);
