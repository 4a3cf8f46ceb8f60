/* How a codec lets workers decode runs of a file ahead of its engine. Any guess may be wrong. */
#ifndef SQF_CODEC_LOOKAHEAD_H
#define SQF_CODEC_LOOKAHEAD_H

#include "codec/engine.h"

typedef struct sqf_stream_run {
    seqfile_buffer stored;
    seqfile_buffer plain;
    uint64_t plain_size; /* as `measure` guessed it */
    uint32_t checksum;   /* passes from `decode` to `pass` */
    bool decoded;
} sqf_stream_run;

typedef struct sqf_lookahead {
    /*
     * Guesses the size of the first part of `stored` that decodes on its own, and adds its plain
     * size to `*plain_size`. Gives 0 until all of it is there, and SIZE_MAX if it is too large or
     * makes no sense.
     */
    size_t (*measure)(seqfile_view stored, uint64_t *plain_size);

    /* The rest is for parts within a stream; if it is NULL, each part is a whole stream. */

    /* Whether the engine, whose state this is, stands where such a part can start. */
    bool (*at_seam)(const void *state);
    /* On any thread. It may keep what it likes in the flow's state, beside the engine's place. */
    bool (*decode)(seqfile_flow *flow, sqf_stream_run *run);
    /* Moves the engine past a run that was decoded. */
    seqfile_status (*pass)(void *state, const sqf_stream_run *run, seqfile_error *error);
} sqf_lookahead;

#endif
