#include "core/format/csv_strays.h"

#include <sys/param.h>

#include "core/table/hints.h"
#include "core/table/notation.h"
#include "core/table/number.h"
#include "core/table/spelling.h"
#include "core/table/treatment.h"

enum {
    MAX_NOTE_LINES = 16
};

static bool repeats_header(const Sheet *sheet, size_t row) {
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (strcmp(sheet_cell(&sheet->columns.items[i], row).data, sheet->columns.items[i].name) !=
            0)
            return false;
    return true;
}

/* Two files that were joined leave the second's header among the rows. Names of one letter may
 * well be values too. */
static Status refuse_second_header(Task *task, const Upload *upload) {
    const Sheet *sheet = &upload->sheet;
    size_t longest = 0;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Bytes name = bytes_of(sheet->columns.items[i].name);
        longest = MAX(name.size, longest);
        if (!dictionary_holds(&sheet->columns.items[i].spellings, name))
            return STATUS_OK;
    }
    for (size_t row = 0; longest > 1 && sheet->columns.count > 1 && row < sheet->rows; row++) {
        if (!repeats_header(sheet, row))
            continue;
        error_set(task->error, "The row repeats the header. Remove it or, if the first line is a "
                               "row too, put the columns' names above it.");
        places_blame(task, &upload->places, row);
        return STATUS_INVALID;
    }
    return STATUS_OK;
}

/* By its text, since a spelling may have several codes. */
static bool came_earlier(const SheetColumn *column, size_t row) {
    for (size_t earlier = 0; earlier < row; earlier++)
        if (bytes_equal(sheet_cell(column, earlier), sheet_cell(column, row)))
            return true;
    return false;
}

static bool is_number(Bytes text) {
    return number_read(text, &(double){0}) || notation_fits_any(text);
}

/* A word for totals that no other row has, with nothing but numbers beside it. */
static Status find_totals(Task *task, const Sheet *sheet, bool *found) {
    static const char *const words[] = {"total",  "totals", "grand total", "sum",   "summe",
                                        "gesamt", "totale", "totaal",      "total:"};
    size_t last = sheet->rows - 1, labels = 0;
    *found = false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const SheetColumn *column = &sheet->columns.items[i];
        Bytes cell = sheet_cell(column, last);
        if (cell.size == 0 || is_number(cell))
            continue;
        TRY(spelling_key(task, cell, true, &cell));
        if (labels++ || words_find(WORDS_OF(words), cell) == COUNT_OF(words) ||
            came_earlier(column, last))
            return STATUS_OK;
    }
    *found = labels;
    return STATUS_OK;
}

/* The row's only cell, if it has several words and no earlier row has it. */
static const char *lone_phrase(const Sheet *sheet, size_t row, const SheetColumn **column) {
    size_t filled = 0;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (sheet_code(&sheet->columns.items[i], row)) {
            *column = &sheet->columns.items[i];
            filled++;
        }
    }
    if (filled != 1)
        return NULL;
    const char *text = sheet_cell(*column, row).data;
    return strchr(text, ' ') && !came_earlier(*column, row) ? text : NULL;
}

/* Codes follow the order of first appearance. */
static bool is_first_phrase(const SheetColumn *column, uint32_t code) {
    while (--code > 0)
        if (strchr(dictionary_get(&column->spellings, code).data, ' '))
            return false;
    return true;
}

/* A spreadsheet pads a note below the table to the full width, so it is no ragged row. It stands
 * apart, or reads as "Source: ward 3", or is a sentence under single words. Returns its row, or
 * `rows`. */
static size_t find_note(const Upload *upload) {
    const Sheet *sheet = &upload->sheet;
    size_t gaps = upload->places.list.count, found = sheet->rows;
    size_t after_gap = gaps ? upload->places.list.items[gaps - 1].row : 0;
    for (size_t row = sheet->rows - 1; row > 1 && sheet->rows - row <= MAX_NOTE_LINES; row--) {
        const SheetColumn *column = NULL;
        const char *text = lone_phrase(sheet, row, &column);
        if (!text)
            break;
        bool sentence = strchr(text, ' ') != strrchr(text, ' ');
        if (row == after_gap || strstr(text, ": ") ||
            (sentence && is_first_phrase(column, sheet_code(column, row))))
            found = row;
    }
    return found;
}

static Status refuse_footer(Task *task, const Upload *upload, bool marked) {
    size_t rows = upload->sheet.rows;
    if (rows <= 2 || upload->sheet.columns.count <= 1)
        return STATUS_OK;
    bool totals;
    TRY(find_totals(task, &upload->sheet, &totals));
    size_t row = totals ? rows - 1 : marked ? rows : find_note(upload);
    if (row == rows)
        return STATUS_OK;
    error_set(task->error, "%s. Remove it or, if it is a record, add ?last_row=keep.",
              totals ? "The last row looks like the totals of the others"
                     : "The row looks like a note below the table");
    places_blame(task, &upload->places, row);
    return STATUS_INVALID;
}

/* Rising numbers, such as years or pandas's 0, 1, 2, do serve as names. */
static bool header_looks_like_row(const Sheet *sheet) {
    size_t values = 0;
    bool rising = true;
    double last = -1;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const SheetColumn *column = &sheet->columns.items[i];
        Bytes name = bytes_of(column->name);
        Number number;
        if (number_parse(name, &number)) {
            rising &= number.value > last;
            last = number.value;
            values++;
        } else if (name.size > 1 && (hint_is_date(name) || is_number(name) ||
                                     dictionary_find(&column->spellings, name) != CODE_NONE)) {
            rising = false;
            values++;
        }
    }
    return !rising && 2 * values > sheet->columns.count;
}

static bool is_text_above_numbers(const SheetColumn *column) {
    Declaration usual = declaration_default();
    Bytes first = declaration_read(&usual, sheet_cell(column, 0));
    if (!first.size || is_number(first))
        return false;
    size_t numbers = 0;
    for (size_t code = 2; code < dictionary_count(&column->spellings); code++) {
        Bytes value = declaration_read(&usual, dictionary_get(&column->spellings, code));
        if (value.size && !is_number(value))
            return false;
        numbers += value.size > 0;
    }
    return numbers > 1;
}

/* Units, or a survey's questions, below the names. */
static bool has_second_header(const Sheet *sheet) {
    size_t captions = 0;
    for (size_t i = 0; sheet->rows && i < sheet->columns.count; i++) {
        if (is_number(sheet_cell(&sheet->columns.items[i], 0)))
            return false;
        captions += is_text_above_numbers(&sheet->columns.items[i]);
    }
    return captions > 1;
}

Status csv_strays_check(Task *task, Upload *upload, bool keep_last, bool marked) {
    TRY(refuse_second_header(task, upload));
    if (header_looks_like_row(&upload->sheet))
        TRY(notes_add(task, &upload->notes,
                      "The first line gave the columns' names, but looks like a row. If it is one, "
                      "put a line of names above it and upload the file again."));
    if (has_second_header(&upload->sheet))
        TRY(notes_add(task, &upload->notes,
                      "The first row has text where the others have numbers. If it is a second "
                      "line of the header, remove it and upload the file again."));
    return keep_last ? STATUS_OK : refuse_footer(task, upload, marked);
}
