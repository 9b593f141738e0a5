#include "core/table/specials.h"

#include <inttypes.h>
#include <math.h>

#include "core/table/number.h"
#include "core/table/spelling.h"

#define NO_WEIGHT UINT64_MAX

static Status locate(Task *task, const Table *table, Role role, uint32_t *found) {
    const SheetColumn *named = table->sheet.columns.items;
    *found = COLUMN_NONE;
    for (uint32_t i = 0; i < table->sheet.columns.count; i++) {
        if (table->columns[i].treatment.declared.role != role)
            continue;
        if (*found != COLUMN_NONE)
            return FAIL(task, INVALID,
                        "Only one column can have the role \"%s\", but \"%s\" and \"%s\" do.",
                        role_names[role], named[*found].name, named[i].name);
        *found = i;
    }
    return STATUS_OK;
}

Status specials_locate(Task *task, Table *table) {
    TRY(locate(task, table, ROLE_KEY, &table->key));
    TRY(locate(task, table, ROLE_WEIGHT, &table->weight));
    return locate(task, table, ROLE_INTERVENTIONS, &table->interventions);
}

typedef struct {
    Task *task, *lasting;
    const Table *table;
    const Sheet *sheet;
    Specials *specials;
    size_t row, end; /* the one being read, and where to stop */
} Reading;

static Bytes read_spelling(const Reading *reading, uint32_t column, size_t code) {
    return declaration_read(&reading->table->columns[column].treatment.declared,
                            dictionary_get(&reading->sheet->columns.items[column].spellings, code));
}

static uint64_t weight_of(Bytes text) {
    Number number;
    if (!number_parse(text, &number) || number.value < 0 || number.value != floor(number.value))
        return NO_WEIGHT;
    return number.value > (double)TABLE_MAX_WEIGHT ? TABLE_MAX_WEIGHT + 1 : (uint64_t)number.value;
}

static Status read_weight(Reading *reading) {
    uint32_t index = reading->table->weight;
    const SheetColumn *column = &reading->sheet->columns.items[index];
    Specials *specials = reading->specials;
    uint32_t code = sheet_code(column, reading->row);
    while (specials->weights.count <= code)
        PUSH(reading->lasting, &specials->weights,
             weight_of(read_spelling(reading, index, specials->weights.count)));
    if (specials->weights.items[code] == NO_WEIGHT)
        return FAIL(reading->task, INVALID,
                    "The weight in the column \"%s\" is \"%.*s\". A weight says how many times the "
                    "row counts: give a whole number, 0 or more.",
                    column->name, SHOWN(dictionary_get(&column->spellings, code)));
    specials->total += specials->weights.items[code];
    return specials_limit_weight(reading->task, specials->total);
}

Status specials_limit_weight(Task *task, uint64_t total) {
    if (total <= TABLE_MAX_WEIGHT)
        return STATUS_OK;
    return FAIL(task, LIMIT, "The weights add up to more than the limit of %" PRIu64 ".",
                TABLE_MAX_WEIGHT);
}

static Status add_target(Reading *reading, Bytes text, ColumnList *targets) {
    const char *name;
    uint32_t column;
    TRY(string_copy(reading->task, text, &name));
    Status status = table_find_column(reading->task, reading->table, name, &column);
    if (status != STATUS_OK) {
        error_prefix(reading->task->error,
                     "The column \"%s\" must name the variables that were set, separated by "
                     "semicolons. ",
                     reading->sheet->columns.items[reading->table->interventions].name);
        return status;
    }
    PUSH(reading->lasting, targets, column);
    return STATUS_OK;
}

static Status parse_targets(Reading *reading, Bytes text, ColumnList *targets) {
    bool one_name = names_find(reading->table->names, text.data) != NODE_NONE;
    for (const char *at = text.data; at < text.data + text.size;) {
        size_t size = one_name ? text.size : strcspn(at, ";,|");
        Bytes name = spelling_trim((Bytes){at, size});
        if (name.size)
            TRY(add_target(reading, name, targets));
        at += size + 1;
    }
    return STATUS_OK;
}

static Status read_targets(Reading *reading) {
    uint32_t index = reading->table->interventions;
    Specials *specials = reading->specials;
    uint32_t code = sheet_code(&reading->sheet->columns.items[index], reading->row);
    while (specials->targets.count <= code) {
        ColumnList targets = {0};
        TRY(parse_targets(reading, read_spelling(reading, index, specials->targets.count),
                          &targets));
        PUSH(reading->lasting, &specials->targets, targets);
    }
    return STATUS_OK;
}

static Status read_rows(Reading *reading, size_t first, Status (*read)(Reading *)) {
    for (reading->row = first; reading->row < reading->end; reading->row++)
        TRY(read(reading));
    return STATUS_OK;
}

static Status read_all(Reading *reading, size_t first) {
    if (reading->table->weight == COLUMN_NONE)
        reading->specials->total += reading->end - first;
    else
        TRY(read_rows(reading, first, read_weight));
    if (reading->table->interventions != COLUMN_NONE)
        TRY(read_rows(reading, first, read_targets));
    return STATUS_OK;
}

Status specials_extend(Task *task, const Table *table, const Sheet *sheet, size_t first, size_t end,
                       const Places *places, Arena *home, Specials *specials) {
    SCOPED_ARENA scratch = {0};
    Task brief = task_using(task, &scratch), lasting = task_using(task, home);
    Reading reading = {&brief, &lasting, table, sheet, specials, .end = end};
    Status status = read_all(&reading, first);
    if (status == STATUS_INVALID)
        places_blame(task, places, reading.row);
    return status;
}

/* Codes are loaded eight at a time, and counted in tables apart, so that no count waits for the
 * one before it. */
static size_t tally_bytes(const uint8_t *codes, size_t rows, size_t spellings, uint64_t *weights) {
    enum {
        LANES = 8
    };
    if (rows < 1024)
        return 0;
    uint32_t counts[LANES][256] = {{0}};
    size_t row = 0;
    for (; row + LANES <= rows; row += LANES) {
        uint64_t word;
        memcpy(&word, codes + row, sizeof word);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            counts[lane][word >> 8 * lane & 255]++;
    }
    for (size_t code = 0; code < spellings && code < 256; code++)
        for (size_t lane = 0; lane < LANES; lane++)
            weights[code] += counts[lane][code];
    return row;
}

void specials_tally(const Table *table, const Sheet *sheet, const Specials *specials,
                    uint32_t column, size_t first, size_t end, uint64_t *weights, size_t count) {
    const SheetColumn *source = &sheet->columns.items[column];
    if (first < end && source->width == 1 && table->weight == COLUMN_NONE)
        first += tally_bytes((const uint8_t *)source->codes + first, end - first, count, weights);
    for (size_t row = first; row < end; row++) {
        uint32_t code = sheet_code(source, row);
        if (code < count)
            weights[code] += specials_weight(table, sheet, specials, row);
    }
}
