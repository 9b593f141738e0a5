/* The last step in making a candidate set, whether from a builder or from storage. */
#pragma once

#include "core/decide/candidates.h"

/* Fills in the disputed pairs, in `home`, from the families. LIMIT past CANDIDATES_MAX_HOLDINGS. */
Status candidates_index_pairs(Task *task, Arena *home, CandidateSet *set);
