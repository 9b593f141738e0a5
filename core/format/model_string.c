#include "core/format/model_string.h"

#include <unistr.h>

#include "core/graph/draft.h"
#include "core/graph/order.h"

static const struct {
    char plain, code[4];
} escapes[] = {{'[', "%5B"}, {']', "%5D"}, {'|', "%7C"}, {':', "%3A"}, {'%', "%25"}};

/* The character whose code starts the text, or 0. */
static char decode(const char *text, size_t size) {
    for (size_t i = 0; size >= 3 && *text == '%' && i < COUNT_OF(escapes); i++)
        if (memcmp(text, escapes[i].code, 3) == 0)
            return escapes[i].plain;
    return 0;
}

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

typedef struct {
    Bytes text;
    size_t at;
    GraphDraft draft;
    NodeSet declared;
} Reader;

static char peek(const Reader *reader) {
    if (reader->at == reader->text.size)
        return 0;
    return reader->text.data[reader->at];
}

static bool accept(Reader *reader, const char *set) {
    bool found = is_one_of(peek(reader), set);
    reader->at += found;
    return found;
}

static Status refuse(Task *task, const Reader *reader, const char *expected) {
    return FAIL(task, INVALID,
                "The model string %s byte %zu, where %s should be. It is written like "
                "[A][B|A][C|A:B].",
                reader->at < reader->text.size ? "is broken at" : "ends before", reader->at + 1,
                expected);
}

static Status read_name(Task *task, Reader *reader, Text *name) {
    name->count = 0;
    while (peek(reader) && !is_one_of(peek(reader), "[]|:")) {
        char escaped = decode(reader->text.data + reader->at, reader->text.size - reader->at);
        PUSH(task, name, (char)(escaped ? escaped : peek(reader)));
        reader->at += escaped ? 3 : 1;
    }
    return name->count ? STATUS_OK : refuse(task, reader, "a name");
}

static Status read_family(Task *task, Reader *reader, Text *child, Text *parent) {
    if (!accept(reader, "["))
        return refuse(task, reader, "a [");
    Node node;
    TRY(read_name(task, reader, child));
    TRY(draft_node(task, &reader->draft, text_bytes(child), &node));
    if (node_set_has(&reader->declared, node))
        return FAIL(task, INVALID, "The model string gives \"%s\" twice. Give each node once.",
                    reader->draft.names.keys.items[node].data);
    TRY(node_set_add(task, &reader->declared, node));
    for (const char *separator = "|"; accept(reader, separator); separator = ":") {
        TRY(read_name(task, reader, parent));
        TRY(draft_edge(task, &reader->draft, text_bytes(parent), text_bytes(child), true));
    }
    return accept(reader, "]") ? STATUS_OK : refuse(task, reader, "a ]");
}

Status model_string_read(Task *task, Bytes text, Graph *graph) {
    Reader reader = {text};
    Text child = {0}, parent = {0};
    if (memchr(text.data, 0, text.size) || u8_check((const uint8_t *)text.data, text.size))
        return FAIL(task, INVALID, "The model string is not UTF-8 text.");
    while (reader.at < text.size)
        if (!accept(&reader, " \t\r\n"))
            TRY(read_family(task, &reader, &child, &parent));
    for (Node v = 0; v < reader.draft.names.keys.count; v++)
        if (!node_set_has(&reader.declared, v))
            return FAIL(task, INVALID,
                        "The model string names \"%s\" as a parent only. Give it brackets of its "
                        "own, or correct the name.",
                        reader.draft.names.keys.items[v].data);
    return draft_finish(task, &reader.draft, graph);
}

static Status write_name(Task *task, char before, const char *name, Text *text) {
    PUSH(task, text, before);
    for (size_t left = strlen(name); left; left--, name++) {
        Bytes piece = {name, 1};
        for (size_t i = 0; i < COUNT_OF(escapes); i++)
            if (*name == escapes[i].plain && (*name != '%' || decode(name, left)))
                piece = bytes_of(escapes[i].code);
        TRY(text_append(task, text, piece));
    }
    return STATUS_OK;
}

Status model_string_write(Task *task, const Graph *dag, Text *text) {
    Status status = graph_require_dag(task, dag);
    if (status == STATUS_INVALID)
        error_prefix(task->error,
                     "A model string holds only a DAG; other formats hold any graph. ");
    TRY(status);
    Node *order;
    TRY(graph_order(task, dag, &order));
    for (uint32_t i = 0; i < dag->names.count; i++) {
        const NodeSet *parents = &dag->parents[order[i]];
        TRY(write_name(task, '[', dag->names.items[order[i]], text));
        for (size_t k = 0; k < parents->count; k++)
            TRY(write_name(task, k ? ':' : '|', dag->names.items[parents->items[k]], text));
        TRY(text_append(task, text, bytes_of("]")));
    }
    return STATUS_OK;
}
