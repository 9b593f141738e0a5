#include "server/api/score_json.h"

#include "server/base/blame.h"

Status score_spec_read(Task *task, const json_t *object, ScoreSpec *spec) {
    const char *name = json_member_string(object, "score");
    if (name)
        TRY(field_blame(task, score_rule_find(task, name, &spec->rule), "score"));
    if (json_object_get(object, "ess") && !spec->rule->uses_ess)
        return FAIL(task, INVALID, "ess: The score %s has none. Leave it out, or score by bdeu.",
                    spec->rule->name);
    spec->ess = json_member_number(object, "ess", spec->ess);
    return STATUS_OK;
}
