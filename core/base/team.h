/* The threads behind task_parallel. Any number of tasks may share one team. */
#pragma once

#include "core/base/task.h"

/* `threads` counts the caller of a loop, so one fewer is started. Each runs `on_start`, if given.
 * Returns NULL on failure. */
Team *team_new(unsigned threads, void (*on_start)(void));

/* No loop may be running. */
void team_free(Team *team);
