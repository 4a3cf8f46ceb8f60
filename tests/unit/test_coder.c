/* Whole streams in memory, as the container compresses them. */
#include "stream_support.h"

#include "codec/coder.h"

static sqf_coder coder;

static int free_coder(void **state) {
    sqf_coder_free(&coder);
    return free_buffers(state);
}

static void compress_plain(const seqfile_codec *codec, int level) {
    stored.size = 0;
    assert_ok(sqf_compress(&coder, codec, level, view_of_buffer(&plain), &stored, &test_error));
}

static seqfile_status decompress_whole(const seqfile_codec *codec, uint64_t expected,
                                       uint64_t limit) {
    return sqf_decompress(&coder, codec, view_of_buffer(&stored), expected, limit, &back,
                          &test_error);
}

static void empty_streams_are_hadoops(void **state) {
    (void)state;
    compress_plain(seqfile_codec_find("deflate"), 0);
    assert_view_equal(view_of_buffer(&stored), VIEW("\x78\x9c\x03\0\0\0\0\x01"));
    compress_plain(seqfile_codec_find("gzip"), 0);
    assert_view_equal(view_of_buffer(&stored),
                      VIEW("\x1f\x8b\x08\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\0\0"));
    compress_plain(seqfile_codec_find("bzip2"), 0);
    assert_view_equal(view_of_buffer(&stored), VIEW("BZh9\x17\x72\x45\x38\x50\x90\0\0\0\0"));
    compress_plain(seqfile_codec_find("snappy"), 0);
    assert_view_equal(view_of_buffer(&stored), VIEW("\0\0\0\0"));
    stored.size = 0;
    FOR_EACH_CODEC(codec) {
        assert_ok(decompress_whole(codec, 0, 0));
        assert_int_equal(back.size, 0);
    }
}

static void one_coder_serves_any_codec_and_level(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        const seqfile_codec *codec = seqfile_codec_at(random_below(&seed, round % 2 ? 2 : 8));
        if (codec->missing_library)
            continue;
        int level = codec->highest_level ? (int)random_below(&seed, 8) : 0;
        if (codec->lowest_level < 0)
            level -= 4;
        size_t size = random_below(&seed, round % 50 ? 600 : 300000);
        plain.size = 0;
        (round % 5 ? append_prose : append_noise)(&plain, size, &seed);
        compress_plain(codec, level);

        /* What a coder did before must not show, or results would depend on the thread count. */
        sqf_coder fresh = {0};
        back.size = 0;
        assert_ok(sqf_compress(&fresh, codec, level, view_of_buffer(&plain), &back, &test_error));
        assert_view_equal(view_of_buffer(&back), view_of_buffer(&stored));
        sqf_coder_free(&fresh);

        seqfile_buffer_free(&back);
        append_view(&back, VIEW("kept"));
        if (plain.size)
            assert_fails(decompress_whole(codec, 0, plain.size - 1), SEQFILE_ERROR_LIMIT,
                         codec->name);
        assert_ok(decompress_whole(codec, random_below(&seed, 2 * plain.size + 1), plain.size));
        assert_view_equal(seqfile_view_of(back.data + 4, back.size - 4), view_of_buffer(&plain));
        assert_memory_equal(back.data, "kept", 4);
    }
}

static void claimed_sizes_are_not_trusted(void **state) {
    (void)state;
    append_view(&plain, VIEW("a small value"));
    FOR_EACH_CODEC(codec) {
        compress_plain(codec, 0);
        back.size = 0;
        assert_ok(decompress_whole(codec, UINT32_MAX, UINT64_MAX));
        if (!codec->checksummed) {
            stored.data[0] = 0x7f;
            assert_fails(decompress_whole(codec, 0, UINT64_MAX), SEQFILE_ERROR_TRUNCATED, "");
        }
        assert_true(back.capacity < 16 * SQF_MIB);
    }
}

static void checksums_are_checked(void **state) {
    (void)state;
    append_view(&plain, VIEW("a small value"));
    FOR_EACH_CODEC(codec) {
        if (!codec->checksummed)
            continue;
        compress_plain(codec, 0);
        bool is_gzip = strcmp(codec->name, "gzip") == 0, is_lzop = strcmp(codec->name, "lzop") == 0;
        stored.data[stored.size - (is_gzip || is_lzop ? 6 : 2)] ^= 1;
        assert_fails(decompress_whole(codec, 0, 100), SEQFILE_ERROR_CORRUPT, "checksum mismatch");
        assert_int_equal(back.size, 0);
    }
}

static void bzip2_without_its_first_two_bytes(void **state) {
    (void)state;
    append_view(&plain, VIEW("value"));
    const seqfile_codec *codec = seqfile_codec_find("bzip2");
    compress_plain(codec, 0);
    memmove(stored.data, stored.data + 2, stored.size -= 2);
    assert_ok(decompress_whole(codec, 0, 100));
    assert_view_equal(view_of_buffer(&back), VIEW("value"));
    assert_end(decompress_stored("bzip2", 1));
    assert_view_equal(view_of_buffer(&back), VIEW("value"));
}

#define with_coder(test) cmocka_unit_test_teardown(test, free_coder)

int main(void) {
    const struct CMUnitTest tests[] = {
        with_coder(empty_streams_are_hadoops),
        with_coder(one_coder_serves_any_codec_and_level),
        with_coder(claimed_sizes_are_not_trusted),
        with_coder(checksums_are_checked),
        with_coder(bzip2_without_its_first_two_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
