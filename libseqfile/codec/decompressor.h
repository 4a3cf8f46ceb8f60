/* What the line reader asks of a decompressor beyond the public calls. */
#ifndef SQF_CODEC_DECOMPRESSOR_H
#define SQF_CODEC_DECOMPRESSOR_H

#include <seqfile/stream.h>

#include "codec/decoder.h"

/* The codec that a file's first bytes show, or else its name; or NULL. */
const seqfile_codec *sqf_codec_for_file(seqfile_view head, const char *name);

/* Whether to wait for more. On a live pipe, a short line or record may be all that comes. */
bool sqf_could_become_magic(seqfile_view head);

/* Takes `source` over. */
SEQFILE_MUST_CHECK seqfile_status sqf_decompressor_create(seqfile_decompressor **decompressor,
                                                          seqfile_source *source,
                                                          const seqfile_codec *codec,
                                                          unsigned threads, seqfile_error *error);

/* For a splittable codec: starts at the first block in `split`, and tells which lie beyond it. */
void sqf_decompressor_split(seqfile_decompressor *decompressor, seqfile_split split);

/* Like seqfile_decompressor_read(). */
SEQFILE_MUST_CHECK seqfile_status sqf_decompressor_next(seqfile_decompressor *decompressor,
                                                        sqf_plain_stretch *stretch,
                                                        seqfile_error *error);

#endif
