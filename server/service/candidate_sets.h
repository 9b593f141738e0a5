/* Stored candidate sets. They never change, so a lease is all that a reader needs. */
#pragma once

#include "core/decide/candidates.h"
#include "core/graph/knowledge.h"
#include "core/table/view.h"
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

typedef struct {
    const View *view;
    const Knowledge *knowledge; /* on the view's names */
    uint32_t count;             /* the least number of DAGs wanted */
    double ess;
    uint64_t seed;
    const double *bonus; /* NULL, or bonus[child * n + parent], added to a DAG's log score for that
                            edge; an infinite one requires or forbids it */
} CandidateRecipe;

/* The most probable DAGs by BDeu, in whole classes, in the task's arena. Nothing is stored. */
Status candidate_set_generate(Task *task, const CandidateRecipe *recipe, CandidateSet *set);

/* Readies a set for candidate_set_insert, which another resource's commit can then call with an
 * id_random(). Once that has committed, the set can be leased. */
Status candidate_set_record(Task *task, const CandidateSet *set, bool transient,
                            CandidateSetRecord *record);

/* Stores a set in a commit of its own. */
Status candidate_set_create(Task *task, Service *service, const char *id, const CandidateSet *set,
                            Origin *origin);
