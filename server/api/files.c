/* The files inside the binary that clients fetch. */
#include "server/api/call.h"
#include "server/base/embedded.h"

/* Only the daemon's own files run, and no string can become markup. A blob is a picture that the
 * page is turning into a PNG. */
static const char page_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const char *type_of(const char *path) {
    static const Field types[] = {
        {".css", "text/css; charset=utf-8"},
        {".csv", "text/csv; charset=utf-8"},
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".json", JSON_TYPE},
        {".svg", "image/svg+xml"},
        {".yaml", "application/yaml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(strrchr(path, '.'), types[i].name) == 0)
            return types[i].value;
    return "application/octet-stream";
}

static Status reply_embedded(Call *call, const char *folder, const char *name) {
    size_t length = strlen(folder);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strncmp(file->path, folder, length) == 0 && strcmp(file->path + length, name) == 0)
            return call_reply_bytes(call, type_of(name), (Bytes){file->data, file->size});
    return FAIL(call->task, NOT_FOUND, "There is no file \"%s\".", name);
}

static Status reply_openapi(Call *call) {
    return reply_embedded(call, "", "openapi.yaml");
}

static Status reply_schema(Call *call) {
    return reply_embedded(call, "schema/", call->id);
}

static Status reply_web(Call *call, const char *name) {
    TRY(call_add_header(call, "Content-Security-Policy", page_policy));
    return reply_embedded(call, "server/web/", name);
}

static Status reply_page(Call *call) {
    return reply_web(call, "index.html");
}

static Status reply_page_part(Call *call) {
    Text name = {0};
    TRY(text_printf(call->task, &name, "%s/%s", call->id, call->item));
    return reply_web(call, name.items);
}

static Status reply_example(Call *call) {
    return reply_embedded(call, "examples/", call->id);
}

const Route file_routes[] = {
    {"GET", "/openapi.yaml", .lane = LANE_LOOP, .reply = reply_openapi},
    {"GET", "/schema/{file}", .lane = LANE_LOOP, .reply = reply_schema},
    {"GET", "/", .lane = LANE_LOOP, .open = true, .reply = reply_page},
    {"GET", "/web/{folder}/{file}", .lane = LANE_LOOP, .open = true, .reply = reply_page_part},
    {"GET", "/examples/{file}", .lane = LANE_LOOP, .open = true, .reply = reply_example},
    {0},
};
