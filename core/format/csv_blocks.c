/* A long CSV on several threads. The window is cut at line ends, each part is read into a sheet of
 * its own, and those are joined in order. A cut inside quotes shows in the part before it, as a
 * record of several lines, so no later part is trusted. */
#include <sys/param.h>

#include "core/format/csv_import.h"

enum {
    PART_BYTES = 256 << 10,
    MOST_PARTS = 16,
    MOST_COLUMNS = 256, /* with more, a part has too few rows to meet its spellings twice */
};

typedef struct {
    size_t start, stop; /* in the window */
    Sheet rows;
    bool sound, marked;
} Part;

typedef struct {
    const Import *import;
    Part parts[MOST_PARTS];
    size_t count;
} Block;

static void block_free(Block *block) {
    for (size_t i = 0; i < block->count; i++)
        sheet_free(&block->parts[i].rows);
}

static Status read_lines(Task *task, Import *import, size_t stop) {
    CsvReader *reader = &import->reader;
    while (reader->window.at < stop) {
        TRY(csv_next(task, reader));
        if (reader->last_line > reader->line || import_is_blank(import))
            return STATUS_INVALID;
        TRY(import_row(task, import));
    }
    return reader->window.at == stop ? STATUS_OK : STATUS_INVALID;
}

static Status read_part(Task *task, void *context, size_t index) {
    Block *block = context;
    Part *part = &block->parts[index];
    SCOPED_UPLOAD upload = {0};
    Import import = *block->import;
    import.upload = &upload;
    import.reader = (CsvReader){import.reader.window, import.reader.separator};
    import.reader.window.at = part->start;
    import.reader.window.ended = true;
    TRY(sheet_add_columns_of(task, &upload.sheet, &block->import->upload->sheet));
    part->sound = read_lines(task, &import, part->stop) == STATUS_OK;
    part->marked = import.marked;
    part->rows = upload.sheet;
    upload.sheet = (Sheet){0};
    return STATUS_OK;
}

static void cut(const Window *window, size_t parts, Block *block) {
    const char *text = window->buffer.items;
    size_t share = window_rest(window).size / parts + 1;
    for (size_t start = window->at; block->count < parts; block->count++) {
        size_t end = MIN(window->at + share * (block->count + 1), window->buffer.count);
        const char *last = memrchr(text + start, '\n', end - start);
        if (!last)
            return;
        block->parts[block->count] = (Part){start, (size_t)(last + 1 - text)};
        start = block->parts[block->count].stop;
    }
}

static Status join(Task *task, Import *import, const Part *part) {
    CsvReader *reader = &import->reader;
    TRY(upload_begin_row(task, import->upload, reader->last_line + 1));
    TRY(sheet_append(task, &import->upload->sheet, &part->rows, 0, part->rows.rows));
    reader->window.at = part->stop;
    reader->last_line += part->rows.rows;
    import->marked = part->marked;
    return STATUS_OK;
}

static Status read_block(Task *task, Import *import, size_t parts, bool *more) {
    Window *window = &import->reader.window;
    Block block __attribute__((cleanup(block_free))) = {import};
    TRY(window_fill(task, window, parts * PART_BYTES));
    cut(window, parts, &block);
    TRY(task_parallel(task, block.count, read_part, &block));
    size_t joined = 0;
    for (; joined < block.count && block.parts[joined].sound; joined++)
        TRY(join(task, import, &block.parts[joined]));
    *more = joined == parts && !window->ended;
    return STATUS_OK;
}

/* Joining handles each part's spellings again, which pays only if most cells repeat one. */
static bool is_worth_threads(const Task *task, const Sheet *sheet) {
    return task_threads(task) > 1 && sheet->columns.count <= MOST_COLUMNS &&
           sheet->spelling_bytes < 4 * sheet->rows * sheet->columns.count;
}

Status import_blocks(Task *task, Import *import) {
    for (bool more = is_worth_threads(task, &import->upload->sheet); more;)
        TRY(read_block(task, import, MIN(2 * task_threads(task), MOST_PARTS), &more));
    return STATUS_OK;
}
