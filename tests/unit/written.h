/* Writing "a.seq" in the current folder, and looking at what it holds. */
#ifndef TESTS_WRITTEN_H
#define TESTS_WRITTEN_H

#include "spelled.h"
#include "support.h"

/* These give a file that starts with PLAIN_HEADER. */
extern const seqfile_writer_options uncompressed;

seqfile_writer *open_writer(seqfile_writer_options options);
void expect_refusal(seqfile_writer_options options, seqfile_status status, const char *words);
/* Each is RECORD. */
void add_records(seqfile_writer *writer, size_t count);
/* Opens, adds and finishes. */
void write_records(seqfile_writer_options options, size_t count);

uint64_t count_records(void);
/* The file's bytes from the offset `from` on. */
void expect_file(size_t from, seqfile_view expected);

#endif
