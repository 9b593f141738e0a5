#include "core/base/task.h"

#include "core/base/clock.h"

Status task_poll(Task *task) {
    if (!task->control)
        return STATUS_OK;
    int stop = atomic_load_explicit(&task->control->stop, memory_order_relaxed);
    if (!stop && task->control->deadline > 0 && clock_seconds() > task->control->deadline)
        stop = STATUS_TIME_LIMIT;
    switch (stop) {
    case STATUS_OK:
        return STATUS_OK;
    case STATUS_TIME_LIMIT:
        return FAIL(task, TIME_LIMIT, "The work passed its time_limit. Raise it, or ask for less.");
    case STATUS_UNAVAILABLE:
        return FAIL(task, UNAVAILABLE, "The work was interrupted because the server stopped.");
    default:
        return FAIL(task, CANCELLED, "The work was cancelled.");
    }
}

void task_progress(Task *task, double share) {
    if (task->control && !task->quiet)
        atomic_store_explicit(&task->control->progress, (float)share, memory_order_relaxed);
}

Status task_afford(Task *task, double bytes, const char *what) {
    const double mebibyte = 1 << 20;
    if (task->memory_limit && bytes > (double)task->memory_limit)
        return FAIL(task, LIMIT, "%s would take %.6g MiB, and the memory limit is %.6g MiB.", what,
                    bytes / mebibyte, (double)task->memory_limit / mebibyte);
    return STATUS_OK;
}

size_t task_cache_bytes(const Task *task, size_t usual) {
    size_t share = task->memory_limit / (task->frugal ? 32 : 4);
    return task->memory_limit && share < usual ? share : usual;
}
