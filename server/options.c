#include "server/options.h"

#include <ctype.h>
#include <getopt.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "core/base/text.h"
#include "server/base/limits.h"
#include "server/http/access.h"

/* clang-format off */
#define FLAG_TABLE(X)                                                                              \
    X(DB, "db", "FILE", "the SQLite database, made if missing (pogd.db)")                          \
    X(LISTEN, "listen", "HOST:PORT", "where to serve; port 0 takes a free one (127.0.0.1:8080)")   \
    X(THREADS, "threads", "N", "threads for long work (every core it may use)")                    \
    X(MEMORY, "memory", "MIB", "limit on the cache, and on the work of all calls (RAM / 4)")       \
    X(TIMEOUT, "timeout", "SECONDS", "how long a client may stall before it is dropped (60)")      \
    X(TOKEN_FILE, "token-file", "FILE", "lines of TOKEN [NAME] [read]; reread on SIGHUP")          \
    X(ALLOW_ORIGINS, "allow-origins", "LIST", "other sites whose pages may call, with commas")     \
    X(TLS_CERT, "tls-cert", "FILE", "a PEM certificate chain, to serve HTTPS")                     \
    X(TLS_KEY, "tls-key", "FILE", "its PEM private key")                                           \
    X(CPU, "cpu", "LEVEL", "auto, avx512, avx2 or plain (auto)")                                   \
    X(BACKUP, "backup", "FILE", "copy the database, even one in use, to a new file and exit")      \
    X(VERSION, "version", NULL, "print the version and exit")                                      \
    X(HELP, "help", NULL, "print this and exit")
/* clang-format on */

enum {
#define X(symbol, name, value, help) FLAG_##symbol,
    FLAG_TABLE(X)
#undef X
    FLAG_COUNT
};

static const struct {
    const char *name, *value, *help;
} flags[] = {
#define X(symbol, name, value, help) {name, value, help},
    FLAG_TABLE(X)
#undef X
};

static void print_help(void) {
    puts("Usage: pogd [OPTION]...\n"
         "Learns the structure of Bayesian networks as evidence arrives, over HTTP.\n");
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        int width = printf("  --%s %s", flags[i].name, flags[i].value ? flags[i].value : "");
        printf("%*s%s\n", 24 - width, "", flags[i].help);
    }
    puts("\nEach setting is also a variable: --token-file is POGD_TOKEN_FILE. The flag wins.");
}

