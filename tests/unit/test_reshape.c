#include "pairs.h"

#include "sort/item.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEAST_MEMORY 1

static const seqfile_writer_options plain = {.layout = SEQFILE_LAYOUT_NONE};

/* The file holds exactly those pairs that belong to `part`, in their order. */
static void assert_holds(const char *path, const pair_list *pairs, uint32_t part, uint32_t parts) {
    seqfile_reader *reader;
    seqfile_record record;
    assert_ok(seqfile_reader_open(&reader, path, NULL, &test_error));
    for (const pair *next = pairs->items; next < pairs->items + pairs->count; next++) {
        if (sqf_key_part(pairs->key_type, view_of_buffer(&next->key), parts) != part)
            continue;
        assert_ok(seqfile_reader_next(reader, &record, &test_error));
        assert_pair(&record, next);
    }
    assert_end(seqfile_reader_next(reader, &record, &test_error));
    seqfile_reader_free(reader);
}

static void assert_parts(const pair_list *pairs, uint32_t parts) {
    assert_int_equal(count_entries("parts"), parts + 1);
    for (uint32_t part = 0; part < parts; part++) {
        char path[32];
        snprintf(path, sizeof path, "parts/part-r-%05u", part);
        assert_holds(path, pairs, part, parts);
    }
}

/* As the files of a folder "in", each sorted if `sorted`. */
static void save_in_pieces(pair_list *pairs, size_t pieces, bool sorted,
                           seqfile_writer_options options) {
    mkdir("in", 0777);
    for (size_t i = 0; i < pieces; i++) {
        size_t first = pairs->count * i / pieces, end = pairs->count * (i + 1) / pieces;
        char path[32];
        snprintf(path, sizeof path, "in/%03zu", i);
        if (sorted)
            sort_pairs(pairs->items + first, end - first, pairs->key_type);
        save_pairs(path, pairs, first, end, options);
    }
}

static void every_type_sorts_stably_in_memory_and_on_disk(void **state) {
    (void)state;
    static const char *const types[] = {"text",  "bytes", "md5",   "null", "boolean",
                                        "byte",  "short", "int",   "long", "vint",
                                        "vlong", "float", "double"};
    for (unsigned i = 0; i < COUNT_OF(types); i++) {
        pair_list pairs = make_pairs(types[i], 12000, i);
        save_pairs("in", &pairs, 0, pairs.count, plain);
        sort_pairs(pairs.items, pairs.count, pairs.key_type);
        for (uint64_t memory = 0; memory <= LEAST_MEMORY; memory++) {
            seqfile_reshape_options options = {.ordering = SEQFILE_ORDER_SORT, .memory = memory};
            assert_ok(
                reshape_path("in", "out", options, (seqfile_writer_options){.threads = i % 4}));
            assert_holds("out", &pairs, 0, 1);
        }
        free_pairs(&pairs);
    }
}

static void many_runs_take_several_passes_and_leave_no_file(void **state) {
    (void)state;
    pair_list pairs = make_pairs("text", 100000, 1);
    save_in_pieces(&pairs, 7, false, plain);
    assert_int_equal(mkdir("spills", 0777), 0);
    seqfile_properties *properties;
    assert_ok(seqfile_properties_create(&properties, &test_error));
    seqfile_reshape_options options = {.ordering = SEQFILE_ORDER_SORT,
                                       .raw_order = true,
                                       .memory = LEAST_MEMORY,
                                       .temporary_folder = "spills",
                                       .properties = properties};
    sort_pairs(pairs.items, pairs.count, SEQFILE_TYPE_UNKNOWN);
    assert_ok(reshape_path("in", "out", options, (seqfile_writer_options){.threads = 4}));
    assert_holds("out", &pairs, 0, 1);

    assert_ok(
        seqfile_properties_set(properties, "mapred.compress.map.output", "false", &test_error));
    options.raw_order = false;
    options.parts = 5;
    sort_pairs(pairs.items, pairs.count, pairs.key_type);
    assert_ok(reshape_path("in", "parts", options, (seqfile_writer_options){.threads = 2}));
    assert_parts(&pairs, 5);

    assert_int_equal(rmdir("spills"), 0);
    assert_fails(reshape_path("in", "failed", options, plain), SEQFILE_ERROR_NOT_FOUND,
                 "spills: cannot hold temporary files");
    assert_int_equal(count_entries("."), 3);
    seqfile_properties_free(properties);
    free_pairs(&pairs);
}

static void keys_larger_than_the_memory_and_nested_prefixes_sort(void **state) {
    (void)state;
    enum {
        COUNT = 1500,
        LONGEST = 700000
    };
    char *letters = memset(malloc(LONGEST), 'a', LONGEST);
    pair_list pairs = make_pairs("text", COUNT, 0);
    for (size_t i = 0; i < COUNT; i++) {
        size_t size = i % 300 ? i * 7919 % COUNT * 3 : LONGEST - i;
        pairs.items[i].key.size = 0;
        assert_ok(seqfile_encode(pairs.key_type, seqfile_text(letters, size), &pairs.items[i].key,
                                 &test_error));
    }
    save_pairs("in", &pairs, 0, COUNT, plain);
    sort_pairs(pairs.items, COUNT, pairs.key_type);
    for (uint64_t memory = 0; memory <= LEAST_MEMORY; memory++) {
        seqfile_reshape_options options = {.ordering = SEQFILE_ORDER_SORT, .memory = memory};
        assert_ok(reshape_path("in", "out", options, (seqfile_writer_options){.threads = 2}));
        assert_holds("out", &pairs, 0, 1);
    }
    free(letters);
    free_pairs(&pairs);
}

