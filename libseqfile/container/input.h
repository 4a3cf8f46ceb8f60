/* A window that slides over a source, and whose bytes can be taken out without a copy. */
#ifndef SQF_CONTAINER_INPUT_H
#define SQF_CONTAINER_INPUT_H

#include <seqfile/storage.h>

typedef struct sqf_input {
    seqfile_source *source;
    seqfile_buffer window;
    uint64_t offset;       /* of the window's first byte */
    seqfile_error failure; /* of a read ahead, held until the bytes are needed */
} sqf_input;

/*
 * Extends the window to `need` bytes, and on to `want` if that takes no waiting. SEQFILE_END means
 * that the source ends sooner. Memory is taken only as bytes arrive, so `need` may be a lie;
 * and the window moves only if it lacks the capacity.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_input_fill(sqf_input *input, uint64_t need, uint64_t want,
                                                 seqfile_error *error);

/* Whether more can be read without waiting. */
bool sqf_input_ready(const sqf_input *input);

/* Makes the window start at `offset`, keeping what it has from there on. */
void sqf_input_move(sqf_input *input, uint64_t offset);

/* Moves on by `size` bytes, and puts those that the window has into `taken`, mostly by a swap. */
SEQFILE_MUST_CHECK seqfile_status sqf_input_take(sqf_input *input, size_t size,
                                                 seqfile_buffer *taken, seqfile_error *error);

void sqf_input_free(sqf_input *input);

#endif
