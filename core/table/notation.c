#include "core/table/notation.h"

#include "core/table/number.h"

typedef struct {
    char text[64];
    size_t size;
} Plain;

/* The size of the thousands separator at the start of the text, or 0. */
static size_t separator_size(const char *text, char mark) {
    static const char *const spaces[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    if (*text == (mark == ',' ? '.' : ','))
        return 1;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (*text == *spaces[i] && strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static size_t copy_digits(const char **at, Plain *plain) {
    size_t count = 0;
    for (; **at >= '0' && **at <= '9'; count++)
        plain->text[plain->size++] = *(*at)++;
    return count;
}

/* Whether the text, which ends with a NUL, is a number with this decimal mark. */
static bool read_with(Bytes text, char mark, Plain *plain) {
    if (text.size >= sizeof plain->text)
        return false;
    const char *at = text.data;
    plain->size = 0;
    for (size_t sign = number_sign_size(text); plain->size < sign;)
        plain->text[plain->size++] = *at++;
    bool zero = *at == '0';
    size_t digits = copy_digits(&at, plain);
    for (size_t gap; digits >= 1 && digits <= 3 && !zero && (gap = separator_size(at, mark));) {
        at += gap;
        if (copy_digits(&at, plain) != 3)
            return false;
    }
    for (; *at; at++) {
        if (*at == (mark == ',' ? '.' : ','))
            return false;
        plain->text[plain->size++] = (char)(*at == mark ? '.' : *at);
    }
    return plain->size && plain->text[plain->size - 1] != '.' &&
           number_read((Bytes){plain->text, plain->size}, &(double){0});
}

bool notation_fits_any(Bytes text) {
    Plain plain;
    return read_with(text, ',', &plain) || read_with(text, '.', &plain);
}

/* What a column's spellings say about its decimal mark. A code of 0 is none. */
typedef struct {
    bool comma, point; /* some number can only have this one */
    bool decimals;     /* some number has a comma that may be its decimal mark */
    bool lists;        /* some text with a comma is no number */
    uint32_t doubtful_point, doubtful_comma; /* 1.234 and 1,234 */
} Clues;

static Clues gather_clues(const SheetColumn *column) {
    Clues clues = {0};
    for (uint32_t code = (uint32_t)dictionary_count(&column->spellings) - 1; code > 0; code--) {
        Bytes text = dictionary_get(&column->spellings, code);
        const char *mark = strpbrk(text.data, ".,");
        if (!mark)
            continue;
        Plain plain;
        bool comma = read_with(text, ',', &plain), point = read_with(text, '.', &plain);
        if (comma && point)
            *(*mark == '.' ? &clues.doubtful_point : &clues.doubtful_comma) = code;
        clues.comma |= comma && !point;
        clues.decimals |= comma && strchr(mark, ',');
        clues.point |= point && !comma;
        clues.lists |= !comma && !point && strchr(mark, ',');
    }
    return clues;
}

/* Whether some column has decimal points, and none has decimal commas for certain. */
static bool writes_points(const Sheet *sheet) {
    bool point = false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Clues clues = gather_clues(&sheet->columns.items[i]);
        if (clues.comma)
            return false;
        point |= clues.point;
    }
    return point;
}

static Status refuse_doubt(Task *task, const Upload *upload, const SheetColumn *column,
                           uint32_t code) {
    error_set(task->error,
              "In the column \"%s\", \"%s\" could have decimals or thousands. Say which mark is "
              "the decimal one, with ?decimal=point or ?decimal=comma.",
              column->name, dictionary_get(&column->spellings, code).data);
    places_blame(task, &upload->places, sheet_find(&upload->sheet, column, code));
    return STATUS_INVALID;
}

static Status rewrite(Task *task, Sheet *sheet, SheetColumn *column, char mark, bool keep_plain,
                      bool *changed) {
    Dictionary old __attribute__((cleanup(dictionary_free))) = column->spellings;
    sheet->spelling_bytes -= old.text.count - 1;
    Task lasting = task_using(task, &sheet->arena);
    TRY(dictionary_init(&lasting, &column->spellings));
    ArenaMark mark_before = arena_mark(task->arena);
    uint32_t *codes;
    ALLOC_RAW(task, codes, dictionary_count(&old));
    for (size_t code = 0; code < dictionary_count(&old); code++) {
        Bytes text = dictionary_get(&old, code);
        Plain plain;
        if (!(keep_plain && number_read(text, &(double){0})) && read_with(text, mark, &plain)) {
            *changed |= strchr(text.data, ',') != NULL;
            text = (Bytes){plain.text, plain.size};
        }
        TRY(sheet_spell(task, sheet, column, text, &codes[code]));
    }
    for (size_t row = 0; row < sheet->rows; row++)
        sheet_set_code(column, row, codes[sheet_code(column, row)]);
    arena_rewind(task->arena, mark_before);
    return STATUS_OK;
}

static bool has_formatted(const SheetColumn *column, char mark) {
    for (size_t code = 1; code < dictionary_count(&column->spellings); code++) {
        Bytes text = dictionary_get(&column->spellings, code);
        Plain plain;
        if (read_with(text, mark, &plain) && !bytes_equal(text, (Bytes){plain.text, plain.size}))
            return true;
    }
    return false;
}

static Status apply_to_column(Task *task, Upload *upload, SheetColumn *column, Notation notation,
                              bool keep_plain, bool points, bool *commas) {
    char mark = notation == NOTATION_POINT ? '.' : ',';
    if (notation == NOTATION_SEMICOLON) {
        Clues clues = gather_clues(column);
        if (clues.lists)
            return STATUS_OK;
        if (clues.doubtful_point && !keep_plain && (clues.comma || !clues.point))
            return refuse_doubt(task, upload, column, clues.doubtful_point);
        if (clues.doubtful_comma && (clues.point || points) && !keep_plain)
            return refuse_doubt(task, upload, column, clues.doubtful_comma);
        /* With no decimal comma in sight, 943 476 591 may as well be a code. */
        if (!clues.decimals)
            return STATUS_OK;
        keep_plain = true;
    }
    bool changed = false;
    if (has_formatted(column, mark))
        TRY(rewrite(task, &upload->sheet, column, mark, keep_plain, &changed));
    *commas |= changed && mark == ',';
    return STATUS_OK;
}

static bool has_comma_in_state(const Column *column) {
    return column->label_bytes && memchr(column->variable.states[0], ',', column->label_bytes);
}

Status notation_apply(Task *task, Upload *upload, const Table *table, Numerals numerals,
                      bool *commas) {
    *commas = false;
    bool points = numerals.notation == NOTATION_SEMICOLON && !numerals.keeps_plain &&
                  writes_points(&upload->sheet);
    for (size_t i = 0; numerals.notation != NOTATION_PLAIN && i < upload->sheet.columns.count; i++)
        if (!table || !has_comma_in_state(&table->columns[i]))
            TRY(apply_to_column(task, upload, &upload->sheet.columns.items[i], numerals.notation,
                                numerals.keeps_plain, points, commas));
    return STATUS_OK;
}
