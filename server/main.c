/* Starts the parts in order, runs the loop until a signal, and stops them in reverse. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "server/api/api.h"
#include "server/base/log.h"
#include "server/options.h"
#include "server/service/datasets.h"
#include "server/store/backup.h"

enum {
    TIDY_MILLISECONDS = 60000,
    EXIT_USAGE = 2
};

typedef struct {
    Options options;
    Access access;
    Service *service;
    Api *api;
    Http *http;
    uv_loop_t loop;
    uv_signal_t signals[3];
    uv_timer_t tidier;
    unsigned hangups;
} Daemon;

/* A reading of the token file, made off the loop. */
typedef struct {
    uv_work_t work;
    Daemon *daemon;
    unsigned hangup;
    Tokens tokens;
    Status status;
} Reload;

static Status read_file(Task *task, const char *path, Text *text) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(task, STORAGE, "Cannot read %s: %s.", path, strerror(errno));
    char piece[4096];
    Status status = text_append(task, text, bytes_of(""));
    for (size_t size; status == STATUS_OK && (size = fread(piece, 1, sizeof piece, file));)
        status = text_append(task, text, (Bytes){piece, size});
    if (ferror(file))
        status = FAIL(task, STORAGE, "Cannot read %s: %s.", path, strerror(errno));
    fclose(file);
    return status;
}

static Status read_tokens(Task *task, const char *path, Tokens *tokens) {
    Text text = {0};
    TRY(read_file(task, path, &text));
    Status status = tokens_parse(task, text_bytes(&text), tokens);
    if (status != STATUS_OK)
        error_prefix(task->error, "Cannot use %s. ", path);
    return status;
}

static void reload_tokens(uv_work_t *work) {
    Reload *reload = (Reload *)work;
    Arena arena = {0};
    Error error;
    reload->status = read_tokens(&(Task){.arena = &arena, .error = &error},
                                 reload->daemon->options.token_file, &reload->tokens);
    arena_free(&arena);
}

static void adopt_tokens(uv_work_t *work, int cancelled) {
    (void)cancelled;
    Reload *reload = (Reload *)work;
    Tokens *present = &reload->daemon->access.tokens;
    if (reload->hangup != reload->daemon->hangups) {
        arena_free(&reload->tokens.arena); /* libuv may finish a later reading first */
    } else if (reload->status == STATUS_OK) {
        arena_free(&present->arena);
        *present = reload->tokens;
        feeds_end_streams(reload->daemon->api->feeds);
        log_event("info", "tokens reloaded", "\"count\":%zu", present->list.count);
    } else {
        arena_free(&reload->tokens.arena);
        log_event("error", "the token file is unusable, so the old tokens stay", "\"code\":\"%s\"",
                  status_name(reload->status));
    }
    free(reload);
}

static void on_hangup(uv_signal_t *signal, int number) {
    (void)number;
    Daemon *daemon = signal->data;
    Reload *reload = daemon->options.token_file ? calloc(1, sizeof *reload) : NULL;
    if (!reload)
        return;
    *reload = (Reload){.daemon = daemon, .hangup = ++daemon->hangups};
    uv_queue_work(&daemon->loop, &reload->work, reload_tokens, adopt_tokens);
}

static void on_stop(uv_signal_t *handle, int number) {
    Daemon *daemon = handle->data;
    http_stop(daemon->http);
    feeds_end_streams(daemon->api->feeds);
    for (size_t i = 0; i < COUNT_OF(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
    /* That restored the defaults. A second SIGTERM may end the process, but a reload must not. */
    signal(SIGHUP, SIG_IGN);
    uv_close((uv_handle_t *)&daemon->tidier, NULL);
    log_event("info", "stopping", "\"signal\":%d", number);
}

static void on_tidy(uv_timer_t *tidier) {
    service_tidy(tidier->data);
}

static void watch_signals_and_time(Daemon *daemon) {
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], numbers[i] == SIGHUP ? on_hangup : on_stop,
                        numbers[i]);
    }
    uv_timer_init(&daemon->loop, &daemon->tidier);
    daemon->tidier.data = daemon->service;
    uv_timer_start(&daemon->tidier, on_tidy, TIDY_MILLISECONDS, TIDY_MILLISECONDS);
}

