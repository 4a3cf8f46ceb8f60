/* Checking that keys and values are what their classes say: without a checksum, the only sign. */
#ifndef SQF_CONTAINER_CHECK_H
#define SQF_CONTAINER_CHECK_H

#include <seqfile/reader.h>

/* Decodes the key and the value by their classes, if those are known, to see that they can be. */
SEQFILE_MUST_CHECK seqfile_status sqf_check_record(const seqfile_header *header,
                                                   const seqfile_record *record,
                                                   const seqfile_limits *limits,
                                                   seqfile_error *error);

/*
 * Has the reader's workers check ahead, so that sqf_reader_check() has little left to do. With
 * `any_classes`, skipping damage also goes on into a joined file whose classes differ.
 */
void sqf_reader_check_ahead(seqfile_reader *reader, bool any_classes);

/*
 * Checks the reader's last batch from record `*index` on. A failure is placed at its record, which
 * `*index` then gives.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_reader_check(const seqfile_reader *reader,
                                                   const seqfile_batch *batch, size_t *index,
                                                   seqfile_error *error);

/* The offset after record `index` of the last batch; in the block layout, after its block. */
uint64_t sqf_reader_record_end(const seqfile_reader *reader, const seqfile_batch *batch,
                               size_t index);

#endif
