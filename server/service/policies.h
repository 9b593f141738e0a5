/* The policy cache, in memory and in the database. A policy is found by a digest of its problem, so
 * a row, an answer, a restart or other names for the same shape all lead to the same one. Nothing
 * depends on an entry: one that is deleted or evicted is solved again, with the same advice. */
#pragma once

#include "core/policy/policy.h"
#include "core/policy/walk.h"
#include "server/service/service.h"

enum {
    POLICIES_MAX = 1000 /* in the database; the oldest makes room */
};

extern const Kind policy_kind;

/* It may be kept for as long as its problem stands. End it with lease_end(&held.lease). */
typedef struct {
    Lease lease;
    Policy *policy;
    Id id;
    bool cached; /* it was in memory or in the database already */
} HeldPolicy;

/* Finds the problem's policy. On a miss it solves the situation `start` and commits, so do not call
 * it from a Change. A hit costs one digest, O(M K). On failure nothing is held. */
Status policies_acquire(Task *task, Service *service, const PolicyProblem *problem,
                        const Situation *start, HeldPolicy *held);

/* What a session puts to its policy, and where it stands. */
typedef struct {
    PolicyProblem problem;
    Situation situation;
    bool walks;
    const WalkPair *walk; /* if it walks: the pairs, whose likelihoods come from the present rows */
    size_t walk_count;
} PolicyRequest;

/* O(M K + the walk's pairs). */
Id policies_digest(const PolicyRequest *request);

/* Finds the policy of a walk, and on a miss commits it if `keep`. It holds no lease. A walk from
 * any belief is quicker to make than to read, so none is stored with it. */
Status policies_find_walk(Task *task, Service *service, const PolicyRequest *request, bool keep,
                          HeldPolicy *held);

/* Adds to the request's policy the likeliest situations from its own on, in one commit. `name` is
 * an id for it, or NULL. The origin's receipt gets its id, and as its number whether it was cached.
 */
Status policies_solve_ahead(Task *task, Service *service, const PolicyRequest *request,
                            const char *name, Origin *origin);

Status policies_delete(Task *task, Service *service, const char *id, Origin *origin);
