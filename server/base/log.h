/* JSON lines on standard error. Any thread may log, and none waits: a thread of the log's own does
 * the writing, and lines that a stalled reader leaves no room for are dropped and counted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool log_start(void);

/* Waits two seconds at most for the last lines. */
void log_stop(void);

/* `fields` prints JSON members, such as "\"status\":%d". They are not escaped, so they must be the
 * program's own words and never a user's text. That also keeps cell values out of the log. */
__attribute__((format(printf, 3, 4))) void log_event(const char *level, const char *event,
                                                     const char *fields, ...);

uint64_t log_dropped(void);
