/* The files that the build puts inside the binary: migrations, schemas, openapi.yaml, pages. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root */
    const char *data; /* ends with a NUL, which `size` does not count */
    size_t size;
} EmbeddedFile;

/* In order of path. The last has a NULL path. */
extern const EmbeddedFile embedded_files[];
