/* Adding to a SequenceFile in place. */
#include "samples.h"
#include "written.h"

#include <unistd.h>

static void appends_never_leave_two_markers_in_a_row(void **state) {
    (void)state;
    seqfile_writer_options options = uncompressed;
    options.append = true;
    write_records(options, 1);
    write_records(options, 0);
    seqfile_writer *writer = open_writer(options);
    add_records(writer, 1);
    assert_ok(seqfile_writer_sync(writer, &test_error));
    finish_writer(writer);
    write_records((seqfile_writer_options){.append = true}, 1);
    expect_file(PLAIN_HEADER_SIZE, VIEW(MARKER RECORD MARKER RECORD MARKER RECORD));
}

static void an_append_keeps_what_was_flushed_and_locks_others_out(void **state) {
    (void)state;
    write_records((seqfile_writer_options){.codec = "snappy", .crc = true}, 2);
    const seqfile_writer_options conflicts[] = {
        {.append = true, .codec = "gzip"},
        {.append = true, .layout = SEQFILE_LAYOUT_RECORD},
        {.append = true, .key_class = "long"},
        {.append = true,
         .metadata = &(seqfile_metadata){VIEW("a"), VIEW("b")},
         .metadata_count = 1},
    };
    for (size_t i = 0; i < COUNT_OF(conflicts); i++)
        expect_refusal(conflicts[i], SEQFILE_ERROR_ARGUMENT, "a.seq: cannot append");
    assert_int_equal(count_entries("."), 2);

    seqfile_writer *writer =
        open_writer((seqfile_writer_options){.append = true, .block_size = 50});
    expect_refusal((seqfile_writer_options){.append = true}, SEQFILE_ERROR_IO, "another writer");
    add_records(writer, 3);
    assert_ok(seqfile_writer_flush(writer, &test_error));
    assert_int_equal(count_records(), 5);
    assert_int_equal(count_entries("."), 1);
    add_records(writer, 100000);
    seqfile_writer_free(writer);
    assert_int_equal(count_records(), 5);
}

static void a_torn_tail_is_refused_or_dropped_alone(void **state) {
    (void)state;
    storage_form form;
    for (size_t i = 0; i < 3 && storage_form_at(i, &form); i++) {
        sample file = make_sample(form, 12, 30, 120, i);
        seqfile_writer_options options = {.append = true, .no_fsync = true};
        for (size_t size = file.header_size, whole = 0; size < file.file.size; size++) {
            while (file.ends[whole] <= size)
                whole++;
            seqfile_view cut = {file.file.data, size};
            save_file("a.seq", cut);
            bool is_boundary = size == file.starts[whole] || size == file.anchors[whole];
            options.drop_torn_tail = false;
            if (!is_boundary) {
                expect_refusal(options, SEQFILE_ERROR_TRUNCATED, "torn tail");
                expect_file(0, cut);
            }
            options.drop_torn_tail = true;
            seqfile_writer *writer = open_writer(options);
            assert_int_equal(seqfile_writer_dropped(writer) == 0, is_boundary);
            assert_ok(
                seqfile_writer_append(writer, seqfile_long(0), seqfile_text("", 0), &test_error));
            finish_writer(writer);
            assert_int_equal(count_records(), whole + 1);
        }
        free_sample(&file);
    }
}

static void damage_with_records_after_it_is_no_torn_tail(void **state) {
    (void)state;
    write_records(uncompressed, 5);
    seqfile_buffer file = load_file("a.seq");
    file.data[PLAIN_HEADER_SIZE + 1] = 0x7f;
    save_file("a.seq", view_of_buffer(&file));
    expect_refusal((seqfile_writer_options){.append = true, .drop_torn_tail = true},
                   SEQFILE_ERROR_CORRUPT, "recover it first");
    expect_file(0, view_of_buffer(&file));
    seqfile_buffer_free(&file);
}

