/* How a session makes its own candidates. Its constraints go by name, since the dataset's variables
 * can change between one set and the next. */
#pragma once

#include "core/graph/knowledge.h"

typedef enum {
    RULE_REQUIRED,
    RULE_FORBIDDEN,
    RULE_TIER,
} RuleKind;

/* An edge, or one variable and its tier. */
typedef struct {
    RuleKind kind;
    const char *first, *second;
    uint32_t tier;
} Rule;

typedef struct {
    uint32_t count;       /* the least number of DAGs; 0 where the candidates are given */
    uint32_t max_parents; /* or KNOWLEDGE_NO_LIMIT */
    LIST(Rule) rules;
} Recipe;

/* Borrows the names. */
Status recipe_of_knowledge(Task *task, const Knowledge *knowledge, uint32_t count, Recipe *recipe);

/* A deep copy. */
Status recipe_copy(Task *task, const Recipe *recipe, Recipe *copy);

/* The constraints on these variables, less those that name another. */
Status recipe_knowledge(Task *task, const Recipe *recipe, Names names, Knowledge *knowledge);
