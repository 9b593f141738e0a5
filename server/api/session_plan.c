#include "server/api/session_plan.h"

#include "server/api/graph_json.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"

#define WALK_NAME "mutual_information"

enum {
    USUAL_COUNT = 100
};

static bool member_is(const json_t *object, const char *key, const char *word) {
    const char *given = json_member_string(object, key);
    return given && strcmp(given, word) == 0;
}

static Status read_likelihood(Task *task, const json_t *body, Settings *settings) {
    settings->walks = member_is(body, "likelihood", WALK_NAME);
    settings->score.rule = member_is(body, "likelihood", "bic") ? &score_bic : &score_bdeu;
    settings->score.ess = json_member_number(body, "ess", 1);
    if (settings->walks && !json_object_get(body, "dataset"))
        return FAIL(task, INVALID, "likelihood: " WALK_NAME " works from rows. Give a dataset.");
    return STATUS_OK;
}

static Status read_costs(Task *task, const json_t *value, Settings *settings) {
    settings->cost =
        json_is_number(value) ? json_number_value(value) : json_member_number(value, "default", 0);
    size_t i;
    json_t *listed;
    json_array_foreach(json_object_get(value, "pairs"), i, listed) {
        const json_t *between = json_object_get(listed, "between");
        PUSH(task, &settings->pair_costs,
             (PairCost){{json_string_value(json_array_get(between, 0)),
                         json_string_value(json_array_get(between, 1))},
                        json_member_number(listed, "cost", 0)});
    }
    return STATUS_OK;
}

static Status read_matrix(Task *task, const json_t *rows, Settings *settings) {
    size_t side = json_array_size(rows);
    double *matrix;
    if (side > LOSS_MAX_MATRIX)
        return FAIL(task, LIMIT,
                    "decision_costs: A matrix is for at most %d candidates, and this one has %zu "
                    "rows. Use \"zero_one\" or \"shd\".",
                    LOSS_MAX_MATRIX, side);
    ALLOC_RAW(task, matrix, side * side);
    for (size_t truth = 0; truth < side; truth++) {
        const json_t *row = json_array_get(rows, truth);
        if (json_array_size(row) != side)
            return FAIL(
                task, INVALID,
                "decision_costs[%zu]: The matrix has %zu rows, so each needs %zu costs, but "
                "this one has %zu.",
                truth, side, side, json_array_size(row));
        for (size_t chosen = 0; chosen < side; chosen++)
            matrix[truth * side + chosen] = json_number_value(json_array_get(row, chosen));
    }
    settings->loss = (Loss){LOSS_MATRIX, matrix};
    settings->matrix_side = (uint32_t)side;
    return STATUS_OK;
}

static Status read_settings(Task *task, const json_t *body, Settings *settings) {
    const json_t *losses = json_object_get(body, "decision_costs");
    settings->loss.kind =
        member_is(body, "decision_costs", loss_names[LOSS_SHD]) ? LOSS_SHD : LOSS_ZERO_ONE;
    settings->reliability = json_member_number(body, "reliability", 0);
    settings->sources = (uint32_t)json_member_integer(body, "sources", 0);
    settings->order =
        member_is(body, "order", order_names[ORDER_RANKED]) ? ORDER_RANKED : ORDER_BEST;
    settings->seed = (uint64_t)json_member_integer(body, "seed", 0);
    TRY(read_likelihood(task, body, settings));
    TRY(read_costs(task, json_object_get(body, "evaluation_cost"), settings));
    return json_is_array(losses) ? read_matrix(task, losses, settings) : STATUS_OK;
}

