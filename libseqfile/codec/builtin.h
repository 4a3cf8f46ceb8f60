/* The codecs that come with the library. */
#ifndef SQF_CODEC_BUILTIN_H
#define SQF_CODEC_BUILTIN_H

#include "codec/lookahead.h"
#include "codec/piecework.h"

#define SQF_HADOOP_CODEC(name) "org.apache.hadoop.io.compress." name
#define SQF_AIRLIFT_CODEC(name) "io.airlift.compress." name
#define SQF_ALIASES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A codec, and how a long stream of it is shared out among threads. */
typedef struct sqf_builtin {
    seqfile_codec codec;
    sqf_piecework piecework;        /* all zero if the compressor sees to threads itself */
    const sqf_lookahead *lookahead; /* optional */
    bool checks_at_end;             /* nothing vouches for any of a stream before its last bytes */
} sqf_builtin;

extern const sqf_builtin sqf_deflate, sqf_gzip, sqf_bzip2, sqf_snappy, sqf_lz4, sqf_zstd, sqf_lzo,
    sqf_lzop;

/* The built-in codec whose engines `codec` has, or NULL. */
const sqf_builtin *sqf_builtin_of(const seqfile_codec *codec);

static inline bool sqf_codec_checks_at_end(const seqfile_codec *codec) {
    const sqf_builtin *builtin = sqf_builtin_of(codec);
    return builtin && builtin->checks_at_end;
}

/* By the magic number in a file's first 16 bytes. NULL for deflate, snappy, lz4 and lzo too. */
const seqfile_codec *sqf_codec_for_content(seqfile_view head);

/* Like seqfile_codec_find(), but fails if there is none. */
SEQFILE_MUST_CHECK seqfile_status sqf_codec_named(const char *name, const seqfile_codec **codec,
                                                  seqfile_error *error);

/* Fails, saying why, unless this build can use `codec` at `level`. */
SEQFILE_MUST_CHECK seqfile_status sqf_codec_check_usable(const seqfile_codec *codec, int level,
                                                         seqfile_error *error);

#endif
