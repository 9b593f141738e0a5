/* Neighbouring columns form groups, and the text of each combination of a group's states is made
 * beforehand. A row is then a few copies. */
#include "core/network/sample.h"

#include "core/format/csv_field.h"
#include "core/network/draw.h"

enum {
    SHORT_PHRASE = 48, /* a copy of fixed size serves up to here */
    MOST_COMBINATIONS = 64,
    ROUND_BYTES = 4 << 20, /* of text that is made in parallel, then written in order */
};

/* Some fields, each with the separator after it. */
typedef struct {
    char head[SHORT_PHRASE];
    const char *text; /* all of it */
    size_t size;
} Phrase;

typedef struct {
    const Node *nodes;
    size_t count, combinations, longest;
    Phrase *phrases; /* by combination */
} Group;

typedef struct {
    Drawer drawer;
    LIST(Group) groups;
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

static Status group_of_one(Task *task, const Network *network, const Node *node, Group *group) {
    *group = (Group){node, 1, network_states(network, *node)};
    ALLOC(task, group->phrases, group->combinations);
    for (size_t state = 0; state < group->combinations; state++) {
        Text text = {0};
        TRY(write_field(task, &text, network->variables[*node].states[state],
                        *node + 1 == network->names.count));
        Phrase *phrase = &group->phrases[state];
        *phrase = (Phrase){.text = text.items, .size = text.count};
        memcpy(phrase->head, text.items, text.count < SHORT_PHRASE ? text.count : SHORT_PHRASE);
        group->longest = text.count > group->longest ? text.count : group->longest;
    }
    return STATUS_OK;
}

static Status group_extend(Task *task, Group *group, const Group *next) {
    Phrase *phrases;
    ALLOC_RAW(task, phrases, group->combinations * next->combinations);
    for (size_t i = 0; i < group->combinations * next->combinations; i++) {
        const Phrase *tail = &next->phrases[i % next->combinations];
        phrases[i] = group->phrases[i / next->combinations];
        memcpy(phrases[i].head + phrases[i].size, tail->head, tail->size);
        phrases[i].size += tail->size;
        phrases[i].text = phrases[i].head;
    }
    *group = (Group){group->nodes, group->count + 1, group->combinations * next->combinations,
                     group->longest + next->longest, phrases};
    return STATUS_OK;
}

static Status make_groups(Task *task, const Network *network, const NodeSet *all,
                          Sampler *sampler) {
    sampler->block_bytes = SHORT_PHRASE;
    for (size_t v = 0; v < all->count; v++) {
        Group next, *last = v ? &sampler->groups.items[sampler->groups.count - 1] : NULL;
        TRY(group_of_one(task, network, &all->items[v], &next));
        sampler->block_bytes += next.longest * BLOCK_ROWS;
        if (last && last->combinations * next.combinations <= MOST_COMBINATIONS &&
            last->longest + next.longest <= SHORT_PHRASE)
            TRY(group_extend(task, last, &next));
        else
            PUSH(task, &sampler->groups, next);
    }
    return task_afford(task, (double)sampler->block_bytes, "A block of rows with states this long");
}

static char *write_row(const Group *groups, size_t count, const uint8_t *combinations, char *at) {
    for (size_t g = 0; g < count; g++) {
        const Phrase *phrase = &groups[g].phrases[combinations[g * BLOCK_STRIDE]];
        size_t size = phrase->size;
        memcpy(at, phrase->head, SHORT_PHRASE);
        if (__builtin_expect(size > SHORT_PHRASE, 0))
            memcpy(at, phrase->text, size);
        at += size;
    }
    return at;
}

static Status write_block(Task *worker, void *context, size_t index) {
    const Sampler *sampler = context;
    const Group *groups = sampler->groups.items;
    size_t count = sampler->groups.count;
    uint64_t block = sampler->first_block + index, left = sampler->rows - block * BLOCK_ROWS;
    uint8_t *cells, *combinations;
    TRY(drawer_draw(worker, &sampler->drawer, sampler->seed, block, &cells));
    ALLOC_RAW(worker, combinations, count * BLOCK_STRIDE);
    for (size_t g = 0; g < count; g++)
        block_combine(sampler->drawer.network, groups[g].nodes, groups[g].count, cells,
                      combinations + g * BLOCK_STRIDE);
    char *start = sampler->text + index * sampler->block_bytes, *at = start;
    for (size_t row = 0; row < BLOCK_ROWS && row < left; row++)
        at = write_row(groups, count, combinations + row, at);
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
    TRY(make_groups(task, network, &all, &sampler));
    uint64_t blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    size_t round = 1 + ROUND_BYTES / sampler.block_bytes;
    ALLOC_RAW(task, sampler.text, round * sampler.block_bytes);
    ALLOC_RAW(task, sampler.sizes, round);
    TRY(write_header(task, network->names, sink));
    for (; sampler.first_block < blocks; sampler.first_block += round) {
        size_t count = blocks - sampler.first_block < round ? blocks - sampler.first_block : round;
        TRY(task_parallel(task, count, write_block, &sampler));
        for (size_t i = 0; i < count; i++)
            TRY(sink.write(task, sink.context,
                           (Bytes){sampler.text + i * sampler.block_bytes, sampler.sizes[i]}));
    }
    return STATUS_OK;
}