static void prepare_process(size_t memory_limit) {
    /* A client that leaves and a file that cannot grow are errors to report, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* Each call frees its arenas whole, and the next would fault the same pages in again. But each
     * thread keeps its own, which must not add up to much of a small limit. */
    size_t kept = MIN(16 * MEBIBYTE, MAX(memory_limit / 64, MEBIBYTE));
    mallopt(M_MMAP_THRESHOLD, (int)(kept / 4));
    mallopt(M_TRIM_THRESHOLD, (int)kept);
    json_use_scopes();
}

static Status start(Task *task, Daemon *daemon) {
    const Options *options = &daemon->options;
    Text certificate = {0}, key = {0};
    prepare_process(options->memory);
    if (sodium_init() < 0 || uv_loop_init(&daemon->loop) != 0 || !log_start())
        return FAIL(task, UNAVAILABLE, "The system refused a thread or a file descriptor.");
    daemon->access.origins = options->allow_origins;
    if (options->token_file)
        TRY(read_tokens(task, options->token_file, &daemon->access.tokens));
    if (options->tls_key) {
        TRY(read_file(task, options->tls_cert, &certificate));
        TRY(read_file(task, options->tls_key, &key));
    }
    task->memory_limit = options->memory;
    task->cpu_level = options->cpu;
    TRY(service_new(task, options->db, options->threads, &daemon->service));
    TRY(datasets_sweep(task, daemon->service));
    TRY(api_new(task, daemon->service, &daemon->access, &daemon->api));
    HttpOptions http = {(const struct sockaddr *)&options->address,
                        certificate.items,
                        key.items,
                        options->timeout,
                        options->memory,
                        api_handler(daemon->api)};
    return http_start(task, &daemon->loop, &http, &daemon->http);
}

static void announce(const Daemon *daemon) {
    const Options *options = &daemon->options;
    char host[INET6_ADDRSTRLEN] = "";
    bool brackets = options->address.ss_family == AF_INET6;
    uv_ip_name((const struct sockaddr *)&options->address, host, sizeof host);
    log_event("info", "listening",
              "\"version\":\"%s\",\"cpu\":\"%s\",\"threads\":%u,\"url\":\"http%s://%s%s%s:%u\"",
              POGD_VERSION, cpu_level_name(options->cpu), options->threads,
              options->tls_key ? "s" : "", brackets ? "[" : "", host, brackets ? "]" : "",
              http_port(daemon->http));
}

static Status serve(Task *task, Daemon *daemon) {
    Status status = start(task, daemon);
    if (status == STATUS_OK) {
        watch_signals_and_time(daemon);
        announce(daemon);
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        uv_loop_close(&daemon->loop);
        service_stop(daemon->service);
        api_drain(daemon->api);
    }
    api_free(daemon->api);
    service_free(daemon->service);
    http_free(daemon->http);
    arena_free(&daemon->access.tokens.arena);
    log_stop();
    return status;
}

int main(int argc, char **argv) {
    static Daemon daemon;
    Arena arena = {0};
    Error error;
    Task task = {.arena = &arena, .error = &error};
    const Options *options = &daemon.options;
    Status status = options_parse(&task, argc, argv, &daemon.options);
    int failure = status == STATUS_OK ? EXIT_FAILURE : EXIT_USAGE;
    if (status == STATUS_OK && !options->done)
        status = options->backup ? backup_write(&task, options->db, options->backup)
                                 : serve(&task, &daemon);
    arena_free(&arena);
    if (status == STATUS_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "pogd: %s\n", error.message);
    return failure;
}
