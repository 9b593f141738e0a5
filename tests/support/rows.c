#include "tests/support/rows.h"

#include "core/graph/pog.h"
#include "tests/support/fixtures.h"
#include "tests/support/harness.h"

static Status variable_slice(Task *worker, size_t first, size_t count, Variable *variable) {
    Variable whole = *variable;
    uint8_t *cells;
    uint64_t *bits;
    ALLOC(worker, cells, count);
    ALLOC(worker, bits, count / 64 + 1);
    variable->missing = 0;
    for (size_t row = 0; row < count; row++) {
        cells[row] = whole.cells[first + row];
        variable->missing += cells[row] == VIEW_MISSING;
        bits[row / 64] |= (uint64_t)variable_intervened(&whole, first + row) << row % 64;
    }
    variable->cells = cells;
    variable->intervened = whole.intervened ? bits : NULL;
    return STATUS_OK;
}

Status view_slice(Task *worker, const View *view, const Names *names, size_t first, size_t count,
                  View *slice) {
    ck_assert_uint_le(first + count, view->rows);
    Variable *variables;
    *slice = (View){names ? *names : view->names, .rows = count};
    ALLOC(worker, variables, slice->names.count);
    for (Node node = 0; node < slice->names.count; node++) {
        variables[node] = view->variables[names_find(view->names, slice->names.items[node])];
        TRY(variable_slice(worker, first, count, &variables[node]));
    }
    slice->variables = variables;
    slice->weights = view->weights ? view->weights + first : NULL;
    for (size_t row = 0; row < count; row++)
        slice->total += view_weight(slice, row);
    return STATUS_OK;
}

static Status read_rows(Task *worker, void *context, const Names *names, size_t first, size_t count,
                        View *view) {
    ViewReader *reader = context;
    TRY(view_slice(worker, reader->view, names, first, count, view));
    reader->cells_read += count * view->names.count;
    return STATUS_OK;
}

RowSource view_reader_source(ViewReader *reader) {
    return (RowSource){read_rows, reader};
}

CandidateSet fixture_set(uint32_t node_count, const char *const *dags) {
    CandidateBuilder *builder;
    CandidateSet set;
    MUST(candidates_begin(task, fixture_names(node_count), &builder));
    for (; *dags; dags++) {
        Graph dag = fixture_graph(node_count, *dags);
        MUST(candidates_add(task, builder, &dag, NULL, 1));
    }
    MUST(candidates_finish(task, builder, task->arena, &set));
    return set;
}

CandidateSet random_classes(uint32_t node_count, uint32_t classes, Random *random) {
    CandidateBuilder *builder;
    CandidateSet set;
    Graph *pogs = TEST_ARRAY(Graph, classes);
    MUST(candidates_begin(task, fixture_names(node_count), &builder));
    for (uint32_t made = 0; made < classes;) {
        Graph dag = fixture_random_dag(node_count, node_count - 1, random);
        MUST(pog_of_dag(task, &dag, &pogs[made]));
        uint32_t twin = 0;
        while (!graph_equal(&pogs[twin], &pogs[made]))
            twin++;
        if (twin == made)
            MUST(candidates_add_pog(task, builder, &pogs[made++], 1));
    }
    MUST(candidates_finish(task, builder, task->arena, &set));
    return set;
}

size_t ledger_add(Ledger *ledger, Report report) {
    Amendment amendment = {ledger};
    size_t place;
    MUST(amendment_add(task, &amendment, &report, &place));
    MUST(ledger_prepare(task, ledger, &amendment));
    ledger_amend(ledger, &amendment);
    return place;
}

void ledger_withdraw(Ledger *ledger, size_t place) {
    Amendment amendment = {ledger};
    MUST(amendment_withdraw(task, &amendment, place));
    ledger_amend(ledger, &amendment);
}
