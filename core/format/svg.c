/* Graphviz's library is not thread safe and cannot be interrupted, so `dot` runs as a process. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/format/dot.h"

enum {
    POLL_MILLISECONDS = 20,
    READ_SIZE = 1 << 16
};

typedef struct {
    int input;     /* a file in memory, so that writing to it cannot block */
    int output[2]; /* a pipe */
    pid_t process;
} Child;

static Status refuse_start(Task *task, int error) {
    return FAIL(task, UNAVAILABLE,
                "Graphviz's dot could not be started (%s). Install graphviz on the server, or ask "
                "for format=dot.",
                strerrordesc_np(error));
}

/* Returns 0 or an errno. The child gets none of the daemon's files or blocked signals. */
static int spawn_dot(Child *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    bool unready =
        posix_spawn_file_actions_adddup2(&actions, child->input, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, child->output[1], STDOUT_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    char *arguments[] = {"dot", "-Tsvg", NULL};
    int error =
        unready ? ENOMEM
                : posix_spawnp(&child->process, "dot", &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static Status child_start(Task *task, Child *child, Bytes dot) {
    child->input = memfd_create("dot", MFD_CLOEXEC);
    if (child->input < 0 || pwrite(child->input, dot.data, dot.size, 0) != (ssize_t)dot.size ||
        pipe2(child->output, O_CLOEXEC) != 0)
        return refuse_start(task, errno);
    int error = spawn_dot(child);
    close(child->output[1]);
    if (error)
        return refuse_start(task, error);
    /* So that it ends by itself if the daemon is killed. */
    rlim_t seconds = (rlim_t)2 * PICTURE_MAX_SECONDS;
    prlimit(child->process, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, NULL);
    return STATUS_OK;
}

static Status child_read(Task *task, const Child *child, Text *output) {
    for (double deadline = clock_seconds() + PICTURE_MAX_SECONDS; clock_seconds() <= deadline;) {
        TRY(task_poll(task));
        if (poll(&(struct pollfd){child->output[0], POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        RESERVE(task, output, READ_SIZE);
        ssize_t size = read(child->output[0], output->items + output->count, READ_SIZE);
        if (size == 0)
            return STATUS_OK;
        output->count += size > 0 ? (size_t)size : 0;
    }
    return FAIL(task, LIMIT,
                "Graphviz did not lay the graph out within the limit of %d seconds. Ask for "
                "format=dot and draw it yourself.",
                PICTURE_MAX_SECONDS);
}

/* Returns whether it ran and succeeded. */
static bool child_end(const Child *child, bool abandon) {
    int outcome = -1;
    if (child->process && abandon)
        kill(child->process, SIGKILL);
    if (child->process)
        TEMP_FAILURE_RETRY(waitpid(child->process, &outcome, 0));
    if (child->input >= 0)
        close(child->input);
    if (child->output[0] >= 0)
        close(child->output[0]);
    return outcome == 0;
}

static Status check_size(Task *task, const Graph *graph) {
    size_t ends = 0;
    for (Node v = 0; v < graph->names.count; v++)
        ends += 2 * graph->parents[v].count + graph->neighbours[v].count;
    if (graph->names.count > PICTURE_MAX_NODES || ends / 2 > PICTURE_MAX_EDGES)
        return FAIL(task, LIMIT,
                    "The graph has %u nodes and %zu edges, and a picture's limit is %d and %d. Ask "
                    "for format=dot and draw it yourself.",
                    graph->names.count, ends / 2, PICTURE_MAX_NODES, PICTURE_MAX_EDGES);
    return STATUS_OK;
}

Status svg_write(Task *task, const Graph *graph, Text *text) {
    Text dot = {0}, output = {0};
    TRY(check_size(task, graph));
    TRY(dot_write(task, graph, &dot));
    Child child = {-1, {-1, -1}};
    Status status = child_start(task, &child, text_bytes(&dot));
    if (status == STATUS_OK)
        status = child_read(task, &child, &output);
    bool succeeded = child_end(&child, status != STATUS_OK);
    TRY(status);
    /* What comes before the element names a DTD on another host, and has no place inside a page. */
    const char *start = succeeded ? memmem(output.items, output.count, "<svg", 4) : NULL;
    if (!start)
        return FAIL(task, INVALID,
                    "Graphviz could not draw this graph. Ask for format=dot and run dot on that to "
                    "see why.");
    return text_append(task, text, (Bytes){start, output.count - (size_t)(start - output.items)});
}
