/* Each call that the reader, writer, appender and streams make goes wrong in turn. */
#include "injector.h"
#include "numbered.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define PATH "file"
#define SIDECAR ".file.crc"
#define HANG_SECONDS 120

typedef struct trial {
    seqfile_writer_options settings;
    uint64_t records;
    seqfile_buffer before; /* the file that is there at the start, if any */
    seqfile_buffer plain;
    uint64_t done; /* records read or flushed, or bytes decompressed */
} trial;

typedef struct job {
    seqfile_status (*run)(trial *self, seqfile_error *error);
    void (*check)(trial *self, seqfile_status status);
    bool writes;
} job;

static size_t injected;

static void check_status_under(const fault *which, bool struck, seqfile_status status) {
    if (!struck || which->verdict == MUST_PASS)
        assert_ok(status);
    else if (status != SEQFILE_OK && which->error == ENOMEM)
        assert_fails(status, SEQFILE_ERROR_MEMORY, "memory");
    else if (status != SEQFILE_OK || which->verdict == MUST_FAIL)
        assert_fails(status, SEQFILE_ERROR_IO, strerror(which->error));
}

static char running[200];

static bool run_with_fault(const job *work, trial *self, const fault *which, size_t index) {
    snprintf(running, sizeof running, "%s %zu, layout %d, %s, %u threads", which->name, index,
             self->settings.layout, self->settings.codec ? self->settings.codec : "no codec",
             self->settings.threads);
    if (work->writes) {
        unlink(PATH);
        unlink(SIDECAR);
        if (self->before.size)
            save_file(PATH, view_of_buffer(&self->before));
    }
    size_t descriptors = count_open_descriptors();
    self->done = 0;
    alarm(HANG_SECONDS);
    fault_arm(which, index);
    seqfile_status status = work->run(self, &test_error);
    bool struck = fault_disarm() > index;
    check_status_under(which, struck, status);
    assert_int_equal(count_open_descriptors(), descriptors);
    assert_int_equal(count_entries("."), (access(PATH, F_OK) == 0) + (access(SIDECAR, F_OK) == 0));
    work->check(self, status);
    *running = '\0';
    injected += struck;
    return struck;
}

static void sweep(const job *work, trial *self) {
    for (self->settings.threads = 1; self->settings.threads <= 2; self->settings.threads++)
        for (const fault *which = faults; which->name; which++)
            for (size_t i = 0; !which->signal && run_with_fault(work, self, which, i);)
                i++;
    seqfile_buffer_free(&self->before);
    seqfile_buffer_free(&self->plain);
}

/* The long run takes every layout and codec, with enough data to keep the workers busy. */
static bool next_trial(size_t *index, trial *self) {
    bool is_long = test_scale() > 1;
    *self = (trial){0};
    if (!numbered_options(*index, &self->settings) || (!is_long && *index > 2))
        return false;
    bool by_record = self->settings.layout == SEQFILE_LAYOUT_RECORD;
    self->records = by_record && strcmp(self->settings.codec, "bzip2") == 0 ? 4
                    : is_long && (by_record || !self->settings.codec)       ? 400
                                                                            : 70;
    ++*index;
    return true;
}

/* Whether a failure came before the new file took its name, which must leave no trace. */
static bool left_untouched(const trial *self, seqfile_status status) {
    if (status == SEQFILE_OK || (self->before.size && strstr(test_error.cause, "replaced, but")))
        return false;
    assert_int_equal(count_entries("."), self->before.size > 0);
    if (self->before.size) {
        seqfile_buffer after = load_file(PATH);
        assert_view_equal(view_of_buffer(&after), view_of_buffer(&self->before));
        seqfile_buffer_free(&after);
    }
    return true;
}

static seqfile_status run_writer(trial *self, seqfile_error *error) {
    return write_numbered(PATH, &self->settings, self->records, error);
}

static void check_writer(trial *self, seqfile_status status) {
    if (!left_untouched(self, status))
        assert_int_equal(count_numbered(PATH), self->records);
    if (status == SEQFILE_OK)
        assert_int_equal(count_entries("."), 1 + self->settings.crc);
}

static void writer_fails_cleanly(void **state) {
    (void)state;
    trial self;
    for (size_t i = 0; next_trial(&i, &self);) {
        self.settings.crc = i % 4 < 2;
        self.settings.overwrite = i % 2;
        if (self.settings.overwrite)
            append_prose(&self.before, 100, &(uint64_t){i});
        sweep(&(job){run_writer, check_writer, true}, &self);
    }
}

static seqfile_status run_reader(trial *self, seqfile_error *error) {
    seqfile_split halves[] = {{0, 10000}, {10000, SEQFILE_UNKNOWN}};
    seqfile_status status = SEQFILE_OK;
    for (size_t i = 0; i < COUNT_OF(halves) && status == SEQFILE_OK; i++) {
        seqfile_reader_options options = {.split = &halves[i], .threads = self->settings.threads};
        status = read_numbered(PATH, &options, &self->done, UINT64_MAX, error);
    }
    return status;
}

static void check_reader(trial *self, seqfile_status status) {
    if (status == SEQFILE_OK)
        assert_int_equal(self->done, self->records);
}

static void reader_fails_cleanly(void **state) {
    (void)state;
    trial self;
    for (size_t i = 0; next_trial(&i, &self);) {
        self.settings.crc = i % 4 < 2;
        self.settings.overwrite = true;
        assert_ok(run_writer(&self, &test_error));
        sweep(&(job){run_reader, check_reader, false}, &self);
    }
}

enum {
    OLD_RECORDS = 2
};

