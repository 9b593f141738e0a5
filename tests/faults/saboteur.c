/* Preloaded into the daemon, to fail its Nth allocation or its Nth write to the database.
 * The test steers it through the file that POGD_SABOTAGE names, which both map. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    _Atomic int64_t allocations; /* counts down; the call that takes it from 1 to 0 fails */
    _Atomic int64_t writes;      /* likewise */
    _Atomic int64_t disk_full;   /* while it is set, every write fails */
} Plan;

static Plan *plan;
static _Thread_local bool spared __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void map_plan(void) {
    const char *path = getenv("POGD_SABOTAGE");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    unsetenv("POGD_SABOTAGE"); /* a child process is not the daemon */
}

static bool fails(_Atomic int64_t *countdown, int fault) {
    if (*countdown <= 0 || atomic_fetch_sub(countdown, 1) != 1)
        return false;
    errno = fault;
    return true;
}

static bool allocation_fails(void) {
    return plan && !spared && fails(&plan->allocations, ENOMEM);
}

static bool write_fails(void) {
    if (plan && plan->disk_full)
        errno = ENOSPC;
    return plan && (plan->disk_full || fails(&plan->writes, EIO));
}

#define NEXT(function)                                                                             \
    static _Atomic(__typeof__(&(function))) next;                                                  \
    if (!next)                                                                                     \
    next = (__typeof__(&(function)))dlsym(RTLD_NEXT, #function)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
void *malloc(size_t size) {
    NEXT(malloc);
    return allocation_fails() ? NULL : next(size);
}

void *calloc(size_t count, size_t size) {
    NEXT(calloc);
    return allocation_fails() ? NULL : next(count, size);
}

void *realloc(void *memory, size_t size) {
    NEXT(realloc);
    return allocation_fails() ? NULL : next(memory, size);
}

/* AddressSanitizer calls this as each thread starts, and dies if its allocations fail. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    spared = true;
    NEXT(pthread_getattr_np);
    int result = next(thread, attributes);
    spared = false;
    return result;
}

ssize_t pwrite64(int file, const void *data, size_t size, off64_t offset) {
    NEXT(pwrite64);
    return write_fails() ? -1 : next(file, data, size, offset);
}

/* No power is lost in these tests, so they need not wait for the disk. */
int fdatasync(int file) {
    (void)file;
    return write_fails() ? -1 : 0;
}

int fsync(int file) {
    return fdatasync(file);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
