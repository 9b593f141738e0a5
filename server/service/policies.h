/* The policy cache, in memory and in the database. A policy's id is a digest of its problem, so a
 * row, an answer, a restart or other names for the same shape all lead to the same one. Nothing
 * depends on an entry: one that is deleted or evicted is solved again, with the same advice. */
#pragma once

#include "core/policy/policy.h"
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

/* Adds to the problem's policy the likeliest situations from `start` on, in one commit. The
 * origin's receipt gets the policy's id, and as its number whether the policy was there before. */
Status policies_solve_ahead(Task *task, Service *service, const PolicyProblem *problem,
                            const Situation *start, Origin *origin);
