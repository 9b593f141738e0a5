#include "core/learn/family_moves.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/graph/class_hash.h"

enum {
    /* Swaps cost a pass over all variables for each parent. Larger families are rare, except on
     * tables of repeated rows, where all are. */
    SWAPS_UP_TO_PARENTS = 6
};

/* `key` is the parents, then the child. */
static Status find_by_key(Task *task, Families *families, const Node *key, size_t parent_count,
                          uint32_t *number) {
    TRY(interner_add(task, &families->keys,
                     (Bytes){(const char *)key, (parent_count + 1) * sizeof *key}, number));
    if (*number < families->list.count)
        return STATUS_OK;
    Node *kept = (Node *)families->keys.keys.items[*number].data;
    Family family = {key[parent_count], {kept, parent_count, parent_count}};
    TRY(scorer_family(task, families->objective->scorer, family.child, &family.parents,
                      &family.score));
    family.score += objective_family_bonus(families->objective, family.child, &family.parents);
    uint64_t parents = 0;
    for (size_t i = 0; i < parent_count; i++)
        parents += class_member_hash(key[i]);
    family.hash = class_family_hash(family.child, parents);
    PUSH(task, &families->list, family);
    return STATUS_OK;
}

static Status find_changed(Task *task, Families *families, Node child, const NodeSet *parents,
                           Node removed, Node added, uint32_t *number) {
    NodeSet *key = &families->key;
    key->count = 0;
    for (size_t i = 0; i < parents->count; i++)
        if (parents->items[i] != removed)
            PUSH(task, key, parents->items[i]);
    if (added != NODE_NONE)
        TRY(node_set_add(task, key, added));
    PUSH(task, key, child);
    return find_by_key(task, families, key->items, key->count - 1, number);
}

Status families_find(Task *task, Families *families, Node child, const NodeSet *parents,
                     uint32_t *number) {
    return find_changed(task, families, child, parents, NODE_NONE, NODE_NONE, number);
}

Status families_find_changed(Task *task, Families *families, uint32_t from, Node removed,
                             Node added, uint32_t *number) {
    Family family = families->list.items[from];
    return find_changed(task, families, family.child, &family.parents, removed, added, number);
}

int move_compare(const void *first, const void *second) {
    const Move *a = first, *b = second;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    if (a->child != b->child)
        return a->child < b->child ? -1 : 1;
    if (a->removed != b->removed)
        return a->removed < b->removed ? -1 : 1;
    return (a->added > b->added) - (a->added < b->added);
}

/* The moves that take `removed` away, if it is a node, and give one parent. */
static Status list_additions(Task *task, const Objective *objective, const Family *family,
                             Node removed, MoveList *moves) {
    const Knowledge *knowledge = objective->knowledge;
    Node child = family->child, count = knowledge->required.names.count;
    NodeSet base;
    Score *scores;
    TRY(node_set_copy(task, &family->parents, &base));
    node_set_remove(&base, removed);
    ALLOC_RAW(task, scores, count);
    TRY(scorer_additions(task, objective->scorer, child, &base, scores));
    Score offset = objective_family_bonus(objective, child, &base) - family->score;
    for (Node added = 0; added < count && base.count < knowledge->max_parents; added++)
        if (knowledge_allows(knowledge, added, child) && !node_set_has(&family->parents, added))
            PUSH(task, moves,
                 (Move){scores[added] + offset + objective_bonus(objective, added, child), child,
                        removed, added});
    return STATUS_OK;
}

static Status list_removals(Task *task, const Objective *objective, const Family *family,
                            MoveList *moves) {
    Score *scores,
        offset = objective_family_bonus(objective, family->child, &family->parents) - family->score;
    ALLOC_RAW(task, scores, family->parents.count);
    TRY(scorer_removals(task, objective->scorer, family->child, &family->parents, scores));
    for (size_t i = 0; i < family->parents.count; i++) {
        Node removed = family->parents.items[i];
        if (knowledge_requires(objective->knowledge, removed, family->child))
            continue;
        Score gain = scores[i] + offset - objective_bonus(objective, removed, family->child);
        PUSH(task, moves, (Move){gain, family->child, removed, NODE_NONE});
        if (family->parents.count <= SWAPS_UP_TO_PARENTS)
            TRY(list_additions(task, objective, family, removed, moves));
    }
    return STATUS_OK;
}

typedef struct {
    const Families *families;
    LIST(Family *) fresh;
} Exploration;

static Status explore_family(Task *task, void *context, size_t index) {
    const Exploration *exploration = context;
    const Objective *objective = exploration->families->objective;
    Family *family = exploration->fresh.items[index];
    MoveList moves = {0};
    TRY(list_additions(task, objective, family, NODE_NONE, &moves));
    TRY(list_removals(task, objective, family, &moves));
    if (moves.count == 0)
        return STATUS_OK;
    qsort(moves.items, moves.count, sizeof *moves.items, move_compare);
    family->moves.count = MIN(moves.count, family->moves.capacity);
    memcpy(family->moves.items, moves.items, family->moves.count * sizeof *moves.items);
    return STATUS_OK;
}

Status families_explore(Task *task, Families *families, const uint32_t *numbers, size_t count) {
    Exploration exploration = {families};
    for (size_t i = 0; i < count; i++) {
        Family *family = &families->list.items[numbers[i]];
        if (family->explored)
            continue;
        family->explored = true;
        RESERVE(task, &family->moves, families->moves_kept);
        PUSH(task, &exploration.fresh, family);
    }
    return task_parallel(task, exploration.fresh.count, explore_family, &exploration);
}
