#include "core/decide/recipe.h"

#include "core/base/text.h"

static Status add_edges(Task *task, Recipe *recipe, RuleKind kind, Names names,
                        const EdgeList *edges) {
    for (size_t i = 0; i < edges->count; i++)
        PUSH(task, &recipe->rules,
             (Rule){kind, names.items[edges->items[i].from], names.items[edges->items[i].to]});
    return STATUS_OK;
}

Status recipe_of_knowledge(Task *task, const Knowledge *knowledge, uint32_t count, Recipe *recipe) {
    const Constraints *stated = &knowledge->stated;
    Names names = knowledge->required.names;
    *recipe = (Recipe){count, knowledge->max_parents};
    TRY(add_edges(task, recipe, RULE_REQUIRED, names, &stated->required));
    TRY(add_edges(task, recipe, RULE_FORBIDDEN, names, &stated->forbidden));
    for (uint32_t tier = 0; tier < stated->tiers.count; tier++) {
        const NodeSet *members = &stated->tiers.items[tier];
        for (size_t i = 0; i < members->count; i++)
            PUSH(task, &recipe->rules,
                 (Rule){RULE_TIER, names.items[members->items[i]], NULL, tier});
    }
    return STATUS_OK;
}

Status recipe_copy(Task *task, const Recipe *recipe, Recipe *copy) {
    *copy = (Recipe){recipe->count, recipe->max_parents};
    for (size_t i = 0; i < recipe->rules.count; i++) {
        Rule rule = recipe->rules.items[i];
        TRY(string_copy(task, bytes_of(rule.first), &rule.first));
        if (rule.second)
            TRY(string_copy(task, bytes_of(rule.second), &rule.second));
        PUSH(task, &copy->rules, rule);
    }
    return STATUS_OK;
}

static Status apply_rule(Task *task, const Rule *rule, Names names, Constraints *constraints) {
    Node first = names_find(names, rule->first);
    Node second = rule->second ? names_find(names, rule->second) : first;
    if (first == NODE_NONE || second == NODE_NONE)
        return STATUS_OK;
    if (rule->kind != RULE_TIER) {
        EdgeList *edges =
            rule->kind == RULE_REQUIRED ? &constraints->required : &constraints->forbidden;
        PUSH(task, edges, (Edge){first, second});
        return STATUS_OK;
    }
    while (constraints->tiers.count <= rule->tier)
        PUSH(task, &constraints->tiers, (NodeSet){0});
    return node_set_add(task, &constraints->tiers.items[rule->tier], first);
}

Status recipe_knowledge(Task *task, const Recipe *recipe, Names names, Knowledge *knowledge) {
    Constraints constraints = {.limits_parents = recipe->max_parents != KNOWLEDGE_NO_LIMIT,
                               .max_parents = recipe->max_parents};
    for (size_t i = 0; i < recipe->rules.count; i++)
        TRY(apply_rule(task, &recipe->rules.items[i], names, &constraints));
    return knowledge_init(task, knowledge, names, &constraints);
}
