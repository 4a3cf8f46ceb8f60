/* Small files on their way into a new folder, written by all threads. */
#ifndef SQF_PACK_FILE_QUEUE_H
#define SQF_PACK_FILE_QUEUE_H

#include "base/pipeline.h"
#include "pack/confined.h"

/* A larger file is not worth copying into the queue. */
#define SQF_QUEUED_FILE_SIZE ((size_t)1 << 20)

/* Starts as zeros but for the first three fields. */
typedef struct sqf_file_queue {
    const sqf_confined *folder;
    /* Gets, in order and on the calling thread, each file that a worker could not write. */
    seqfile_status (*retry)(void *context, const char *name, seqfile_view content,
                            seqfile_error *error);
    void *context;
    sqf_pipeline *pipeline;
    struct sqf_file_group *filling;
} sqf_file_queue;

SEQFILE_MUST_CHECK seqfile_status sqf_file_queue_open(sqf_file_queue *queue, unsigned threads,
                                                      seqfile_error *error);

/* Files are written in any order, so no name may be a folder of another one in the queue. */
SEQFILE_MUST_CHECK seqfile_status sqf_file_queue_add(sqf_file_queue *queue, const char *name,
                                                     seqfile_view content, seqfile_error *error);

/* Waits for every file. A queue is empty after `retry` has failed, and if it was never opened. */
SEQFILE_MUST_CHECK seqfile_status sqf_file_queue_drain(sqf_file_queue *queue, seqfile_error *error);

void sqf_file_queue_close(sqf_file_queue *queue);

#endif
