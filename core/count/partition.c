#include "core/count/partition.h"

#include <string.h>

enum {
    PACKED_STATES = 4,
    PACKED_ROWS = UINT16_MAX
};

/* Whether a part of `size` rows is cheaper to split as a list than as a mask. */
static bool part_is_sparse(const Counter *counter, size_t size) {
    return 2 * size < counter->words * (1 + counter->weight_bit_count / 2);
}

/* What the depth-first walk needs for one variable. */
typedef struct {
    const Variable *variable;
    const uint64_t *const *vectors;
    uint64_t *mask; /* for the part being visited; taken when first needed */
    uint32_t *ends; /* of each state's run in a sorted list */
} Level;

typedef struct {
    Task *task;
    const Counter *counter;
    const Node *nodes;
    Level *levels;
    uint8_t *path; /* the states of the part being visited */
    uint8_t *keys; /* room for the list being sorted */
    PartitionKeeps keeps;
    Partition *partition;
} Splitter;

static void emit(Splitter *splitter, Part part) {
    Partition *partition = splitter->partition;
    memcpy(partition->states + partition->count * partition->width, splitter->path,
           partition->width);
    partition->parts[partition->count++] = part;
}

static uint64_t rows_weigh(const View *view, const uint32_t *rows, size_t size) {
    if (!view->weights)
        return size;
    uint64_t total = 0;
    for (size_t i = 0; i < size; i++)
        total += view->weights[rows[i]];
    return total;
}

static uint16_t take_place(uint64_t *counters, uint8_t key) {
    uint16_t place = (uint16_t)(*counters >> 16 * key);
    *counters += UINT64_C(1) << 16 * key;
    return place;
}

/* The usual case, with the four states' counters side by side in one register. */
static void sort_packed(const uint32_t *rows, const uint8_t *keys, size_t size, uint32_t states,
                        uint32_t *ends, uint32_t *sorted) {
    uint64_t runs = 0;
    for (size_t i = 0; i < size; i++)
        runs += UINT64_C(1) << 16 * keys[i];
    uint64_t next = runs * 0x0001000100010000; /* each counter sums the runs before it */
    size_t i = 0;
    for (; i + BATCH_ROWS <= size; i += BATCH_ROWS) {
        uint32_t batch[BATCH_ROWS];
        uint8_t batch_keys[BATCH_ROWS];
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) {
            batch[j] = rows[i + j];
            batch_keys[j] = keys[i + j];
        }
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) sorted[take_place(&next, batch_keys[j])] =
            batch[j];
    }
    for (; i < size; i++)
        sorted[take_place(&next, keys[i])] = rows[i];
    for (uint32_t state = 0; state < states; state++)
        ends[state] = (uint16_t)(next >> 16 * state);
}

/* A counting sort. The rows' states are looked up once, into `keys`. */
static void sort_rows(const Level *level, const uint32_t *rows, size_t size, uint8_t *keys,
                      uint32_t *sorted) {
    const uint8_t *cells = level->variable->cells;
    uint32_t *ends = level->ends;
    uint32_t states = level->variable->state_count;
    for (size_t i = 0; i < size; i++)
        keys[i] = cells[rows[i]];
    if (states <= PACKED_STATES && size <= PACKED_ROWS) {
        sort_packed(rows, keys, size, states, ends, sorted);
        return;
    }
    memset(ends, 0, states * sizeof *ends);
    for (size_t i = 0; i < size; i++)
        ends[keys[i]]++;
    for (uint32_t state = 0, start = 0; state < states; state++) {
        uint32_t run = ends[state];
        ends[state] = start;
        start += run;
    }
    for (size_t i = 0; i < size; i++)
        sorted[ends[keys[i]]++] = rows[i];
}

/* Each level sorts from one buffer into the same stretch of the other. */
static void split_rows(Splitter *splitter, size_t depth, uint32_t *rows, uint32_t *other,
                       size_t size) {
    size_t width = splitter->partition->width;
    for (; size == 1 && depth < width; depth++)
        splitter->path[depth] = splitter->levels[depth].variable->cells[rows[0]];
    if (depth == width) {
        emit(splitter, (Part){rows_weigh(splitter->counter->view, rows, size), size, .rows = rows});
        return;
    }
    const Level *level = &splitter->levels[depth];
    sort_rows(level, rows, size, splitter->keys, other);
    for (uint32_t state = 0, start = 0; start < size; start = level->ends[state++]) {
        splitter->path[depth] = (uint8_t)state;
        if (level->ends[state] > start)
            split_rows(splitter, depth + 1, other + start, rows + start,
                       level->ends[state] - start);
    }
}

