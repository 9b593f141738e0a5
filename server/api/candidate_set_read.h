/* The three ways in which a request describes a candidate set. */
#pragma once

#include "core/decide/candidates.h"
#include "server/api/call.h"

/* Makes the set, in the task's arena, from a body that is valid by "candidate_sets.json". */
Status candidate_set_read(Call *call, CandidateSet *set);
