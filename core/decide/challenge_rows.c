/* The rows on which a challenger is sought. */
#include "core/base/bits.h"
#include "core/decide/challenge.h"
#include "core/learn/completion.h"

enum {
    BLOCK_ROWS = 1 << 14
};

/* A view in the making. */
typedef struct {
    size_t size;  /* a multiple of 64 */
    size_t *rows; /* of the source, rising */
    Variable *variables;
    uint8_t *cells;
    uint64_t *intervened, *weights;
    uint64_t total;
    bool weighted;
} Sample;

static void take_cells(Sample *sample, Node node, const Variable *from, size_t offset, size_t first,
                       size_t end) {
    Variable *to = &sample->variables[node];
    uint8_t *cells = sample->cells + (size_t)node * sample->size;
    uint64_t *bits = sample->intervened + (size_t)node * (sample->size / 64);
    to->cells = cells;
    for (size_t i = first; i < end; i++) {
        cells[i] = from->cells[sample->rows[i] - offset];
        to->missing += cells[i] == VIEW_MISSING;
        if (variable_intervened(from, sample->rows[i] - offset)) {
            bit_set(bits, i);
            to->intervened = bits;
        }
    }
}

/* Takes the sample's rows from `first` up to `end`, in one read. */
static Status take_block(Task *task, RowSource source, Names names, Sample *sample, size_t first,
                         size_t end) {
    ArenaMark mark = arena_mark(task->arena);
    size_t offset = sample->rows[first];
    View block;
    TRY(task_poll(task));
    TRY(source.read(task, source.context, &names, offset, sample->rows[end - 1] - offset + 1,
                    &block));
    for (Node node = 0; node < names.count; node++)
        take_cells(sample, node, &block.variables[node], offset, first, end);
    for (size_t i = first; i < end; i++)
        sample->total += sample->weights[i] = view_weight(&block, sample->rows[i] - offset);
    sample->weighted = sample->weighted || block.weights;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

static Status sample_init(Task *task, const View *shape, size_t prefix, Sample *sample) {
    size_t cells = (size_t)shape->names.count * sample->size;
    TRY(task_afford(task, (double)cells, "the rows for a check"));
    ALLOC_RAW(task, sample->rows, sample->size);
    ALLOC_RAW(task, sample->weights, sample->size);
    ALLOC_RAW(task, sample->variables, shape->names.count);
    ALLOC_RAW(task, sample->cells, cells);
    ALLOC(task, sample->intervened, cells / 64);
    for (Node node = 0; node < shape->names.count; node++)
        sample->variables[node] =
            (Variable){shape->variables[node].state_count, shape->variables[node].states,
                       shape->variables[node].cuts};
    Random random = random_new(0, prefix);
    for (size_t i = 0; i < sample->size; i++) {
        size_t low = i * prefix / sample->size, high = (i + 1) * prefix / sample->size;
        sample->rows[i] = low + random_below(&random, high - low);
    }
    return STATUS_OK;
}

static Status sample_rows(Task *task, RowSource source, Names names, size_t prefix, size_t size,
                          View *view) {
    if (prefix <= size)
        return source.read(task, source.context, &names, 0, prefix, view);
    Sample sample = {size};
    TRY(source.read(task, source.context, &names, 0, 0, view));
    TRY(sample_init(task, view, prefix, &sample));
    for (size_t first = 0, end = 0; first < size; first = end) {
        while (end < size && sample.rows[end] - sample.rows[first] < BLOCK_ROWS)
            end++;
        TRY(take_block(task, source, names, &sample, first, end));
    }
    *view = (View){names, sample.variables, size, sample.weighted ? sample.weights : NULL,
                   sample.total};
    return STATUS_OK;
}

Status challenge_rows(Task *task, RowSource source, Names names, size_t prefix, View *view) {
    ArenaMark mark = arena_mark(task->arena);
    TRY(sample_rows(task, source, names, prefix, CHALLENGE_ROWS, view));
    if (view->rows <= CHALLENGE_GAPPED_ROWS || !view_has_missing(view))
        return STATUS_OK;
    arena_rewind(task->arena, mark);
    return sample_rows(task, source, names, prefix, CHALLENGE_GAPPED_ROWS, view);
}
