/* Candidate sets in the database. */
#pragma once

#include "server/store/db.h"

#define CANDIDATE_SET_KIND "candidate set"

typedef struct {
    uint32_t count, nodes, classes, disputed_pairs;
    bool sampled;
    bool transient; /* made for a session, so it is deleted when its last use ends */
    Bytes packed;   /* by candidates_pack */
} CandidateSetRecord;

/* Claims the id and stores the set. Any resource's Change.write may call it. */
Status candidate_set_insert(Task *task, Db *db, const char *id, const CandidateSetRecord *record,
                            int64_t *key);

/* `packed` is read only if `whole`, and is valid until the read ends. */
Status candidate_set_select(Task *task, Db *db, int64_t key, bool whole,
                            CandidateSetRecord *record);
