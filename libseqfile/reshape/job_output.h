/* Where a reshape writes: one output, or a folder of parts that are written one after another. */
#ifndef SQF_RESHAPE_JOB_OUTPUT_H
#define SQF_RESHAPE_JOB_OUTPUT_H

#include <seqfile/folder.h>
#include <seqfile/map.h>
#include <seqfile/reshape.h>
#include <seqfile/stream.h>
#include <seqfile/text.h>

/* Starts as zeros but for the first six fields. After a failure it can only be closed. */
typedef struct sqf_job_output {
    const char *path;
    seqfile_output_kind kind;
    uint32_t parts; /* 0 for one output and no folder */
    seqfile_writer_options options;
    const seqfile_header *header;         /* of the records */
    const seqfile_format_options *format; /* or NULL */

    seqfile_folder *folder;
    uint32_t part;
    /* The open part is one of these four. */
    seqfile_writer *writer;
    seqfile_map_writer *map;
    seqfile_sink *text;
    seqfile_compressor *compressor;

    seqfile_printer *printer;
    seqfile_buffer lines;
} sqf_job_output;

/* Begins the first part. */
SEQFILE_MUST_CHECK seqfile_status sqf_job_output_open(sqf_job_output *output, seqfile_error *error);

/* The `take` of an sqf_consumer. */
SEQFILE_MUST_CHECK seqfile_status sqf_job_output_take(void *output, uint32_t part,
                                                      const seqfile_record *records, size_t count,
                                                      seqfile_error *error);

/* For text: steps that print on a reader's threads, into the open part. */
seqfile_steps sqf_job_output_text_steps(sqf_job_output *output);

/* Writes the parts that are still missing, as empty ones, and publishes the output. */
SEQFILE_MUST_CHECK seqfile_status sqf_job_output_finish(sqf_job_output *output,
                                                        seqfile_error *error);

/* Discards an unfinished output. */
void sqf_job_output_close(sqf_job_output *output);

#endif
