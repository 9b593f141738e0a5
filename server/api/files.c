/* The files inside the binary that clients fetch. */
#include "server/api/frame.h"
#include "server/base/embedded.h"

static const char *type_of(const char *path) {
    static const Field types[] = {
        {".json", JSON_TYPE},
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

const Route file_routes[] = {
    {"GET", "/openapi.yaml", .lane = LANE_LOOP, .reply = reply_openapi},
    {"GET", "/schema/{file}", .lane = LANE_LOOP, .reply = reply_schema},
    {0},
};
