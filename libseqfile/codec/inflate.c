/*
 * libdeflate decodes what is all there: a whole stream, a piece of one that refers to nothing
 * before it, or the blocks up to the last one that can be found in the input. zlib does the rest,
 * always knows the history, and words every error.
 */
#include "codec/inflate.h"

#include "codec/excerpt.h"

/* A leap aims at this much content, and has room for four times as much. */
#define LEAP_SIZE (2 * SQF_MIB)
#define MIN_LEAP_INPUT (32 * SQF_KIB)
#define MAX_PAUSE (64 * SQF_MIB)
#define SHORT_STREAM_SIZE SQF_MIB

typedef enum place {
    IN_HEADER,
    AT_SEAM, /* between two blocks and two bytes, where a piece may start */
    BETWEEN_BLOCKS,
    IN_BLOCK,
    AT_TRAILER
} place;

typedef struct inflater {
    sqf_excerpter excerpter;
    z_stream stream;
    sqf_wrapper wrapper;
    place place;
    uint8_t carry;       /* the last byte taken... */
    unsigned carry_bits; /* ...and, between blocks, how many of its bits are the next one's */
    uint32_t checksum;
    uint64_t plain_size;
    uint64_t stored_size;
    size_t pause;      /* how much input is left to zlib after a leap that failed */
    size_t pause_left; /* of that */
    bool after_short_stream;
} inflater;

static void count(inflater *self, size_t stored_size, size_t plain_size, uint32_t checksum) {
    self->checksum = sqf_wrapper_combine(self->wrapper, self->checksum, checksum, plain_size);
    self->plain_size += plain_size;
    self->stored_size += stored_size;
    self->pause_left -= sqf_min(self->pause_left, stored_size);
}

/* Takes `taken` bytes off the input, which gave the output from `start` on. */
static void advance(inflater *self, seqfile_flow *flow, size_t taken, size_t start) {
    seqfile_view given = {flow->output->data + start, flow->output->size - start};
    count(self, taken, given.size, sqf_wrapper_checksum_of(self->wrapper, given));
    if (taken)
        self->carry = flow->input.data[taken - 1];
    sqf_view_skip(&flow->input, taken);
}

/* How much of the input to leap over next, going by the ratio so far; or 0 not to leap. */
static size_t leap_input(const inflater *self, const seqfile_flow *flow) {
    uint64_t ratio = self->plain_size ? self->plain_size / (self->stored_size + 1) + 1 : 8;
    size_t size = sqf_min(flow->input.size, sqf_min(LEAP_SIZE, flow->limit / 4) / ratio);
    return SQF_HAVE_LIBDEFLATE && !self->pause_left && size >= MIN_LEAP_INPUT ? size : 0;
}

#if SQF_HAVE_LIBDEFLATE
/* Returns SEQFILE_OK, with nothing taken, to leave the stream to zlib. */
static seqfile_status inflate_whole(inflater *self, sqf_wrapper wrapper, seqfile_flow *flow,
                                    seqfile_error *error) {
    struct libdeflate_decompressor *whole = sqf_excerpter_decompressor(&self->excerpter);
    if (!whole)
        return sqf_fail_memory(error);
    seqfile_buffer *out = flow->output;
    for (;;) {
        size_t room = sqf_min(sqf_room(out), flow->limit), taken, given;
        enum libdeflate_result result = (wrapper == SQF_WRAPPER_GZIP
                                             ? libdeflate_gzip_decompress_ex
                                             : libdeflate_zlib_decompress_ex)(
            whole, flow->input.data, flow->input.size, sqf_buffer_end(out), room, &taken, &given);
        if (result == LIBDEFLATE_SUCCESS) {
            sqf_view_skip(&flow->input, taken);
            out->size += given;
            return SEQFILE_END;
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || room == flow->limit)
            return SEQFILE_OK;
        SQF_TRY(sqf_reserve(out, sqf_min(4 * (uint64_t)room, flow->limit), error));
    }
}

/* Has zlib go on after `content`, in a stream that may refer back to it. */
static seqfile_status add_history(inflater *self, seqfile_view content, seqfile_error *error) {
    if (inflateSetDictionary(&self->stream, content.data, (unsigned)content.size) != Z_OK)
        return sqf_fail_memory(error);
    return SEQFILE_OK;
}

