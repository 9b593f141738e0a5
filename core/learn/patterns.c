#include "core/learn/patterns.h"

#include <math.h>

#include "core/base/bits.h"
#include "core/learn/resample.h"

static Status shape_variable(Task *task, const View *view, Node node, Variable *shape,
                             uint64_t *filled) {
    static const char *const no_state[] = {""};
    const Variable *variable = &view->variables[node];
    *filled = 0;
    for (size_t row = 0; row < view->rows; row++)
        *filled += variable->cells[row] == VIEW_MISSING ? 0 : view_weight(view, row);
    *shape = *filled ? (Variable){variable->state_count, variable->states, variable->cuts}
                     : (Variable){1, no_state};
    return task_poll(task);
}

/* False if the row has no filled cell. */
static bool row_read(const View *view, size_t index, const uint64_t *filled, size_t width,
                     uint8_t *row) {
    uint32_t n = view->names.count;
    bool any = false;
    for (Node node = 0; node < n; node++) {
        uint8_t cell = view->variables[node].cells[index];
        any |= cell != VIEW_MISSING;
        row[node] = filled[node] ? cell : 0;
    }
    for (Node node = 0; n + node < width; node++)
        row[n + node] = variable_intervened(&view->variables[node], index);
    return any;
}

static Status read_rows(Task *task, const View *view, const uint64_t *filled, Patterns *patterns) {
    TRY(task_afford(task, (double)view->rows * (double)(patterns->width + sizeof(Pattern)),
                    "A copy of the distinct rows"));
    uint8_t *row;
    ALLOC_RAW(task, row, view->rows * patterns->width);
    ALLOC_RAW(task, patterns->all.items, view->rows);
    for (size_t index = 0; index < view->rows; index++, row += patterns->width)
        if (row_read(view, index, filled, patterns->width, row)) {
            patterns->all.items[patterns->all.count++] = (Pattern){row, view_weight(view, index)};
            patterns->shape.total += view_weight(view, index);
        }
    return task_poll(task);
}

Status patterns_of_view(Task *task, const View *view, Patterns *patterns) {
    uint32_t n = view->names.count;
    RowPool pool;
    TRY(row_pool_init(task, &pool, view));
    Variable *shapes;
    uint64_t *filled;
    ALLOC(task, shapes, n);
    ALLOC(task, filled, n);
    *patterns = (Patterns){{view->names, shapes}, .width = n, .weighted = view->weights != NULL};
    for (Node node = 0; node < n; node++) {
        TRY(shape_variable(task, &pool.distinct, node, &shapes[node], &filled[node]));
        if (view->variables[node].intervened)
            patterns->width = 2 * (size_t)n;
    }
    TRY(read_rows(task, &pool.distinct, filled, patterns));
    for (Node node = 0; node < n; node++)
        if (filled[node])
            patterns->most_missing = fmax(patterns->most_missing,
                                          1 - (double)filled[node] / (double)patterns->shape.total);
    return STATUS_OK;
}

typedef struct {
    const Patterns *patterns;
    const uint8_t **rows;
    size_t count, words;
    Variable *variables;
    uint8_t *cells;
    uint64_t *flags;
} Columns;

static Status fill_column(Task *task, void *context, size_t node) {
    (void)task;
    const Columns *columns = context;
    Variable *variable = &columns->variables[node];
    uint8_t *cells = columns->cells + node * columns->count;
    *variable = columns->patterns->shape.variables[node];
    variable->cells = cells;
    for (size_t row = 0; row < columns->count; row++)
        cells[row] = columns->rows[row][node];
    for (size_t row = 0; columns->flags && row < columns->count; row++)
        if (pattern_intervened(columns->patterns, columns->rows[row], (Node)node)) {
            bit_set(columns->flags + node * columns->words, row);
            variable->intervened = columns->flags + node * columns->words;
        }
    return STATUS_OK;
}

Status patterns_to_view(Task *task, const Patterns *patterns, const PatternRun *runs, size_t count,
                        View *view) {
    uint32_t n = patterns->shape.names.count;
    Columns columns = {patterns, .count = patterns->weighted ? 0 : patterns->shape.total};
    for (size_t i = 0; patterns->weighted && i < count; i++)
        columns.count += runs[i].count;
    columns.words = bit_words(columns.count);
    uint64_t *weights = NULL;
    if (patterns->weighted)
        ALLOC_RAW(task, weights, columns.count);
    if (patterns->width > n)
        ALLOC(task, columns.flags, n * columns.words);
    ALLOC_RAW(task, columns.rows, columns.count);
    ALLOC_RAW(task, columns.cells, n * columns.count);
    ALLOC_RAW(task, columns.variables, n);
    for (size_t i = 0, row = 0; i < count; i++)
        for (const Pattern *item = runs[i].items; item < runs[i].items + runs[i].count; item++) {
            if (weights)
                weights[row] = item->weight;
            for (uint64_t copies = weights ? 1 : item->weight; copies > 0; copies--)
                columns.rows[row++] = item->row;
        }
    *view = (View){patterns->shape.names, columns.variables, columns.count, weights,
                   patterns->shape.total};
    return task_parallel(task, n, fill_column, &columns);
}

Status patterns_condense(Task *task, const Patterns *patterns, View *view) {
    Patterns weighted = *patterns;
    weighted.weighted = true;
    return patterns_to_view(task, &weighted, &weighted.all, 1, view);
}

Status patterns_thin(Task *task, const Patterns *patterns, uint64_t rows, View *thin) {
    uint64_t total = patterns->shape.total;
    Patterns sample = {patterns->shape, patterns->width};
    sample.shape.total = 0;
    ALLOC_RAW(task, sample.all.items, patterns->all.count);
    Random random = random_new(0, 0);
    for (size_t i = 0; i < patterns->all.count; i++) {
        Pattern item = patterns->all.items[i];
        __uint128_t share = (__uint128_t)item.weight * rows + random_below(&random, total);
        sample.shape.total += item.weight = (uint64_t)(share / total);
        if (item.weight)
            sample.all.items[sample.all.count++] = item;
    }
    return patterns_to_view(task, &sample, &sample.all, 1, thin);
}
