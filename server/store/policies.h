/* The stored half of the policy cache. */
#pragma once

#include "core/policy/policy.h"
#include "server/store/resources.h"

#define POLICY_KIND "policy"

typedef struct {
    const char *digest;
    bool walks;
    uint32_t candidates, pairs;
    LossKind loss;
    double cheapest, dearest; /* of the questions' costs; 0 where there is no pair */
    double reliability;
    uint32_t sources;
    QuestionOrder order;
    uint32_t prepared;
    Bytes plans; /* by policy_pack */
} PolicyRecord;

/* The oldest policy with this digest, or NOT_FOUND. */
Status policy_find(Task *task, Db *db, const char *digest, int64_t *key, const char **id);

/* Gives the record's plans to every policy with its digest. It adds one if there is none, or if
 * `name` is not NULL, and that is then the `id`. */
Status policy_upsert(Task *task, Db *db, const char *name, const PolicyRecord *record,
                     const char **id);

/* `plans` is valid until the next statement. */
Status policy_select(Task *task, Db *db, int64_t key, PolicyRecord *record);

/* If there are more than `most`, deletes the oldest and gives its digest; otherwise gives NULL. */
Status policies_evict(Task *task, Db *db, int64_t most, const char **evicted);
