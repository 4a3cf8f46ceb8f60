/* What all unit tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <seqfile/seqfile.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The bytes of a string literal, NULs included, without its terminator. */
#define VIEW(literal) seqfile_view_of(literal, sizeof(literal) - 1)

/* The error that the calls under test fill in. For the main thread only. */
extern seqfile_error test_error;

#define assert_ok(call) check_status(call, SEQFILE_OK, "", __FILE__, __LINE__)
#define assert_end(call) check_status(call, SEQFILE_END, "", __FILE__, __LINE__)
/* The call returns `status`, and its message holds `words`. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_view_equal(actual, expected) check_view(actual, expected, __FILE__, __LINE__)

void check_status(seqfile_status actual, seqfile_status expected, const char *words,
                  const char *file, int line);
void check_view(seqfile_view actual, seqfile_view expected, const char *file, int line);

static inline seqfile_view view_of_buffer(const seqfile_buffer *buffer) {
    return seqfile_view_of(buffer->data, buffer->size);
}

void append_view(seqfile_buffer *buffer, seqfile_view bytes);

/* A seeded generator: `*seed` is its whole state. */
uint64_t random_next(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t bound);
void append_noise(seqfile_buffer *buffer, size_t size, uint64_t *seed);
/* Lines of words, which compress like text. */
void append_prose(seqfile_buffer *buffer, size_t size, uint64_t *seed);

/* cmocka set-up and tear-down that run a test inside an empty folder of its own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
#define in_scratch_folder(test) \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

void save_file(const char *path, seqfile_view bytes);
seqfile_buffer load_file(const char *path);
/* How many entries a folder has, hidden ones included. */
size_t count_entries(const char *folder);

seqfile_source *memory_source(seqfile_view bytes);
/* A source that cannot seek, and gives at most `step` bytes a read. */
seqfile_source *trickle_source(seqfile_view bytes, size_t step);

seqfile_writer *writer_to(seqfile_buffer *out, seqfile_writer_options options);
/* And frees it. */
void finish_writer(seqfile_writer *writer);

#endif
