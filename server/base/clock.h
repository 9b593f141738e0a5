#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "core/base/clock.h"

typedef struct {
    char text[32];
} Timestamp;

/* Seconds since 1970 as RFC 3339, in UTC. */
static inline Timestamp timestamp_of(int64_t seconds) {
    Timestamp stamp = {{0}};
    struct tm parts;
    time_t moment = (time_t)seconds;
    if (gmtime_r(&moment, &parts))
        strftime(stamp.text, sizeof stamp.text, "%FT%TZ", &parts);
    return stamp;
}

/* pthread_cond_wait for so long at most. False if the time ran out. */
static inline bool condition_await(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                   double seconds) {
    double until = clock_seconds() + seconds;
    struct timespec moment = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &moment) == 0;
}
