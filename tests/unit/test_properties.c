#include "support.h"

#include "reshape/properties.h"

#define OUTPUT "mapreduce.output.fileoutputformat.compress"

static seqfile_properties *properties;

static int create_properties(void **state) {
    (void)state;
    return (int)seqfile_properties_create(&properties, &test_error);
}

static int free_properties(void **state) {
    (void)state;
    seqfile_properties_free(properties);
    return 0;
}

static void set(const char *name, const char *value) {
    assert_ok(seqfile_properties_set(properties, name, value, &test_error));
}

static void assert_applied(seqfile_writer_options options, seqfile_layout layout, const char *codec,
                           int level) {
    seqfile_properties_apply(properties, &options);
    assert_int_equal(options.layout, layout);
    assert_string_equal(options.codec ? seqfile_codec_find(options.codec)->name : "", codec);
    assert_int_equal(options.level, level);
}

static void settings_mean_what_they_mean_to_a_job(void **state) {
    (void)state;
    const seqfile_writer_options none = {0};
    assert_applied(none, SEQFILE_LAYOUT_DEFAULT, "", 0);
    set(OUTPUT, "TRUE");
    assert_applied(none, SEQFILE_LAYOUT_RECORD, "deflate", 0);
    set("zlib.compress.level", "NO_COMPRESSION");
    set("mapred.output.compression.type", " block\r\n");
    assert_applied(none, SEQFILE_LAYOUT_BLOCK, "deflate", SEQFILE_LEVEL_ZERO);
    set(OUTPUT ".codec", "org.apache.hadoop.io.compress.BZip2Codec");
    assert_applied(none, SEQFILE_LAYOUT_BLOCK, "bzip2", 0);
    set("bzip2.compress.blocksize", "4");
    assert_applied(none, SEQFILE_LAYOUT_BLOCK, "bzip2", 4);
    set("mapred.output.compress", "false");
    assert_applied(none, SEQFILE_LAYOUT_NONE, "", 0);
}

static void options_win_over_properties(void **state) {
    (void)state;
    set(OUTPUT, "false");
    set("zlib.compress.level", "BEST_COMPRESSION");
    assert_applied((seqfile_writer_options){.codec = "gzip"}, SEQFILE_LAYOUT_DEFAULT, "gzip", 9);
    set(OUTPUT, "true");
    assert_applied((seqfile_writer_options){.level = 2}, SEQFILE_LAYOUT_RECORD, "deflate", 2);
    assert_applied((seqfile_writer_options){.layout = SEQFILE_LAYOUT_NONE}, SEQFILE_LAYOUT_NONE, "",
                   0);
}

static void spills_follow_the_map_output_settings(void **state) {
    (void)state;
    assert_string_equal(sqf_properties_spill_codec(NULL)->name, SQF_HAVE_LZ4 ? "lz4" : "snappy");
    set("mapred.map.output.compression.codec", "org.apache.hadoop.io.compress.GzipCodec");
    assert_string_equal(sqf_properties_spill_codec(properties)->name, "gzip");
    set("mapreduce.map.output.compress", "false");
    assert_null(sqf_properties_spill_codec(properties));
}

static void mistakes_get_a_suggestion(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {OUTPUT ".codecs", "gzip", "did you mean " OUTPUT ".codec?"},
        {"mapred.output.compress.codec", "gzip", "did you mean mapred.output.compression.codec?"},
        {"fs.defaultFS", "x", "unknown property 'fs.defaultFS'; only"},
        {OUTPUT, "yes", "use one of false, true"},
        {OUTPUT ".type", "BLOK", "did you mean BLOCK?"},
        {OUTPUT ".codec", "org.apache.hadoop.io.compress.SnapyCodec", ".SnappyCodec?"},
        {"zlib.compress.level", "9", "did you mean BEST_COMPRESSION?"},
        {"io.seqfile.compress.blocksize", "1e6", "whole number"},
        {"io.compression.codec.zstd.level", "23", "to 22"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(seqfile_properties_set(properties, cases[i][0], cases[i][1], &test_error),
                     SEQFILE_ERROR_ARGUMENT, cases[i][2]);
    assert_applied((seqfile_writer_options){0}, SEQFILE_LAYOUT_DEFAULT, "", 0);
}

#define with_properties(test) \
    cmocka_unit_test_setup_teardown(test, create_properties, free_properties)

int main(void) {
    const struct CMUnitTest tests[] = {
        with_properties(settings_mean_what_they_mean_to_a_job),
        with_properties(options_win_over_properties),
        with_properties(spills_follow_the_map_output_settings),
        with_properties(mistakes_get_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
