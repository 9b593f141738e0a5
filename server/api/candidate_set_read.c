#include "server/api/candidate_set_read.h"

#include <stdio.h>

#include "core/decide/probable.h"
#include "core/graph/draft.h"
#include "server/api/graph_json.h"
#include "server/base/blame.h"
#include "server/service/datasets.h"

/* A list is read twice, first for its nodes, so that only one of its graphs is held at a time. */
typedef struct {
    Interner seen;
    Names nodes;
    CandidateBuilder *builder; /* NULL in the first pass */
} ListReading;

static Status take_candidate(Task *task, ListReading *reading, const json_t *item,
                             const Graph *dag) {
    if (reading->builder)
        return candidates_add(task, reading->builder, dag, json_member_string(item, "name"),
                              json_member_number(item, "prior", 1));
    for (Node v = 0, number; v < dag->names.count; v++)
        TRY(interner_add(task, &reading->seen, bytes_of(dag->names.items[v]), &number));
    return STATUS_OK;
}

static Status read_pass(Call *call, const json_t *list, ListReading *reading) {
    SCOPED_ARENA scratch = {0};
    Task passing = task_using(call->task, &scratch);
    Call scoped = {&passing, call->service};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        char field[40];
        snprintf(field, sizeof field, "candidates[%zu]", i);
        Graph dag;
        TRY(graph_read(&scoped, item, field, reading->builder ? &reading->nodes : NULL, &dag));
        TRY(field_blame(call->task, take_candidate(call->task, reading, item, &dag), field));
        arena_rewind(&scratch, (ArenaMark){0});
    }
    return STATUS_OK;
}

static Status read_list(Call *call, const json_t *list, CandidateSet *set) {
    Task *task = call->task;
    if (json_array_size(list) > CANDIDATES_MAX)
        return FAIL(task, LIMIT, "candidates: There are %zu, and a set's limit is %d. Give fewer.",
                    json_array_size(list), CANDIDATES_MAX);
    ListReading reading = {0};
    TRY(read_pass(call, list, &reading));
    TRY(names_of_interned(task, &reading.seen, &reading.nodes));
    TRY(candidates_begin(task, reading.nodes, &reading.builder));
    TRY(read_pass(call, list, &reading));
    return candidates_finish(task, reading.builder, task->arena, set);
}

static Status read_pog(Call *call, const json_t *graph, CandidateSet *set) {
    Task *task = call->task;
    Graph pog;
    CandidateBuilder *builder;
    Random random = random_new((uint64_t)json_member_integer(call->body, "seed", 0), 0);
    uint32_t sample = (uint32_t)json_member_integer(call->body, "sample", 0);
    TRY(graph_read(call, graph, "pog", NULL, &pog));
    TRY(candidates_begin(task, pog.names, &builder));
    TRY(field_blame(task,
                    sample ? candidates_add_sample(task, builder, &pog, 1, sample, &random)
                           : candidates_add_pog(task, builder, &pog, 1),
                    "pog"));
    return candidates_finish(task, builder, task->arena, set);
}

static Status read_dataset(Call *call, const json_t *id, CandidateSet *set) {
    Task *task = call->task;
    View view;
    Knowledge knowledge;
    TRY(field_blame(task, dataset_snapshot(task, call->service, json_string_value(id), &view, NULL),
                    "dataset"));
    TRY(knowledge_read(task, call->body, view.names, &knowledge));
    CandidateRecipe recipe = {
        .view = &view,
        .knowledge = &knowledge,
        .count = (uint32_t)json_member_integer(call->body, "count", 100),
        .ess = json_member_number(call->body, "ess", 1),
        .seed = (uint64_t)json_member_integer(call->body, "seed", 0),
    };
    return probable_candidates(task, &recipe, set);
}

typedef struct {
    const char *key;
    Status (*read)(Call *call, const json_t *value, CandidateSet *set);
    const char *options[8];
} Form;

static const Form forms[] = {
    {"candidates", read_list},
    {"pog", read_pog, {"sample", "seed"}},
    {"dataset",
     read_dataset,
     {"count", "ess", "seed", "required", "forbidden", "tiers", "max_parents"}},
};

static Status check_fields(Call *call, const Form *form) {
    const char *key;
    json_t *value;
    json_object_foreach(call->body, key, value) {
        bool taken = strcmp(key, form->key) == 0;
        for (const char *const *option = form->options; *option; option++)
            taken |= strcmp(key, *option) == 0;
        if (!taken)
            return FAIL(call->task, INVALID, "%s: This does not go with \"%s\". Leave one out.",
                        key, form->key);
    }
    return STATUS_OK;
}

Status candidate_set_read(Call *call, CandidateSet *set) {
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const json_t *value = json_object_get(call->body, forms[i].key);
        if (value) {
            TRY(check_fields(call, &forms[i]));
            return forms[i].read(call, value, set);
        }
    }
    return FAIL(call->task, INVALID, "Give one of \"candidates\", \"pog\" and \"dataset\".");
}
