/* How tallies catch up with the rows. */
#include <stdlib.h>
#include <sys/param.h>

#include "core/count/counter.h"
#include "core/decide/tally.h"

enum {
    FEW_ROWS = 32, /* fewer are counted one by one, since an index would cost more */
    BLOCK_CELLS = 1 << 23,
    SHORTEST_BLOCK = 1 << 12,
    LONGEST_BLOCK = 1 << 18,
};

/* Rows are read in blocks, so that a long table is never copied whole. */
static size_t block_length(uint32_t variables, size_t rows_left) {
    size_t rows = BLOCK_CELLS / (variables + 1);
    rows = rows < SHORTEST_BLOCK ? SHORTEST_BLOCK : rows > LONGEST_BLOCK ? LONGEST_BLOCK : rows;
    return MIN(rows, rows_left);
}

static bool ever_set(const View *view, const Variable *variable) {
    for (size_t row = 0; variable->intervened && row < view->rows; row++)
        if (variable_intervened(variable, row) && view_weight(view, row))
            return true;
    return false;
}

static void raise_flag(Tallies *tallies, bool *flag) {
    tallies->marked += !*flag;
    *flag = true;
}

Status tallies_advance(Task *task, Tallies *tallies, size_t rows) {
    uint32_t variables = tallies->shape.names.count;
    while (tallies->rows < rows) {
        ArenaMark mark = arena_mark(task->arena);
        size_t length = block_length(variables, rows - tallies->rows);
        View view;
        TRY(task_poll(task));
        TRY(tallies->source.read(task, tallies->source.context, NULL, tallies->rows, length,
                                 &view));
        for (Node node = 0; node < variables; node++) {
            if (view.variables[node].missing)
                raise_flag(tallies, &tallies->gapped[node]);
            if (!tallies->set[node] && ever_set(&view, &view.variables[node]))
                raise_flag(tallies, &tallies->set[node]);
        }
        tallies->rows += length;
        tallies->total += view.total;
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

/* Some rows of some variables, on their way into the tallies whose cursor is at the first. */
typedef struct {
    Tallies *tallies;
    Tally **wanted;
    size_t count;
    Names names;
    Node *places; /* by variable of the collection: its number in the view */
    View view;
    const Counter *counter;
} Block;

static const Variable *block_variable(const Block *block, Node node) {
    return &block->view.variables[block->places[node]];
}

static bool row_holds(const Block *block, const NodeSet *nodes, size_t row) {
    for (size_t i = 0; i < nodes->count; i++)
        if (block_variable(block, nodes->items[i])->cells[row] == VIEW_MISSING)
            return false;
    return true;
}

static bool row_counts(const Block *block, const TallyKey *key, size_t row) {
    return view_weight(&block->view, row) && row_holds(block, &key->nodes, row) &&
           row_holds(block, &key->complete, row) &&
           (key->observed == NODE_NONE ||
            !variable_intervened(block_variable(block, key->observed), row));
}

static Status sparse_cell(Task *task, Tallies *tallies, Tally *tally, const uint8_t *states,
                          size_t *cell) {
    Task home = task_using(task, &tallies->arena);
    uint32_t number;
    RESERVE(&home, &tally->counts, 1);
    TRY(interner_add(&home, &tally->cells, (Bytes){(const char *)states, tally->key.nodes.count},
                     &number));
    if (number == tally->counts.count)
        tally->counts.items[tally->counts.count++] = 0;
    *cell = number;
    return STATUS_OK;
}

static Status row_cell(Task *task, const Block *block, Tally *tally, size_t row, size_t *cell) {
    const NodeSet *nodes = &tally->key.nodes;
    if (tally->sparse) {
        uint8_t *states;
        ALLOC_RAW(task, states, nodes->count);
        for (size_t i = 0; i < nodes->count; i++)
            states[i] = block_variable(block, nodes->items[i])->cells[row];
        return sparse_cell(task, block->tallies, tally, states, cell);
    }
    *cell = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const Variable *variable = block_variable(block, nodes->items[i]);
        *cell = *cell * variable->state_count + variable->cells[row];
    }
    return STATUS_OK;
}

static void cell_add(Tally *tally, size_t cell, uint64_t weight) {
    uint64_t before = tally->counts.items[cell];
    for (RunningSum *sum = tally->sums; sum < tally->sums + COUNT_OF(tally->sums); sum++)
        if (sum->valid)
            sum->sum += cell_score(sum->prior, before + weight) - cell_score(sum->prior, before);
    tally->counts.items[cell] += weight;
    tally->total += weight;
}

static void forget_sums(Tally *tally) {
    tally->sums[0].valid = tally->sums[1].valid = false;
}

static Status add_row_by_row(Task *task, const Block *block, Tally *tally) {
    if (2 * block->view.rows > tally->counts.count)
        forget_sums(tally); /* summing afresh is cheaper */
    for (size_t row = 0; row < block->view.rows; row++, tally->cursor++) {
        if (!row_counts(block, &tally->key, row))
            continue;
        size_t cell;
        TRY(row_cell(task, block, tally, row, &cell));
        cell_add(tally, cell, view_weight(&block->view, row));
    }
    return STATUS_OK;
}

static Status place_nodes(Task *task, const Block *block, const NodeSet *nodes, NodeSet *placed) {
    TRY(node_set_copy(task, nodes, placed));
    for (size_t i = 0; i < nodes->count; i++)
        placed->items[i] = block->places[nodes->items[i]];
    return STATUS_OK;
}

static Status place_key(Task *task, const Block *block, const TallyKey *key, NodeSet *nodes,
                        RowFilter *filter) {
    *filter = (RowFilter){0};
    TRY(place_nodes(task, block, &key->nodes, nodes));
    TRY(place_nodes(task, block, &key->complete, &filter->complete));
    if (key->observed == NODE_NONE)
        return STATUS_OK;
    return node_set_add(task, &filter->observed, block->places[key->observed]);
}

static Status add_dense(Task *worker, void *context, size_t index) {
    const Block *block = context;
    Tally *tally = block->wanted[index];
    if (tally->sparse)
        return STATUS_OK;
    NodeSet nodes;
    RowFilter filter;
    uint64_t *table;
    TRY(place_key(worker, block, &tally->key, &nodes, &filter));
    TRY(count_table(worker, block->counter, nodes.items, nodes.count, &filter, &table));
    forget_sums(tally);
    for (size_t cell = 0; cell < tally->counts.count; cell++)
        cell_add(tally, cell, table[cell]);
    tally->cursor += block->view.rows;
    return STATUS_OK;
}

/* Finds every cell before it adds to any, so that a failure leaves the counts as they were. */
static Status add_sparse(Task *task, const Block *block, Tally *tally) {
    NodeSet nodes;
    RowFilter filter;
    Cells cells;
    size_t *numbers;
    TRY(task_afford(task, (double)block->tallies->arena.bytes, "the count tables"));
    TRY(place_key(task, block, &tally->key, &nodes, &filter));
    TRY(count_cells(task, block->counter, nodes.items, nodes.count, &filter, &cells));
    ALLOC_RAW(task, numbers, cells.count);
    for (size_t i = 0; i < cells.count; i++)
        TRY(sparse_cell(task, block->tallies, tally, cells.states + i * nodes.count, &numbers[i]));
    if (2 * cells.count > tally->counts.count)
        forget_sums(tally);
    for (size_t i = 0; i < cells.count; i++)
        cell_add(tally, numbers[i], cells.counts[i]);
    tally->cursor += block->view.rows;
    return STATUS_OK;
}

static Status block_add(Task *task, Block *block) {
    bool few = block->view.rows < FEW_ROWS;
    if (!few) {
        TRY(counter_new(task, &block->view, &block->counter));
        TRY(task_parallel(task, block->count, add_dense, block));
    }
    for (size_t i = 0; i < block->count; i++) {
        ArenaMark mark = arena_mark(task->arena);
        if (few)
            TRY(add_row_by_row(task, block, block->wanted[i]));
        else if (block->wanted[i]->sparse)
            TRY(add_sparse(task, block, block->wanted[i]));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static void mark_nodes(const NodeSet *nodes, Node *marks) {
    for (size_t i = 0; i < nodes->count; i++)
        marks[nodes->items[i]] = 1;
}

static Status block_choose_variables(Task *task, Block *block) {
    Names all = block->tallies->shape.names;
    const char **chosen;
    ALLOC(task, block->places, all.count);
    ALLOC_RAW(task, chosen, all.count);
    for (size_t i = 0; i < block->count; i++) {
        const TallyKey *key = &block->wanted[i]->key;
        mark_nodes(&key->nodes, block->places);
        mark_nodes(&key->complete, block->places);
        if (key->observed != NODE_NONE)
            block->places[key->observed] = 1;
    }
    block->names = (Names){chosen, 0};
    for (Node node = 0; node < all.count; node++)
        if (block->places[node]) {
            block->places[node] = block->names.count;
            chosen[block->names.count++] = all.items[node];
        }
    return STATUS_OK;
}

/* Takes tallies that share a cursor as far as row `end`. */
static Status advance_together(Task *task, Tallies *tallies, Tally **wanted, size_t count,
                               size_t end) {
    Block block = {.tallies = tallies, .wanted = wanted, .count = count};
    TRY(block_choose_variables(task, &block));
    for (size_t first = wanted[0]->cursor; first < end; first = wanted[0]->cursor) {
        ArenaMark mark = arena_mark(task->arena);
        TRY(task_poll(task));
        TRY(tallies->source.read(task, tallies->source.context, &block.names, first,
                                 block_length(block.names.count, end - first), &block.view));
        TRY(block_add(task, &block));
        arena_rewind(task->arena, mark);
    }
    return STATUS_OK;
}

static int cursor_compare(const void *a, const void *b) {
    size_t x = (*(Tally *const *)a)->cursor, y = (*(Tally *const *)b)->cursor;
    return (x > y) - (x < y);
}

/* The wanted tallies that lack rows, each once, the furthest behind first. */
static size_t list_behind(Tallies *tallies, Tally *const *wanted, size_t count, Tally **behind) {
    size_t listed = 0;
    bool level = true;
    tallies->updates++;
    for (size_t i = 0; i < count; i++) {
        if (wanted[i]->cursor == tallies->rows || wanted[i]->update == tallies->updates)
            continue;
        wanted[i]->update = tallies->updates;
        behind[listed++] = wanted[i];
        level = level && wanted[i]->cursor == behind[0]->cursor;
    }
    if (!level)
        qsort(behind, listed, sizeof *behind, cursor_compare);
    return listed;
}

/* Those furthest behind catch up with the next ones and go on with them: no row is read twice. */
Status tallies_update(Task *task, Tallies *tallies, Tally *const *wanted, size_t count) {
    ArenaMark mark = arena_mark(task->arena);
    Tally **behind;
    ALLOC_RAW(task, behind, count);
    size_t listed = list_behind(tallies, wanted, count, behind);
    for (size_t group = 1; group <= listed; group++) {
        size_t end = group < listed ? behind[group]->cursor : tallies->rows;
        if (behind[0]->cursor < end)
            TRY(advance_together(task, tallies, behind, group, end));
    }
    arena_rewind(task->arena, mark);
    return STATUS_OK;
}
