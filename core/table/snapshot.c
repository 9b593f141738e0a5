#include "core/table/snapshot.h"

#include <sys/param.h>

#include "core/base/bits.h"
#include "core/base/lanes.h"
#include "core/table/column.h"
#include "core/table/specials.h"
#include "core/table/state.h"

enum {
    FEW_SPELLINGS = 16,
    CELLS_WORTH_THREADS = 1 << 18,
};

/* With few spellings, comparing 16 codes with each of them beats looking each code up. */
static size_t translate_few(const uint8_t *codes, size_t rows, const uint8_t *states,
                            size_t spellings, uint8_t *cells) {
    Lanes targets[FEW_SPELLINGS];
    for (size_t code = 0; code < spellings; code++)
        targets[code] = (Lanes){0} + states[code];
    size_t row = 0;
    for (; row + 2 * sizeof(Lanes) <= rows; row += 2 * sizeof(Lanes)) {
        Lanes in[2], out[2] = {{0}}, code = {0};
        memcpy(in, codes + row, sizeof in);
        for (size_t i = 0; i < spellings; i++, code += 1) {
            out[0] |= (Lanes)(in[0] == code) & targets[i];
            out[1] |= (Lanes)(in[1] == code) & targets[i];
        }
        memcpy(cells + row, out, sizeof out);
    }
    return row;
}

static void translate(SheetColumn column, const uint8_t *states, size_t first, size_t rows,
                      uint8_t *cells) {
    size_t row = 0, spellings = dictionary_count(&column.spellings);
    if (rows >= 2 * sizeof(Lanes) && spellings <= FEW_SPELLINGS && column.width == 1)
        row = translate_few((const uint8_t *)column.codes + first, rows, states, spellings, cells);
    for (; row < rows; row++)
        cells[row] = states[sheet_code(&column, first + row)];
}

static size_t count_missing(const uint8_t *cells, size_t rows) {
    enum {
        BLOCK = 128
    };
    size_t missing = 0, row = 0;
    for (; row + BLOCK <= rows; row += BLOCK) {
        uint8_t some = 0;
        for (size_t i = 0; i < BLOCK; i++)
            some = (uint8_t)(some + (cells[row + i] == VIEW_MISSING));
        missing += some;
    }
    for (; row < rows; row++)
        missing += cells[row] == VIEW_MISSING;
    return missing;
}

typedef struct {
    const Table *table;
    size_t first;
    View *view;
    Variable *variables;
    uint32_t *columns; /* by variable */
    uint8_t **cells;   /* likewise */
    bool weightless;   /* some row is */
} Copy;

static void fill_cells(const Copy *copy, Node node, const uint8_t *states, uint8_t *cells) {
    Variable *variable = &copy->variables[node];
    size_t rows = copy->view->rows;
    translate(copy->table->sheet.columns.items[copy->columns[node]], states, copy->first, rows,
              cells);
    for (size_t row = 0; copy->weightless && variable->state_count && row < rows; row++)
        cells[row] = copy->view->weights[row] ? cells[row] : 0;
    variable->cells = cells;
    variable->missing = count_missing(cells, rows);
    variable->intervened = NULL;
}

static Status fill_column(Task *task, void *context, size_t node) {
    (void)task;
    const Copy *copy = context;
    fill_cells(copy, (Node)node, copy->table->columns[copy->columns[node]].states.items,
               copy->cells[node]);
    return STATUS_OK;
}

static Status fill_columns(Task *task, Copy *copy) {
    const View *view = copy->view;
    if (view->rows * view->names.count >= CELLS_WORTH_THREADS)
        return task_parallel(task, view->names.count, fill_column, copy);
    for (Node node = 0; node < view->names.count; node++)
        TRY(fill_column(task, copy, node));
    return STATUS_OK;
}

static Status copy_states(Task *task, const Column *column, Variable *variable) {
    const Variable *stored = &column->variable;
    uint32_t count = variable->state_count = stored->state_count;
    const char **labels = arena_take(task->arena, 1, count * sizeof *labels + column->label_bytes);
    NEED(task, labels);
    char *block = (char *)(labels + count);
    if (count)
        memcpy(block, stored->states[0], column->label_bytes);
    for (uint32_t state = 0; state < count; state++)
        labels[state] = block + (stored->states[state] - stored->states[0]);
    variable->states = labels;
    Cuts cuts = {0};
    if (stored->cuts)
        TRY(cuts_copy(task, (Cuts){stored->cuts, count - 1}, &cuts));
    variable->cuts = cuts.items;
    return STATUS_OK;
}

static Status copy_weights(Task *task, Copy *copy) {
    const Table *table = copy->table;
    View *view = copy->view;
    view->total = view->rows;
    if (table->weight == COLUMN_NONE)
        return STATUS_OK;
    uint64_t *weights;
    ALLOC_RAW(task, weights, view->rows);
    view->total = 0;
    for (size_t row = 0; row < view->rows; row++) {
        weights[row] = specials_weight(table, &table->sheet, &table->specials, copy->first + row);
        view->total += weights[row];
        copy->weightless |= weights[row] == 0;
    }
    view->weights = weights;
    return STATUS_OK;
}

