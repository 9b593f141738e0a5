#include "server/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/base/scoped.h"

enum {
    BUFFER_BYTES = 1 << 20,
    LINE_BYTES = 1024,
    GATHER_MICROSECONDS = 20000
};

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t filled;
    pthread_t thread;
    char *filling;
    size_t size;
    uint64_t dropped;
    bool started, stopping;
} journal = {.mutex = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static char buffers[2][BUFFER_BYTES];

static size_t take_lines(const char **lines) {
    SCOPED_LOCK(&journal.mutex);
    while (!journal.size && !journal.stopping)
        pthread_cond_wait(&journal.filled, &journal.mutex);
    size_t size = journal.size;
    *lines = journal.filling;
    journal.filling = buffers[journal.filling == buffers[0]];
    journal.size = 0;
    return size;
}

static void *write_lines(void *unused) {
    const char *lines;
    for (size_t size; (size = take_lines(&lines)); usleep(GATHER_MICROSECONDS))
        for (ssize_t written; size && (written = write(STDERR_FILENO, lines, size)) > 0;) {
            lines += written;
            size -= (size_t)written;
        }
    return unused;
}

bool log_start(void) {
    journal.filling = buffers[0];
    return journal.started = pthread_create(&journal.thread, NULL, write_lines, NULL) == 0;
}

void log_stop(void) {
    if (!journal.started)
        return;
    pthread_mutex_lock(&journal.mutex);
    journal.stopping = true;
    pthread_cond_signal(&journal.filled);
    pthread_mutex_unlock(&journal.mutex);
    pthread_timedjoin_np(journal.thread, NULL, &(struct timespec){.tv_sec = time(NULL) + 2});
}

void log_event(const char *level, const char *event, const char *fields, ...) {
    char members[LINE_BYTES / 2], line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, fields);
    vsnprintf(members, sizeof members, fields, arguments);
    va_end(arguments);
    size_t size = (size_t)snprintf(line, sizeof line,
                                   "{\"time\":\"%s\",\"level\":\"%s\",\"event\":\"%s\",%s}\n",
                                   timestamp_of(time(NULL)).text, level, event, members);
    SCOPED_LOCK(&journal.mutex);
    if (!journal.filling || journal.size + size > BUFFER_BYTES) {
        journal.dropped++;
        return;
    }
    memcpy(journal.filling + journal.size, line, size);
    journal.size += size;
    pthread_cond_signal(&journal.filled);
}

uint64_t log_dropped(void) {
    SCOPED_LOCK(&journal.mutex);
    return journal.dropped;
}
