#include "core/decide/reports.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "core/base/text.h"
#include "core/graph/edges.h"

const char *const report_status_names[REPORT_WITHDRAWN + 1] = {"standing", "replaced", "withdrawn"};

static bool report_reversed(const Report *report) {
    return strcmp(report->between[0], report->between[1]) > 0;
}

/* As seen from the end whose name comes first. */
static Finding finding_in_order(const Report *report) {
    return report_reversed(report) ? finding_reversed(report->finding) : report->finding;
}

static uint64_t hash_of(const char *text) {
    return text ? XXH3_64bits(text, strlen(text)) : 0;
}

static uint64_t topic_of(const Report *report) {
    return random_mix(hash_of(report->source)) + hash_of(report->between[0]) +
           hash_of(report->between[1]);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_topic(const Report *a, const Report *b) {
    if (a->topic != b->topic || !same_text(a->source, b->source))
        return false;
    bool crossed = report_reversed(a) != report_reversed(b);
    return same_text(a->between[0], b->between[crossed]) &&
           same_text(a->between[1], b->between[!crossed]);
}

/* The last report on the same topic that is not withdrawn, or NULL. */
static Report *latest_like(const ReportLog *log, const Report *report) {
    for (size_t i = log->count; i-- > 0;)
        if (log->items[i].status != REPORT_WITHDRAWN && same_topic(&log->items[i], report))
            return &log->items[i];
    return NULL;
}

Status reports_restore(Task *task, ReportLog *log, const Report *report) {
    Report copy = *report;
    copy.topic = topic_of(report);
    for (int end = 0; end < 2; end++)
        TRY(string_copy(task, bytes_of(report->between[end]), &copy.between[end]));
    if (report->source)
        TRY(string_copy(task, bytes_of(report->source), &copy.source));
    PUSH(task, log, copy);
    return STATUS_OK;
}

Status reports_copy(Task *task, const ReportLog *log, ReportLog *copy) {
    *copy = (ReportLog){0};
    RESERVE(task, copy, log->count + 1);
    for (size_t i = 0; i < log->count; i++)
        TRY(reports_restore(task, copy, &log->items[i]));
    return STATUS_OK;
}

static bool says_the_same(const Report *a, const Report *b) {
    return finding_in_order(a) == finding_in_order(b) &&
           (a->reliability == b->reliability || a->finding == FINDING_UNKNOWN);
}

Status reports_add(Task *task, ReportLog *log, const Report *report, size_t *place) {
    Report added = *report;
    added.topic = topic_of(report);
    added.status = REPORT_STANDING;
    if (same_text(report->between[0], report->between[1]))
        return FAIL(task, INVALID, "A report is about two variables, but \"%s\" is given twice.",
                    report->between[0]);
    const Report *earlier = latest_like(log, &added);
    *place = earlier ? (size_t)(earlier - log->items) : 0;
    if (earlier && says_the_same(earlier, &added))
        return STATUS_OK;
    if (earlier && !report->source)
        return FAIL(task, CONFLICT,
                    "Report %zu, which names no source, says \"%s\" between \"%s\" and \"%s\" at "
                    "reliability %g. Give this one a source, or withdraw that one first.",
                    *place + 1, finding_names[earlier->finding], earlier->between[0],
                    earlier->between[1], earlier->reliability);
    if (log->count >= REPORTS_MAX)
        return FAIL(task, LIMIT, "A session's log holds at most %d reports.", REPORTS_MAX);
    TRY(reports_restore(task, log, &added));
    if (earlier)
        log->items[*place].status = REPORT_REPLACED;
    *place = log->count - 1;
    return STATUS_OK;
}

void reports_withdraw(ReportLog *log, size_t place) {
    log->items[place].status = REPORT_WITHDRAWN;
    Report *latest = latest_like(log, &log->items[place]);
    if (latest)
        latest->status = REPORT_STANDING;
}

/* A standing report on known nodes, as seen from the lower. */
typedef struct {
    Edge pair;
    Finding finding;
    double reliability;
} Claim;

static bool claim_of(const Report *report, Names nodes, Claim *claim) {
    if (report->status != REPORT_STANDING)
        return false;
    Edge edge = {names_find(nodes, report->between[0]), names_find(nodes, report->between[1])};
    *claim = (Claim){edge_pair(edge), finding_in_order(report), report->reliability};
    return edge.from != NODE_NONE && edge.to != NODE_NONE;
}

static int claim_compare(const void *left, const void *right) {
    const Claim *a = left, *b = right;
    int by_pair = edge_compare(&a->pair, &b->pair);
    if (by_pair || a->finding != b->finding)
        return by_pair ? by_pair : (int)a->finding - (int)b->finding;
    return (a->reliability > b->reliability) - (a->reliability < b->reliability);
}

static void claim_count(const Claim *claim, PairReports *reports) {
    reports->sources++;
    for (Link held = LINK_ABSENT; held <= LINK_BACKWARD; held++)
        reports->logs[held] += log(finding_likelihood(claim->finding, held, claim->reliability));
}

/* The claims are sorted so that their sums round alike, whatever order they came in. */
Status reports_gather(Task *task, const ReportLog *log, Names nodes, Testimony *testimony) {
    Claim *claims;
    size_t count = 0;
    ALLOC_RAW(task, claims, log->count);
    for (size_t i = 0; i < log->count; i++)
        count += claim_of(&log->items[i], nodes, &claims[count]);
    qsort(claims, count, sizeof *claims, claim_compare);
    *testimony = (Testimony){0};
    RESERVE(task, testimony, count);
    for (const Claim *claim = claims; claim < claims + count; claim++) {
        if (claim == claims || edge_compare(&claim->pair, &claim[-1].pair))
            testimony->items[testimony->count++] = (PairReports){.pair = claim->pair};
        claim_count(claim, &testimony->items[testimony->count - 1]);
    }
    return STATUS_OK;
}

const PairReports *testimony_find(const Testimony *testimony, Node u, Node v) {
    Edge pair = edge_pair((Edge){u, v});
    if (!testimony->count)
        return NULL;
    return bsearch(&pair, testimony->items, testimony->count, sizeof(PairReports), edge_compare);
}

static bool finding_agrees(Finding finding, Link held) {
    return finding_likelihood(finding, held, 1) > 0;
}

static bool claim_matched(const Claim *claim, const CandidateSet *set) {
    uint32_t pair = candidates_find_pair(set, claim->pair.from, claim->pair.to);
    if (pair == UINT32_MAX)
        return finding_agrees(claim->finding,
                              candidate_link(set, 0, claim->pair.from, claim->pair.to));
    for (Link held = LINK_ABSENT; held <= LINK_BACKWARD; held++)
        if (finding_agrees(claim->finding, held) &&
            memchr(set->pairs[pair].holds, (int)held, set->count))
            return true;
    return false;
}

Status reports_unmatched(Task *task, const ReportLog *log, const CandidateSet *set,
                         ReportPlaces *places) {
    *places = (ReportPlaces){0};
    for (size_t i = 0; i < log->count; i++) {
        Claim claim;
        if (claim_of(&log->items[i], set->nodes, &claim) && !claim_matched(&claim, set))
            PUSH(task, places, (uint32_t)i);
    }
    return STATUS_OK;
}
