#include "core/table/upload.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/table/spelling.h"

enum {
    ROWS_BEFORE_REMEMBERING = 32,
    RECENT_PER_COLUMN = 128,
    MAX_RECENT = 1 << 18,
    CHARGE_STEP = 1 << 20,
};

Status notes_add(Task *task, Notes *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *printed;
    int size = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (size < 0)
        return FAIL_NO_MEMORY(task);
    const char *note;
    Status status = string_copy(task, (Bytes){printed, (size_t)size}, &note);
    free(printed);
    TRY(status);
    PUSH(task, notes, note);
    return STATUS_OK;
}

void places_blame(Task *task, const Places *places, size_t row) {
    if (!places) {
        error_prefix(task->error, "Stored row %zu: ", row + 1);
        return;
    }
    size_t at = places->list.count;
    while (at > 0 && places->list.items[at - 1].row > row)
        at--;
    Place place = at ? places->list.items[at - 1] : (Place){0, 1};
    error_prefix(task->error, "%s %zu: ", places->unit, place.number + row - place.row);
}

void upload_free(Upload *upload) {
    sheet_free(&upload->sheet);
}

Status upload_column(Task *task, Upload *upload, Bytes name, uint32_t *column, bool *is_new) {
    if (name.size > UPLOAD_MAX_NAME)
        return FAIL(task, LIMIT, "The name \"%.*s...\" is longer than the limit of %d bytes.",
                    SHOWN(name), UPLOAD_MAX_NAME);
    TRY(spelling_compose(task, name, &name));
    TRY(interner_add(task, &upload->names, name, column));
    *is_new = *column == upload->sheet.columns.count;
    return *is_new ? sheet_add_column(task, &upload->sheet, name) : STATUS_OK;
}

static Status start_remembering(Task *task, Upload *upload) {
    size_t count = 1024;
    while (count < MAX_RECENT && count < RECENT_PER_COLUMN * upload->sheet.columns.count)
        count *= 2;
    ALLOC(task, upload->recent.fields, count);
    upload->recent.mask = count - 1;
    return STATUS_OK;
}

static Status charge(Task *task, Upload *upload) {
    const Sheet *sheet = &upload->sheet;
    size_t bytes = sheet->spelling_bytes + sheet->rows * sheet->columns.count;
    for (; upload->charged + CHARGE_STEP <= bytes; upload->charged += CHARGE_STEP)
        NEED(task, arena_meter_charge(CHARGE_STEP));
    return STATUS_OK;
}

Status upload_begin_row(Task *task, Upload *upload, size_t place) {
    size_t row = upload->sheet.rows;
    size_t count = upload->places.list.count;
    Place last = count ? upload->places.list.items[count - 1] : (Place){0, 1};
    if (place != last.number + row - last.row)
        PUSH(task, &upload->places.list, (Place){row, place});
    if (row == ROWS_BEFORE_REMEMBERING)
        TRY(start_remembering(task, upload));
    TRY(charge(task, upload));
    return sheet_reserve(task, &upload->sheet, 1);
}

Status upload_put(Task *task, Upload *upload, uint32_t column, Bytes field, Bytes value) {
    SheetColumn *target = &upload->sheet.columns.items[column];
    RecentField wanted, *place = recent_place(upload->recent, column, field, &wanted);
    TRY(sheet_spell(task, &upload->sheet, target, value, &wanted.code));
    sheet_set_code(target, upload->sheet.rows, wanted.code);
    if (place)
        *place = wanted;
    return STATUS_OK;
}