static void a_whole_last_block_with_a_flipped_bit_is_no_torn_tail(void **state) {
    (void)state;
    write_records((seqfile_writer_options){0}, 5);
    seqfile_buffer file = load_file("a.seq");
    file.data[file.size - 1] ^= 1;
    save_file("a.seq", view_of_buffer(&file));
    seqfile_writer_options options = {.append = true, .drop_torn_tail = true};
    expect_refusal(options, SEQFILE_ERROR_CORRUPT, "recover it first");

    file.data[file.size - 1] ^= 1;
    assert_ok(seqfile_buffer_append(&file, (char[100]){0}, 100, &test_error));
    save_file("a.seq", view_of_buffer(&file));
    write_records(options, 1);
    assert_int_equal(count_records(), 6);
    seqfile_buffer_free(&file);
}

static void an_appender_guards_its_file_and_leaves_none_if_it_fails(void **state) {
    (void)state;
    seqfile_writer *writer = open_writer((seqfile_writer_options){.append = true});
    expect_refusal((seqfile_writer_options){.overwrite = true}, SEQFILE_ERROR_IO, "another writer");
    seqfile_writer_free(writer);
    assert_int_equal(count_entries("."), 0);

    writer = open_writer((seqfile_writer_options){.append = true});
    unlink("a.seq");
    assert_fails(seqfile_writer_flush(writer, &test_error), SEQFILE_ERROR_IO, "removed");
    seqfile_writer_free(writer);
}

static void settings_may_be_repeated_but_not_changed(void **state) {
    (void)state;
    seqfile_metadata pair = {VIEW("schema"), VIEW("1")};
    seqfile_writer_options options = uncompressed;
    options.append = true;
    options.metadata = &pair;
    options.metadata_count = 1;
    write_records(options, 1);
    write_records(options, 1);
    pair.value = VIEW("2");
    expect_refusal(options, SEQFILE_ERROR_ARGUMENT, "metadata");
    expect_refusal((seqfile_writer_options){.append = true, .level = 1}, SEQFILE_ERROR_ARGUMENT,
                   "compression level");
    expect_refusal(
        (seqfile_writer_options){.append = true, .sync_hash = (const uint8_t *)"fedcba9876543210"},
        SEQFILE_ERROR_ARGUMENT, "sync hash");
    assert_int_equal(count_records(), 2);
}

static void an_older_version_and_a_sink_cannot_be_appended_to(void **state) {
    (void)state;
    seqfile_writer_options options = {.append = true};
    seqfile_view old = VIEW("SEQ\5" TEXT_NAME TEXT_NAME "\0\0" HASH RECORD);
    save_file("a.seq", old);
    expect_refusal(options, SEQFILE_ERROR_UNSUPPORTED, "version 5; convert it first");
    expect_file(0, old);

    seqfile_sink *sink;
    seqfile_writer *writer;
    assert_ok(seqfile_sink_open(&sink, "b.seq", 0, &test_error));
    assert_fails(seqfile_writer_open_sink(&writer, sink, &options, &test_error),
                 SEQFILE_ERROR_ARGUMENT, "needs a path");
    assert_int_equal(count_entries("."), 1);
}

static void a_file_of_no_bytes_is_all_torn_tail(void **state) {
    (void)state;
    save_file("a.seq", VIEW(""));
    seqfile_writer_options options = uncompressed;
    options.append = true;
    expect_refusal(options, SEQFILE_ERROR_TRUNCATED, "empty");
    options.drop_torn_tail = true;
    write_records(options, 1);
    expect_file(0, VIEW(PLAIN_HEADER RECORD));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_scratch_folder(appends_never_leave_two_markers_in_a_row),
        in_scratch_folder(an_append_keeps_what_was_flushed_and_locks_others_out),
        in_scratch_folder(a_torn_tail_is_refused_or_dropped_alone),
        in_scratch_folder(damage_with_records_after_it_is_no_torn_tail),
        in_scratch_folder(a_whole_last_block_with_a_flipped_bit_is_no_torn_tail),
        in_scratch_folder(an_appender_guards_its_file_and_leaves_none_if_it_fails),
        in_scratch_folder(settings_may_be_repeated_but_not_changed),
        in_scratch_folder(an_older_version_and_a_sink_cannot_be_appended_to),
        in_scratch_folder(a_file_of_no_bytes_is_all_torn_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
