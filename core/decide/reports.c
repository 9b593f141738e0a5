#include "core/decide/reports.h"

const char *const report_status_names[REPORT_WITHDRAWN + 1] = {"standing", "replaced", "withdrawn"};

Status reports_copy(Task *task, const ReportLog *log, ReportLog *copy) {
    *copy = (ReportLog){NULL, log->count, log->count};
    ALLOC_COPY(task, copy->items, log->items, log->count);
    return STATUS_OK;
}

static bool report_reversed(const Report *report) {
    return strcmp(report->between[0], report->between[1]) > 0;
}

Finding report_finding_in_order(const Report *report) {
    return report_reversed(report) ? finding_reversed(report->finding) : report->finding;
}

/* The two names in order and the source, if there is one, each with its NUL. */
static Status topic_key(Task *task, const Report *report, Text *key) {
    bool reversed = report_reversed(report);
    const char *parts[] = {report->between[reversed], report->between[!reversed], report->source};
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++)
        TRY(text_append(task, key, (Bytes){parts[i], strlen(parts[i]) + 1}));
    return STATUS_OK;
}

/* Numbers a report's topic, and points its strings into the ledger's key of that. */
static Status ledger_adopt(Task *task, Ledger *ledger, Bytes key, Report *report) {
    RESERVE(task, &ledger->standing, 1);
    TRY(interner_add(task, &ledger->topics, key, &report->topic));
    if (report->topic == ledger->standing.count)
        ledger->standing.items[ledger->standing.count++] = 0;
    bool reversed = report_reversed(report);
    const char *first = ledger->topics.keys.items[report->topic].data;
    const char *second = strchr(first, '\0') + 1;
    report->between[reversed] = first;
    report->between[!reversed] = second;
    report->source = report->source ? strchr(second, '\0') + 1 : NULL;
    return STATUS_OK;
}

static void ledger_set_status(Ledger *ledger, size_t place, ReportStatus status) {
    Report *report = &ledger->log.items[place];
    uint32_t *standing = &ledger->standing.items[report->topic];
    report->status = status;
    if (status == REPORT_STANDING)
        *standing = (uint32_t)place + 1;
    else if (*standing == place + 1)
        *standing = 0;
}

/* The report has been adopted, and there is room for it. */
static void ledger_push(Ledger *ledger, const Report *report) {
    ledger->log.items[ledger->log.count++] = *report;
    ledger_set_status(ledger, ledger->log.count - 1, report->status);
}

static Status append_under(Task *task, Ledger *ledger, Bytes key, Report report) {
    RESERVE(task, &ledger->log, 1);
    TRY(ledger_adopt(task, ledger, key, &report));
    ledger_push(ledger, &report);
    return STATUS_OK;
}

Status ledger_append(Task *task, Ledger *ledger, const Report *report) {
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch);
    Text key = {0};
    TRY(topic_key(&brief, report, &key));
    return append_under(task, ledger, text_bytes(&key), *report);
}

/* The report that stands on a topic, or NULL. */
static const Report *ledger_find(const Ledger *ledger, Bytes key, size_t *place) {
    uint32_t topic = interner_find(&ledger->topics, key);
    if (topic == INTERNER_ABSENT || !ledger->standing.items[topic])
        return NULL;
    *place = ledger->standing.items[topic] - 1;
    return &ledger->log.items[*place];
}

static const Report *amendment_find(const Amendment *amendment, Bytes key, size_t *place) {
    const Report *added = ledger_find(&amendment->added, key, place);
    if (added)
        *place += amendment->ledger->log.count;
    return added ? added : ledger_find(amendment->ledger, key, place);
}

static Status amendment_set_status(Task *task, Amendment *amendment, size_t place,
                                   ReportStatus status) {
    size_t stored = amendment->ledger->log.count;
    if (place < stored)
        PUSH(task, &amendment->changes, (StatusChange){(uint32_t)place, status});
    else
        ledger_set_status(&amendment->added, place - stored, status);
    return STATUS_OK;
}

static bool says_the_same(const Report *a, const Report *b) {
    return report_finding_in_order(a) == report_finding_in_order(b) &&
           (a->reliability == b->reliability || a->finding == FINDING_UNKNOWN);
}

Status amendment_add(Task *task, Amendment *amendment, const Report *report, size_t *place) {
    if (strcmp(report->between[0], report->between[1]) == 0)
        return FAIL(task, INVALID, "A report is about two variables, but \"%s\" is given twice.",
                    report->between[0]);
    Text key = {0};
    TRY(topic_key(task, report, &key));
    const Report *earlier = amendment_find(amendment, text_bytes(&key), place);
    if (earlier && says_the_same(earlier, report))
        return STATUS_OK;
    if (earlier && !report->source)
        return FAIL(task, CONFLICT,
                    "Report %zu, which names no source, says \"%s\" between \"%s\" and \"%s\" at "
                    "reliability %g. Give this one a source, or withdraw that one first.",
                    *place + 1, finding_names[earlier->finding], earlier->between[0],
                    earlier->between[1], earlier->reliability);
    if (earlier)
        TRY(amendment_set_status(task, amendment, *place, REPORT_REPLACED));
    *place = amendment->ledger->log.count + amendment->added.log.count;
    if (*place >= REPORTS_MAX)
        return FAIL(task, LIMIT, "A session's log holds at most %d reports.", REPORTS_MAX);
    return append_under(task, &amendment->added, text_bytes(&key), *report);
}

Status amendment_withdraw(Task *task, Amendment *amendment, size_t place) {
    const Report *reports = amendment->ledger->log.items, *gone = &reports[place];
    if (gone->status != REPORT_WITHDRAWN)
        TRY(amendment_set_status(task, amendment, place, REPORT_WITHDRAWN));
    while (gone->status == REPORT_STANDING && place-- > 0)
        if (reports[place].topic == gone->topic && reports[place].status == REPORT_REPLACED)
            return amendment_set_status(task, amendment, place, REPORT_STANDING);
    return STATUS_OK;
}

Status ledger_prepare(Task *task, Ledger *ledger, Amendment *amendment) {
    const Ledger *added = &amendment->added;
    RESERVE(task, &ledger->log, added->log.count);
    for (size_t i = 0; i < added->log.count; i++) {
        Report *report = &added->log.items[i];
        TRY(ledger_adopt(task, ledger, added->topics.keys.items[report->topic], report));
    }
    return STATUS_OK;
}

void ledger_amend(Ledger *ledger, const Amendment *amendment) {
    for (size_t i = 0; i < amendment->changes.count; i++)
        ledger_set_status(ledger, amendment->changes.items[i].place,
                          amendment->changes.items[i].status);
    for (size_t i = 0; i < amendment->added.log.count; i++)
        ledger_push(ledger, &amendment->added.log.items[i]);
}
