/* What the standing reports say of each pair. The sums are exact, so they depend neither on the
 * order of the reports nor on those that have come and gone. */
#pragma once

#include "core/decide/reports.h"

/* A report on two known nodes, as seen from the lower. */
typedef struct {
    Edge pair;
    Finding finding;
    double reliability;
} Claim;

/* False if `nodes` lacks one of its variables. O(log nodes). */
bool claim_of(const Report *report, Names nodes, Claim *claim);

/* All that stands on one pair. */
typedef struct {
    Edge pair; /* the lower node first */
    int32_t sources;
    double logs[ANSWER_COUNT]; /* by Link: the log-likelihood, or -INFINITY */

    int32_t zeros[ANSWER_COUNT];               /* the reports that rule the link out */
    __extension__ __int128 sums[ANSWER_COUNT]; /* of the others' logarithms, in units of 2^-64 */
} PairReports;

/* A LIST with an index. Zero is empty. It always grows in the same arena. */
typedef struct {
    PairReports *items;
    size_t count, capacity;
    Interner pairs;
} Testimony;

/* Counts a claim in (`times` is 1) or out (-1). O(1). */
Status testimony_count(Task *task, Testimony *testimony, const Claim *claim, int times);

/* Of a whole log. Reports on a variable that `nodes` lacks are passed over. */
Status reports_gather(Task *task, const ReportLog *log, Names nodes, Testimony *testimony);

/* On the pair of two nodes in either order; NULL if nothing was ever said of it. O(1). */
const PairReports *testimony_find(const Testimony *testimony, Node u, Node v);
