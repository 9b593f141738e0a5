/* A state is the number of its row's running sums that a uniform number exceeds. The number's first
 * 8 bits nearly always decide that, so the rest are drawn only where they tie with a sum's. */
#include "core/network/draw.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "core/count/cpu.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum {
    SHUFFLE_ROWS = 16,      /* that one instruction looks among */
    MOST_VECTOR_ROWS = 256, /* a row's number is a byte there */
    TIE_WORDS = BLOCK_ROWS / 32,
};

/* One variable of one block. */
typedef struct {
    const Network *network;
    Node variable;
    const uint8_t *limits, *cells;
    uint8_t leads[BLOCK_ROWS]; /* each number's first 8 bits */
    uint32_t ties[TIE_WORDS];  /* a bit for each case */
} Column;

static Status find_limits(Task *task, const Network *network, Node v, uint8_t **limits) {
    const Conditional *table = network->tables[v];
    uint32_t states = network_states(network, v);
    ALLOC(task, *limits, table->rows * (states - 1) + SHUFFLE_ROWS);
    for (size_t row = 0; row < table->rows; row++) {
        double sum = 0;
        for (uint32_t state = 0; state + 1 < states; state++) {
            sum += table->probabilities[row * states + state];
            (*limits)[state * table->rows + row] = (uint8_t)fmin(sum * 256, 255);
        }
    }
    return STATUS_OK;
}

Status drawer_init(Task *task, Drawer *drawer, const Network *network, Evidence evidence,
                   const NodeSet *wanted) {
    *drawer = (Drawer){network, evidence, .vectors = cpu_level(task) >= CPU_AVX2};
    TRY(part_find(task, network, evidence, wanted, &drawer->part));
    ALLOC(task, drawer->limits, network->names.count);
    for (size_t i = 0; i < drawer->part.unknown.count; i++) {
        Node v = drawer->part.unknown.items[i];
        TRY(find_limits(task, network, v, &drawer->limits[v]));
    }
    return STATUS_OK;
}

void block_table_rows(const Network *network, Node v, const uint8_t *restrict cells,
                      uint32_t *restrict rows) {
    const NodeSet *parents = &network->tables[v]->parents;
    memset(rows, 0, BLOCK_ROWS * sizeof *rows);
    uint32_t step = 1;
    for (size_t p = parents->count; p-- > 0; step *= network_states(network, parents->items[p])) {
        const uint8_t *states = cells + (size_t)parents->items[p] * BLOCK_STRIDE;
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            rows[i] += states[i] * step;
    }
}

/* No byte overflows, so two can be multiplied as one number, which vector units can do. */
void block_combine(const Network *network, const Node *nodes, size_t count, const uint8_t *cells,
                   uint8_t *numbers) {
    typedef uint16_t Pairs __attribute__((vector_size(16), aligned(1), may_alias));
    Pairs *sums = memset(numbers, 0, BLOCK_ROWS);
    for (size_t n = 0; n < count; n++) {
        const Pairs *states = (const Pairs *)(cells + (size_t)nodes[n] * BLOCK_STRIDE);
        uint16_t factor = (uint16_t)network_states(network, nodes[n]);
#pragma GCC unroll 8
        for (size_t i = 0; i < BLOCK_ROWS / sizeof *sums; i++)
            sums[i] = sums[i] * factor + states[i];
    }
}

static void compare_plain(Column *column, uint8_t *states) {
    size_t table_rows = column->network->tables[column->variable]->rows;
    uint32_t rows[BLOCK_ROWS], sums = network_states(column->network, column->variable) - 1;
    block_table_rows(column->network, column->variable, column->cells, rows);
    for (size_t word = 0; word < TIE_WORDS; word++) {
        uint32_t ties = 0;
        for (size_t i = word * 32; i < word * 32 + 32; i++) {
            const uint8_t *limit = column->limits + rows[i];
            unsigned state = 0;
            for (uint32_t sum = 0; sum < sums; sum++, limit += table_rows) {
                state += column->leads[i] > *limit;
                ties |= (uint32_t)(column->leads[i] == *limit) << i % 32;
            }
            states[i] = (uint8_t)state;
        }
        column->ties[word] = ties;
    }
}

