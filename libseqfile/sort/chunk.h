/* As many items as one thread sorts in memory. */
#ifndef SQF_SORT_CHUNK_H
#define SQF_SORT_CHUNK_H

#include "sort/sorted_run.h"

#define SQF_CHUNK_MAX_SIZE (1024 * SQF_MIB)

/* Starts as zeros. Once sorted, it is a run. */
typedef struct sqf_chunk {
    sqf_sorted_run run;
    seqfile_buffer items; /* the room after them holds their sorted entries */
    size_t count;
    size_t loaded;
    size_t frame_size;
} sqf_chunk;

/* Takes items off the front of `items` while it can sort them within `memory`, or is empty. */
SEQFILE_MUST_CHECK seqfile_status sqf_chunk_fill(sqf_chunk *chunk, seqfile_view *items,
                                                 size_t memory, seqfile_error *error);

/* The sort is stable. The chunk must not be empty. */
void sqf_chunk_sort(sqf_chunk *chunk, const sqf_sort_settings *settings);

/* The memory that it takes to hold and sort the items. */
size_t sqf_chunk_memory(const sqf_chunk *chunk);

#endif