/* From between two blocks to the last block's start within `size` bytes, if that works out. */
static seqfile_status leap(inflater *self, seqfile_flow *flow, size_t size, seqfile_error *error) {
    uint8_t history[SQF_DEFLATE_WINDOW];
    unsigned history_size;
    inflateGetDictionary(&self->stream, history, &history_size);
    sqf_excerpt excerpt = {
        .history = {history, history_size},
        .carry = self->carry,
        .carry_bits = self->carry_bits,
        .bytes = flow->input.data,
        .end_bit =
            sqf_excerpt_guess_end(&self->excerpter, seqfile_view_of(flow->input.data, size), false),
    };
    seqfile_buffer *out = flow->output;
    size_t start = out->size;
    if (!excerpt.end_bit ||
        !sqf_excerpt_decode(&self->excerpter, &excerpt, sqf_min(4 * LEAP_SIZE, flow->limit), out)) {
        self->pause_left = self->pause = sqf_min(2 * self->pause + size, MAX_PAUSE);
        return SEQFILE_OK;
    }
    advance(self, flow, (excerpt.end_bit + 7) / 8, start);
    self->pause = 0;
    self->place = BETWEEN_BLOCKS;
    self->carry_bits = -excerpt.end_bit % 8;
    inflatePrime(&self->stream, -1, 0);
    inflatePrime(&self->stream, (int)self->carry_bits, self->carry >> (8 - self->carry_bits));
    return add_history(self, seqfile_view_of(out->data + start, out->size - start), error);
}

static size_t measure_piece(seqfile_view stored, uint64_t *plain_size) {
    size_t most = SQF_DEFLATE_PIECE_SIZE + SQF_DEFLATE_PIECE_SIZE / 64;
    size_t size = sqf_min(stored.size, most);
    for (size_t end = 4; end <= size; end++) {
        const uint8_t *last = memchr(stored.data + end - 1, 0xff, size - (end - 1));
        if (!last)
            break;
        end = (size_t)(last - stored.data) + 1;
        if (memcmp(last - 3, "\0\0\xff\xff", 4) == 0) {
            *plain_size += SQF_DEFLATE_PIECE_SIZE;
            return end;
        }
    }
    return size < most ? 0 : SIZE_MAX;
}

static bool at_seam(const void *state) {
    return ((const inflater *)state)->place == AT_SEAM;
}

static bool decode_piece(sqf_wrapper wrapper, seqfile_flow *flow, sqf_stream_run *run) {
    seqfile_error unused;
    if (sqf_flow_need_state(flow, sizeof(inflater), &unused) != SEQFILE_OK)
        return false;
    inflater *self = flow->state;
    sqf_excerpt piece = {.bytes = run->stored.data, .end_bit = 8 * run->stored.size};
    if (!sqf_excerpt_decode(&self->excerpter, &piece, run->plain_size, &run->plain))
        return false;
    run->checksum = sqf_wrapper_checksum_of(wrapper, sqf_buffer_view(&run->plain));
    return true;
}

static bool decode_zlib_piece(seqfile_flow *flow, sqf_stream_run *run) {
    return decode_piece(SQF_WRAPPER_ZLIB, flow, run);
}

static bool decode_gzip_piece(seqfile_flow *flow, sqf_stream_run *run) {
    return decode_piece(SQF_WRAPPER_GZIP, flow, run);
}

static seqfile_status pass_piece(void *state, const sqf_stream_run *run, seqfile_error *error) {
    count(state, run->stored.size, run->plain.size, run->checksum);
    return add_history(state, sqf_buffer_view(&run->plain), error);
}

const sqf_lookahead sqf_zlib_lookahead = {measure_piece, at_seam, decode_zlib_piece, pass_piece};
const sqf_lookahead sqf_gzip_lookahead = {measure_piece, at_seam, decode_gzip_piece, pass_piece};
#endif

static seqfile_status restart(inflater *self, sqf_wrapper wrapper, seqfile_error *error) {
    int window = wrapper == SQF_WRAPPER_GZIP ? MAX_WBITS + 16 : MAX_WBITS;
    if ((self->stream.state ? inflateReset2(&self->stream, window)
                            : inflateInit2(&self->stream, window)) != Z_OK)
        return sqf_fail_memory(error);
    self->wrapper = wrapper;
    self->place = IN_HEADER;
    self->checksum = sqf_wrapper_checksum_of(wrapper, (seqfile_view){0});
    self->plain_size = self->stored_size = 0;
    if (!self->after_short_stream)
        self->pause = self->pause_left = 0;
    return SEQFILE_OK;
}

