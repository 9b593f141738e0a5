#pragma once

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
