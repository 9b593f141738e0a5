/* Strings in an arena, and the two ends of a stream of bytes. */
#pragma once

#include <string.h>

#include "core/base/list.h"

typedef struct {
    const char *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of(const char *string) {
    return (Bytes){string, strlen(string)};
}

static inline bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Windows tools start UTF-8 text with a byte order mark. */
static inline Bytes bytes_without_bom(Bytes bytes) {
    size_t mark = bytes.size >= 3 && memcmp(bytes.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (Bytes){bytes.data + mark, bytes.size - mark};
}

/* Whether `word` is one of `words`, which may be NULL. */
bool words_contain(const char *words, const char *separators, const char *word);

/* Zero is empty. After any append, even of nothing, `items` ends with a NUL. */
typedef LIST(char) Text;

Status text_append(Task *task, Text *text, Bytes bytes);
__attribute__((format(printf, 3, 4))) Status text_printf(Task *task, Text *text, const char *format,
                                                         ...);

static inline Bytes text_bytes(const Text *text) {
    return (Bytes){text->items ? text->items : "", text->count};
}

/* A copy that ends with a NUL. */
Status string_copy(Task *task, Bytes bytes, const char **copy);

/* Gives the next piece, valid until the next call. An empty piece is the end. */
typedef struct {
    Status (*read)(Task *task, void *context, Bytes *piece);
    void *context;
} Source;

/* Takes a piece, and may block until a slow reader has caught up. */
typedef struct {
    Status (*write)(Task *task, void *context, Bytes piece);
    void *context;
    Status (*lend)(Task *task, void *context, size_t size, char **room); /* may be NULL */
} Sink;

/* Room for the next piece: the sink's own, which it then takes without a copy, or else the arena's.
 * `*room` is NULL at first, and `size` is the same each time. */
Status sink_room(Task *task, Sink sink, size_t size, char **room);

/* Reads `*rest` as one piece. */
Source source_of_bytes(Bytes *rest);