static Status refuse_recipe(Task *task, const json_t *body) {
    static const char *const fields[] = {"count", "required", "forbidden", "tiers", "max_parents"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (json_object_get(body, fields[i]))
            return FAIL(task, INVALID,
                        "%s: This is for a session that makes its own candidates. Leave out it or "
                        "candidate_set.",
                        fields[i]);
    return STATUS_OK;
}

static Status dataset_variables(Call *call, const char *id, Names *names) {
    SCOPED_DATASET *dataset = NULL;
    View view;
    TRY(field_blame(call->task, dataset_acquire(call->task, call->service, id, &dataset),
                    "dataset"));
    TRY(dataset_view(call->task, dataset, NULL, 0, 0, &view, NULL));
    *names = view.names;
    return STATUS_OK;
}

static Status read_recipe(Call *call, SessionPlan *plan) {
    Task *task = call->task;
    Names names;
    Knowledge knowledge;
    if (!plan->dataset)
        return FAIL(task, INVALID, "A session needs a dataset, a candidate_set, or both.");
    if (plan->settings.loss.kind == LOSS_MATRIX)
        return FAIL(task, INVALID,
                    "decision_costs: A matrix needs a fixed candidate_set. With candidates from "
                    "the data, use \"zero_one\" or \"shd\".");
    TRY(dataset_variables(call, plan->dataset, &names));
    TRY(knowledge_read(task, call->body, names, &knowledge));
    return recipe_of_knowledge(task, &knowledge,
                               (uint32_t)json_member_integer(call->body, "count", USUAL_COUNT),
                               &plan->recipe);
}

Status session_plan_read(Call *call, SessionPlan *plan) {
    *plan = (SessionPlan){json_member_string(call->body, "dataset"),
                          json_member_string(call->body, "candidate_set"),
                          .recipe.max_parents = KNOWLEDGE_NO_LIMIT};
    TRY(read_settings(call->task, call->body, &plan->settings));
    return plan->candidate_set ? refuse_recipe(call->task, call->body) : read_recipe(call, plan);
}

const char *session_likelihood_name(const Settings *settings) {
    return settings->walks ? WALK_NAME : settings->score.rule->name;
}

static json_t *costs_json(const Settings *settings) {
    if (!settings->pair_costs.count)
        return json_real(settings->cost);
    json_t *pairs = json_array();
    for (size_t i = 0; i < settings->pair_costs.count; i++) {
        const PairCost *listed = &settings->pair_costs.items[i];
        json_array_append_new(pairs,
                              json_pack("{so sf}", "between", json_strings(listed->between, 2),
                                        "cost", listed->cost));
    }
    return json_pack("{sf so}", "default", settings->cost, "pairs", pairs);
}

static json_t *losses_json(const Settings *settings) {
    if (settings->loss.kind != LOSS_MATRIX)
        return json_string(loss_names[settings->loss.kind]);
    json_t *rows = json_array();
    for (size_t truth = 0, side = settings->matrix_side; truth < side; truth++)
        json_array_append_new(rows, json_doubles(settings->loss.matrix + truth * side, side));
    return rows;
}

static void add_recipe(json_t *fields, const Recipe *recipe) {
    json_t *lists[] = {json_array(), json_array(), json_array()};
    for (size_t i = 0; i < recipe->rules.count; i++) {
        const Rule *rule = &recipe->rules.items[i];
        json_t *list = lists[rule->kind];
        if (rule->kind != RULE_TIER) {
            json_array_append_new(list, json_pack("[ss]", rule->first, rule->second));
            continue;
        }
        for (size_t tier = json_array_size(list); tier <= rule->tier; tier++)
            json_array_append_new(list, json_array());
        json_array_append_new(json_array_get(list, rule->tier), json_string(rule->first));
    }
    json_object_update_new(fields, json_pack("{so so so so}", "count", json_count(recipe->count),
                                             "required", lists[RULE_REQUIRED], "forbidden",
                                             lists[RULE_FORBIDDEN], "tiers", lists[RULE_TIER]));
    if (recipe->max_parents != KNOWLEDGE_NO_LIMIT)
        json_object_set_new(fields, "max_parents", json_count(recipe->max_parents));
}

json_t *session_plan_json(const SessionPlan *plan) {
    const Settings *settings = &plan->settings;
    json_t *fields =
        json_pack("{ss sf so so sf so ss so}", "likelihood", session_likelihood_name(settings),
                  "ess", settings->score.ess, "evaluation_cost", costs_json(settings),
                  "decision_costs", losses_json(settings), "reliability", settings->reliability,
                  "sources", json_count(settings->sources), "order", order_names[settings->order],
                  "seed", json_count(settings->seed));
    if (plan->recipe.count)
        add_recipe(fields, &plan->recipe);
    return fields;
}
