#include <string.h>

#include "core/count/cpu.h"
#include "core/count/strata.h"
#include "tests/support/harness.h"
#include "tests/support/tables.h"

enum {
    VARIABLES = 9
};

static const size_t row_counts[] = {0, 1, 63, 64, 512, 700, 3000, 16384, 17001};

/* The loop's index picks the number of rows, and which complications they have. */
static View varied_view(int index, Random *random) {
    View view = awkward_view(VARIABLES, row_counts[(size_t)index % COUNT_OF(row_counts)], random);
    if (index & 1)
        view = fixture_blank(&view, 0.1, random);
    if (index & 2)
        view = view_with_weights(&view, index & 4 ? 5000000000 : 4, random);
    task->cpu_level = index & 8 ? CPU_PLAIN : 0;
    return view_with_interventions(&view, random);
}

static RowFilter random_filter(Random *random) {
    return (RowFilter){random_nodes(VARIABLES, 2, NODE_NONE, random),
                       random_nodes(VARIABLES, 1, NODE_NONE, random)};
}

static void expect_cells(const View *view, const NodeSet *set, const Cells *cells,
                         const uint64_t *table) {
    size_t cell = 0;
    uint64_t total = 0;
    bool same = true;
    for (size_t place = 0; place < (size_t)table_size(view, set->items, set->count); place++) {
        if (!table[place])
            continue;
        size_t found = 0;
        for (size_t i = 0; i < set->count && cell < cells->count; i++)
            found = found * view->variables[set->items[i]].state_count +
                    cells->states[cell * set->count + i];
        same &= cell < cells->count && found == place && cells->counts[cell] == table[place];
        total += table[place];
        cell++;
    }
    ck_assert(same && cell == cells->count && total == cells->total);
}

START_TEST(tables_and_cells_match_counting_row_by_row) {
    Random random = random_new(1, (uint64_t)_i);
    View view = varied_view(_i, &random);
    const Counter *counter;
    MUST(counter_new(task, &view, &counter));
    for (int trial = 0; trial < 25; trial++) {
        NodeSet set = random_nodes(VARIABLES, 6, NODE_NONE, &random);
        random_shuffle(&random, set.items, (uint32_t)set.count);
        size_t size = (size_t)table_size(&view, set.items, set.count);
        if (size > 100000)
            continue;
        RowFilter filter = random_filter(&random);
        const uint64_t *expected = naive_table(&view, set.items, set.count, &filter);
        uint64_t *table;
        MUST(count_table(task, counter, set.items, set.count, &filter, &table));
        ck_assert(memcmp(table, expected, size * sizeof *table) == 0);
        Cells cells;
        MUST(count_cells(task, counter, set.items, set.count, &filter, &cells));
        expect_cells(&view, &set, &cells, expected);
    }
}

static void expect_contingency(const View *view, const Node *nodes, size_t given,
                               const RowFilter *filter, const Contingency *table) {
    const uint64_t *sizes = naive_table(view, nodes, given, filter);
    const uint64_t *expected = naive_table(view, nodes, given + 2, filter);
    size_t cells = (size_t)table_size(view, nodes + given, 2);
    size_t stratum = 0;
    bool same = true;
    for (size_t place = 0; place < (size_t)table_size(view, nodes, given); place++)
        if (sizes[place] && stratum++ < table->strata)
            same &= memcmp(table->counts + (stratum - 1) * cells, expected + place * cells,
                           cells * sizeof *expected) == 0;
    ck_assert(same && stratum == table->strata);
}

START_TEST(strata_match_counting_row_by_row) {
    Random random = random_new(2, (uint64_t)_i);
    View view = varied_view(_i, &random);
    const Counter *counter;
    MUST(counter_new(task, &view, &counter));
    for (size_t given = 0; given < 4; given++) {
        Node nodes[VARIABLES] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
        random_shuffle(&random, nodes, VARIABLES);
        if (table_size(&view, nodes, given + 1) > 10000)
            continue;
        RowFilter filter = random_filter(&random);
        const Strata *strata;
        Contingency tables[4];
        MUST(strata_new(task, counter, nodes, given, &filter, &strata));
        MUST(strata_cross(task, strata, nodes[given], nodes + given + 1, 4, tables));
        for (size_t i = 0; i < 4; i++) {
            nodes[given + 1] = nodes[given + 1 + i];
            expect_contingency(&view, nodes, given, &filter, &tables[i]);
        }
    }
}

START_TEST(a_huge_table_is_refused_but_its_cells_are_counted) {
    const char *columns[72] = {0};
    Node nodes[71];
    for (Node node = 0; node < 71; node++) {
        columns[node] = node == 70 ? "00010" : node == 3 ? "01000" : "01110";
        nodes[node] = node;
    }
    View view = fixture_view(columns);
    const Counter *counter;
    MUST(counter_new(task, &view, &counter));
    uint64_t *table;
    size_t held = task->arena->bytes;
    MUST_FAIL(count_table(task, counter, nodes, 71, NULL, &table), LIMIT, "2.36118e+21 cells");
    ck_assert_uint_eq(task->arena->bytes, held);
    Cells cells;
    MUST(count_cells(task, counter, nodes, 71, NULL, &cells));
    ck_assert_uint_eq(cells.count, 4);
    ck_assert_mem_eq(cells.counts, ((uint64_t[]){2, 1, 1, 1}), 4 * sizeof(uint64_t));
}

START_TEST(a_column_without_values_leaves_no_rows) {
    View view = FIXTURE_VIEW("0101", "????");
    const Counter *counter;
    MUST(counter_new(task, &view, &counter));
    Cells cells;
    MUST(count_cells(task, counter, (Node[]){0, 1}, 2, NULL, &cells));
    ck_assert_uint_eq(cells.count + cells.total, 0);
}

START_TEST(an_index_past_the_memory_limit_is_refused) {
    Random random = random_new(3, 0);
    View view = awkward_view(VARIABLES, 3000, &random);
    const Counter *counter;
    task->memory_limit = 1000;
    MUST_FAIL(counter_new(task, &view, &counter), LIMIT, "The index");
}

START_TEST(levels_are_read_by_name) {
    CpuLevel level;
    MUST(cpu_level_parse(task, "plain", &level));
    ck_assert_int_eq(level, CPU_PLAIN);
    MUST(cpu_level_parse(task, "auto", &level));
    ck_assert_int_eq(level, cpu_best());
    MUST_FAIL(cpu_level_parse(task, "sse", &level), INVALID, "avx2");
    if (cpu_best() < CPU_AVX512)
        MUST_FAIL(cpu_level_parse(task, "avx512", &level), INVALID, "lacks avx512");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tables_and_cells_match_counting_row_by_row, 0, 72);
    tcase_add_loop_test(tests, strata_match_counting_row_by_row, 0, 72);
    tcase_add_test(tests, a_huge_table_is_refused_but_its_cells_are_counted);
    tcase_add_test(tests, a_column_without_values_leaves_no_rows);
    tcase_add_test(tests, an_index_past_the_memory_limit_is_refused);
    tcase_add_test(tests, levels_are_read_by_name);
}
