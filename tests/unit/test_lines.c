/* Telling text from other files, and its lines in any range. */
#include "line_ranges.h"

#include "base/buffer.h"

#include <unistd.h>

#define BOM "\xef\xbb\xbf"

static seqfile_status detect(seqfile_view bytes, const char *name, seqfile_input *input) {
    seqfile_source *source;
    assert_ok(seqfile_source_from_memory(&source, bytes, name, &test_error));
    seqfile_status status = seqfile_input_detect(source, input, &test_error);
    seqfile_source_free(source);
    return status;
}

static void assert_kind(seqfile_view bytes, const char *name, seqfile_input_kind kind,
                        const char *codec) {
    seqfile_input input;
    assert_ok(detect(bytes, name, &input));
    assert_int_equal(input.kind, kind);
    assert_ptr_equal(input.codec, codec ? seqfile_codec_find(codec) : NULL);
}

static void detection(void **state) {
    (void)state;
    assert_kind(VIEW("SEQ\x06"), "a.gz", SEQFILE_INPUT_SEQUENCE_FILE, NULL);
    assert_kind(VIEW("SEQx\x01K\x01V\0\0"), "a", SEQFILE_INPUT_SEQUENCE_FILE, NULL);
    assert_kind(VIEW("SEQ\tNAME\n1\tx\n"), "a", SEQFILE_INPUT_TEXT, NULL);
    assert_kind(VIEW("\x1f\x8b\x08\0"), "a.bz2", SEQFILE_INPUT_COMPRESSED, "gzip");
    assert_kind(VIEW("BZh91AY&SY"), "a", SEQFILE_INPUT_COMPRESSED, "bzip2");
    assert_kind(VIEW("BZh9 and more"), "a", SEQFILE_INPUT_TEXT, NULL);
    assert_kind(VIEW("\0\0\0\0"), "A.SNAPPY", SEQFILE_INPUT_COMPRESSED, "snappy");
    assert_kind(VIEW(""), "a.gz", SEQFILE_INPUT_EMPTY, NULL);

    seqfile_input input;
    for (size_t size = 1; size <= 3; size++)
        assert_fails(detect(seqfile_view_of("SEQ", size), "a", &input), SEQFILE_ERROR_TRUNCATED,
                     "a: this looks like a SequenceFile");
    assert_fails(detect(VIEW("SXQ\x06\x01K\x01V\0\0"), "a", &input), SEQFILE_ERROR_FOREIGN,
                 "binary");
    assert_fails(detect(VIEW("PAR1\x15\0\x15"), "a", &input), SEQFILE_ERROR_FOREIGN, "Parquet");
    assert_fails(detect(VIEW("\xff\xfex\0"), "a", &input), SEQFILE_ERROR_FOREIGN, "UTF-16");
}

static seqfile_view owned(seqfile_view file, size_t start, size_t end) {
    size_t first = boundary(file, start);
    return seqfile_view_of(file.data + first, boundary(file, end) - first);
}

static void check_plain_range(seqfile_view file, size_t start, size_t end, size_t step) {
    seqfile_view rest = owned(file, start, end);
    back.size = 0;
    assert_end(read_range(file, start, end));
    assert_view_equal(view_of_buffer(&back), rest);

    seqfile_split split = {start, end - start};
    seqfile_lines *lines = open_lines(trickle_source(file, step), split, 1);
    seqfile_line line;
    uint64_t count = 0;
    for (; rest.size; count++, sqf_view_skip(&rest, line.whole.size)) {
        size_t offset = (size_t)(rest.data - file.data), next = offset + 1;
        while (!line_starts_at(file, next))
            next++;
        assert_ok(seqfile_lines_next(lines, &line, &test_error));
        assert_int_equal(line.offset, offset);
        assert_view_equal(line.whole, seqfile_view_of(rest.data, next - offset));
        while (next > offset && file.data[next - 1] < ' ')
            next--;
        assert_view_equal(line.text, seqfile_view_of(rest.data, next - offset));
    }
    assert_end(seqfile_lines_next(lines, &line, &test_error));
    seqfile_lines_free(lines);

    seqfile_line_totals totals;
    lines = open_lines(trickle_source(file, step), split, 1);
    assert_ok(seqfile_lines_count(lines, &totals, &test_error));
    assert_int_equal(totals.lines, count);
    assert_int_equal(totals.bytes, back.size);
    seqfile_lines_free(lines);
}

