/* Hadoop's blocks and chunks around snappy, LZ4 and LZO. */
#include "stream_support.h"

#include "base/buffer.h"
#include "base/wire.h"

/* Appends a block of `size` more bytes of `plain`, in chunks of `chunk_size`. */
static void append_block(const seqfile_codec *codec, size_t size, size_t chunk_size,
                         uint64_t *seed) {
    uint8_t length[4];
    sqf_store32(length, (uint32_t)size);
    append_view(&stored, seqfile_view_of(length, sizeof length));
    size_t start = plain.size;
    append_prose(&plain, size, seed);
    plain.size = start + size;
    for (; start < plain.size; start += chunk_size) {
        other.size = 0;
        append_compressed(
            &other, seqfile_view_of(plain.data + start, sqf_min(chunk_size, plain.size - start)),
            quick(codec, 1));
        append_view(&stored, seqfile_view_of(other.data + 4, other.size - 4));
    }
}

static void blocks_of_several_chunks(void **state) {
    (void)state;
    uint64_t seed = 6;
    FOR_EACH_CODEC(codec) {
        if (codec->checksummed)
            continue;
        stored.size = plain.size = 0;
        append_block(codec, 600000, codec->name[0] == 's' ? 218422 : 61373, &seed);
        for (int i = 0; i < 40; i++)
            append_block(codec, i % 7 ? random_below(&seed, 60000) : 0, i % 9 ? 60000 : 7000,
                         &seed);
        assert_holds(codec->name, view_of_buffer(&plain));
    }
}

static void chunks_of_noise_stay_within_hadoops_limits(void **state) {
    (void)state;
    uint64_t seed = 7;
    append_noise(&plain, 1200000, &seed);
    FOR_EACH_CODEC(codec) {
        if (codec->checksummed)
            continue;
        stored.size = 0;
        append_compressed(&stored, view_of_buffer(&plain), quick(codec, 2));
        uint32_t most = strcmp(codec->name, "lzo") == 0 ? 65544 : 262144;
        size_t total = 0;
        for (size_t at = 0; at < stored.size; at += 8 + sqf_load32(stored.data + at + 4)) {
            assert_in_range(sqf_load32(stored.data + at), 1, most);
            assert_in_range(sqf_load32(stored.data + at + 4), 1, 262144);
            total += sqf_load32(stored.data + at);
        }
        assert_int_equal(total, plain.size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        with_buffers(blocks_of_several_chunks),
        with_buffers(chunks_of_noise_stay_within_hadoops_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
