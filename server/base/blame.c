#include "server/base/blame.h"

Status field_blame(Task *task, Status status, const char *field) {
    if (status != STATUS_INVALID && status != STATUS_MALFORMED && status != STATUS_NOT_FOUND &&
        status != STATUS_LIMIT)
        return status;
    error_prefix(task->error, "%s: ", field);
    return status == STATUS_LIMIT ? STATUS_LIMIT : STATUS_INVALID;
}
