/* Variables are decided from the last to the first: each joins the subset, which splits its cells,
 * or is summed out, which merges entries. */
#include "core/score/subsets.h"

#include "core/score/terms.h"

/* Rows that agree on the subset and on all undecided variables. */
typedef struct {
    uint64_t weight;
    uint32_t row;  /* one of them, among the distinct rows, which are sorted */
    uint32_t cell; /* of the subset's table */
} Entry;

typedef struct {
    uint32_t subset;
    Entry *entries; /* by row */
    size_t entry_count;
    uint64_t *counts; /* by cell; each above 1 */
    uint32_t cell_count;
    uint64_t singles; /* cells of one row, which no variable can split, so they have no entries */
} Table;

typedef struct {
    Scorer *scorer;
    const SubsetTerms *request;
    uint32_t n,
        dealt; /* the last `dealt` variables are decided by the index of the parallel loop */
    Cells rows;
    uint8_t *columns; /* the same states, by variable */
    uint32_t *runs;   /* [k * rows + row]: equal for rows that agree on the first k variables */
} Lattice;

static Status table_record(Task *task, const Lattice *lattice, const Table *table) {
    const SubsetTerms *request = lattice->request;
    Node nodes[32];
    TermSet set = {nodes, .observed = request->observed};
    for (uint32_t rest = table->subset; rest; rest &= rest - 1)
        nodes[set.count++] = (Node)__builtin_ctz(rest);
    for (size_t kind = 0; kind < request->kinds; kind++) {
        Form form;
        set.child_states = request->child_states[kind];
        TRY(term_form(task, lattice->scorer, &set, lattice->rows.total, 0, &form));
        Score term = (Score)table->singles * cell_table_get(&form.cells, 1) - form.penalty;
        for (uint32_t cell = 0; cell < table->cell_count; cell++)
            term += cell_table_get(&form.cells, table->counts[cell]);
        request->terms[kind][table->subset] = term;
    }
    return task_poll(task);
}

/* Packs the counts above 1 to the front. numbers[i] becomes the new place of counts[i], or
 * UINT32_MAX. */
static void table_pack(Table *table, size_t size, uint32_t *numbers) {
    uint64_t *counts = table->counts, singles = 0;
    uint32_t packed = 0;
    for (size_t i = 0; i < size; i++) {
        uint64_t count = counts[i];
        numbers[i] = count > 1 ? packed : UINT32_MAX;
        counts[packed] = count;
        packed += count > 1;
        singles += count == 1;
    }
    table->cell_count = packed;
    table->singles += singles;
}

static Status table_split(Task *task, const Lattice *lattice, const Table *table, Node node,
                          Table *split) {
    const uint8_t *column = lattice->columns + node * lattice->rows.count;
    size_t states = lattice->scorer->view->variables[node].state_count;
    size_t size = table->cell_count * states;
    uint32_t *numbers;
    *split = (Table){table->subset | 1U << node, .singles = table->singles};
    TRY(task_afford(task, (double)size * (sizeof *split->counts + sizeof *numbers),
                    "A table of counts"));
    ALLOC(task, split->counts, size);
    ALLOC_RAW(task, numbers, size);
    const Entry *end = table->entries + table->entry_count;
    uint64_t *restrict counts = split->counts;
    for (const Entry *entry = table->entries; entry < end; entry++)
        counts[entry->cell * states + column[entry->row]] += entry->weight;
    table_pack(split, size, numbers);
    if (node == 0)
        return STATUS_OK;
    ALLOC_RAW(task, split->entries, table->entry_count);
    Entry *next = split->entries;
    for (const Entry *entry = table->entries; entry < end; entry++) {
        uint32_t cell = numbers[entry->cell * states + column[entry->row]];
        *next = (Entry){entry->weight, entry->row, cell};
        next += cell != UINT32_MAX;
    }
    split->entry_count = (size_t)(next - split->entries);
    return STATUS_OK;
}

