/* The reading half of query_json.h. */
#include "core/table/number.h"
#include "server/api/query_json.h"

static Status spell_value(Task *task, const json_t *value, Bytes *spelling) {
    Text text = {0};
    if (json_is_string(value))
        *spelling = (Bytes){json_string_value(value), json_string_length(value)};
    else if (json_is_real(value))
        TRY(text_printf(task, &text, "%s", number_of(json_real_value(value)).text));
    else
        TRY(json_print(task, value, &text));
    if (text.count)
        *spelling = text_bytes(&text);
    return STATUS_OK;
}

static Status read_assignments(Task *task, json_t *object, Assignments *assignments) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        Assignment assignment = {name};
        if (json_is_null(value))
            continue;
        TRY(spell_value(task, value, &assignment.value));
        PUSH(task, assignments, assignment);
    }
    return STATUS_OK;
}

Status case_read(Task *task, const json_t *object, Case *asked) {
    const json_t *targets = json_object_get(object, "targets");
    *asked = (Case){.all_targets = !targets};
    RESERVE(task, &asked->targets, json_array_size(targets));
    for (size_t i = 0; i < json_array_size(targets); i++)
        PUSH(task, &asked->targets, json_string_value(json_array_get(targets, i)));
    TRY(read_assignments(task, json_object_get(object, "given"), &asked->given));
    return read_assignments(task, json_object_get(object, "do"), &asked->forced);
}

static Status read_options(Task *task, const json_t *body, QueryOptions *options) {
    const int64_t usual_samples = 100000, usual_draws = 1000;
    bool exact = strcmp(json_member_string(body, "method"), "exact") == 0;
    if (exact && json_object_get(body, "samples"))
        return FAIL(task, INVALID, "\"samples\" needs \"method\": \"likelihood_weighting\".");
    if (json_object_get(body, "draws") && !json_object_get(body, "interval"))
        return FAIL(task, INVALID, "\"draws\" needs an \"interval\", such as 0.95.");
    *options = (QueryOptions){
        .method = exact ? METHOD_EXACT : METHOD_LIKELIHOOD_WEIGHTING,
        .samples = (uint64_t)json_member_integer(body, "samples", usual_samples),
        .interval = {json_member_number(body, "interval", 0),
                     (uint32_t)json_member_integer(body, "draws", usual_draws)},
        .seed = (uint64_t)json_member_integer(body, "seed", 0),
        .most_probable = json_member_true(body, "most_probable"),
        .bearing_by_target = json_member_true(body, "bearing_by_target"),
    };
    return STATUS_OK;
}

Status inquiry_read(Task *task, const json_t *body, Inquiry *inquiry) {
    const json_t *cases = json_object_get(body, "cases");
    Case shared;
    *inquiry = (Inquiry){.batch = cases != NULL};
    TRY(read_options(task, body, &inquiry->options));
    TRY(case_read(task, body, &shared));
    if (!cases)
        PUSH(task, &inquiry->cases, shared);
    else if (json_object_get(body, "given") || json_object_get(body, "do"))
        return FAIL(task, INVALID, "With \"cases\", put \"given\" and \"do\" inside each case.");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        Case asked;
        TRY(case_read(task, json_array_get(cases, i), &asked));
        if (asked.all_targets) {
            asked.targets = shared.targets;
            asked.all_targets = shared.all_targets;
        }
        PUSH(task, &inquiry->cases, asked);
    }
    return STATUS_OK;
}
