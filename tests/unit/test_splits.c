#include "samples.h"

#include <stdio.h>

/* Reads [start, end), which must give just the records anchored in it, or else fail. */
static seqfile_status read_split(const sample *file, uint64_t start, uint64_t end, unsigned threads,
                                 bool as_pipe) {
    seqfile_view bytes = view_of_buffer(&file->file);
    seqfile_reader_options options = {.split = &(seqfile_split){start, end - start},
                                      .threads = threads};
    seqfile_reader *reader;
    assert_ok(seqfile_reader_open_source(
        &reader, as_pipe ? trickle_source(bytes, 100) : memory_source(bytes), &options,
        &test_error));
    size_t first = 0, owned = 0;
    for (size_t i = 0; i < file->count; i++) {
        first += file->anchors[i] < start;
        owned += file->anchors[i] >= start && file->anchors[i] < end;
    }
    seqfile_status status;
    size_t count = read_in_order(file, reader, first, &status);
    if (status == SEQFILE_END)
        assert_int_equal(count, owned);
    seqfile_reader_free(reader);
    return status;
}

static void any_partition_gives_each_record_once(void **state) {
    (void)state;
    storage_form form;
    uint64_t seed = 7;
    for (size_t round = 0; round < 4 * test_scale(); round++) {
        for (size_t i = 0; storage_form_at(i, &form); i++) {
            size_t most_text = (size_t)4 << random_below(&seed, 11);
            sample file = make_sample(form, random_below(&seed, 120), most_text,
                                      1 + random_below(&seed, 30 * most_text), seed);
            size_t longest = 1 + random_below(&seed, file.file.size);
            for (uint64_t start = 0, end; start < file.file.size; start = end) {
                end = start + random_below(&seed, longest + 1);
                assert_end(read_split(&file, start, end, 1 + round % 2, round % 4 > 1));
            }
            free_sample(&file);
        }
    }
}

static void a_cut_at_every_byte_and_splits_of_one_byte(void **state) {
    (void)state;
    storage_form form;
    for (size_t i = 0; i < 3 && storage_form_at(i, &form); i++) {
        sample file = make_sample(form, 16, 20, 90, i);
        for (uint64_t cut = 0; cut <= file.file.size + 1; cut++) {
            assert_end(read_split(&file, 0, cut, 1, false));
            assert_end(read_split(&file, cut, cut + 1, 1, false));
            assert_end(read_split(&file, cut, SEQFILE_UNKNOWN, 1, false));
        }
        free_sample(&file);
    }
}

static void a_damaged_marker_fails_the_split_before_it(void **state) {
    (void)state;
    storage_form form;
    for (size_t i = 0; i < 3 && storage_form_at(i, &form); i++) {
        sample file = make_sample(form, 30, 20, 150, i);
        uint64_t marker = file.anchors[15];
        assert_true(marker > file.header_size);
        for (size_t byte = 0; byte < 20; byte++) {
            file.file.data[marker + byte] ^= 0x80;
            for (uint64_t cut = marker - 1; cut <= marker + 1; cut++)
                assert_true(read_split(&file, 0, cut, 1, false) > SEQFILE_END);
            file.file.data[marker + byte] ^= 0x80;
        }
        free_sample(&file);
    }
}

static void a_version_1_file_belongs_to_the_split_that_holds_its_header_end(void **state) {
    (void)state;
    seqfile_view file = VIEW("SEQ\1\0\1a\0\1b\0\0\0\x18\0\0\0\4\xff\xff\xff\xff"
                             "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0abcd");
    for (uint64_t start = 0; start < file.size; start++) {
        seqfile_reader *reader =
            open_bytes(file, &(seqfile_reader_options){.split = &(seqfile_split){start, 1}});
        uint64_t count;
        assert_ok(seqfile_reader_count(reader, &count, &test_error));
        assert_int_equal(count, start == 10);
        seqfile_reader_free(reader);
    }
}

static seqfile_status note_split(void *context, const seqfile_file *file, seqfile_split split,
                                 seqfile_error *error) {
    (void)error;
    char *plan = context;
    sprintf(plan + strlen(plan), "%s:%d+%d ", file->path, (int)split.offset, (int)split.length);
    return SEQFILE_OK;
}

static void expect_plan(const seqfile_dataset *files, uint64_t count, uint64_t size,
                        const char *expected) {
    char plan[256] = "";
    assert_ok(seqfile_dataset_plan(files, count, size, 0, note_split, plan, &test_error));
    assert_string_equal(plan, expected);
}

static void plans_cover_every_file(void **state) {
    (void)state;
    static char text[331];
    memset(text, 'x', sizeof text);
    save_file("a", seqfile_view_of(text, 110));
    save_file("b", seqfile_view_of(text, 311));
    save_file("c.gz", VIEW("\x1f\x8b\x08 cannot be split"));
    seqfile_dataset *files;
    assert_ok(seqfile_dataset_create(&files, 1, &test_error));
    assert_ok(seqfile_dataset_add(files, "a", 0, &test_error));
    expect_plan(files, 3, 0, "a:0+37 a:37+37 a:74+36 ");
    assert_ok(seqfile_dataset_add(files, "b", 0, &test_error));
    expect_plan(files, 0, 100, "a:0+110 b:0+100 b:100+100 b:200+100 b:300+11 ");
    expect_plan(files, 4, 0, "a:0+110 b:0+104 b:104+104 b:208+103 ");
    assert_ok(seqfile_dataset_add(files, "c.gz", 0, &test_error));
    expect_plan(files, 1, 0, "a:0+110 b:0+311 c.gz:0+19 ");
    seqfile_dataset_free(files);
}

static void a_folder_lists_alike_on_any_number_of_threads(void **state) {
    (void)state;
    static const char bytes[700];
    char name[16];
    for (size_t count = 0; count < sizeof bytes; count++) {
        for (unsigned threads = 1; count % 64 < 2 && threads <= 4; threads += 3) {
            seqfile_dataset *files;
            assert_ok(seqfile_dataset_create(&files, threads, &test_error));
            assert_ok(seqfile_dataset_add(files, ".", 0, &test_error));
            assert_int_equal(seqfile_dataset_count(files), count);
            for (size_t i = 0; i < count; i++)
                assert_int_equal(seqfile_dataset_file(files, i)->size, i);
            seqfile_dataset_free(files);
        }
        snprintf(name, sizeof name, "%03zu", count);
        save_file(name, seqfile_view_of(bytes, count));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_partition_gives_each_record_once),
        cmocka_unit_test(a_cut_at_every_byte_and_splits_of_one_byte),
        cmocka_unit_test(a_damaged_marker_fails_the_split_before_it),
        cmocka_unit_test(a_version_1_file_belongs_to_the_split_that_holds_its_header_end),
        in_scratch_folder(plans_cover_every_file),
        in_scratch_folder(a_folder_lists_alike_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
