/* Each row is packed into words of 32 bits that compare as the row does. The rows are sorted by
 * their first words, then those that tie by their second, and so on. */
#include "core/count/distinct.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/list.h"
#include "core/base/random.h"

enum {
    PACK_BLOCK_ROWS = 4096,
    INSERTION_UP_TO = 48,
};

typedef struct {
    const uint32_t *rows;
    size_t count;
    Variable *variables; /* copies of the view's, whose cells are still all of them */
    uint8_t *cells;
} Picking;

static Status pick_cells(Task *task, void *context, size_t node) {
    (void)task;
    const Picking *picking = context;
    Variable *variable = &picking->variables[node];
    const uint8_t *all = variable->cells;
    const uint32_t *rows = picking->rows;
    uint8_t *restrict cells = picking->cells + node * picking->count;
    size_t count = picking->count, missing = 0;
    for (size_t i = 0; i < count; i++)
        cells[i] = all[rows[i]];
    for (size_t i = 0; variable->missing && i < count; i++)
        missing += cells[i] == VIEW_MISSING;
    variable->cells = cells;
    variable->missing = missing;
    return STATUS_OK;
}

static Status pick_interventions(Task *task, const Picking *picking, Variable *variable) {
    uint64_t *intervened;
    ALLOC(task, intervened, bit_words(picking->count));
    for (size_t i = 0; i < picking->count; i++)
        bit_put(intervened, i, variable_intervened(variable, picking->rows[i]));
    variable->intervened = intervened;
    return STATUS_OK;
}

Status view_pick_rows(Task *task, const View *view, const uint32_t *rows, const uint64_t *weights,
                      size_t count, View *picked) {
    Picking picking = {rows, count};
    ALLOC_RAW(task, picking.variables, view->names.count);
    ALLOC_RAW(task, picking.cells, view->names.count * count);
    for (Node node = 0; node < view->names.count; node++) {
        picking.variables[node] = view->variables[node];
        if (view->variables[node].intervened)
            TRY(pick_interventions(task, &picking, &picking.variables[node]));
    }
    *picked = (View){view->names, picking.variables, count, weights, weights ? 0 : count};
    for (size_t i = 0; weights && i < count; i++)
        picked->total += weights[i];
    return task_parallel(task, picked->names.count, pick_cells, &picking);
}

Status rows_repeat(Task *task, const uint64_t *counts, size_t rows, uint64_t total,
                   const uint32_t **repeated) {
    enum {
        AT_ONCE = 4 /* written whatever the count, to spare a branch that is hard to predict */
    };
    uint32_t *next;
    ALLOC_RAW(task, next, total + AT_ONCE);
    *repeated = next;
    for (uint32_t row = 0; row < rows; next += counts[row++]) {
        for (unsigned i = 0; i < AT_ONCE; i++)
            next[i] = row;
        for (uint64_t i = AT_ONCE; i < counts[row]; i++)
            next[i] = row;
    }
    return STATUS_OK;
}

typedef struct {
    const View *view;
    LIST(Node) ends;           /* of the variables in each word */
    uint32_t *words;           /* [word * rows + row] */
    uint64_t *entries, *spare; /* a row's present word above its number */
    bool *starts;              /* by entry: it differs from the one before */
    size_t count;              /* of entries */
} Sorter;

/* A missing cell is packed as one more state. */
static unsigned state_bits(const Variable *variable) {
    return 32 - (unsigned)__builtin_clz((variable->state_count - !variable->missing) % 256 | 1);
}

static Status plan_words(Task *task, Sorter *sorter) {
    unsigned used = 32;
    for (Node node = 0; node < sorter->view->names.count; node++) {
        const Variable *variable = &sorter->view->variables[node];
        unsigned bits = state_bits(variable) + (variable->intervened != NULL);
        if ((used += bits) > 32) {
            PUSH(task, &sorter->ends, node);
            used = bits;
        }
        sorter->ends.items[sorter->ends.count - 1]++;
    }
    return STATUS_OK;
}

static void pack_variable(const Variable *variable, size_t first, size_t end,
                          uint32_t *restrict words) {
    const uint8_t *cells = variable->cells;
    unsigned bits = state_bits(variable);
    uint8_t blank = (uint8_t)variable->state_count;
    for (size_t row = first; row < end; row++)
        words[row] = words[row] << bits | MIN(cells[row], blank);
    for (size_t row = first; variable->intervened && row < end; row++)
        words[row] = words[row] << 1 | bit_get(variable->intervened, row);
}

static Status pack_block(Task *task, void *context, size_t block) {
    (void)task;
    const Sorter *sorter = context;
    const View *view = sorter->view;
    size_t first = block * PACK_BLOCK_ROWS, end = MIN(first + PACK_BLOCK_ROWS, view->rows);
    for (size_t word = 0, node = 0; word < sorter->ends.count; word++) {
        uint32_t *words = sorter->words + word * view->rows;
        memset(words + first, 0, (end - first) * sizeof *words);
        for (; node < sorter->ends.items[word]; node++)
            pack_variable(&view->variables[node], first, end, words);
    }
    return STATUS_OK;
}

