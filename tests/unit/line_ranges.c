#include "line_ranges.h"

#include "base/buffer.h"

seqfile_lines *open_lines(seqfile_source *source, seqfile_split split, unsigned threads) {
    seqfile_lines *lines;
    seqfile_lines_options options = {.split = &split, .threads = threads};
    assert_ok(seqfile_lines_open(&lines, source, &options, &test_error));
    return lines;
}

seqfile_status read_range(seqfile_view file, uint64_t start, uint64_t end) {
    seqfile_lines *lines =
        open_lines(memory_source(file), (seqfile_split){start, end - start}, 1 + end % 2);
    seqfile_view bytes;
    seqfile_status status;
    while ((status = seqfile_lines_next_bytes(lines, &bytes, &test_error)) == SEQFILE_OK)
        append_view(&back, bytes);
    seqfile_lines_free(lines);
    return status;
}

void assert_lines(seqfile_view file, uint64_t count, seqfile_view joined) {
    seqfile_lines *lines = open_lines(memory_source(file), WHOLE, 1);
    back.size = 0;
    seqfile_line line;
    for (uint64_t i = 0; i < count; i++) {
        assert_ok(seqfile_lines_next(lines, &line, &test_error));
        append_view(&back, line.text);
    }
    assert_end(seqfile_lines_next(lines, &line, &test_error));
    assert_view_equal(view_of_buffer(&back), joined);
    seqfile_lines_free(lines);
    seqfile_line_totals totals;
    lines = open_lines(memory_source(file), WHOLE, 1);
    assert_ok(seqfile_lines_count(lines, &totals, &test_error));
    assert_int_equal(totals.lines, count);
    seqfile_lines_free(lines);
}

bool line_starts_at(seqfile_view file, size_t offset) {
    return offset == 0 || offset == file.size || file.data[offset - 1] == '\n' ||
           (file.data[offset - 1] == '\r' && file.data[offset] != '\n');
}

size_t boundary(seqfile_view file, size_t offset) {
    offset = offset ? sqf_min(offset + 1, file.size) : 0;
    while (!line_starts_at(file, offset))
        offset++;
    return offset;
}
