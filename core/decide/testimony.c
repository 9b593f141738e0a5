#include "core/decide/testimony.h"

#include <math.h>

#include "core/graph/edges.h"

bool claim_of(const Report *report, Names nodes, Claim *claim) {
    Edge edge = {names_find(nodes, report->between[0]), names_find(nodes, report->between[1])};
    *claim = (Claim){edge_pair(edge), report_finding_in_order(report), report->reliability};
    return edge.from != NODE_NONE && edge.to != NODE_NONE;
}

static Bytes pair_key(const Edge *pair) {
    return (Bytes){(const char *)pair, sizeof *pair};
}

static void count_link(PairReports *reports, Link held, double likelihood, int times) {
    if (likelihood > 0)
        reports->sums[held] += __extension__(__int128)(times * log(likelihood) * 0x1p64);
    else
        reports->zeros[held] += times;
    reports->logs[held] = reports->zeros[held] ? -INFINITY : (double)reports->sums[held] * 0x1p-64;
}

Status testimony_count(Task *task, Testimony *testimony, const Claim *claim, int times) {
    uint32_t number;
    RESERVE(task, testimony, 1);
    TRY(interner_add(task, &testimony->pairs, pair_key(&claim->pair), &number));
    if (number == testimony->count)
        testimony->items[testimony->count++] = (PairReports){claim->pair};
    PairReports *reports = &testimony->items[number];
    reports->sources += times;
    for (Link held = LINK_ABSENT; held <= LINK_BACKWARD; held++)
        count_link(reports, held, finding_likelihood(claim->finding, held, claim->reliability),
                   times);
    return STATUS_OK;
}

Status reports_gather(Task *task, const ReportLog *log, Names nodes, Testimony *testimony) {
    *testimony = (Testimony){0};
    for (size_t i = 0; i < log->count; i++) {
        Claim claim;
        if (log->items[i].status == REPORT_STANDING && claim_of(&log->items[i], nodes, &claim))
            TRY(testimony_count(task, testimony, &claim, 1));
    }
    return STATUS_OK;
}

const PairReports *testimony_find(const Testimony *testimony, Node u, Node v) {
    Edge pair = edge_pair((Edge){u, v});
    uint32_t number = interner_find(&testimony->pairs, pair_key(&pair));
    return number == INTERNER_ABSENT ? NULL : &testimony->items[number];
}
