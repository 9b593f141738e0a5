/* The command line, and the POGD_* variables behind it. */
#pragma once

#include <netinet/in.h>

#include "core/base/task.h"
#include "core/count/cpu.h"

typedef struct {
    const char *db, *listen, *token_file, *allow_origins, *tls_cert, *tls_key, *backup;
    unsigned threads, timeout;
    size_t memory;
    CpuLevel cpu;
    struct sockaddr_storage address;
    bool done; /* --help or --version has been answered */
} Options;

Status options_parse(Task *task, int argc, char **argv, Options *options);
