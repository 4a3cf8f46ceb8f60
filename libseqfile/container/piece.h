/*
 * A piece is the reader's unit of work: a stretch of whole records or blocks, cut from the file on
 * the calling thread, decoded on any, and handed out in batches.
 *
 * What it decodes to is unknown when it is cut, so it is decoded in portions of a set allowance.
 * Usually one portion is all of it. The calling thread decodes any further ones, and any record or
 * block that is too large for the allowance; so only one of those is in memory at a time.
 */
#ifndef SQF_CONTAINER_PIECE_H
#define SQF_CONTAINER_PIECE_H

#include <seqfile/reader.h>

#include "container/decode.h"

/* A block's records are handed out this many at a time, so that their views stay in the cache. */
#define SQF_BLOCK_BATCH_SIZE 256

/* As much of a run as lies in one piece. */
typedef struct sqf_run {
    uint64_t anchor; /* the offset of its marker, or of where reading began */
    bool after_marker;
    size_t start; /* in `stored`: its first record, or its block's count */
    size_t end;
    uint64_t last; /* how many records the piece has, up to this run's end */
    sqf_block_frame frame;
    sqf_block block;
} sqf_run;

/* Where the fault that ends a piece is. */
typedef struct sqf_fault {
    uint64_t start; /* of the first marker, record or block that was not delivered */
    uint64_t end;   /* where that claims to end, or 0 */
    seqfile_error error;
} sqf_fault;

typedef struct sqf_piece {
    const seqfile_header *header;
    const seqfile_limits *limits;
    seqfile_source *source;
    sqf_depth depth;
    bool checks_types;
    uint64_t allowance;
    const seqfile_steps *steps; /* if set, each portion is transformed into `output` */

    uint64_t offset;
    uint64_t size; /* in the file */
    uint64_t first_index;
    seqfile_buffer stored;  /* the end of a last block or lone record may be left to read */
    seqfile_buffer runs;    /* of sqf_run */
    seqfile_buffer records; /* of seqfile_record; not in the block layout */
    uint64_t count;         /* of records before the fault */
    sqf_fault fault;
    bool fault_is_callers;

    seqfile_buffer decoded;
    seqfile_buffer output;
    uint64_t ready; /* records up to the end of this portion */
    uint64_t decoded_total;
    bool fits_types; /* sqf_check_record() passed all of the portion */

    /* The next record to hand out. */
    uint64_t next;
    size_t next_run;
    const uint8_t *sections[SQF_SECTION_COUNT];
} sqf_piece;

static inline sqf_run *sqf_piece_run(const sqf_piece *piece, size_t index) {
    return (sqf_run *)piece->runs.data + index;
}

static inline size_t sqf_piece_run_count(const sqf_piece *piece) {
    return piece->runs.size / sizeof(sqf_run);
}

/* How many records of the piece come before `run`. */
static inline uint64_t sqf_run_first(const sqf_piece *piece, const sqf_run *run) {
    return run == sqf_piece_run(piece, 0) ? 0 : run[-1].last;
}

/* Empties a piece for reuse. */
void sqf_piece_reset(sqf_piece *piece);

/* Ends the piece with the failure that is in `piece->fault.error`. */
void sqf_piece_fail(sqf_piece *piece, uint64_t count, uint64_t start, uint64_t end);

/* Decodes the next portion. If `urgent`, that is at least one record or block, however large. */
void sqf_piece_decode(sqf_piece *piece, sqf_coder *coder, bool urgent);

/*
 * Hands out the portion's next records, and returns their run; NULL when there are none. `views`
 * has room for SQF_BLOCK_BATCH_SIZE. If keys are not decoded, the batch gives only a count.
 */
const sqf_run *sqf_piece_next_batch(sqf_piece *piece, seqfile_record *views, seqfile_batch *batch);

/* Sets `fits_types`, handing nothing out. */
void sqf_piece_check_types(sqf_piece *piece);

/* Puts what is left of the portion through `piece->steps`. */
void sqf_piece_transform(sqf_piece *piece);

/* The whole of a record as it is stored, prefix included. Not for the block layout. */
seqfile_view sqf_stored_record(const seqfile_record *record);

void sqf_piece_free(sqf_piece *piece);

#endif
