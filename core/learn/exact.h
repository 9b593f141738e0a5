/* The proven optimum, by dynamic programming over sets of variables. */
#pragma once

#include "core/learn/parent_sets.h"

/* A DAG that no admitted DAG beats. Its limits and its cost are those of parent_sets_list. */
Status exact_search(Task *task, const Objective *objective, ScoredDag *best);
