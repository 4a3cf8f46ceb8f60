/*
 * Hadoop's block framing, around the raw chunks of Snappy, LZ4 and LZO:
 *
 *     block = i32 plain size, then chunks until they have given that much
 *     chunk = i32 stored size, that many bytes
 */
#ifndef SQF_CODEC_FRAMING_H
#define SQF_CODEC_FRAMING_H

#include "codec/engine.h"

typedef struct sqf_chunk_format {
    size_t chunk_size;   /* the most input for one chunk that Hadoop's readers can take */
    size_t best_ratio;   /* no chunk decodes to more than this many times its size */
    size_t scratch_size; /* of the state that `compress` needs */
    /* `out` has room for sqf_chunk_bound(). Returns the size written, or 0 for lack of memory. */
    size_t (*compress)(void *scratch, int level, seqfile_view plain, uint8_t *out);
    /* `*size` is the room at `out`, and then the size written. False if the chunk is invalid. */
    bool (*decompress)(seqfile_view chunk, uint8_t *out, size_t *size);
} sqf_chunk_format;

/* Enough for any of the three; Snappy needs the most. */
static inline size_t sqf_chunk_bound(size_t plain_size) {
    return plain_size + plain_size / 6 + 128;
}

/* The steps of the engines, whose states go to free(). In decoding, each block is a stream. */
seqfile_status sqf_framing_compress(const sqf_chunk_format *format, seqfile_flow *flow,
                                    seqfile_error *error);
seqfile_status sqf_framing_decompress(const sqf_chunk_format *format, seqfile_flow *flow,
                                      seqfile_error *error);

/* For sqf_lookahead's `measure`. */
size_t sqf_framing_measure(const sqf_chunk_format *format, seqfile_view stored,
                           uint64_t *plain_size);

/* Defines compress(), decompress() and measure(): the three above, for one format. */
#define SQF_FRAMING_STEPS(format)                                                \
    static seqfile_status compress(seqfile_flow *flow, seqfile_error *error) {   \
        return sqf_framing_compress(&(format), flow, error);                     \
    }                                                                            \
    static seqfile_status decompress(seqfile_flow *flow, seqfile_error *error) { \
        return sqf_framing_decompress(&(format), flow, error);                   \
    }                                                                            \
    static size_t measure(seqfile_view stored, uint64_t *plain_size) {           \
        return sqf_framing_measure(&(format), stored, plain_size);               \
    }

#endif
