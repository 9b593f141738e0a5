/* Immutable bytes that several connections can send at once. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/text.h"

typedef struct {
    atomic_size_t owners;
    size_t size;
    char data[];
} Blob;

/* For its first owner to fill. NULL on failure, as for blob_new. */
static inline Blob *blob_unfilled(size_t size) {
    Blob *blob = malloc(sizeof *blob + size);
    if (blob) {
        atomic_init(&blob->owners, 1);
        blob->size = size;
    }
    return blob;
}

static inline Blob *blob_new(Bytes bytes) {
    Blob *blob = blob_unfilled(bytes.size);
    if (blob)
        memcpy(blob->data, bytes.data, bytes.size);
    return blob;
}

static inline Blob *blob_share(Blob *blob) {
    atomic_fetch_add(&blob->owners, 1);
    return blob;
}

static inline void blob_release(Blob *blob) {
    if (blob && atomic_fetch_sub(&blob->owners, 1) == 1)
        free(blob);
}
