#include "core/network/elimination.h"

#include <math.h>
#include <string.h>

#include "core/base/bits.h"
#include "core/base/random.h"

enum {
    MOST_TRIES = 96,
    MOST_WORK = 1 << 26, /* in pairs of neighbours looked at, each about as dear as a cell */
    RESCORE_WORK = 32,
    COMPILED_RUNS = 4,
    COMPILE_WORK = 4000, /* for each variable */
};

/* No further try would bring such a tree within any memory. */
static const double HOPELESS_CELLS = 0x1p44;

typedef enum {
    RULE_WEIGHTED_FILL,
    RULE_FILL,
    RULE_SIZE,
    RULE_COUNT
} Rule;

/* The moral graph of a part, whose unknown variables are numbered in the part's order. */
typedef struct {
    uint32_t count;
    size_t words;
    double *states;
    uint64_t *moral; /* a row of bits for each variable */

    /* Of one try. */
    Rule rule;
    uint64_t *edges, *stale;
    uint32_t *degrees;
    double *shakes, *scores;
    uint32_t *winners; /* a tournament over the scores; the leaves start at `count` */
    double work;
} Search;

static uint64_t *row_of(const Search *search, uint64_t *matrix, uint32_t v) {
    return matrix + v * search->words;
}

static uint32_t list_neighbours(const Search *search, uint32_t v, uint32_t *neighbours) {
    const uint64_t *row = row_of(search, search->edges, v);
    uint32_t count = 0;
    for (uint32_t word = 0; count < search->degrees[v]; word++)
        for (uint64_t bits = row[word]; bits; bits &= bits - 1)
            neighbours[count++] = word * 64 + (uint32_t)__builtin_ctzll(bits);
    return count;
}

static double score_of(Search *search, uint32_t v) {
    if (search->degrees[v] >= CLIQUE_MAX_WIDTH)
        return 0x1p1000;
    uint32_t neighbours[CLIQUE_MAX_WIDTH], count = list_neighbours(search, v, neighbours);
    double size = search->states[v], fill = 0, weighted = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *row = row_of(search, search->edges, neighbours[i]);
        size *= search->states[neighbours[i]];
        for (uint32_t j = 0; j < i; j++) {
            double absent = !bit_get(row, neighbours[j]);
            fill += absent;
            weighted += absent * search->states[neighbours[i]] * search->states[neighbours[j]];
        }
    }
    search->work += RESCORE_WORK + count * count / 2.0;
    if (fill == 0)
        return -1 / size; /* costs nothing more than it must */
    double score = search->rule == RULE_SIZE ? size : search->rule == RULE_FILL ? fill : weighted;
    return score * search->shakes[v] - 1 / size;
}

static void score_set(Search *search, uint32_t v, double score) {
    search->scores[v] = score;
    for (size_t at = (search->count + v) / 2; at; at /= 2) {
        uint32_t left = search->winners[2 * at], right = search->winners[2 * at + 1];
        search->winners[at] = search->scores[right] < search->scores[left] ? right : left;
    }
}

static void join(Search *search, uint32_t a, uint32_t b) {
    uint64_t *row_a = row_of(search, search->edges, a), *row_b = row_of(search, search->edges, b);
    if (bit_get(row_a, b))
        return;
    bit_set(row_a, b);
    bit_set(row_b, a);
    search->degrees[a]++;
    search->degrees[b]++;
    for (size_t word = 0; word < search->words; word++)
        search->stale[word] |= row_a[word] & row_b[word];
}

static void rescore_stale(Search *search) {
    for (uint32_t word = 0; word < search->words; word++)
        for (; search->stale[word]; search->stale[word] &= search->stale[word] - 1) {
            uint32_t v = word * 64 + (uint32_t)__builtin_ctzll(search->stale[word]);
            score_set(search, v, score_of(search, v));
        }
}

/* Gives the size of the clique that this makes. */
static double eliminate(Search *search, uint32_t v) {
    uint32_t neighbours[CLIQUE_MAX_WIDTH], count = list_neighbours(search, v, neighbours);
    double size = search->states[v];
    for (uint32_t i = 0; i < count; i++) {
        row_of(search, search->edges, neighbours[i])[v / 64] ^= (uint64_t)1 << (v % 64);
        search->degrees[neighbours[i]]--;
        size *= search->states[neighbours[i]];
        bit_set(search->stale, neighbours[i]);
        for (uint32_t j = 0; j < i; j++)
            join(search, neighbours[i], neighbours[j]);
    }
    rescore_stale(search);
    return size;
}

