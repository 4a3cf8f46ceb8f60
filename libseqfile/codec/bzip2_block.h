/* Finding and decoding single bzip2 blocks, which start at any bit. */
#ifndef SQF_CODEC_BZIP2_BLOCK_H
#define SQF_CODEC_BZIP2_BLOCK_H

#include <seqfile/storage.h>

#include "codec/libbz2.h"

/* No block is longer: 900,000 codes of 20 bits, and its tables. */
#define SQF_BZ2_MAX_BLOCK_SIZE (2400 * SQF_KIB)

/* The first bit from `bit` on at which `bytes` hold a block's magic, or SEQFILE_UNKNOWN. */
uint64_t sqf_bz2_find_block(seqfile_view bytes, uint64_t bit);

/* Moves `*offset` on to the next byte in which such a magic starts, or returns SEQFILE_END. */
SEQFILE_MUST_CHECK seqfile_status sqf_bz2_seek_block(seqfile_source *source, uint64_t *offset,
                                                     seqfile_error *error);

/*
 * Replaces `plain` by the content of the block whose magic is `shift` < 8 bits into `stored`, and
 * checks its CRC. Counted from the magic, the block ends within the last of `*size` bytes. More
 * than about `limit` bytes of content are a SEQFILE_ERROR_LIMIT.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_bz2_decode_block(sqf_bz2 *bz2, seqfile_view stored,
                                                       unsigned shift, size_t limit,
                                                       seqfile_buffer *plain, size_t *size,
                                                       seqfile_error *error);

#endif
