/* seqfile_interrupt() lasts for the rest of a process, so its test has one to itself. */
#include "written.h"

static void only_an_appender_goes_on(void **state) {
    (void)state;
    write_records(uncompressed, 1);
    seqfile_writer *appender = open_writer((seqfile_writer_options){.append = true}), *atomic;
    assert_ok(seqfile_writer_open(&atomic, "new.seq", NULL, &test_error));
    add_records(appender, 1);
    add_records(atomic, 1);

    assert_false(seqfile_interrupted());
    seqfile_interrupt();
    assert_true(seqfile_interrupted());

    assert_fails(seqfile_writer_finish(atomic, &test_error), SEQFILE_ERROR_INTERRUPTED, "");
    seqfile_writer_free(atomic);
    seqfile_reader *reader;
    assert_fails(seqfile_reader_open(&reader, "a.seq", NULL, &test_error),
                 SEQFILE_ERROR_INTERRUPTED, "");
    add_records(appender, 1);
    finish_writer(appender);
    expect_file(0, VIEW(PLAIN_HEADER RECORD MARKER RECORD RECORD));
    assert_int_equal(count_entries("."), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_scratch_folder(only_an_appender_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
