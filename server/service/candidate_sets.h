/* Stored candidate sets. They never change, so a lease is all that a reader needs. */
#pragma once

#include "core/decide/candidates.h"
#include "server/service/service.h"
#include "server/store/candidate_sets.h"

extern const Kind candidate_set_kind;

/* The object of a lease on candidate_set_kind. */
typedef struct {
    CandidateSet set;
    int64_t key; /* for resource_insert_use */
    bool transient;
    Arena arena;
} StoredCandidates;

/* NOT_FOUND if there is none. `*stored` is valid until the lease ends. */
Status candidate_set_lease(Task *task, Service *service, const char *id, Lease *lease,
                           const StoredCandidates **stored);

/* The set's record without `packed`. */
CandidateSetRecord candidate_set_summary(const CandidateSet *set, bool transient);

/* Readies a set for candidate_set_insert, which another resource's commit can then call with an
 * id_random(). Once that has committed, the set can be leased. */
Status candidate_set_record(Task *task, const CandidateSet *set, bool transient,
                            CandidateSetRecord *record);

/* Stores a set in a commit of its own. */
Status candidate_set_create(Task *task, Service *service, const char *id, const CandidateSet *set,
                            Origin *origin);