static void sort_by_insertion(uint64_t *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1] > entry; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void sort_by_byte(const uint64_t *from, size_t count, unsigned shift,
                         uint64_t *restrict to) {
    uint32_t places[256] = {0};
    for (size_t i = 0; i < count; i++)
        places[(uint8_t)(from[i] >> shift)]++;
    for (uint32_t byte = 0, start = 0; byte < 256; byte++) {
        start += places[byte];
        places[byte] = start - places[byte];
    }
    for (size_t i = 0; i < count; i++)
        to[places[(uint8_t)(from[i] >> shift)]++] = from[i];
}

/* `varying` has the bits in which any two of the words differ. */
static void sort_by_radix(uint64_t *entries, uint64_t *spare, size_t count, uint32_t varying) {
    uint64_t *from = entries, *to = spare;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctz(varying);
        sort_by_byte(from, count, 32 + shift, to);
        varying &= ~(0xFFU << shift);
        to = from;
        from = from == spare ? entries : spare;
    }
    if (from == spare)
        memcpy(entries, spare, count * sizeof *entries);
}

static void sort_ties(Sorter *sorter, const uint32_t *words, size_t first, size_t count) {
    uint64_t *entries = sorter->entries + first;
    uint32_t varying = 0, leader = words[(uint32_t)entries[0]];
    for (size_t i = 0; i < count; i++) {
        uint32_t row = (uint32_t)entries[i];
        varying |= words[row] ^ leader;
        entries[i] = (uint64_t)words[row] << 32 | row;
    }
    if (count <= INSERTION_UP_TO)
        sort_by_insertion(entries, count);
    else
        sort_by_radix(entries, sorter->spare, count, varying);
    for (size_t i = 1; i < count; i++)
        sorter->starts[first + i] = entries[i] >> 32 != entries[i - 1] >> 32;
}

static Status sorter_init(Task *task, Sorter *sorter, const View *view) {
    size_t rows = view->rows;
    *sorter = (Sorter){view};
    TRY(plan_words(task, sorter));
    TRY(task_afford(task, (double)rows * (double)(4 * sorter->ends.count + 17),
                    "Sorting these rows"));
    ALLOC_RAW(task, sorter->words, sorter->ends.count * rows);
    ALLOC_RAW(task, sorter->entries, rows);
    ALLOC_RAW(task, sorter->spare, rows);
    ALLOC(task, sorter->starts, rows + 1);
    for (size_t row = 0; row < rows; row++)
        if (view_weight(view, row))
            sorter->entries[sorter->count++] = row;
    sorter->starts[0] = sorter->starts[sorter->count] = true;
    return task_parallel(task, rows / PACK_BLOCK_ROWS + 1, pack_block, sorter);
}

/* Gives up once it has told more than `most` rows apart. */
static Status sort_rows(Task *task, Sorter *sorter, size_t most, size_t *distinct) {
    *distinct = sorter->count > 0;
    for (size_t word = 0; word < sorter->ends.count && *distinct <= most; word++) {
        for (size_t first = 0, end = 1; first < sorter->count; first = end++) {
            while (!sorter->starts[end])
                end++;
            if (end - first > 1)
                sort_ties(sorter, sorter->words + word * sorter->view->rows, first, end - first);
        }
        *distinct = 0;
        for (size_t i = 0; i < sorter->count; i++)
            *distinct += sorter->starts[i];
        TRY(task_poll(task));
    }
    return STATUS_OK;
}

/* Leaves the view as it is, if it has more than `most` distinct rows. */
static Status merge_rows(Task *task, size_t most, View *view) {
    SCOPED_ARENA scratch = {0};
    Task sorting = task_using(task, &scratch);
    Sorter sorter;
    size_t count;
    TRY(sorter_init(&sorting, &sorter, view));
    TRY(sort_rows(&sorting, &sorter, most, &count));
    if (count > most)
        return STATUS_OK;
    uint32_t *rows;
    uint64_t *weights;
    ALLOC_RAW(&sorting, rows, count);
    ALLOC(task, weights, count);
    for (size_t i = 0, seen = 0; i < sorter.count; i++) {
        seen += sorter.starts[i];
        rows[seen - 1] = (uint32_t)sorter.entries[i];
        weights[seen - 1] += view_weight(view, rows[seen - 1]);
    }
    return view_pick_rows(task, view, rows, weights, count, view);
}

Status view_distinct(Task *task, const View *view, View *distinct) {
    *distinct = *view;
    return merge_rows(task, SIZE_MAX, distinct);
}

Status view_merge_repeats(Task *task, const View *view, View *merged) {
    *merged = *view;
    return view->total ? merge_rows(task, view->rows / MERGED_FROM_COPIES, merged) : STATUS_OK;
}

Status view_lighten(Task *task, const View *distinct, uint64_t total, View *light) {
    uint64_t *weights, sum = 0;
    ALLOC_RAW(task, weights, distinct->rows);
    Random random = random_new(0, 0);
    for (size_t row = 0; row < distinct->rows; row++) {
        __uint128_t share = (__uint128_t)distinct->weights[row] * total;
        share += random_below(&random, distinct->total);
        sum += weights[row] = (uint64_t)(share / distinct->total);
    }
    *light = (View){distinct->names, distinct->variables, distinct->rows, weights, sum};
    return STATUS_OK;
}

Status view_thin(Task *task, const View *distinct, uint64_t rows, View *thin) {
    View light;
    const uint32_t *repeated;
    TRY(view_lighten(task, distinct, rows, &light));
    TRY(rows_repeat(task, light.weights, light.rows, light.total, &repeated));
    return view_pick_rows(task, distinct, repeated, NULL, light.total, thin);
}
