/* CMakeLists.txt has the linker send the project's calls of each function named below here. */
#include "injector.h"

#include <seqfile/header.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define WRAP(type, name, parameters)                      \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

/* The call fails or passes as a whole, with no fault among its own allocations. */
#define FAIL_AS(type, name, kind, failure, parameters, arguments) \
    WRAP(type, name, parameters) {                                \
        if (fault_fails(kind))                                    \
            return failure;                                       \
        fault_shelter++;                                          \
        type result = real_##name arguments;                      \
        fault_shelter--;                                          \
        return result;                                            \
    }

typedef const char *path;

// clang-format off
FAIL_AS(char *, strdup, CALL_ALLOCATE, NULL, (const char *text), (text))
FAIL_AS(char *, realpath, CALL_ALLOCATE, NULL, (path name, char *out), (name, out))
// NOLINTNEXTLINE(performance-no-int-to-ptr)
FAIL_AS(iconv_t, iconv_open, CALL_ALLOCATE, (iconv_t)-1, (path to, path from), (to, from))
FAIL_AS(void *, dlopen, 0, NULL, (path name, int flags), (name, flags))
FAIL_AS(DIR *, opendir, CALL_OPEN, NULL, (path name), (name))
FAIL_AS(int, mkdir, CALL_OPEN, -1, (path name, mode_t mode), (name, mode))
FAIL_AS(int, mkdirat, CALL_OPEN, -1, (int at, path name, mode_t mode), (at, name, mode))
FAIL_AS(int, fsync, CALL_SYNC, -1, (int fd), (fd))
FAIL_AS(int, syncfs, CALL_SYNC, -1, (int fd), (fd))
FAIL_AS(int, rename, CALL_RENAME, -1, (path from, path to), (from, to))
FAIL_AS(int, renameat, CALL_RENAME, -1, (int a, path from, int b, path to), (a, from, b, to))
FAIL_AS(int, renameat2, CALL_RENAME | CALL_LOCAL_ONLY, -1,
        (int a, path from, int b, path to, unsigned flags), (a, from, b, to, flags))
FAIL_AS(int, stat64, CALL_OTHER, -1, (path name, struct stat *out), (name, out))
FAIL_AS(int, fstat64, CALL_OTHER, -1, (int fd, struct stat *out), (fd, out))
FAIL_AS(int, fstatat64, CALL_OTHER, -1, (int at, path name, struct stat *out, int flags),
        (at, name, out, flags))
FAIL_AS(struct dirent *, readdir64, CALL_OTHER, NULL, (DIR *folder), (folder))
FAIL_AS(int, flock, CALL_OTHER, -1, (int fd, int operation), (fd, operation))
FAIL_AS(int, ftruncate64, CALL_OTHER, -1, (int fd, off_t size), (fd, size))
// clang-format on

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *settings, void *(*body)(void *), void *argument)) {
    return fault_fails(CALL_THREAD) ? EAGAIN
                                    : real_pthread_create(thread, settings, body, argument);
}

WRAP(int, close, (int fd)) {
    int result = real_close(fd);
    return fault_fails(CALL_OTHER) ? -1 : result;
}

/* Every sync hash is the same, so that outputs can be compared byte for byte. */
WRAP(int, getentropy, (void *data, size_t size)) {
    if (fault_fails(CALL_OTHER))
        return -1;
    if (size != SEQFILE_SYNC_HASH_SIZE)
        return real_getentropy(data, size);
    memcpy(data, "the sync's hash!", size);
    return 0;
}

/* So is the date in each tar archive. */
WRAP(time_t, time, (const time_t *unused)) {
    (void)unused;
    return 1000000000;
}

static mode_t mode_of(int flags, va_list rest) {
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
}

WRAP(int, open64, (path name, int flags, ...)) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = mode_of(flags, rest);
    va_end(rest);
    if ((flags & O_TMPFILE) == O_TMPFILE && fault_fails(CALL_LOCAL_ONLY)) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return fault_fails(CALL_OPEN) ? -1 : real_open64(name, flags, mode);
}

WRAP(int, openat64, (int at, path name, int flags, ...)) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = mode_of(flags, rest);
    va_end(rest);
    return fault_fails(CALL_OPEN) ? -1 : real_openat64(at, name, flags, mode);
}

WRAP(ssize_t, read, (int fd, void *data, size_t size)) {
    return fault_lets_move(CALL_READ, &size) ? real_read(fd, data, size) : -1;
}

WRAP(ssize_t, pread64, (int fd, void *data, size_t size, off_t offset)) {
    return fault_lets_move(CALL_READ, &size) ? real_pread64(fd, data, size, offset) : -1;
}

WRAP(ssize_t, write, (int fd, const void *data, size_t size)) {
    return fault_lets_move(CALL_WRITE, &size) ? real_write(fd, data, size) : -1;
}
