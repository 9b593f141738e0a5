/* The stored half of the policy cache. */
#pragma once

#include "core/policy/policy.h"
#include "server/store/resources.h"

#define POLICY_KIND "policy"

typedef struct {
    uint32_t candidates, pairs;
    LossKind loss;
    double cheapest, dearest; /* of the questions' costs; 0 where there is no pair */
    double reliability;
    uint32_t sources;
    QuestionOrder order;
    uint32_t prepared;
    Bytes plans; /* by policy_pack */
} PolicyRecord;

/* Adds the policy, or replaces its record. */
Status policy_upsert(Task *task, Db *db, const char *id, const PolicyRecord *record);

/* `plans` is valid until the next statement. */
Status policy_select(Task *task, Db *db, int64_t key, PolicyRecord *record);

/* If there are more than `most`, deletes the oldest and gives its id; otherwise gives NULL. */
Status policies_evict(Task *task, Db *db, int64_t most, const char **evicted);