static Status copy_interventions(Task *task, const Copy *copy) {
    const Table *table = copy->table;
    if (table->interventions == COLUMN_NONE)
        return STATUS_OK;
    const SheetColumn *column = &table->sheet.columns.items[table->interventions];
    uint64_t **bits; /* by column */
    ALLOC(task, bits, table->sheet.columns.count);
    for (size_t row = 0; row < copy->view->rows; row++) {
        ColumnList targets = table->specials.targets.items[sheet_code(column, copy->first + row)];
        for (size_t i = 0; i < targets.count && view_weight(copy->view, row); i++) {
            if (!bits[targets.items[i]])
                ALLOC(task, bits[targets.items[i]], bit_words(copy->view->rows));
            bit_set(bits[targets.items[i]], row);
        }
    }
    for (Node node = 0; node < copy->view->names.count; node++)
        copy->variables[node].intervened = bits[copy->columns[node]];
    return STATUS_OK;
}

static Status begin(Task *task, Copy *copy, Names names, size_t count) {
    size_t stored = copy->table->sheet.rows;
    copy->first = MIN(copy->first, stored);
    size_t rows = MIN(count, stored - copy->first);
    TRY(task_afford(task, (double)rows * names.count, "A copy of the rows"));
    ALLOC_RAW(task, copy->variables, names.count);
    ALLOC_RAW(task, copy->columns, names.count);
    ALLOC_RAW(task, copy->cells, names.count);
    for (Node node = 0; node < names.count; node++)
        ALLOC_RAW(task, copy->cells[node], rows);
    *copy->view = (View){names, copy->variables, rows};
    return copy_weights(task, copy);
}

static Status list_learned(Task *task, const Table *table, Names *names) {
    const char **items;
    uint32_t count = 0;
    ALLOC_RAW(task, items, table->names.count);
    for (Node node = 0; node < table->names.count; node++)
        if (role_is_learned(table->columns[table->by_name[node]].treatment.ruling.role))
            TRY(string_copy(task, bytes_of(table->names.items[node]), &items[count++]));
    *names = (Names){items, count};
    return STATUS_OK;
}

/* Both lists of names are sorted, so the next is most often right after the last. */
static Status find_learned(Task *task, const Table *table, const char *name, Node *next,
                           uint32_t *column) {
    if (*next >= table->names.count || strcmp(table->names.items[*next], name) != 0)
        TRY(names_require(task, table->names, name, next));
    *column = table->by_name[(*next)++];
    Role role = table->columns[*column].treatment.ruling.role;
    if (!role_is_learned(role))
        return FAIL(task, INVALID,
                    "The column \"%s\" is left out of learning: its role is \"%s\". To use it, "
                    "give it the role \"category\" or \"number\" in a PATCH of the dataset.",
                    name, role_names[role]);
    return STATUS_OK;
}

Status table_view(Task *task, const Table *table, const Names *names, size_t first, size_t count,
                  View *view) {
    Names learned;
    if (!names)
        TRY(list_learned(task, table, &learned));
    Copy copy = {table, first, view};
    TRY(begin(task, &copy, names ? *names : learned, count));
    for (Node node = 0, next = 0; node < view->names.count; node++) {
        TRY(find_learned(task, table, view->names.items[node], &next, &copy.columns[node]));
        const Column *column = &table->columns[copy.columns[node]];
        TRY(copy_states(task, column, &copy.variables[node]));
    }
    TRY(fill_columns(task, &copy));
    return copy_interventions(task, &copy);
}

static Status read_as(Task *task, const Table *table, uint32_t index, const Variable *variable,
                      uint8_t **states) {
    Census census;
    TRY(column_census(task, table, index, &census));
    Declaration declared = table->columns[index].treatment.declared;
    declared.states = (Words){variable->states, variable->state_count};
    ALLOC_RAW(task, *states, census.count);
    for (census.culprit = 0; census.culprit < census.count; census.culprit++) {
        Bytes value = declaration_read(&declared, census_spelling(&census, census.culprit));
        uint32_t state = VIEW_MISSING;
        Status status = value.size && census.weights[census.culprit]
                            ? variable_match_state(task, variable, census.name, value,
                                                   declared.letter_case, &state)
                            : STATUS_OK;
        if (status != STATUS_OK) {
            census_blame(task, &census, 0, &table->sheet, index, NULL);
            return status;
        }
        (*states)[census.culprit] = (uint8_t)state;
    }
    return STATUS_OK;
}

Status table_view_as(Task *task, const Table *table, Names names, const Variable *variables,
                     View *view) {
    Copy copy = {table, 0, view};
    TRY(begin(task, &copy, names, SIZE_MAX));
    for (Node node = 0; node < names.count; node++) {
        uint8_t *states;
        TRY(table_find_column(task, table, names.items[node], &copy.columns[node]));
        TRY(read_as(task, table, copy.columns[node], &variables[node], &states));
        copy.variables[node] = variables[node];
        fill_cells(&copy, node, states, copy.cells[node]);
    }
    return copy_interventions(task, &copy);
}
