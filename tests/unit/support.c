#include "support.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

seqfile_error test_error;

void check_status(seqfile_status actual, seqfile_status expected, const char *words,
                  const char *file, int line) {
    if (actual == expected && strstr(test_error.message, words))
        return;
    print_error("wanted status %d with \"%s\", got %d: %s\n", (int)expected, words, (int)actual,
                actual > SEQFILE_END ? test_error.message : "");
    _fail(file, line);
}

void check_view(seqfile_view actual, seqfile_view expected, const char *file, int line) {
    _assert_int_equal(actual.size, expected.size, file, line);
    if (actual.size && memcmp(actual.data, expected.data, actual.size) != 0)
        _assert_memory_equal(actual.data, expected.data, actual.size, file, line);
}

void append_view(seqfile_buffer *buffer, seqfile_view bytes) {
    assert_ok(seqfile_buffer_append(buffer, bytes.data, bytes.size, &test_error));
}

uint64_t random_next(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*seed ^ *seed >> 32) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

size_t random_below(uint64_t *seed, size_t bound) {
    return bound ? random_next(seed) % bound : 0;
}

void append_noise(seqfile_buffer *buffer, size_t size, uint64_t *seed) {
    assert_ok(seqfile_buffer_reserve(buffer, size, &test_error));
    while (size--)
        buffer->data[buffer->size++] = (uint8_t)random_next(seed);
}

void append_prose(seqfile_buffer *buffer, size_t size, uint64_t *seed) {
    static const char *const words[] = {"the ",  "block ", "of ",     "records ", "ends\n",
                                        "when ", "a ",     "marker ", "comes ",   "here\n"};
    size_t end = buffer->size + size;
    assert_ok(seqfile_buffer_reserve(buffer, size, &test_error));
    while (buffer->size < end)
        for (const char *c = words[random_below(seed, COUNT_OF(words))]; *c && buffer->size < end;)
            buffer->data[buffer->size++] = (uint8_t)*c++;
}

static char scratch_folder[4096];

int enter_scratch_folder(void **state) {
    (void)state;
    snprintf(scratch_folder, sizeof scratch_folder, "%s/seqfile-test-XXXXXX", P_tmpdir);
    return mkdtemp(scratch_folder) ? chdir(scratch_folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch_folder(void **state) {
    (void)state;
    return chdir("/") || nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void save_file(const char *path, seqfile_view bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (bytes.size)
        assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

seqfile_buffer load_file(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    seqfile_buffer bytes = {0};
    for (size_t count = 1; count; bytes.size += count) {
        assert_ok(seqfile_buffer_reserve(&bytes, BUFSIZ, &test_error));
        count = fread(bytes.data + bytes.size, 1, BUFSIZ, file);
    }
    fclose(file);
    return bytes;
}

size_t count_entries(const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    assert_true(count >= 2);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return (size_t)count - 2;
}

seqfile_source *memory_source(seqfile_view bytes) {
    seqfile_source *source;
    assert_ok(seqfile_source_from_memory(&source, bytes, "memory", &test_error));
    return source;
}

typedef struct trickle {
    seqfile_view bytes;
    size_t step;
    size_t position;
} trickle;

static seqfile_status read_trickle(void *context, uint64_t offset, void *data, size_t size,
                                   size_t *count, seqfile_error *error) {
    trickle *self = context;
    if (offset != self->position)
        return seqfile_error_set(error, SEQFILE_ERROR_IO, "a pipe was read out of turn");
    *count = self->bytes.size - self->position;
    *count = *count < size ? *count : size;
    *count = *count < self->step ? *count : self->step;
    if (*count)
        memcpy(data, self->bytes.data + offset, *count);
    self->position += *count;
    return SEQFILE_OK;
}

seqfile_source *trickle_source(seqfile_view bytes, size_t step) {
    static const seqfile_source_callbacks callbacks = {.read = read_trickle, .close = free};
    trickle *self = malloc(sizeof *self);
    if (!self)
        abort();
    *self = (trickle){.bytes = bytes, .step = step};
    seqfile_source *source;
    assert_ok(seqfile_source_from_callbacks(&source, &callbacks, self, "pipe", SEQFILE_UNKNOWN,
                                            &test_error));
    return source;
}

seqfile_writer *writer_to(seqfile_buffer *out, seqfile_writer_options options) {
    seqfile_sink *sink;
    seqfile_writer *writer;
    assert_ok(seqfile_sink_from_buffer(&sink, out, &test_error));
    assert_ok(seqfile_writer_open_sink(&writer, sink, &options, &test_error));
    return writer;
}

void finish_writer(seqfile_writer *writer) {
    assert_ok(seqfile_writer_finish(writer, &test_error));
    seqfile_writer_free(writer);
}