static void parts_keep_the_order_of_the_input(void **state) {
    (void)state;
    for (size_t count = 0; count <= 20000; count += 20000) {
        pair_list pairs = make_pairs("long", count, 2);
        save_pairs("in", &pairs, 0, count, plain);
        seqfile_reshape_options options = {.parts = 300, .memory = LEAST_MEMORY};
        assert_ok(reshape_path("in", "parts", options, (seqfile_writer_options){.threads = 2}));
        assert_parts(&pairs, 300);
        free_pairs(&pairs);
    }
}

static void sorted_inputs_merge_and_others_are_refused(void **state) {
    (void)state;
    pair_list pairs = make_pairs("text", 20000, 3);
    save_in_pieces(&pairs, 9, true, (seqfile_writer_options){.block_size = 4000});
    sort_pairs(pairs.items, pairs.count, pairs.key_type);
    seqfile_reshape_options options = {.ordering = SEQFILE_ORDER_MERGE};
    for (; options.memory <= LEAST_MEMORY; options.memory++) {
        options.parts = 3;
        assert_ok(reshape_path("in", "parts", options, (seqfile_writer_options){.threads = 3}));
        assert_parts(&pairs, 3);
        options.parts = 0;
        assert_ok(reshape_path("in", "out", options, plain));
        assert_holds("out", &pairs, 0, 1);
    }
    /* Within a block, and then between two. */
    pair first = pairs.items[0];
    pairs.items[0] = pairs.items[pairs.count - 1];
    pairs.items[pairs.count - 1] = first;
    for (size_t block_size = 0; block_size < 2; block_size++) {
        save_pairs("in/004", &pairs, 0, 5, (seqfile_writer_options){.block_size = block_size});
        assert_fails(reshape_path("in", "failed", options, plain), SEQFILE_ERROR_CORRUPT,
                     "not sorted");
        assert_string_equal(test_error.path, "in/004");
    }
    assert_int_equal(count_entries("."), 3);
    free_pairs(&pairs);
}

static uint64_t size_of(const char *path) {
    seqfile_path_info info;
    assert_ok(seqfile_path_describe(path, &info, &test_error));
    return info.size;
}

static void full_blocks_are_copied_and_tiny_ones_regrouped(void **state) {
    (void)state;
    pair_list pairs = make_pairs("text", 70000, 4);
    const seqfile_reshape_options merge = {0};
    static const uint8_t hash[SEQFILE_SYNC_HASH_SIZE] = "0123456789abcdef";
    /* Blocks that level 0 left as they were show whether they are compressed again. */
    for (size_t pieces = 2; pieces <= 60; pieces += 58) {
        save_in_pieces(&pairs, pieces, false,
                       (seqfile_writer_options){.level = SEQFILE_LEVEL_ZERO});
        seqfile_writer_options writing = {.sync_hash = hash};
        assert_ok(reshape_path("in", "serial", merge, writing));
        writing.threads = 3;
        assert_ok(reshape_path("in", "out", merge, writing));
        assert_holds("out", &pairs, 0, 1);
        assert_int_equal(size_of("out") > 20 * pairs.count, pieces == 2);
        seqfile_buffer serial = load_file("serial"), parallel = load_file("out");
        assert_view_equal(view_of_buffer(&parallel), view_of_buffer(&serial));
        seqfile_buffer_free(&serial);
        seqfile_buffer_free(&parallel);
        assert_ok(reshape_path("in", "out", merge, (seqfile_writer_options){.level = 1}));
        assert_true(size_of("out") < 20 * pairs.count);
    }
    free_pairs(&pairs);
}

static void options_that_contradict_each_other_create_nothing(void **state) {
    (void)state;
    pair_list pairs = make_pairs("text", 1, 5);
    save_pairs("in", &pairs, 0, 1, plain);
    static const struct {
        seqfile_reshape_options options;
        seqfile_writer_options writing;
        const char *words;
    } cases[] = {
        {{.ordering = SEQFILE_ORDER_MERGE + 1}, {0}, "no such ordering"},
        {{.parts = SEQFILE_MAX_PARTS + 1}, {0}, "at most 100000 parts"},
        {{.raw_order = true, .output_kind = SEQFILE_OUTPUT_MAP}, {0}, "raw bytes"},
        {{0}, {.append = true}, "anew"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(reshape_path("in", "out", cases[i].options, cases[i].writing),
                     SEQFILE_ERROR_ARGUMENT, cases[i].words);
    assert_int_equal(count_entries("."), 1);
    free_pairs(&pairs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_scratch_folder(every_type_sorts_stably_in_memory_and_on_disk),
        in_scratch_folder(many_runs_take_several_passes_and_leave_no_file),
        in_scratch_folder(keys_larger_than_the_memory_and_nested_prefixes_sort),
        in_scratch_folder(parts_keep_the_order_of_the_input),
        in_scratch_folder(sorted_inputs_merge_and_others_are_refused),
        in_scratch_folder(full_blocks_are_copied_and_tiny_ones_regrouped),
        in_scratch_folder(options_that_contradict_each_other_create_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