/* Entries merge if they are in one cell, and their rows agree on the variables before `node`. */
static Status table_sum_out(Task *task, const Lattice *lattice, Table *table, Node node) {
    const uint32_t *runs = lattice->runs + node * lattice->rows.count;
    uint32_t *latest; /* by cell: one past the place of its last entry so far */
    ALLOC(task, latest, table->cell_count);
    Entry *entries = table->entries;
    uint32_t kept = 0, run = UINT32_MAX, run_start = 0;
    for (size_t i = 0; i < table->entry_count; i++) {
        Entry entry = entries[i];
        run_start = runs[entry.row] == run ? run_start : kept;
        run = runs[entry.row];
        /* Written without a branch, which the data would decide at random. */
        bool fresh = latest[entry.cell] <= run_start;
        uint32_t place = fresh ? kept : latest[entry.cell] - 1;
        entry.weight += entries[place].weight & ((uint64_t)fresh - 1);
        entries[place] = entry;
        latest[entry.cell] = place + 1;
        kept += fresh;
    }
    table->entry_count = kept;
    return STATUS_OK;
}

static bool is_wanted(const Lattice *lattice, uint32_t subset) {
    return lattice->request->wanted(lattice->request->context, subset);
}

/* Records the table, and all that come of adding some of the first `undecided` variables to it. */
static Status table_visit(Task *task, const Lattice *lattice, Table *table, uint32_t undecided) {
    TRY(table_record(task, lattice, table));
    uint32_t additions = 0;
    for (Node node = 0; node < undecided; node++)
        additions |= (uint32_t)is_wanted(lattice, table->subset | 1U << node) << node;
    ArenaMark mark = arena_mark(task->arena);
    while (additions) {
        Node node = 31 - (Node)__builtin_clz(additions);
        additions ^= 1U << node;
        if (node + 1 < undecided && node > 0)
            TRY(table_sum_out(task, lattice, table, node + 1));
        Table split;
        TRY(table_split(task, lattice, table, node, &split));
        TRY(table_visit(task, lattice, &split, node));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static Status visit_share(Task *task, void *context, size_t index) {
    const Lattice *lattice = context;
    uint32_t undecided = lattice->n - lattice->dealt, subset = (uint32_t)index << undecided;
    if (!is_wanted(lattice, subset))
        return STATUS_OK;
    uint64_t total = lattice->rows.total;
    Table table = {.entry_count = lattice->rows.count, .counts = &total, .cell_count = 1};
    ALLOC_RAW(task, table.entries, table.entry_count);
    for (uint32_t row = 0; row < table.entry_count; row++)
        table.entries[row] = (Entry){lattice->rows.counts[row], row};
    for (Node node = undecided; node < lattice->n; node++) {
        Table whole = table;
        if (subset >> node & 1)
            TRY(table_split(task, lattice, &whole, node, &table));
    }
    TRY(table_sum_out(task, lattice, &table, undecided));
    return table_visit(task, lattice, &table, undecided);
}

static Status lattice_index(Task *task, Lattice *lattice) {
    size_t rows = lattice->rows.count, n = lattice->n;
    TRY(task_afford(task, (double)rows * (double)(n + 1) * (1 + sizeof *lattice->runs),
                    "The index of these rows"));
    ALLOC_RAW(task, lattice->columns, n * rows);
    ALLOC(task, lattice->runs, (n + 1) * rows);
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *states = lattice->rows.states + row * n;
        bool differs = false;
        for (size_t node = 0; node < n; node++) {
            uint32_t *runs = lattice->runs + (node + 1) * rows;
            lattice->columns[node * rows + row] = states[node];
            differs |= row && states[node] != (states - n)[node];
            runs[row] = row ? runs[row - 1] + differs : 0;
        }
    }
    return STATUS_OK;
}

Status subset_terms_fill(Task *task, Scorer *scorer, const SubsetTerms *request) {
    ArenaMark mark = arena_mark(task->arena);
    uint32_t n = scorer->view->names.count;
    Lattice lattice = {scorer, request, n, .dealt = n / 3};
    Node nodes[32];
    for (Node node = 0; node < n; node++)
        nodes[node] = node;
    TermSet all = {nodes, n, request->observed};
    RowFilter filter = term_set_filter(&all);
    TRY(count_cells(task, scorer->counter, nodes, n, &filter, &lattice.rows));
    TRY(lattice_index(task, &lattice));
    TRY(task_parallel(task, (size_t)1 << lattice.dealt, visit_share, &lattice));
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
