/* The rows on which a challenger is sought. */
#include "core/decide/challenge.h"

enum {
    BLOCK_ROWS = 1 << 14
};

/* A view of CHALLENGE_ROWS rows in the making. */
typedef struct {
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
    uint8_t *cells = sample->cells + (size_t)node * CHALLENGE_ROWS;
    uint64_t *bits = sample->intervened + (size_t)node * (CHALLENGE_ROWS / 64);
    to->cells = cells;
    for (size_t i = first; i < end; i++) {
        cells[i] = from->cells[sample->rows[i] - offset];
        to->missing += cells[i] == VIEW_MISSING;
        if (variable_intervened(from, sample->rows[i] - offset)) {
            bits[i / 64] |= (uint64_t)1 << i % 64;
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
    size_t cells = (size_t)shape->names.count * CHALLENGE_ROWS;
    TRY(task_afford(task, (double)cells, "the rows for a check"));
    *sample = (Sample){0};
    ALLOC_RAW(task, sample->rows, CHALLENGE_ROWS);
    ALLOC_RAW(task, sample->weights, CHALLENGE_ROWS);
    ALLOC_RAW(task, sample->variables, shape->names.count);
    ALLOC_RAW(task, sample->cells, cells);
    ALLOC(task, sample->intervened, cells / 64);
    for (Node node = 0; node < shape->names.count; node++)
        sample->variables[node] =
            (Variable){shape->variables[node].state_count, shape->variables[node].states,
                       shape->variables[node].cuts};
    Random random = random_new(0, prefix);
    for (size_t i = 0; i < CHALLENGE_ROWS; i++) {
        size_t low = i * prefix / CHALLENGE_ROWS, high = (i + 1) * prefix / CHALLENGE_ROWS;
        sample->rows[i] = low + random_below(&random, high - low);
    }
    return STATUS_OK;
}

Status challenge_rows(Task *task, RowSource source, Names names, size_t prefix, View *view) {
    if (prefix <= CHALLENGE_ROWS)
        return source.read(task, source.context, &names, 0, prefix, view);
    Sample sample;
    TRY(source.read(task, source.context, &names, 0, 0, view));
    TRY(sample_init(task, view, prefix, &sample));
    for (size_t first = 0, end = 0; first < CHALLENGE_ROWS; first = end) {
        while (end < CHALLENGE_ROWS && sample.rows[end] - sample.rows[first] < BLOCK_ROWS)
            end++;
        TRY(take_block(task, source, names, &sample, first, end));
    }
    *view = (View){names, sample.variables, CHALLENGE_ROWS, sample.weighted ? sample.weights : NULL,
                   sample.total};
    return STATUS_OK;
}
