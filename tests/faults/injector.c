#include "injector.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define IO_CALLS (CALL_OPEN | CALL_READ | CALL_WRITE | CALL_SYNC | CALL_RENAME | CALL_SOCKET)

const fault faults[] = {
    {"allocation", MAY_FAIL, CALL_ALLOCATE, .error = ENOMEM},
    {"no-memory", MAY_FAIL, CALL_ALLOCATE, .error = ENOMEM, .lasting = true},
    {"open", MAY_FAIL, CALL_OPEN, .error = EMFILE},
    {"read", MAY_FAIL, CALL_READ, .error = EIO},
    {"write", MUST_FAIL, CALL_WRITE, .error = EIO},
    {"full-disk", MUST_FAIL, CALL_WRITE, .error = ENOSPC, .partial = true, .lasting = true},
    {"fsync", MUST_FAIL, CALL_SYNC, .error = EIO},
    {"rename", MUST_FAIL, CALL_RENAME, .error = EIO},
    {"other", MAY_FAIL, CALL_OTHER, .error = EIO},
    {"reset", MAY_FAIL, CALL_SOCKET, .error = ECONNRESET},
    {"short", MUST_PASS, CALL_READ | CALL_WRITE | CALL_SOCKET, .partial = true},
    {"eintr", MUST_PASS, CALL_READ | CALL_WRITE, .error = EINTR},
    {"eagain", MUST_PASS, CALL_WRITE, .error = EAGAIN},
    {"nfs", MUST_PASS, CALL_LOCAL_ONLY, .error = EINVAL, .lasting = true},
    {"thread", MUST_PASS, CALL_THREAD, .error = EAGAIN, .lasting = true},
    {"sigint", MUST_DIE, IO_CALLS, .signal = SIGINT},
    {"sigterm", MUST_DIE, IO_CALLS, .signal = SIGTERM},
    {0},
};

/* A sanitizer cannot start a thread without memory. */
_Thread_local int fault_shelter = 1;

static const fault *_Atomic armed;
static size_t target;
static atomic_size_t calls;

void fault_arm(const fault *which, size_t index) {
    target = index;
    calls = 0;
    fault_shelter = 0;
    armed = which;
}

size_t fault_disarm(void) {
    armed = NULL;
    return calls;
}

const fault *fault_due(call_kind kind) {
    const fault *current = armed;
    if (!current || !(current->kinds & kind))
        return NULL;
    size_t index = calls++;
    if (index < target || (index > target && !current->lasting))
        return NULL;
    if (current->signal)
        kill(getpid(), current->signal);
    return current;
}

bool fault_fails(call_kind kind) {
    const fault *due = fault_due(kind);
    if (due && due->error)
        errno = due->error;
    return due && due->error;
}

bool fault_lets_move(call_kind kind, size_t *size) {
    static _Thread_local bool was_short;
    const fault *due = fault_due(kind);
    /* A disk that fills up takes part of one write, and refuses the next. */
    was_short = due && due->partial && *size > 1 && !(due->error && was_short);
    if (was_short)
        *size /= 2;
    if (was_short || !due || !due->error)
        return true;
    errno = due->error;
    return false;
}

void (*find_original(const char *in_sanitizer, const char *in_library))(void) {
    fault_shelter++;
    void *address = dlsym(RTLD_DEFAULT, in_sanitizer);
    if (!address)
        address = dlsym(RTLD_NEXT, in_library);
    fault_shelter--;
    return __extension__(void (*)(void)) address;
}

size_t count_open_descriptors(void) {
    size_t count = 0;
    struct stat status;
    for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
        count += fstat(fd, &status) == 0 && !S_ISSOCK(status.st_mode);
    return count;
}