static const char *from_environment(const char *flag) {
    char name[32] = "POGD_";
    for (char *end = name + strlen(name); *flag; flag++)
        *end++ = (char)(*flag == '-' ? '_' : toupper(*flag));
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static Status collect(Task *task, int argc, char **argv, const char *values[FLAG_COUNT]) {
    struct option table[FLAG_COUNT + 1] = {0};
    for (int i = 0; i < FLAG_COUNT; i++) {
        table[i] = (struct option){flags[i].name, flags[i].value != NULL, NULL, i};
        if (i < FLAG_BACKUP)
            values[i] = from_environment(flags[i].name);
    }
    for (int flag; (flag = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (flag >= FLAG_COUNT)
            return FAIL(task, INVALID, "See pogd --help.");
        values[flag] = optarg ? optarg : "";
    }
    if (optind < argc)
        return FAIL(task, INVALID, "\"%s\" is not an option. See pogd --help.", argv[optind]);
    return STATUS_OK;
}

/* Leaves `*number` alone if there is no text. */
static Status parse_number(Task *task, const char *what, const char *text, long low, long high,
                           unsigned *number) {
    if (!text)
        return STATUS_OK;
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < low || value > high)
        return FAIL(task, INVALID, "%s must be a whole number from %ld to %ld, not \"%s\".", what,
                    low, high, text);
    *number = (unsigned)value;
    return STATUS_OK;
}

static Status resolve_address(Task *task, Options *options) {
    const char *colon = strrchr(options->listen, ':'), *host;
    unsigned port;
    if (!colon)
        return FAIL(task, INVALID, "--listen must be HOST:PORT, not \"%s\".", options->listen);
    TRY(parse_number(task, "The port", colon + 1, 0, UINT16_MAX, &port));
    size_t length = (size_t)(colon - options->listen);
    size_t bracket = length >= 2 && options->listen[0] == '[';
    TRY(string_copy(task, (Bytes){options->listen + bracket, length - 2 * bracket}, &host));
    struct addrinfo *found;
    int fault =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (fault)
        return FAIL(task, INVALID, "--listen: \"%s\": %s.", host, gai_strerror(fault));
    memcpy(&options->address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    if (!options->token_file && !address_is_loopback((struct sockaddr *)&options->address))
        return FAIL(task, INVALID,
                    "%s can be reached from other machines, so it needs --token-file.",
                    options->listen);
    return STATUS_OK;
}

/* Browsers send an origin in one exact form, so any other would silently match nothing. */
static Status check_origins(Task *task, const char *origins) {
    while (origins && *(origins += strspn(origins, ", "))) {
        size_t length = strcspn(origins, ", "), scheme = strcspn(origins, ":, ");
        size_t host = scheme + strlen("://");
        if (strncmp(origins + scheme, "://", strlen("://")) != 0 || host == length ||
            host + strcspn(origins + host, "/*, ABCDEFGHIJKLMNOPQRSTUVWXYZ") != length)
            return FAIL(task, INVALID,
                        "--allow-origins takes origins such as https://a.example:8443, in lower "
                        "case and with no path or *, not \"%.*s\".",
                        (int)length, origins);
        origins += length;
    }
    return STATUS_OK;
}

/* 0 if there is none. libuv knows cgroup v2 only from 1.45, and then nested groups too. */
static uint64_t container_bytes(void) {
    char limit[32] = "";
    uint64_t bytes = uv_get_constrained_memory();
    FILE *file = bytes ? NULL : fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return bytes;
    bytes = fgets(limit, sizeof limit, file) ? strtoull(limit, NULL, 10) : 0;
    fclose(file);
    return bytes;
}

static unsigned default_mebibytes(void) {
    uint64_t total = uv_get_total_memory(), allowed = container_bytes();
    return (unsigned)((allowed && allowed < total ? allowed : total) / 4 / MEBIBYTE);
}

Status options_parse(Task *task, int argc, char **argv, Options *options) {
    const char *values[FLAG_COUNT] = {0};
    TRY(collect(task, argc, argv, values));
    *options = (Options){.db = values[FLAG_DB] ? values[FLAG_DB] : "pogd.db",
                         .listen = values[FLAG_LISTEN] ? values[FLAG_LISTEN] : "127.0.0.1:8080",
                         .token_file = values[FLAG_TOKEN_FILE],
                         .allow_origins = values[FLAG_ALLOW_ORIGINS],
                         .tls_cert = values[FLAG_TLS_CERT],
                         .tls_key = values[FLAG_TLS_KEY],
                         .backup = values[FLAG_BACKUP],
                         .threads = uv_available_parallelism(),
                         .timeout = LIMIT_SILENT_SECONDS,
                         .done = values[FLAG_HELP] || values[FLAG_VERSION]};
    if (values[FLAG_HELP])
        print_help();
    else if (values[FLAG_VERSION])
        puts("pogd " POGD_VERSION);
    if (options->done || options->backup)
        return STATUS_OK;
    unsigned mebibytes = default_mebibytes();
    TRY(parse_number(task, "--threads", values[FLAG_THREADS], 1, 1024, &options->threads));
    TRY(parse_number(task, "--timeout", values[FLAG_TIMEOUT], 1, 86400, &options->timeout));
    TRY(parse_number(task, "--memory", values[FLAG_MEMORY], 1, 1L << 24, &mebibytes));
    options->memory = mebibytes * MEBIBYTE;
    TRY(cpu_level_parse(task, values[FLAG_CPU] ? values[FLAG_CPU] : "auto", &options->cpu));
    TRY(check_origins(task, options->allow_origins));
    if (!options->tls_cert != !options->tls_key)
        return FAIL(task, INVALID, "--tls-cert and --tls-key go together.");
    return resolve_address(task, options);
}
