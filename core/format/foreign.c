#include "core/format/foreign.h"

Status foreign_file_refuse(Task *task, Bytes start) {
    static const char save[] = "In Excel or LibreOffice, choose File > Save As > CSV UTF-8, and "
                               "send that file; from another program, export as CSV.";
    static const char utf16[] = "Add ?charset=utf-16.";
    static const struct {
        const char *starts, *holds, *what, *advice;
    } kinds[] = {
        {"PK\3\4", "", "an Excel or OpenDocument workbook, or a zip archive", save},
        {"\xD0\xCF\x11\xE0", "", "an Excel workbook", save},
        {"%PDF-", "", "a PDF", save},
        {"\x1F\x8B", "", "compressed", "Send it with the header Content-Encoding: gzip."},
        {"\xFF\xFE", "", "UTF-16 from line 1 on, as Excel's \"Unicode Text\" is", utf16},
        {"\xFE\xFF", "", "UTF-16 from line 1 on", utf16},
        {"--", "form-data;", "a multipart form", "Send the file alone: curl --data-binary @FILE."},
        {"```", "", "inside a Markdown code fence", "Remove the lines of backticks."},
        {"//", "\n{", "JSON under a comment", "Remove it, since JSON has no comments."},
        {"//", "\n[", "JSON under a comment", "Remove it, since JSON has no comments."},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp(start.data, kinds[i].starts, strlen(kinds[i].starts)) == 0 &&
            strstr(start.data, kinds[i].holds))
            return FAIL(task, INVALID, "The body is %s, not a plain CSV or JSON text. %s",
                        kinds[i].what, kinds[i].advice);
    size_t line = strcspn(start.data, "\r\n");
    if (line < start.size && start.data[line] == '\0')
        return FAIL(task, INVALID,
                    "The body is a binary file, not CSV text: line 1 holds a NUL byte. %s If it is "
                    "UTF-16 text, add ?charset=utf-16.",
                    save);
    return STATUS_OK;
}
