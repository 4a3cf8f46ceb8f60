/* How a codec compresses the pieces of one long stream side by side. */
#ifndef SQF_CODEC_PIECEWORK_H
#define SQF_CODEC_PIECEWORK_H

#include "codec/engine.h"

/* Only the last piece of a stream can be empty. */
typedef struct sqf_stream_piece {
    seqfile_buffer plain;
    seqfile_buffer stored;
    bool first;
    bool last;
    uint32_t checksum; /* these three pass from `encode` to `join` */
    unsigned blocks;
    size_t end_bit;
    seqfile_error error;
} sqf_stream_piece;

/* Starts each stream as zeros. */
typedef struct sqf_seam {
    uint32_t checksum;
    uint64_t plain_size;
    uint64_t spare_bits; /* those that did not fill a byte */
    unsigned spare_bit_count;
} sqf_seam;

typedef struct sqf_piecework {
    size_t piece_size;
    size_t piece_size_per_level;
    /*
     * On any thread: compresses the piece, at which the flow points. The flow's state is that of
     * the codec's compressor. If this is NULL, one step of the compressor does it.
     */
    seqfile_status (*encode)(seqfile_flow *flow, sqf_stream_piece *piece, seqfile_error *error);
    /* Optional; in order: makes `stored` the very bytes that follow those of the piece before. */
    seqfile_status (*join)(sqf_seam *seam, sqf_stream_piece *piece, seqfile_error *error);
} sqf_piecework;

#endif