static Status split_as_list(Splitter *splitter, size_t depth, const uint64_t *mask, size_t size) {
    uint32_t *rows;
    ALLOC_RAW(splitter->task, rows,
              (depth < splitter->partition->width ? 2 * size : size) + LIST_SLACK);
    ArenaMark mark = arena_mark(splitter->task->arena);
    ALLOC_RAW(splitter->task, splitter->keys, size);
    mask_list(splitter->counter, mask, rows);
    split_rows(splitter, depth, rows, rows + size, size);
    arena_rewind(splitter->task->arena, mark);
    return task_poll(splitter->task);
}

static Status emit_mask(Splitter *splitter, const uint64_t *mask, size_t size) {
    size_t width = splitter->partition->width;
    if (width)
        splitter->levels[width - 1].mask = NULL; /* the part keeps it */
    emit(splitter, (Part){mask_weigh(splitter->counter, mask, size), size, .mask = mask});
    return STATUS_OK;
}

static Status emit_counts(Splitter *splitter, size_t depth, const uint64_t *mask, size_t size) {
    uint64_t counts[INDEX_MAX_STATES] = {0};
    Part part = {mask_weigh(splitter->counter, mask, size), size, .mask = mask};
    mask_count_states(splitter->counter, &part, splitter->nodes[depth], counts);
    for (uint8_t state = 0; state < splitter->levels[depth].variable->state_count; state++) {
        splitter->path[depth] = state;
        if (counts[state])
            emit(splitter, (Part){.count = counts[state]});
    }
    return STATUS_OK;
}

static Status split_mask(Splitter *splitter, size_t depth, const uint64_t *mask, size_t size) {
    const Counter *counter = splitter->counter;
    size_t width = splitter->partition->width;
    Level *level = &splitter->levels[depth];
    if (depth + 1 == width && splitter->keeps == KEEP_COUNTS && level->vectors)
        return emit_counts(splitter, depth, mask, size);
    bool sparse = part_is_sparse(counter, size);
    if (depth == width && !sparse)
        return emit_mask(splitter, mask, size);
    if (depth == width || sparse || !level->vectors)
        return split_as_list(splitter, depth, mask, size);
    for (uint8_t state = 0; size > 0; state++) {
        if (!level->mask)
            ALLOC_RAW(splitter->task, level->mask, counter->words);
        size_t met =
            counter->kernels->meet(mask, level->vectors[state], counter->words, level->mask);
        splitter->path[depth] = state;
        if (met)
            TRY(split_mask(splitter, depth + 1, level->mask, met));
        size -= met;
    }
    return STATUS_OK;
}

Status partition_new(Task *task, const Counter *counter, const Node *nodes, size_t count,
                     const RowFilter *filter, PartitionKeeps keeps, Partition *partition) {
    *partition = (Partition){.width = count};
    Part all;
    TRY(counter_select(task, counter, nodes, count, filter, &all));
    double cells = table_size(counter->view, nodes, count);
    double most = cells < (double)all.size ? cells : (double)all.size;
    TRY(task_afford(task, most * (double)(sizeof(Part) + count), "The cells of this table"));
    ALLOC_RAW(task, partition->parts, (size_t)most);
    ALLOC_RAW(task, partition->states, (size_t)most * count);
    Splitter splitter = {task, counter, nodes, .keeps = keeps, .partition = partition};
    ALLOC(task, splitter.levels, count + 1);
    ALLOC(task, splitter.path, count);
    for (size_t i = 0; i < count; i++) {
        Level *level = &splitter.levels[i];
        level->variable = &counter->view->variables[nodes[i]];
        level->vectors = counter->variables[nodes[i]].states;
        ALLOC_RAW(task, level->ends, level->variable->state_count);
    }
    return all.size ? split_mask(&splitter, 0, all.mask, all.size) : STATUS_OK;
}
