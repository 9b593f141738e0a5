/* Workers' memory lasts for one case, so each answer is copied out to the caller's. */
#include <pthread.h>

#include "core/network/query.h"

typedef struct {
    const Mixture *mixture;
    const Query *queries;
    const QueryOptions *options;
    Answer *answers;
    Arena *home;
    pthread_mutex_t home_mutex;
} Batch;

/* Points `pointer`, unless it is NULL, at a copy of its `count` items in the task's arena. */
#define KEEP(task, pointer, count)                                                                 \
    do {                                                                                           \
        if (pointer)                                                                               \
            ALLOC_COPY(task, pointer, pointer, count);                                             \
    } while (0)

static Status nodes_keep(Task *task, NodeSet *nodes) {
    KEEP(task, nodes->items, nodes->count);
    nodes->capacity = nodes->count;
    return STATUS_OK;
}

static Status answer_keep(Task *task, Answer *answer, size_t targets, size_t variables) {
    KEEP(task, answer->estimate.probabilities, answer->estimate.cells);
    KEEP(task, answer->estimate.squares, answer->estimate.cells);
    KEEP(task, answer->lower, answer->estimate.cells);
    KEEP(task, answer->upper, answer->estimate.cells);
    KEEP(task, answer->explanation.states, variables);
    KEEP(task, answer->no_bearing_on, targets);
    for (size_t i = 0; answer->no_bearing_on && i < targets; i++)
        TRY(nodes_keep(task, &answer->no_bearing_on[i]));
    return nodes_keep(task, &answer->no_bearing);
}

static Status answer_case(Task *worker, void *context, size_t index) {
    Batch *batch = context;
    const Query *query = &batch->queries[index];
    Answer *answer = &batch->answers[index];
    Status status = query_answer(worker, batch->mixture, query, batch->options, answer);
    if (status != STATUS_OK) {
        error_prefix(worker->error, "cases[%zu]: ", index);
        return status;
    }
    Task keeper = task_using(worker, batch->home);
    pthread_mutex_lock(&batch->home_mutex);
    status = answer_keep(&keeper, answer, query->targets.nodes.count,
                         batch->mixture->items[0].network.names.count);
    pthread_mutex_unlock(&batch->home_mutex);
    return status;
}

Status query_answer_all(Task *task, const Mixture *mixture, const Query *queries, size_t count,
                        const QueryOptions *options, Answer *answers) {
    Batch batch = {mixture, queries, options, answers, task->arena, PTHREAD_MUTEX_INITIALIZER};
    return task_parallel(task, count, answer_case, &batch);
}
