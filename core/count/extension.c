#include "core/count/extension.h"

#include <string.h>

enum {
    /* With so few bit vectors, no part that is large enough to have a mask is worth listing. */
    FEW_VECTORS = 8,
    QUAD_BLOCK_ROWS = 1024,
    SHARE_ROWS = 2048, /* worth handing to another thread */
};

static Status place_slots(Task *task, Extender *extender) {
    const Counter *counter = extender->counter;
    const View *view = counter->view;
    ALLOC(task, extender->first_slots, view->names.count);
    ALLOC(task, extender->nodes, view->names.count);
    LIST(const uint64_t *) vectors = {0};
    for (Node node = 0; node < view->names.count; node++) {
        if (!counter->variables[node].states)
            continue;
        extender->nodes[extender->indexed++] = node;
        extender->first_slots[node] = vectors.count;
        for (uint32_t state = 0; state < slots_of(&view->variables[node]); state++)
            PUSH(task, &vectors, counter->variables[node].states[state]);
    }
    extender->vectors = vectors.items;
    size_t slot = extender->vector_count = vectors.count;
    extender->quad_count = round_up(view->names.count - extender->indexed, 4) / 4;
    for (Node node = 0, placed = extender->indexed; node < view->names.count; node++) {
        if (counter->variables[node].states)
            continue;
        extender->nodes[placed++] = node;
        extender->first_slots[node] = slot;
        slot += view->variables[node].state_count;
    }
    /* A histogram adds 0 to the slot after a variable's last, and a tally to whole sixteens. */
    extender->width = round_up(slot + 1, STRIP_BYTES);
    return STATUS_OK;
}

static Status fill_quads(Task *task, void *context, size_t block) {
    (void)task;
    const Extender *extender = context;
    const View *view = extender->counter->view;
    size_t first = block * QUAD_BLOCK_ROWS, rows = MIN(view->rows - first, QUAD_BLOCK_ROWS);
    size_t stride = extender->quad_count * sizeof(Quad);
    uint8_t *bytes = memset((uint8_t *)extender->quads + first * stride, 0, rows * stride);
    for (size_t i = extender->indexed; i < view->names.count; i++, bytes++) {
        const uint8_t *cells = view->variables[extender->nodes[i]].cells + first;
        for (size_t row = 0; row < rows; row++)
            bytes[row * stride] = cells[row];
    }
    return STATUS_OK;
}

Status extender_init(Task *task, Extender *extender, const Counter *counter) {
    size_t rows = counter->view->rows;
    *extender = (Extender){.counter = counter};
    TRY(place_slots(task, extender));
    if (extender->quad_count) {
        TRY(task_afford(task, (double)(rows * extender->quad_count * sizeof(Quad)),
                        "The index of these rows"));
        ALLOC_RAW(task, extender->quads, rows * extender->quad_count);
        TRY(task_parallel(task, rows / QUAD_BLOCK_ROWS + 1, fill_quads, extender));
    }
    if (extender->vector_count <= FEW_VECTORS)
        return STATUS_OK;
    return bands_new(task, extender->vectors, extender->vector_count, counter->words,
                     &extender->bands);
}

typedef struct {
    const Extender *extender;
    const Part *parts;
    size_t count, shares;
    uint64_t *counts;
} PartList;

static Status extend_share(Task *task, void *context, size_t share) {
    const PartList *list = context;
    size_t end = list->count * (share + 1) / list->shares;
    for (size_t i = list->count * share / list->shares; i < end; i++)
        TRY(extend_part(task, list->extender, &list->parts[i],
                        list->counts + i * list->extender->width));
    return STATUS_OK;
}

Status extend_parts(Task *task, const Extender *extender, const Part *parts, size_t count,
                    uint64_t *counts) {
    size_t rows = 0;
    for (size_t i = 0; task_threads(task) > 1 && i < count; i++)
        rows += parts[i].size;
    PartList list = {extender, parts, count, MIN(rows / SHARE_ROWS, count), counts};
    if (list.shares > 1)
        return task_parallel(task, list.shares, extend_share, &list);
    list.shares = 1;
    TRY(extend_share(task, &list, 0));
    return task_poll(task);
}

/* The parts from `first` to `end` make up one coarse cell. */
typedef struct {
    size_t first, end, largest;
} Group;

static bool start_alike(const uint8_t *a, const uint8_t *b, size_t depth) {
    while (depth > 0 && a[depth - 1] == b[depth - 1])
        depth--;
    return depth == 0;
}

static Group group_from(const Partition *partition, size_t depth, size_t first) {
    const uint8_t *states = partition->states + first * partition->width;
    Group group = {first, first + 1, first};
    for (; group.end < partition->count &&
           start_alike(states, partition->states + group.end * partition->width, depth);
         group.end++)
        if (partition->parts[group.end].size > partition->parts[group.largest].size)
            group.largest = group.end;
    return group;
}

static Status extend_group(Task *task, const Extender *extender, const Part *parts, Group group,
                           const uint64_t *whole, uint64_t *counts) {
    size_t width = extender->width;
    uint64_t *rest = counts + group.largest * width;
    memcpy(rest, whole, width * sizeof *rest);
    for (size_t other = group.first; other < group.end; other++) {
        if (other == group.largest)
            continue;
        uint64_t *own = counts + other * width;
        TRY(extend_part(task, extender, &parts[other], own));
        for (size_t slot = 0; slot < width; slot++)
            rest[slot] -= own[slot];
    }
    return STATUS_OK;
}

Status extend_refinement(Task *task, const Extender *extender, const Partition *partition,
                         size_t depth, const uint64_t *coarse, uint64_t *counts) {
    for (size_t first = 0; first < partition->count; coarse += extender->width) {
        Group group = group_from(partition, depth, first);
        TRY(extend_group(task, extender, partition->parts, group, coarse, counts));
        first = group.end;
    }
    return STATUS_OK;
}
