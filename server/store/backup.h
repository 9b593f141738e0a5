#pragma once

#include "core/base/task.h"

/* Writes a consistent copy of a database, in use or not, to a new file for its owner alone. */
Status backup_write(Task *task, const char *path, const char *copy);
