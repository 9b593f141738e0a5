#include "core/learn/ranking.h"

uint32_t class_size_of(const DagCount *count) {
    return count->saturated < CLASS_SIZE_CAP ? (uint32_t)count->saturated : CLASS_SIZE_CAP;
}

Status class_size(Task *task, const Knowledge *knowledge, const Graph *dag, uint32_t *size) {
    ArenaMark mark = arena_mark(task->arena);
    Graph pog;
    DagCount count;
    TRY(knowledge_pog(task, knowledge, dag, &pog));
    TRY(dags_count(task, &pog, &count));
    *size = class_size_of(&count);
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
