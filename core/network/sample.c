#include "core/network/sample.h"

#include "core/format/csv_field.h"
#include "core/network/draw.h"

enum {
    SHORT_FIELD = 16,      /* one move copies a field up to this size */
    ROUND_BYTES = 4 << 20, /* of text that is made in parallel, then written in order */
};

/* A state as it is written, with the separator after it. */
typedef struct {
    char head[SHORT_FIELD];
    const char *text;
    size_t size;
} Field;

typedef struct {
    Drawer drawer;
    Field **fields; /* by variable and state */
    uint64_t seed, rows;
    size_t block_bytes; /* the most that a block's text can take */

    /* Of one round. */
    uint64_t first_block;
    char *text;
    size_t *sizes;
} Sampler;

static Status write_field(Task *task, Text *text, const char *value, bool last) {
    TRY(csv_field_write(task, text, bytes_of(value)));
    return text_append(task, text, bytes_of(last ? "\n" : ","));
}

static Status make_fields(Task *task, const Network *network, Sampler *sampler) {
    ALLOC(task, sampler->fields, network->names.count);
    sampler->block_bytes = SHORT_FIELD;
    for (Node v = 0; v < network->names.count; v++) {
        size_t longest = 0;
        ALLOC(task, sampler->fields[v], network_states(network, v));
        for (uint32_t state = 0; state < network_states(network, v); state++) {
            Text text = {0};
            Field *field = &sampler->fields[v][state];
            TRY(write_field(task, &text, network->variables[v].states[state],
                            v + 1 == network->names.count));
            *field = (Field){.text = text.items, .size = text.count};
            memcpy(field->head, text.items, text.count < SHORT_FIELD ? text.count : SHORT_FIELD);
            longest = text.count > longest ? text.count : longest;
        }
        sampler->block_bytes += longest * BLOCK_ROWS;
    }
    return task_afford(task, (double)sampler->block_bytes, "A block of rows with states this long");
}

static char *write_row(Field *const *fields, uint32_t count, const uint8_t *cells, char *at) {
    for (Node v = 0; v < count; v++) {
        const Field *field = &fields[v][cells[(size_t)v * BLOCK_STRIDE]];
        size_t size = field->size;
        memcpy(at, field->head, SHORT_FIELD);
        if (__builtin_expect(size > SHORT_FIELD, 0))
            memcpy(at, field->text, size);
        at += size;
    }
    return at;
}

static Status write_block(Task *worker, void *context, size_t index) {
    const Sampler *sampler = context;
    uint64_t block = sampler->first_block + index, left = sampler->rows - block * BLOCK_ROWS;
    uint8_t *cells;
    TRY(drawer_draw(worker, &sampler->drawer, sampler->seed, block, &cells));
    char *start = sampler->text + index * sampler->block_bytes, *at = start;
    for (size_t row = 0; row < BLOCK_ROWS && row < left; row++)
        at = write_row(sampler->fields, sampler->drawer.network->names.count, cells + row, at);
    sampler->sizes[index] = (size_t)(at - start);
    return STATUS_OK;
}

static Status write_header(Task *task, Names names, Sink sink) {
    Text header = {0};
    for (Node v = 0; v < names.count; v++)
        TRY(write_field(task, &header, names.items[v], v + 1 == names.count));
    return sink.write(task, sink.context, text_bytes(&header));
}

Status network_write_sample(Task *task, const Network *network, Evidence forced, uint64_t rows,
                            uint64_t seed, Sink sink) {
    Sampler sampler = {.seed = seed, .rows = rows};
    NodeSet all;
    TRY(network_all_variables(task, network, &all));
    TRY(drawer_init(task, &sampler.drawer, network, forced, &all));
    TRY(make_fields(task, network, &sampler));
    uint64_t blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    size_t round = 1 + ROUND_BYTES / sampler.block_bytes;
    ALLOC_RAW(task, sampler.text, round * sampler.block_bytes);
    ALLOC_RAW(task, sampler.sizes, round);
    TRY(write_header(task, network->names, sink));
    for (; sampler.first_block < blocks; sampler.first_block += round) {
        size_t count = blocks - sampler.first_block < round ? blocks - sampler.first_block : round;
        task_progress(task, (double)sampler.first_block / (double)blocks);
        TRY(task_parallel(task, count, write_block, &sampler));
        for (size_t i = 0; i < count; i++)
            TRY(sink.write(task, sink.context,
                           (Bytes){sampler.text + i * sampler.block_bytes, sampler.sizes[i]}));
    }
    return STATUS_OK;
}
