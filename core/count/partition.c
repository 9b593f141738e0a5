#include "core/count/partition.h"

#include <string.h>

enum {
    PACKED_STATES = 4,
    PACKED_ROWS = UINT16_MAX,
    SORTED_FROM_CELLS = 2000, /* from here, masks are seldom worth starting with */
    MOST_KEYS = 1 << 16,
};

/* Whether a part of `size` rows is cheaper to split as a list than as a mask. */
static bool part_is_sparse(const Counter *counter, size_t size) {
    return 2 * size < counter->words * (1 + counter->weight_bit_count / 2);
}

/* What the depth-first walk needs for one variable. */
typedef struct {
    const uint64_t *const *vectors;
    uint64_t *mask; /* for the part being visited; taken when first needed */
} Level;

typedef struct {
    Task *task;
    const Counter *counter;
    const Node *nodes;
    Level *levels;
    Digit *digits;
    uint8_t *path;          /* the states of the part being visited */
    uint32_t *keys, *ranks; /* room for the list being sorted */
    PartitionKeeps keeps;
    Partition *partition;
} Splitter;

static void emit(Splitter *splitter, Part part) {
    Partition *partition = splitter->partition;
    memcpy(partition->states + partition->count * partition->width, splitter->path,
           partition->width);
    partition->parts[partition->count++] = part;
}

static uint64_t rows_weigh(const Counter *counter, const uint32_t *rows, size_t size) {
    if (!counter->weight_bit_count)
        return size;
    uint64_t total = 0;
    for (size_t i = 0; i < size; i++)
        total += counter_weight(counter, rows[i]);
    return total;
}

static uint16_t take_place(uint64_t *counters, uint32_t key) {
    uint16_t place = (uint16_t)(*counters >> 16 * key);
    *counters += UINT64_C(1) << 16 * key;
    return place;
}

/* The usual case, with the four states' counters side by side in one register. */
static void sort_packed(const uint32_t *rows, const uint32_t *keys, size_t size, uint32_t states,
                        uint32_t *ends, uint32_t *sorted) {
    uint64_t runs = 0;
    for (size_t i = 0; i < size; i++)
        runs += UINT64_C(1) << 16 * keys[i];
    uint64_t next = runs * 0x0001000100010000; /* each counter sums the runs before it */
    size_t i = 0;
    for (; i + BATCH_ROWS <= size; i += BATCH_ROWS) {
        uint32_t batch[BATCH_ROWS];
        uint32_t batch_keys[BATCH_ROWS];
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

/* A counting sort by the splitter's keys, which are below `bound`. */
static void sort_rows(const Splitter *splitter, const uint32_t *rows, size_t size, uint32_t bound,
                      uint32_t *ends, uint32_t *sorted) {
    const uint32_t *keys = splitter->keys;
    uint32_t *ranks = splitter->ranks;
    if (bound <= PACKED_STATES && size <= PACKED_ROWS) {
        sort_packed(rows, keys, size, bound, ends, sorted);
        return;
    }
    memset(ends, 0, bound * sizeof *ends);
    size_t whole = size - size % BATCH_ROWS;
    uint32_t batch[BATCH_ROWS];
    for (size_t i = 0; i < whole; i += BATCH_ROWS) {
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) batch[j] = keys[i + j];
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) ranks[i + j] = ++ends[batch[j]];
    }
    for (size_t i = whole; i < size; i++)
        ranks[i] = ++ends[keys[i]];
    for (uint32_t key = 1; key < bound; key++)
        ends[key] += ends[key - 1];
    for (size_t i = 0; i < size; i++)
        ranks[i] = ends[keys[i]] - ranks[i];
    for (size_t i = 0; i < whole; i += BATCH_ROWS) {
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) batch[j] = ranks[i + j];
        UNROLL for (size_t j = 0; j < BATCH_ROWS; j++) sorted[batch[j]] = rows[i + j];
    }
    for (size_t i = whole; i < size; i++)
        sorted[ranks[i]] = rows[i];
}

/* As many variables from `depth` on as one sort of `size` rows should take: at least one. */
static Digits digits_from(const Splitter *splitter, size_t depth, size_t size) {
    Digits digits = {splitter->digits + depth, 1, splitter->digits[depth].base};
    while (depth + digits.count < splitter->partition->width &&
           (size_t)digits.size * digits.items[digits.count].base <= MIN(size, MOST_KEYS))
        digits.size *= digits.items[digits.count++].base;
    return digits;
}

/* Rows in one buffer, with room to sort them into the same stretch of another, and room for the
 * ends of the runs of that sort and all that follow. */
typedef struct {
    uint32_t *rows, *other, *ends;
    size_t size;
} Run;

static void split_run(Splitter *splitter, size_t depth, Run run);

