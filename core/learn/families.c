#include "core/learn/families.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "core/graph/class_hash.h"

enum {
    MOST_COSTED_CELLS = 1 << 16
};

/* One child's families, by hash. */
struct Shelf {
    pthread_mutex_t mutex;
    Family **buckets;
    size_t bucket_count, count;
};

Status families_new(Task *task, const Objective *objective, ParentChoice choice,
                    Families **families) {
    Families *made;
    ALLOC(task, made, 1);
    *made = (Families){*objective, choice, objective_view(objective)->names.count,
                       .slots = task_threads(task)};
    ALLOC(task, made->shelves, made->n);
    ALLOC(task, made->arenas, made->slots);
    for (Node child = 0; child < made->n; child++)
        made->shelves[child] = (Shelf){.mutex = PTHREAD_MUTEX_INITIALIZER};
    *families = made;
    return STATUS_OK;
}

void families_free(Families *families) {
    for (unsigned slot = 0; families && slot < families->slots; slot++)
        arena_free(&families->arenas[slot]);
}

size_t families_bytes(const Families *families) {
    size_t bytes = 0;
    for (unsigned slot = 0; slot < families->slots; slot++)
        bytes += families->arenas[slot].bytes;
    return bytes;
}

static void shelf_link(Family **buckets, size_t bucket_count, Family *family) {
    Family **bucket = &buckets[family->hash & (bucket_count - 1)];
    family->next = *bucket;
    *bucket = family;
}

static Status shelf_grow(Task *keeper, Shelf *shelf) {
    size_t bucket_count = shelf->bucket_count ? 4 * shelf->bucket_count : 16;
    Family **buckets;
    ALLOC(keeper, buckets, bucket_count);
    for (size_t i = 0; i < shelf->bucket_count; i++)
        for (Family *family = shelf->buckets[i], *next; family; family = next) {
            next = family->next;
            shelf_link(buckets, bucket_count, family);
        }
    shelf->buckets = buckets;
    shelf->bucket_count = bucket_count;
    return STATUS_OK;
}

static Family *shelf_find(const Shelf *shelf, const Family *like) {
    Family *family = shelf->count ? shelf->buckets[like->hash & (shelf->bucket_count - 1)] : NULL;
    while (family &&
           (family->hash != like->hash || !node_set_equal(&family->parents, &like->parents)))
        family = family->next;
    return family;
}

static uint64_t cost_of(const View *view, Node child, const NodeSet *parents) {
    double cells =
        table_size(view, parents->items, parents->count) * view->variables[child].state_count;
    return (uint64_t)fmin(cells, fmin((double)view->total, MOST_COSTED_CELLS)) *
           (parents->count + 1);
}

static Status shelf_add(Task *task, Families *families, const Family *like, Family **family) {
    Task keeper = families_keeper(task, families);
    Shelf *shelf = &families->shelves[like->child];
    if (shelf->count == shelf->bucket_count)
        TRY(shelf_grow(&keeper, shelf));
    size_t words = bit_words(families->n), count = like->parents.count;
    Family *made = arena_take_zeroed(
        keeper.arena, 1, sizeof *made + words * sizeof(uint64_t) + count * sizeof(Node));
    NEED(task, made);
    *made = *like;
    made->cost = cost_of(objective_view(&families->objective), like->child, &like->parents);
    made->parents = (NodeSet){(Node *)(made->concerns + words), count, count};
    for (size_t i = 0; i < count; i++)
        family_concern(made, made->parents.items[i] = like->parents.items[i]);
    shelf_link(shelf->buckets, shelf->bucket_count, *family = made);
    shelf->count++;
    return STATUS_OK;
}

/* A family whose score is SCORE_NONE is only looked for. */
static Status shelve(Task *task, Families *families, const Family *like, Family **family) {
    Shelf *shelf = &families->shelves[like->child];
    pthread_mutex_lock(&shelf->mutex);
    *family = shelf_find(shelf, like);
    Status status =
        *family || like->score == SCORE_NONE ? STATUS_OK : shelf_add(task, families, like, family);
    pthread_mutex_unlock(&shelf->mutex);
    return status;
}

Status family_find(Task *task, Families *families, Node child, const NodeSet *parents,
                   const Score *score, Family **family) {
    uint64_t members = 0;
    for (size_t i = 0; i < parents->count; i++)
        members += class_member_hash(parents->items[i]);
    Family like = {score ? *score : SCORE_NONE, .hash = class_family_hash(child, members),
                   .parents = *parents, .child = child};
    TRY(shelve(task, families, &like, family));
    if (*family)
        return STATUS_OK;
    TRY(scorer_family(task, families->objective.scorer, child, parents, &like.score));
    like.score += objective_family_bonus(&families->objective, child, parents);
    return shelve(task, families, &like, family);
}

typedef struct {
    Families *families;
    const Graph *dag;
    Family **family;
} Reading;

static Status read_family(Task *task, void *context, size_t index) {
    const Reading *reading = context;
    const Knowledge *knowledge = reading->families->objective.knowledge;
    Node child = (Node)index;
    const NodeSet *wished = &reading->dag->parents[child];
    NodeSet parents = {0};
    TRY(node_set_copy(task, &knowledge->required.parents[child], &parents));
    for (size_t i = 0; i < wished->count && parents.count < knowledge->max_parents; i++)
        if (knowledge_allows(knowledge, wished->items[i], child))
            TRY(node_set_add(task, &parents, wished->items[i]));
    return family_find(task, reading->families, child, &parents, NULL, &reading->family[child]);
}

Status families_of_dag(Task *task, Families *families, const Graph *dag, Family **family) {
    return task_parallel(task, families->n, read_family, &(Reading){families, dag, family});
}

Status families_to_dag(Task *task, const Families *families, Family *const *family, Graph *dag) {
    TRY(graph_init(task, dag, objective_view(&families->objective)->names));
    for (Node child = 0; child < families->n; child++)
        for (size_t i = 0; i < family[child]->parents.count; i++)
            TRY(graph_set_link(task, dag, family[child]->parents.items[i], child, LINK_FORWARD));
    return STATUS_OK;
}
