/* Neighbouring columns form groups, and the text of each combination of a group's states is made
 * beforehand. A row is then a few copies, and one thread makes text faster than a socket takes it.
 */
#include "core/format/network_sample.h"

#include <sys/param.h>

#include "core/format/csv_field.h"
#include "core/network/draw.h"

enum {
    SHORT_PHRASE = 32,       /* a copy of fixed size serves up to here */
    MOST_COMBINATIONS = 256, /* one's number is a byte */
    AT_ONCE = 8,             /* phrases that are looked up before any of them is copied */
    SLICE_ROWS = 32,         /* that are joined at a time, so that wide rows make no huge piece */
    PIECE_BYTES = 512 << 10, /* each piece wakes the threads that send and take it */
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
    uint64_t seed;
    size_t slice_bytes; /* the most that a slice's text can take */

    const Phrase **phrases; /* of one block, row after row */
    char *text;             /* of one piece */
} Sampler;

static Status write_field(Task *task, Text *text, const char *value, bool last) {
    /* A row of empty states would otherwise pass for an empty line. */
    TRY(*value ? csv_field_write(task, text, bytes_of(value))
               : text_append(task, text, bytes_of("\"\"")));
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
        memcpy(phrase->head, text.items, MIN(text.count, SHORT_PHRASE));
        group->longest = MAX(text.count, group->longest);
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
    sampler->slice_bytes = SHORT_PHRASE;
    for (size_t v = 0; v < all->count; v++) {
        Group next, *last = v ? &sampler->groups.items[sampler->groups.count - 1] : NULL;
        TRY(group_of_one(task, network, &all->items[v], &next));
        sampler->slice_bytes += next.longest * SLICE_ROWS;
        if (last && last->combinations * next.combinations <= MOST_COMBINATIONS &&
            last->longest + next.longest <= SHORT_PHRASE)
            TRY(group_extend(task, last, &next));
        else
            PUSH(task, &sampler->groups, next);
    }
    return task_afford(task, (double)sampler->slice_bytes, "A block of rows with states this long");
}

static Status draw_phrases(Task *task, const Sampler *sampler, uint64_t block) {
    ArenaMark mark = arena_mark(task->arena);
    uint8_t *cells, combinations[BLOCK_ROWS];
    TRY(drawer_draw(task, &sampler->drawer, sampler->seed, block, &cells));
    for (size_t g = 0, count = sampler->groups.count; g < count; g++) {
        const Group group = sampler->groups.items[g];
        const Phrase **phrases = sampler->phrases + g;
        block_combine(sampler->drawer.network, group.nodes, group.count, cells, combinations);
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            phrases[row * count] = &group.phrases[combinations[row]];
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

/* Some processors hold a load back until the addresses of all earlier stores are known, and here
 * each address depends on the sizes before it. Hence the loads in a loop of their own. */
static size_t join_phrases(const Phrase **phrases, size_t count, char *text) {
    static const Phrase nothing = {0};
    for (; count % AT_ONCE; count++)
        phrases[count] = &nothing;
    char *at = text;
    for (const Phrase **end = phrases + count; phrases < end; phrases += AT_ONCE) {
        size_t sizes[AT_ONCE];
#pragma GCC unroll AT_ONCE
        for (size_t i = 0; i < AT_ONCE; i++)
            sizes[i] = phrases[i]->size;
#pragma GCC unroll AT_ONCE
        for (size_t i = 0; i < AT_ONCE; i++) {
            memcpy(at, phrases[i]->head, SHORT_PHRASE);
            if (__builtin_expect(sizes[i] > SHORT_PHRASE, 0))
                memcpy(at, phrases[i]->text, sizes[i]);
            at += sizes[i];
        }
    }
    return (size_t)(at - text);
}

static Status write_header(Task *task, Names names, Sink sink) {
    Text header = {0};
    for (Node v = 0; v < names.count; v++)
        TRY(write_field(task, &header, names.items[v], v + 1 == names.count));
    return sink.write(task, sink.context, text_bytes(&header));
}

/* Sends a piece of whole slices from row `*first` on. */
static Status write_piece(Task *task, Sampler *sampler, uint64_t rows, uint64_t *first, Sink sink) {
    size_t size = 0;
    TRY(sink_room(task, sink, PIECE_BYTES + sampler->slice_bytes, &sampler->text));
    for (size_t width = sampler->groups.count; *first < rows && size < PIECE_BYTES;
         *first += SLICE_ROWS) {
        if (*first % BLOCK_ROWS == 0)
            TRY(draw_phrases(task, sampler, *first / BLOCK_ROWS));
        size += join_phrases(sampler->phrases + *first % BLOCK_ROWS * width,
                             MIN(rows - *first, SLICE_ROWS) * width, sampler->text + size);
    }
    TRY(task_poll(task));
    return sink.write(task, sink.context, (Bytes){sampler->text, size});
}

Status network_write_sample(Task *task, const Network *network, Evidence forced, uint64_t rows,
                            uint64_t seed, Sink sink) {
    Sampler sampler = {.seed = seed};
    NodeSet all;
    TRY(network_all_variables(task, network, &all));
    TRY(drawer_init(task, &sampler.drawer, network, forced, &all));
    TRY(make_groups(task, network, &all, &sampler));
    ALLOC_RAW(task, sampler.phrases, sampler.groups.count * BLOCK_ROWS);
    TRY(write_header(task, network->names, sink));
    for (uint64_t first = 0; first < rows;)
        TRY(write_piece(task, &sampler, rows, &first, sink));
    return STATUS_OK;
}