#if defined(__x86_64__)
/* A shuffle gives 0 where its index has the top bit set, as the addition makes any from 16 up. */
__attribute__((target("avx2"))) static __m256i look_up(const uint8_t *table, size_t size,
                                                       __m256i indices) {
    __m256i found = _mm256_setzero_si256();
    for (size_t first = 0; first < size; first += SHUFFLE_ROWS) {
        __m256i piece = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + first)));
        found |= _mm256_shuffle_epi8(piece, _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70)));
        indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(SHUFFLE_ROWS));
    }
    return found;
}

__attribute__((target("avx2"))) static void compare_avx2(Column *column, uint8_t *states) {
    const Conditional *table = column->network->tables[column->variable];
    const size_t size = table->rows;
    const uint8_t *first = column->limits;
    const uint8_t *end = first + size * (network_states(column->network, column->variable) - 1);
    uint8_t rows[BLOCK_ROWS];
    block_combine(column->network, table->parents.items, table->parents.count, column->cells, rows);
    for (size_t i = 0; i < BLOCK_ROWS; i += 32) {
        __m256i row = _mm256_loadu_si256((const void *)(rows + i));
        __m256i lead = _mm256_loadu_si256((const void *)(column->leads + i));
        __m256i state = _mm256_setzero_si256(), tie = state;
        for (const uint8_t *limits = first; limits < end; limits += size) {
            __m256i limit = look_up(limits, size, row);
            state = _mm256_sub_epi8(state, _mm256_cmpeq_epi8(_mm256_max_epu8(lead, limit), lead));
            tie |= _mm256_cmpeq_epi8(lead, limit);
        }
        _mm256_storeu_si256((void *)(states + i), state);
        column->ties[i / 32] = (uint32_t)_mm256_movemask_epi8(tie);
    }
}
#endif

/* The states are right except in the cases that tie. */
static void compare(const Drawer *drawer, Column *column, uint8_t *states) {
#if defined(__x86_64__)
    if (drawer->vectors && drawer->network->tables[column->variable]->rows <= MOST_VECTOR_ROWS) {
        compare_avx2(column, states);
        return;
    }
#endif
    (void)drawer;
    compare_plain(column, states);
}

static uint8_t break_tie(const Column *column, size_t i, Random *random) {
    const Conditional *table = column->network->tables[column->variable];
    uint32_t states = network_states(column->network, column->variable), chosen = 0;
    size_t row = 0;
    for (size_t p = 0; p < table->parents.count; p++)
        row = row * network_states(column->network, table->parents.items[p]) +
              column->cells[(size_t)table->parents.items[p] * BLOCK_STRIDE + i];
    const double *probabilities = table->probabilities + row * states;
    double number = (column->leads[i] + random_unit(random)) / 256, sum = 0;
    for (uint32_t state = 0; state < states; sum += probabilities[state++])
        chosen = ((number >= sum) & (probabilities[state] > 0)) ? state : chosen;
    return (uint8_t)chosen;
}

static void draw_variable(const Drawer *drawer, Node v, Random random, uint8_t *cells) {
    uint8_t *states = cells + (size_t)v * BLOCK_STRIDE;
    Column column;
    column.network = drawer->network;
    column.variable = v;
    column.limits = drawer->limits[v];
    column.cells = cells;
    for (size_t i = 0; i < BLOCK_ROWS; i += sizeof(uint64_t))
        memcpy(column.leads + i, &(uint64_t){random_next(&random)}, sizeof(uint64_t));
    compare(drawer, &column, states);
    for (size_t word = 0; word < TIE_WORDS; word += 2)
        for (uint64_t ties = column.ties[word] | (uint64_t)column.ties[word + 1] << 32; ties;
             ties &= ties - 1) {
            size_t i = word * 32 + (size_t)__builtin_ctzll(ties);
            states[i] = break_tie(&column, i, &random);
        }
}

Status drawer_draw(Task *task, const Drawer *drawer, uint64_t seed, uint64_t block,
                   uint8_t **cells) {
    uint32_t count = drawer->network->names.count;
    ALLOC_RAW(task, *cells, (size_t)count * BLOCK_STRIDE);
    for (Node v = 0; v < count; v++) {
        uint8_t state = drawer->evidence.states[v];
        if (!drawer->limits[v])
            memset(*cells + (size_t)v * BLOCK_STRIDE, state == VIEW_MISSING ? 0 : state,
                   BLOCK_ROWS);
    }
    for (size_t i = 0; i < drawer->part.unknown.count; i++) {
        Node v = drawer->part.unknown.items[i];
        draw_variable(drawer, v, random_new(seed, block * count + v), *cells);
    }
    return STATUS_OK;
}
