/* Files are read, never mapped: a mapped file that shrinks would kill the process. */
#include "storage/descriptor.h"

#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An interrupt that comes just before a wait is noticed this much later. */
#define INTERRUPT_CHECK_MS 100

typedef struct descriptor {
    int fd;
    bool owned;
    uint64_t start;
} descriptor;

static bool is_ready(int fd, short events, int milliseconds) {
    struct pollfd request = {.fd = fd, .events = events};
    int ready = poll(&request, 1, milliseconds);
    return ready > 0 || (ready < 0 && errno != EINTR);
}

static seqfile_status await(int fd, short events, seqfile_error *error) {
    do
        SQF_TRY(sqf_check_interrupt(error));
    while (!is_ready(fd, events, INTERRUPT_CHECK_MS));
    return SEQFILE_OK;
}

seqfile_status sqf_read_at(int fd, uint64_t offset, void *data, size_t size, size_t *count,
                           seqfile_error *error) {
    for (*count = 0; *count < size;) {
        ssize_t got = pread(fd, (uint8_t *)data + *count, size - *count, (off_t)(offset + *count));
        if (got == 0)
            break;
        if (got > 0)
            *count += (size_t)got;
        else if (errno != EINTR)
            return seqfile_error_set_system(error, errno, "cannot read");
    }
    return SEQFILE_OK;
}

seqfile_status sqf_write_all(int fd, const void *data, size_t size, seqfile_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(fd, (const uint8_t *)data + done, size - done);
        if (put < 0 && errno != EINTR && errno != EAGAIN)
            return seqfile_error_set_system(error, errno, "cannot write");
        done += put < 0 ? 0 : (size_t)put;
        /* A signal also cuts a write to a full pipe short, and the next would block again. */
        if (done < size && (put < 0 || !is_ready(fd, POLLOUT, 0)))
            SQF_TRY(await(fd, POLLOUT, error));
    }
    return SEQFILE_OK;
}

static seqfile_status read_file(void *context, uint64_t offset, void *data, size_t size,
                                size_t *count, seqfile_error *error) {
    const descriptor *self = context;
    return sqf_read_at(self->fd, self->start + offset, data, size, count, error);
}

static seqfile_status read_pipe(void *context, uint64_t offset, void *data, size_t size,
                                size_t *count, seqfile_error *error) {
    (void)offset;
    const descriptor *self = context;
    for (;;) {
        SQF_TRY(await(self->fd, POLLIN, error));
        ssize_t got = read(self->fd, data, size);
        if (got >= 0) {
            *count = (size_t)got;
            return SEQFILE_OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return seqfile_error_set_system(error, errno, "cannot read");
    }
}

static bool wait_for_pipe(void *context, int milliseconds) {
    const descriptor *self = context;
    return is_ready(self->fd, POLLIN, milliseconds) || seqfile_interrupted();
}

static seqfile_status write_descriptor(void *context, const void *data, size_t size,
                                       seqfile_error *error) {
    const descriptor *self = context;
    return sqf_write_all(self->fd, data, size, error);
}

static void close_descriptor(void *context) {
    descriptor *self = context;
    if (self->owned)
        close(self->fd);
    free(self);
}

static descriptor *hold(int fd, bool owned) {
    descriptor *self = malloc(sizeof *self);
    if (self)
        *self = (descriptor){.fd = fd, .owned = owned};
    else if (owned)
        close(fd);
    return self;
}

static seqfile_status open_source(seqfile_source **source, int fd, bool owned, const char *name,
                                  seqfile_error *error) {
    static const seqfile_source_callbacks file = {
        .read = read_file, .close = close_descriptor, .seekable = true, .concurrent = true};
    static const seqfile_source_callbacks pipe = {
        .read = read_pipe, .wait = wait_for_pipe, .close = close_descriptor};
    *source = NULL;
    descriptor *self = hold(fd, owned);
    if (!self)
        return sqf_fail_memory(error);
    struct stat status;
    int problem = fstat(fd, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
    if (problem) {
        close_descriptor(self);
        seqfile_error_set_system(error, problem, "cannot read");
        return seqfile_error_locate(error, name, SEQFILE_UNKNOWN);
    }
    off_t start = !S_ISREG(status.st_mode) ? -1 : owned ? 0 : lseek(fd, 0, SEEK_CUR);
    if (start < 0 || start > status.st_size)
        return seqfile_source_from_callbacks(source, &pipe, self, name, SEQFILE_UNKNOWN, error);
    self->start = (uint64_t)start;
    return seqfile_source_from_callbacks(source, &file, self, name,
                                         (uint64_t)(status.st_size - start), error);
}

static seqfile_status open_sink(seqfile_sink **sink, int fd, bool owned, const char *name,
                                seqfile_error *error) {
    static const seqfile_sink_callbacks callbacks = {.write = write_descriptor,
                                                     .close = close_descriptor};
    *sink = NULL;
    descriptor *self = hold(fd, owned);
    if (!self)
        return sqf_fail_memory(error);
    return seqfile_sink_from_callbacks(sink, &callbacks, self, name, 0, error);
}

seqfile_status seqfile_source_from_fd(seqfile_source **source, int fd, const char *name,
                                      seqfile_error *error) {
    return open_source(source, fd, false, name, error);
}

seqfile_status sqf_source_adopt_fd(seqfile_source **source, int fd, const char *name,
                                   seqfile_error *error) {
    return open_source(source, fd, true, name, error);
}

seqfile_status seqfile_sink_from_fd(seqfile_sink **sink, int fd, const char *name,
                                    seqfile_error *error) {
    return open_sink(sink, fd, false, name, error);
}

seqfile_status sqf_sink_adopt_fd(seqfile_sink **sink, int fd, const char *name,
                                 seqfile_error *error) {
    return open_sink(sink, fd, true, name, error);
}