static void append_ragged(seqfile_buffer *buffer, size_t size, uint64_t *seed) {
    while (size--)
        append_view(buffer, seqfile_view_of(&"ab\r\n"[random_below(seed, 4)], 1));
}

static void every_range_of_plain_text(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        /* The first KiB arrives at once, so the ranges that matter lie behind it. */
        size_t lead = round % 2 ? 0 : 1030;
        plain.size = 0;
        append_ragged(&plain, lead + 1 + random_below(&seed, 12), &seed);
        for (size_t start = lead; start <= plain.size + 1; start++)
            for (size_t end = start; end <= plain.size + 1; end++)
                check_plain_range(view_of_buffer(&plain), start, end, 1 + end % 3);
        check_plain_range(view_of_buffer(&plain), 0, plain.size, 1 + random_below(&seed, 700));
    }
}

static void a_byte_order_mark_starts_only_the_file(void **state) {
    (void)state;
    assert_lines(VIEW(""), 0, VIEW(""));
    assert_lines(VIEW(BOM), 0, VIEW(""));
    assert_lines(VIEW("\xef\xbb"), 1, VIEW("\xef\xbb"));
    assert_lines(VIEW(BOM "\r"), 1, VIEW(""));
    assert_lines(VIEW(BOM "x\r\n" BOM), 2, VIEW("x" BOM));
    append_compressed(&stored, VIEW(BOM "x\ny"), (seqfile_stream_options){.codec = "bzip2"});
    assert_lines(view_of_buffer(&stored), 2, VIEW("xy"));
}

static void a_line_from_a_live_pipe_comes_at_once(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "key\n", 4), 4);
    seqfile_source *source;
    assert_ok(seqfile_source_from_fd(&source, ends[0], "pipe", &test_error));
    seqfile_lines *lines = open_lines(source, WHOLE, 1);
    seqfile_line line;
    assert_ok(seqfile_lines_next(lines, &line, &test_error));
    assert_view_equal(line.text, VIEW("key"));
    seqfile_lines_free(lines);
    close(ends[0]);
    close(ends[1]);
}

static void refusals(void **state) {
    (void)state;
    seqfile_lines *lines;
    seqfile_line line;
    assert_fails(seqfile_lines_open(&lines, memory_source(VIEW("SEQ\x06")), NULL, &test_error),
                 SEQFILE_ERROR_FOREIGN, "SequenceFile, not text");

    append_compressed(&stored, VIEW("SEQ\x06\n"), (seqfile_stream_options){.codec = "gzip"});
    seqfile_lines_options options = {.split = &(seqfile_split){1, 100}};
    assert_fails(
        seqfile_lines_open(&lines, memory_source(view_of_buffer(&stored)), &options, &test_error),
        SEQFILE_ERROR_UNSUPPORTED, "gzip files cannot be split");
    assert_null(lines);
    lines = open_lines(memory_source(view_of_buffer(&stored)), (seqfile_split){0, 1}, 1);
    assert_fails(seqfile_lines_next(lines, &line, &test_error), SEQFILE_ERROR_FOREIGN,
                 "compressed as a whole");
    seqfile_lines_free(lines);

    stored.size = 0;
    append_compressed(&stored, VIEW("\xff\xfex\0\n\0"), (seqfile_stream_options){.codec = "bzip2"});
    lines = open_lines(memory_source(view_of_buffer(&stored)), WHOLE, 1);
    assert_fails(seqfile_lines_count(lines, &(seqfile_line_totals){0}, &test_error),
                 SEQFILE_ERROR_FOREIGN, "UTF-16");
    seqfile_lines_free(lines);

    options = (seqfile_lines_options){.limits = &(seqfile_limits){.record_size = 3}};
    assert_ok(
        seqfile_lines_open(&lines, memory_source(VIEW("abc\r\nabcd\nx\n")), &options, &test_error));
    assert_ok(seqfile_lines_next(lines, &line, &test_error));
    for (int i = 0; i < 2; i++)
        assert_fails(seqfile_lines_next(lines, &line, &test_error), SEQFILE_ERROR_LIMIT,
                     "memory: offset 5: a line is longer");
    seqfile_lines_free(lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        with_buffers(detection),
        with_buffers(every_range_of_plain_text),
        with_buffers(a_byte_order_mark_starts_only_the_file),
        with_buffers(a_line_from_a_live_pipe_comes_at_once),
        with_buffers(refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