/* Visits the runs that a sort by the digits has left in run.other. */
static void split_sorted(Splitter *splitter, size_t depth, const Digits *digits, Run run) {
    uint8_t *states = splitter->path + depth;
    memset(states, 0, digits->count);
    for (uint32_t key = 0, start = 0; start < run.size; start = run.ends[key++]) {
        if (run.ends[key] > start)
            split_run(splitter, depth + digits->count,
                      (Run){run.other + start, run.rows + start, run.ends + digits->size,
                            run.ends[key] - start});
        for (size_t i = digits->count; i-- > 0 && ++states[i] == digits->items[i].base;)
            states[i] = 0;
    }
}

static void split_run(Splitter *splitter, size_t depth, Run run) {
    size_t width = splitter->partition->width;
    for (; run.size == 1 && depth < width; depth++)
        splitter->path[depth] = splitter->digits[depth].cells[run.rows[0]];
    if (depth == width) {
        uint64_t weight = rows_weigh(splitter->counter, run.rows, run.size);
        emit(splitter, (Part){weight, run.size, .rows = run.rows});
        return;
    }
    Digits digits = digits_from(splitter, depth, run.size);
    uint32_t *restrict keys = splitter->keys;
    for (size_t i = 0; i < run.size; i++)
        keys[i] = digits.items->cells[run.rows[i]];
    for (const Digit *digit = digits.items + 1; digit < digits.items + digits.count; digit++)
        for (size_t i = 0; i < run.size; i++)
            keys[i] = keys[i] * digit->base + digit->cells[run.rows[i]];
    sort_rows(splitter, run.rows, run.size, digits.size, run.ends, run.other);
    split_sorted(splitter, depth, &digits, run);
}

/* Reading whole columns is far quicker than looking up listed rows. Those outside the mask are
 * sorted to the end. */
static void split_columns(Splitter *splitter, const uint64_t *mask, Run run) {
    size_t rows = splitter->counter->view->rows;
    Digits digits = digits_from(splitter, 0, run.size);
    mask_locate(splitter->counter, mask, &digits, 0, rows, splitter->keys);
    for (uint32_t row = 0; row < rows; row++)
        run.rows[row] = row;
    sort_rows(splitter, run.rows, rows, digits.size + 1, run.ends, run.other);
    split_sorted(splitter, 0, &digits, run);
}

static Status split_as_list(Splitter *splitter, size_t depth, const uint64_t *mask, size_t size) {
    Task *task = splitter->task;
    const View *view = splitter->counter->view;
    size_t left = splitter->partition->width - depth;
    bool whole = left && depth == 0 && size > view->rows / 2;
    size_t room = whole ? round_up(view->rows, 64) : size + LIST_SLACK;
    Run run = {.size = size};
    ALLOC_RAW(task, run.rows, left ? 2 * room : room);
    run.other = run.rows + room;
    ArenaMark mark = arena_mark(task->arena);
    ALLOC_RAW(task, splitter->keys, left ? 2 * room : 0);
    splitter->ranks = splitter->keys + (left ? room : 0);
    ALLOC_RAW(task, run.ends, left * (MIN(size, MOST_KEYS) + VIEW_MAX_STATES));
    if (whole) {
        split_columns(splitter, mask, run);
    } else {
        mask_list(splitter->counter, mask, run.rows);
        split_run(splitter, depth, run);
    }
    arena_rewind(task->arena, mark);
    return left ? task_poll(task) : STATUS_OK;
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
    for (uint32_t state = 0; state < splitter->digits[depth].base; state++) {
        splitter->path[depth] = (uint8_t)state;
        if (counts[state])
            emit(splitter, (Part){.count = counts[state]});
    }
    return STATUS_OK;
}

static Status split_mask(Splitter *splitter, size_t depth, const uint64_t *mask, size_t size) {
    const Counter *counter = splitter->counter;
    size_t width = splitter->partition->width;
    Level *level = &splitter->levels[depth];
    if (depth + 1 == width && splitter->keeps == KEEP_COUNTS)
        return emit_counts(splitter, depth, mask, size);
    bool sparse = part_is_sparse(counter, size);
    if (depth == width && !sparse)
        return emit_mask(splitter, mask, size);
    if (depth == width || sparse)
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
    ALLOC_RAW(task, splitter.digits, count);
    bool sorts = cells >= SORTED_FROM_CELLS;
    for (size_t i = 0; i < count; i++) {
        const Variable *variable = &counter->view->variables[nodes[i]];
        splitter.digits[i] = (Digit){variable->cells, variable->state_count};
        splitter.levels[i].vectors = counter->variables[nodes[i]].states;
        sorts |= !splitter.levels[i].vectors;
    }
    if (!all.size)
        return STATUS_OK;
    return sorts ? split_as_list(&splitter, 0, all.mask, all.size)
                 : split_mask(&splitter, 0, all.mask, all.size);
}
