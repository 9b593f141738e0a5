#pragma once

#include "core/base/task.h"

/* Passes a status on. If it is the request's fault, as is an id in the body that leads nowhere, the
 * message now starts with `field`, and the status is INVALID or LIMIT. */
Status field_blame(Task *task, Status status, const char *field);
