#include "codec/bzip2_block.h"

#include "storage/source.h"

#define SEARCH_STEP (256 * SQF_KIB)

/* At each of its eight shifts, the magic has whole bytes from its second on. */
#define MAGIC_BYTE(index, shift) (uint8_t)(SQF_BZ2_BLOCK_MAGIC >> (40 - 8 * (index) + (shift)))

uint64_t sqf_bz2_find_block(seqfile_view bytes, uint64_t bit) {
    uint8_t second[256] = {0}, third[256] = {0};
    for (unsigned shift = 0; shift < 8; shift++) {
        second[MAGIC_BYTE(1, shift)] |= (uint8_t)(1U << shift);
        third[MAGIC_BYTE(2, shift)] |= (uint8_t)(1U << shift);
    }
    for (size_t i = bit / 8; i + 2 < bytes.size; i++) {
        unsigned shifts = second[bytes.data[i + 1]] & third[bytes.data[i + 2]];
        for (; SQF_UNLIKELY(shifts); shifts &= shifts - 1) {
            uint64_t found = 8 * (uint64_t)i + (unsigned)__builtin_ctz(shifts);
            if (found >= bit &&
                sqf_bz2_bits(bytes, found, SQF_BZ2_MAGIC_BITS) == SQF_BZ2_BLOCK_MAGIC)
                return found;
        }
    }
    return SEQFILE_UNKNOWN;
}

seqfile_status sqf_bz2_seek_block(seqfile_source *source, uint64_t *offset, seqfile_error *error) {
    seqfile_buffer bytes = {0};
    seqfile_status status;
    uint64_t bit;
    do {
        bytes.size = 0;
        status =
            sqf_source_load(source, *offset, SEARCH_STEP + SQF_BZ2_MAGIC_BITS / 8, &bytes, error);
        bit = sqf_bz2_find_block(sqf_buffer_view(&bytes), 0);
        *offset += bit == SEQFILE_UNKNOWN ? SEARCH_STEP : bit / 8;
    } while (bit == SEQFILE_UNKNOWN && status == SEQFILE_OK && bytes.size > SEARCH_STEP);
    seqfile_buffer_free(&bytes);
    return bit != SEQFILE_UNKNOWN ? SEQFILE_OK : status == SEQFILE_OK ? SEQFILE_END : status;
}

/* Fills `out` from the front of `stored`, which is not empty, and returns what it holds. */
static seqfile_view align(seqfile_view stored, unsigned shift, uint8_t *out, size_t room) {
    size_t paired = sqf_min(stored.size - 1, room);
    for (size_t i = 0; i < paired; i++)
        out[i] = (uint8_t)((stored.data[i] << 8 | stored.data[i + 1]) >> (8 - shift));
    if (paired == room)
        return seqfile_view_of(out, room);
    out[paired] = (uint8_t)(stored.data[paired] << shift);
    return seqfile_view_of(out, paired + 1);
}

/*
 * libbz2 takes a byte only when it needs its bits, and gives nothing until it has the whole block.
 * With no room for output it thus stops right at the block's end, leaving the rest of its input.
 */
static seqfile_status take_block(sqf_bz2 *bz2, seqfile_view stored, unsigned shift, size_t *size,
                                 seqfile_error *error) {
    uint8_t aligned[16 * SQF_KIB];
    seqfile_buffer no_room = {.data = aligned};
    seqfile_view input = {0};
    for (*size = 0; stored.size && input.size == 0;) {
        input = align(stored, shift, aligned, sizeof aligned);
        size_t offered = input.size;
        SQF_TRY(sqf_bz2_status(sqf_bz2_decompress(bz2, &input, &no_room), error));
        *size += offered - input.size;
        sqf_view_skip(&stored, offered);
    }
    return SEQFILE_OK;
}

seqfile_status sqf_bz2_decode_block(sqf_bz2 *bz2, seqfile_view stored, unsigned shift, size_t limit,
                                    seqfile_buffer *plain, size_t *size, seqfile_error *error) {
    SQF_TRY(sqf_bz2_start_decompressing(bz2, "BZh9", error));
    SQF_TRY(take_block(bz2, stored, shift, size, error));
    plain->size = 0;
    do {
        if (plain->size > limit)
            return SQF_FAIL(error, SEQFILE_ERROR_LIMIT, "the block is too large");
        SQF_TRY(sqf_reserve(plain, SQF_MIB, error));
        SQF_TRY(sqf_bz2_status(sqf_bz2_decompress(bz2, &(seqfile_view){0}, plain), error));
    } while (sqf_room(plain) == 0);
    if (plain->size == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_TRUNCATED, "the data stops in the middle of a block");
    return SEQFILE_OK;
}