static void try_begin(Search *search, uint32_t number) {
    Random random = random_new(0, number);
    search->rule = (Rule)(number % RULE_COUNT);
    memcpy(search->edges, search->moral, search->count * search->words * sizeof(uint64_t));
    search->work += (double)(search->count * search->words);
    for (uint32_t v = 0; v < search->count; v++) {
        search->degrees[v] = 0;
        for (size_t word = 0; word < search->words; word++)
            if (row_of(search, search->edges, v)[word])
                search->degrees[v] +=
                    (uint32_t)__builtin_popcountll(row_of(search, search->edges, v)[word]);
        search->shakes[v] = number < RULE_COUNT ? 1 : 1 + random_unit(&random) / 2;
        search->winners[search->count + v] = v;
        bit_set(search->stale, v);
    }
    rescore_stale(search);
}

/* Once the tree is past `bound` or any memory, the remaining variables come in any order. */
static Status try_order(Task *task, Search *search, double bound, uint32_t *order, double *cells) {
    *cells = 0;
    for (uint32_t i = 0; i < search->count; i++) {
        TRY(task_poll(task));
        uint32_t v = order[i] = search->winners[1];
        if (search->degrees[v] >= CLIQUE_MAX_WIDTH)
            *cells += bound;
        else if (*cells < bound)
            *cells += eliminate(search, v);
        score_set(search, v, INFINITY);
    }
    return STATUS_OK;
}

static void moralise(Search *search, const Network *network, Node child, const uint32_t *numbers) {
    uint32_t members[CLIQUE_MAX_WIDTH], count = 0;
    for (size_t i = 0; i < family_size(network, child); i++) {
        uint32_t v = numbers[family_member(network, child, i)];
        if (v == NODE_NONE)
            continue;
        for (uint32_t j = 0; j < count; j++) {
            bit_set(row_of(search, search->moral, v), members[j]);
            bit_set(row_of(search, search->moral, members[j]), v);
        }
        members[count++] = v;
    }
}

static Status search_init(Task *task, Search *search, const Network *network, const Part *part) {
    uint32_t count = (uint32_t)part->unknown.count, *numbers;
    *search = (Search){.count = count, .words = bit_words(count)};
    ALLOC(task, search->moral, count * search->words);
    ALLOC_RAW(task, search->edges, count * search->words);
    ALLOC(task, search->stale, search->words);
    ALLOC_RAW(task, search->states, count);
    ALLOC_RAW(task, search->degrees, count);
    ALLOC_RAW(task, search->shakes, count);
    ALLOC(task, search->scores, count);
    ALLOC(task, search->winners, 2 * (size_t)count);
    ALLOC_RAW(task, numbers, network->names.count);
    memset(numbers, 0xFF, network->names.count * sizeof *numbers);
    for (uint32_t v = 0; v < count; v++) {
        numbers[part->unknown.items[v]] = v;
        search->states[v] = network_states(network, part->unknown.items[v]);
    }
    for (size_t i = 0; i < part->tables.count; i++)
        moralise(search, network, part->tables.items[i], numbers);
    return STATUS_OK;
}

static Status search_orders(Task *task, const Network *network, const Part *part, double runs,
                            double most_work, Node *order, double *tree_cells) {
    ArenaMark mark = arena_mark(task->arena);
    Search search;
    uint32_t *tried;
    TRY(search_init(task, &search, network, part));
    ALLOC_RAW(task, tried, search.count);
    double best = HOPELESS_CELLS, cells;
    for (uint32_t number = 0; number < MOST_TRIES; number++) {
        try_begin(&search, number);
        TRY(try_order(task, &search, best, tried, &cells));
        for (uint32_t i = 0; (number == 0 || cells < best) && i < search.count; i++)
            order[i] = part->unknown.items[tried[i]];
        best = fmin(best, cells);
        if (best == HOPELESS_CELLS || search.work >= fmin(best * runs, most_work))
            break;
    }
    *tree_cells = best;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}

Status elimination_search(Task *task, const Network *network, const Part *part, double runs,
                          Node *order, double *tree_cells) {
    return search_orders(task, network, part, runs, MOST_WORK, order, tree_cells);
}

/* A query that needs a large tree searches for its own, so this search is kept about as short as
 * reading the network. */
Status network_compile(Task *task, Network *network) {
    uint32_t *ranks;
    ALLOC(task, ranks, network->names.count);
    ArenaMark mark = arena_mark(task->arena);
    uint8_t *states;
    NodeSet all;
    Part whole;
    TRY(states_unknown(task, network, &states));
    TRY(network_all_variables(task, network, &all));
    TRY(part_find(task, network, (Evidence){states}, &all, &whole));
    Node *order = all.items;
    double most_work = COMPILE_WORK * (double)all.count;
    TRY(search_orders(task, network, &whole, COMPILED_RUNS, most_work, order,
                      &network->tree_cells));
    for (uint32_t i = 0; i < whole.unknown.count; i++)
        ranks[order[i]] = i;
    network->ranks = ranks;
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
