/* /v1/sessions/{id}/evidence: the log of reports. */
#include <stdlib.h>

#include "server/api/resources.h"
#include "server/api/session_state.h"
#include "server/base/clock.h"

static Report report_of(const json_t *value) {
    const json_t *between = json_object_get(value, "between");
    Report report = {{json_string_value(json_array_get(between, 0)),
                      json_string_value(json_array_get(between, 1))},
                     .reliability = json_member_number(value, "reliability", 0),
                     .source = json_member_string(value, "source")};
    while (report.finding < FINDING_UNKNOWN &&
           strcmp(finding_names[report.finding], json_member_string(value, "finding")) != 0)
        report.finding++;
    return report;
}

static Status write_reports(Call *call) {
    bool many = json_is_array(call->body);
    size_t count = many ? json_array_size(call->body) : 1;
    Report *reports;
    ALLOC_RAW(call->task, reports, count);
    for (size_t i = 0; i < count; i++)
        reports[i] = report_of(many ? json_array_get(call->body, i) : call->body);
    return session_report(call->task, call->service, call->id, reports, count, call->origin);
}

static Status reply_reported(Call *call) {
    return session_reply(call, "report");
}

/* Anything but a report's number gives 0, which none has. */
static int64_t number_in_path(const Call *call) {
    size_t digits = strspn(call->item, "0123456789");
    return digits <= 9 && !call->item[digits] ? strtol(call->item, NULL, 10) : 0;
}

static Status withdraw(Call *call) {
    return session_withdraw(call->task, call->service, call->id, number_in_path(call),
                            call->origin);
}

static Status reply_withdrawn(Call *call) {
    return session_reply(call, NULL);
}

static json_t *report_json(const StoredReport *stored) {
    const Report *report = &stored->report;
    json_t *value =
        json_pack("{sI so ss sf ss? ss ss ss?}", "number", (json_int_t)stored->number, "between",
                  json_strings(report->between, 2), "finding", finding_names[report->finding],
                  "reliability", report->reliability, "source", report->source, "status",
                  report_status_names[report->status], "created",
                  timestamp_of(stored->created).text, "actor", stored->actor);
    if (report->status == REPORT_WITHDRAWN)
        json_object_update_new(value, json_pack("{ss ss?}", "withdrawn",
                                                timestamp_of(stored->withdrawn).text,
                                                "withdrawn_by", stored->withdrawn_by));
    return value;
}

static Status select_page(Call *call, Page page, StoredReports *reports) {
    Resource session;
    SCOPED_READ read = {0};
    TRY(store_read(call->task, call->service->store, &read));
    TRY(resource_select(call->task, read.db, session_kind.name, call->id, &session));
    return reports_select(call->task, read.db, session.key, page.after, page.limit, reports);
}

static Status reply_log(Call *call) {
    Page page;
    StoredReports reports = {0};
    TRY(call_page(call, &page));
    TRY(select_page(call, (Page){page.after, page.limit + 1}, &reports));
    bool more = reports.count > (size_t)page.limit;
    json_t *items = json_array();
    for (size_t i = 0; i < reports.count - more; i++)
        json_array_append_new(items, report_json(&reports.items[i]));
    return call_reply_page(call, items, more ? page.after + page.limit : 0);
}

static Status reply_report(Call *call) {
    int64_t number = number_in_path(call);
    StoredReports reports = {0};
    TRY(select_page(call, (Page){number - 1, number > 0}, &reports));
    if (!reports.count)
        return FAIL(call->task, NOT_FOUND, "The session has no such report.");
    return call_reply(call, report_json(reports.items));
}

const Route evidence_routes[] = {
    {"POST", "/v1/sessions/{id}/evidence", .schema = "sessions.json#/$defs/evidence",
     .write = write_reports, .reply = reply_reported},
    {"GET", "/v1/sessions/{id}/evidence", PAGE_PARAMETERS, .reply = reply_log},
    {"GET", "/v1/sessions/{id}/evidence/{number}", .reply = reply_report},
    {"DELETE", "/v1/sessions/{id}/evidence/{number}", .write = withdraw, .reply = reply_withdrawn},
    {0},
};
