/* Reading ranges of text, and working out which lines Hadoop gives to each. */
#ifndef TESTS_LINE_RANGES_H
#define TESTS_LINE_RANGES_H

#include "stream_support.h"

#define WHOLE ((seqfile_split){0, SEQFILE_UNKNOWN})

seqfile_lines *open_lines(seqfile_source *source, seqfile_split split, unsigned threads);
/* Appends to `back`, and returns SEQFILE_END or the failure. */
seqfile_status read_range(seqfile_view file, uint64_t start, uint64_t end);
/* `file` has `count` lines, which give `joined` without their terminators. */
void assert_lines(seqfile_view file, uint64_t count, seqfile_view joined);

bool line_starts_at(seqfile_view file, size_t offset);
/* Where the first line starts that belongs to a range which starts at `offset`. */
size_t boundary(seqfile_view file, size_t offset);

#endif
