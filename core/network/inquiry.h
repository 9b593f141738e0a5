/* A query as a user writes it: variables by name, and states as text. */
#pragma once

#include "core/base/text.h"
#include "core/network/query.h"

enum {
    INQUIRY_MAX_CELLS = 1 << 21 /* probabilities, findings and states in the reply to a batch */
};

typedef struct {
    const char *variable;
    Bytes value;
} Assignment;

typedef LIST(Assignment) Assignments;

typedef struct {
    Assignments given, forced;
    LIST(const char *) targets;
    bool all_targets;
} Case;

typedef struct {
    LIST(Case) cases;
    bool batch; /* errors then name their case */
    QueryOptions options;
} Inquiry;

/* Finds the variables and their states, as variable_find_state does, so a raw number goes through
 * its variable's cuts. An unknown one is INVALID, and the message lists the known ones. */
Status case_evidence(Task *task, const Case *asked, const Network *network, Evidence *evidence);

/* One query for each case. The network's tables are not read. */
Status inquiry_queries(Task *task, const Inquiry *inquiry, const Network *network, Query **queries);

/* About how many cells of tables the answers will take to go through. */
Status inquiry_cost(Task *task, const Inquiry *inquiry, const Mixture *mixture,
                    const Query *queries, double *cells);

/* One answer for each query. */
Status inquiry_answer(Task *task, const Inquiry *inquiry, const Mixture *mixture,
                      const Query *queries, Answer **answers);