static seqfile_status run_appender(trial *self, seqfile_error *error) {
    self->done = self->before.size ? OLD_RECORDS : 0;
    seqfile_writer *writer;
    seqfile_status status = seqfile_writer_open(&writer, PATH, &self->settings, error);
    for (uint64_t half = 1; half <= 2 && status == SEQFILE_OK; half++) {
        uint64_t end = OLD_RECORDS + self->records * half / 2;
        status = append_numbered(writer, self->done, end, error);
        if (status == SEQFILE_OK)
            status = (half == 1 ? seqfile_writer_flush : seqfile_writer_finish)(writer, error);
        if (status == SEQFILE_OK)
            self->done = end;
    }
    /* A writer that has failed must never go on to claim success. */
    if (writer && status != SEQFILE_OK && seqfile_writer_finish(writer, error) != status)
        abort();
    seqfile_writer_free(writer);
    return status;
}

static void check_appender(trial *self, seqfile_status status) {
    if (status != SEQFILE_OK && self->done == 0 && count_entries(".") == 0)
        return;
    uint64_t count = 0;
    seqfile_status reading = read_numbered(PATH, NULL, &count, UINT64_MAX, &test_error);
    /* Only the torn tail that it came with may be left. */
    if (self->done != OLD_RECORDS || reading != SEQFILE_ERROR_TRUNCATED || count != OLD_RECORDS)
        assert_ok(reading);
    assert_in_range(count, self->done, OLD_RECORDS + self->records);
}

static void appender_keeps_what_was_flushed(void **state) {
    (void)state;
    trial self;
    for (size_t i = 0; next_trial(&i, &self);) {
        unlink(PATH);
        self.settings.append = self.settings.drop_torn_tail = true;
        if (i % 3) {
            assert_ok(write_numbered(PATH, &self.settings, OLD_RECORDS, &test_error));
            assert_ok(write_numbered(PATH, &self.settings, 1, &test_error));
            self.before = load_file(PATH);
            self.before.size -= 5;
        }
        self.settings.crc = i % 4 == 1;
        sweep(&(job){run_appender, check_appender, true}, &self);
    }
}

static seqfile_stream_options stream_options(const trial *self) {
    return (seqfile_stream_options){.codec = self->settings.codec,
                                    .level = self->settings.level,
                                    .threads = self->settings.threads};
}

static seqfile_status run_compressor(trial *self, seqfile_error *error) {
    seqfile_stream_options options = stream_options(self);
    seqfile_sink *sink;
    seqfile_compressor *stream = NULL;
    seqfile_status status = seqfile_sink_open(&sink, PATH, SEQFILE_SINK_OVERWRITE, error);
    if (status == SEQFILE_OK)
        status = seqfile_compressor_open(&stream, sink, &options, error);
    if (status == SEQFILE_OK)
        status = seqfile_compressor_write(stream, self->plain.data, self->plain.size, error);
    if (status == SEQFILE_OK)
        status = seqfile_compressor_finish(stream, error);
    seqfile_compressor_free(stream);
    return status;
}

static seqfile_status run_decompressor(trial *self, seqfile_error *error) {
    seqfile_stream_options options = stream_options(self);
    seqfile_source *source;
    seqfile_decompressor *stream = NULL;
    seqfile_status status = seqfile_source_open(&source, PATH, 0, error);
    if (status == SEQFILE_OK)
        status = seqfile_decompressor_open(&stream, source, &options, error);
    for (seqfile_view bytes; status == SEQFILE_OK; self->done += bytes.size) {
        if ((status = seqfile_decompressor_read(stream, &bytes, error)) != SEQFILE_OK)
            break;
        if (bytes.size > self->plain.size - self->done ||
            memcmp(bytes.data, self->plain.data + self->done, bytes.size) != 0)
            abort();
    }
    seqfile_decompressor_free(stream);
    return status == SEQFILE_END ? SEQFILE_OK : status;
}

static void check_decompressor(trial *self, seqfile_status status) {
    if (status == SEQFILE_OK)
        assert_int_equal(self->done, self->plain.size);
}

static void check_compressor(trial *self, seqfile_status status) {
    if (left_untouched(self, status))
        return;
    assert_ok(run_decompressor(self, &test_error));
    check_decompressor(self, SEQFILE_OK);
}

static void streams_fail_cleanly(void **state) {
    (void)state;
    const seqfile_codec *codec;
    for (size_t i = 0; (codec = seqfile_codec_at(i)); i++) {
        size_t long_size = codec->splittable ? 210000 : 2200000;
        for (int reading = 0; reading <= 1 && !codec->missing_library; reading++) {
            trial self = {.settings = {.codec = codec->name, .level = codec->highest_level > 0}};
            /* libzstd starts workers of its own, but only for a stream of more than one piece. */
            size_t short_size = !reading && strcmp(codec->name, "zstd") == 0 ? 300000 : 3000;
            append_prose(&self.plain, test_scale() > 1 ? long_size : short_size, &(uint64_t){i});
            if (reading)
                assert_ok(run_compressor(&self, &test_error));
            sweep(reading ? &(job){run_decompressor, check_decompressor, false}
                          : &(job){run_compressor, check_compressor, true},
                  &self);
        }
    }
}

static int leave(void **state) {
    if (*running)
        print_error("the fault was: %s\n", running);
    print_message("%zu faults injected\n", injected);
    bool idle = injected == 0;
    injected = 0;
    return leave_scratch_folder(state) || idle;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(writer_fails_cleanly, enter_scratch_folder, leave),
        cmocka_unit_test_setup_teardown(reader_fails_cleanly, enter_scratch_folder, leave),
        cmocka_unit_test_setup_teardown(appender_keeps_what_was_flushed, enter_scratch_folder,
                                        leave),
        cmocka_unit_test_setup_teardown(streams_fail_cleanly, enter_scratch_folder, leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