static seqfile_status take_trailer(inflater *self, seqfile_view *input, seqfile_error *error) {
    sqf_trailer due = sqf_wrapper_trailer(self->wrapper, self->checksum, self->plain_size);
    if (input->size < due.size)
        return SEQFILE_OK;
    if (memcmp(input->data, due.words, sizeof *due.words) != 0)
        return sqf_fail_checksum(error);
    if (memcmp(input->data, due.words, due.size) != 0)
        return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "the size in the trailer is wrong");
    sqf_view_skip(input, due.size);
    self->after_short_stream = self->plain_size <= SHORT_STREAM_SIZE;
    return SEQFILE_END;
}

static seqfile_status explain(const inflater *self, int result, seqfile_error *error) {
    if (result == Z_MEM_ERROR)
        return sqf_fail_memory(error);
    if (result == Z_NEED_DICT)
        return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "the stream asks for a preset dictionary");
    if (self->place != IN_HEADER || self->stream.total_in > 2)
        return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "%s", self->stream.msg);
    return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "%s",
                    self->wrapper == SQF_WRAPPER_GZIP
                        ? "no gzip header where a member should start"
                        : "no zlib header where a stream should start (raw deflate data has none)");
}

/* After the header zlib gets raw blocks: its own checksums would take a fifth of the time. */
static seqfile_status run_zlib(inflater *self, seqfile_flow *flow, seqfile_error *error) {
    z_stream *stream = &self->stream;
    seqfile_buffer *out = flow->output;
    size_t start = out->size;
    stream->next_in = (uint8_t *)flow->input.data;
    stream->avail_in = sqf_clamp_uint(flow->input.size);
    stream->next_out = sqf_buffer_end(out);
    stream->avail_out = sqf_clamp_uint(sqf_room(out));
    bool stop_at_block = self->place == IN_HEADER || leap_input(self, flow);
    int result = inflate(stream, stop_at_block ? Z_BLOCK : Z_NO_FLUSH);
    size_t taken = (size_t)(stream->next_in - flow->input.data);
    out->size = (size_t)(stream->next_out - out->data);
    advance(self, flow, taken, start);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return explain(self, result, error);

    self->carry_bits = sqf_zlib_unused_bits(stream);
    bool between_blocks =
        stream->data_type & SQF_ZLIB_AT_BLOCK_END && !(stream->data_type & SQF_ZLIB_IN_LAST_BLOCK);
    if (result == Z_STREAM_END) {
        self->place = AT_TRAILER;
    } else if (self->place == IN_HEADER && between_blocks) {
        inflateReset2(stream, -MAX_WBITS);
        self->place = AT_SEAM;
    } else if (self->place != IN_HEADER && (taken || self->place != AT_SEAM)) {
        self->place = between_blocks ? BETWEEN_BLOCKS : IN_BLOCK;
    }
    return SEQFILE_OK;
}

/* A block's end may lie in bits that zlib holds already, and stopping there is no progress. */
static seqfile_status run_blocks(inflater *self, seqfile_flow *flow, seqfile_error *error) {
    size_t input_size = flow->input.size, output_size = flow->output->size;
#if SQF_HAVE_LIBDEFLATE
    if ((self->place == AT_SEAM || self->place == BETWEEN_BLOCKS) && leap_input(self, flow))
        SQF_TRY(leap(self, flow, leap_input(self, flow), error));
#endif
    while (flow->input.size == input_size && flow->output->size == output_size &&
           self->place != AT_TRAILER) {
        SQF_TRY(run_zlib(self, flow, error));
        if (input_size == 0)
            break;
    }
    return SEQFILE_OK;
}

static seqfile_status step(sqf_wrapper wrapper, seqfile_flow *flow, seqfile_error *error) {
    SQF_TRY(sqf_flow_need_state(flow, sizeof(inflater), error));
    inflater *self = flow->state;
#if SQF_HAVE_LIBDEFLATE
    if (flow->first && (flow->last || self->after_short_stream))
        SQF_TRY(inflate_whole(self, wrapper, flow, error));
#endif
    if (flow->first)
        SQF_TRY(restart(self, wrapper, error));
    SQF_TRY(run_blocks(self, flow, error));
    return self->place == AT_TRAILER ? take_trailer(self, &flow->input, error) : SEQFILE_OK;
}

seqfile_status sqf_inflate_zlib(seqfile_flow *flow, seqfile_error *error) {
    return step(SQF_WRAPPER_ZLIB, flow, error);
}

seqfile_status sqf_inflate_gzip(seqfile_flow *flow, seqfile_error *error) {
    return step(SQF_WRAPPER_GZIP, flow, error);
}

void sqf_inflate_free(void *state) {
    inflater *self = state;
#if SQF_HAVE_LIBDEFLATE
    sqf_excerpter_free(&self->excerpter);
#endif
    inflateEnd(&self->stream);
    free(self);
}
