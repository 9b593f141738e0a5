/* Questions to a network, or to a mixture of them. */
#pragma once

#include "core/network/interval.h"

typedef enum {
    METHOD_EXACT,
    METHOD_LIKELIHOOD_WEIGHTING,
} Method;

typedef struct {
    Method method;
    uint64_t samples;      /* of likelihood weighting */
    IntervalSpec interval; /* a level of 0: none */
    uint64_t seed;
    bool most_probable;
    bool bearing_by_target;
} QueryOptions;

typedef struct {
    Evidence evidence;
    Targets targets;
} Query;

/* What was not asked for is NULL. */
typedef struct {
    Estimate estimate;
    size_t members;         /* the distinct networks that had a say */
    double *lower, *upper;  /* by cell; they hold the estimate between them */
    NodeSet no_bearing;     /* the findings that have no bearing on any target */
    NodeSet *no_bearing_on; /* by position among the targets */
    Explanation explanation;
} Answer;

/* Averages over the members by their weight times the probability that each gives the evidence,
 * leaving out only those that cannot move a probability by 1e-12. Impossible evidence is INVALID. A
 * tree past the memory limit is LIMIT, and the message names likelihood weighting. */
Status query_answer(Task *task, const Mixture *mixture, const Query *query,
                    const QueryOptions *options, Answer *answer);

/* Many cases in parallel, each answered as it would be alone. An error names its case. */
Status query_answer_all(Task *task, const Mixture *mixture, const Query *queries, size_t count,
                        const QueryOptions *options, Answer *answers);
