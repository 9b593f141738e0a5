#include "core/table/batches.h"

#include "core/table/owned.h"

enum {
    LONGEST_RUN = 128,
    STEP_MAX_ROWS = 15,
    STEP_AUTHORS = 16,
};

/* A batch in full, and then its steps: batches with the next numbers. */
struct BatchRun {
    uint64_t number;
    size_t first_step;
    uint32_t first, rows, time;
    uint32_t author; /* its number among the log's authors plus one, or 0 */
};

struct BatchStep {
    uint8_t delay;      /* since the batch before */
    uint8_t rows : 4;   /* 0 once they are all dropped */
    uint8_t author : 4; /* the bits in which it differs from the run's */
};

static const char *author_name(const BatchLog *log, uint32_t author) {
    return author ? log->authors.keys.items[author - 1].data : NULL;
}

static Batch run_start(const BatchLog *log, size_t index) {
    if (index == log->runs.count)
        return (Batch){.first = log->rows, .run = index};
    const BatchRun *run = &log->runs.items[index];
    return (Batch){run->number, run->first,     run->rows, run->time, author_name(log, run->author),
                   index,       run->first_step};
}

/* A batch's `step` is the one after it. The result may be one whose rows were dropped. */
static Batch follow(const BatchLog *log, Batch batch) {
    const BatchRun *run = &log->runs.items[batch.run];
    if (batch.step == (batch.run + 1 < log->runs.count ? run[1].first_step : log->steps.count))
        return run_start(log, batch.run + 1);
    BatchStep step = log->steps.items[batch.step];
    return (Batch){batch.number + 1,
                   batch.first + batch.rows,
                   step.rows,
                   batch.time + step.delay,
                   author_name(log, run->author ^ step.author),
                   batch.run,
                   batch.step + 1};
}

/* From `batch` on, the first with rows that has at least this number and ends past this row. */
static Batch walk(const BatchLog *log, Batch batch, uint64_t number, size_t row) {
    while (batch.run < log->runs.count &&
           (!batch.rows || batch.number < number || batch.first + batch.rows <= row))
        batch = follow(log, batch);
    return batch;
}

static Batch search(const BatchLog *log, uint64_t number, size_t row) {
    size_t low = 0;
    for (size_t high = log->runs.count; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        const BatchRun *run = &log->runs.items[middle];
        *(run->number <= number || run->first <= row ? &low : &high) = middle;
    }
    return walk(log, run_start(log, low), number, row);
}

Batch batches_at_row(const BatchLog *log, size_t row) {
    return search(log, 0, row);
}

Batch batches_from(const BatchLog *log, uint64_t number) {
    return search(log, number, 0);
}

Batch batches_next(const BatchLog *log, Batch batch) {
    return walk(log, follow(log, batch), 0, 0);
}

/* Takes the last batch off, and returns its rows. */
static size_t pop(BatchLog *log) {
    const BatchRun *run = &log->runs.items[log->runs.count - 1];
    size_t rows = log->steps.count > run->first_step ? log->steps.items[--log->steps.count].rows
                                                     : log->runs.items[--log->runs.count].rows;
    log->rows -= rows;
    return rows;
}

static bool fits_step(const BatchLog *log, Batch batch, uint32_t author) {
    if (!log->runs.count)
        return false;
    const BatchRun *run = &log->runs.items[log->runs.count - 1];
    return batch.number == log->last_number + 1 && batch.rows <= STEP_MAX_ROWS &&
           batch.time - log->last_time <= UINT8_MAX && (author ^ run->author) < STEP_AUTHORS &&
           log->steps.count - run->first_step < LONGEST_RUN;
}

Status batches_add(Task *task, BatchLog *log, Batch batch) {
    Task lasting = task_using(task, &log->arena);
    uint32_t author = 0;
    if (batch.author) {
        TRY(interner_add(&lasting, &log->authors, bytes_of(batch.author), &author));
        author++;
    }
    if (log->runs.count && batch.number == log->last_number)
        batch.rows += pop(log);
    if (fits_step(log, batch, author)) {
        uint32_t other = author ^ log->runs.items[log->runs.count - 1].author;
        OWNED_PUSH(task, &log->steps,
                   (BatchStep){(uint8_t)(batch.time - log->last_time), batch.rows & STEP_MAX_ROWS,
                               other % STEP_AUTHORS});
    } else {
        OWNED_PUSH(task, &log->runs,
                   (BatchRun){batch.number, log->steps.count, (uint32_t)log->rows,
                              (uint32_t)batch.rows, batch.time, author});
    }
    log->rows += batch.rows;
    log->last_number = batch.number;
    log->last_time = batch.time;
    return STATUS_OK;
}

void batches_renumber(BatchLog *log, uint64_t offset) {
    for (size_t i = 0; i < log->runs.count; i++)
        log->runs.items[i].number += offset;
    log->last_number += offset;
}

void batches_drop_row(BatchLog *log, size_t row) {
    Batch batch = batches_at_row(log, row);
    if (batch.step == log->runs.items[batch.run].first_step)
        log->runs.items[batch.run].rows--;
    else
        log->steps.items[batch.step - 1].rows--;
    for (size_t later = batch.run + 1; later < log->runs.count; later++)
        log->runs.items[later].first--;
    log->rows--;
}

size_t batches_bytes(const BatchLog *log) {
    return OWNED_BYTES(log->runs) + OWNED_BYTES(log->steps) + log->arena.bytes;
}

void batches_free(BatchLog *log) {
    OWNED_FREE(log->runs);
    OWNED_FREE(log->steps);
    arena_free(&log->arena);
    *log = (BatchLog){0};
}
