#include "container/piece.h"

#include "base/wire.h"
#include "container/check.h"
#include "storage/source.h"

#include <inttypes.h>

void sqf_piece_reset(sqf_piece *piece) {
    sqf_buffer_recycle(&piece->stored);
    sqf_buffer_recycle(&piece->decoded);
    sqf_buffer_recycle(&piece->output);
    piece->runs.size = piece->records.size = 0;
    piece->count = piece->ready = piece->next = piece->decoded_total = 0;
    piece->next_run = 0;
    piece->fault.error.status = SEQFILE_OK;
    piece->fault_is_callers = false;
}

void sqf_piece_fail(sqf_piece *piece, uint64_t count, uint64_t start, uint64_t end) {
    piece->count = count;
    piece->fault.start = start;
    piece->fault.end = end;
    seqfile_error_locate(&piece->fault.error, seqfile_source_name(piece->source), start);
}

static seqfile_record *records_of(const sqf_piece *piece) {
    return (seqfile_record *)piece->records.data;
}

seqfile_view sqf_stored_record(const seqfile_record *record) {
    const uint8_t *prefix = record->key.data - SQF_RECORD_PREFIX_SIZE;
    return seqfile_view_of(prefix, SQF_RECORD_PREFIX_SIZE + (size_t)sqf_load32(prefix));
}

static uint64_t offset_of(const sqf_piece *piece, const uint8_t *stored) {
    return piece->offset + (size_t)(stored - piece->stored.data);
}

/* Reads what the cutter left, which the file was seen to hold, up to `end`. */
static seqfile_status load_stored(sqf_piece *piece, size_t end, seqfile_error *error) {
    seqfile_buffer *stored = &piece->stored;
    if (end <= stored->size)
        return SEQFILE_OK;
    SQF_TRY(seqfile_buffer_reserve(stored, end - stored->size + 1, error));
    SQF_TRY(sqf_source_load(piece->source, piece->offset + stored->size, end - stored->size, stored,
                            error));
    if (end > stored->size)
        return SQF_FAIL(error, SEQFILE_ERROR_TRUNCATED, "the file shrank while it was being read");
    return SEQFILE_OK;
}

static seqfile_status load_block(sqf_piece *piece, const sqf_run *run, seqfile_error *error) {
    static const sqf_section last_wanted[] = {[SQF_DEPTH_COUNT] = SQF_KEY_LENGTHS,
                                              [SQF_DEPTH_SIZES] = SQF_VALUE_LENGTHS,
                                              [SQF_DEPTH_KEYS] = SQF_KEYS,
                                              [SQF_DEPTH_ALL] = SQF_VALUES};
    sqf_section last = last_wanted[piece->depth];
    return load_stored(piece, run->start + run->frame.starts[last] + run->frame.sizes[last], error);
}

/* Outside the block layout, a piece that lacks bytes is one large record. */
static void load_record(sqf_piece *piece) {
    const sqf_run *run = sqf_piece_run(piece, 0);
    if (piece->depth != SQF_DEPTH_COUNT &&
        load_stored(piece, run->end, &piece->fault.error) != SEQFILE_OK) {
        sqf_piece_fail(piece, 0, piece->offset + run->start, 0);
        return;
    }
    const uint8_t *key = piece->stored.data + run->start + SQF_RECORD_PREFIX_SIZE;
    size_t size = run->end - run->start - SQF_RECORD_PREFIX_SIZE, key_size = sqf_load32(key - 4);
    records_of(piece)[0] = (seqfile_record){{key, key_size}, {key + key_size, size - key_size}};
}

static seqfile_status decode_block(sqf_piece *piece, const sqf_decoding *decoding, sqf_run *run,
                                   seqfile_error *error) {
    SQF_TRY(load_block(piece, run, error));
    return sqf_decode_block(decoding, piece->stored.data + run->start, &run->frame, piece->depth,
                            &run->block, error);
}

/* Decodes one block or value. False if it is left for a later portion, or has failed. */
static bool decode_unit(sqf_piece *piece, sqf_coder *coder, bool urgent, sqf_run *run) {
    size_t before = piece->decoded.size;
    if (!urgent && before >= piece->allowance)
        return false;
    sqf_decoding decoding = {piece->header, piece->limits, coder, &piece->decoded,
                             urgent ? UINT64_MAX : piece->allowance - before};
    seqfile_error error;
    seqfile_record *record = run ? NULL : records_of(piece) + piece->ready;
    seqfile_status status = run ? decode_block(piece, &decoding, run, &error)
                                : sqf_decode_value(&decoding, record, &error);
    if (status == SEQFILE_OK && run) {
        piece->ready = run->last;
    } else if (status == SEQFILE_OK) {
        record->value.size = piece->decoded.size - before;
        piece->ready++;
    } else if (urgent || status != SEQFILE_ERROR_LIMIT) {
        seqfile_view stored = run ? (seqfile_view){0} : sqf_stored_record(record);
        uint64_t start = run ? run->anchor : offset_of(piece, stored.data);
        piece->fault.error = error;
        sqf_piece_fail(piece, piece->ready, start,
                       run ? piece->offset + run->end : start + stored.size);
    }
    return status == SEQFILE_OK;
}

static void decode_blocks(sqf_piece *piece, sqf_coder *coder, bool urgent) {
    sqf_run *run = sqf_piece_run(piece, piece->next_run);
    for (; piece->ready < piece->count && decode_unit(piece, coder, urgent, run); run++)
        urgent = false;
}

static void decode_values(sqf_piece *piece, sqf_coder *coder, bool urgent) {
    while (piece->ready < piece->count && decode_unit(piece, coder, urgent, NULL))
        urgent = false;
    /* Only now has the buffer stopped moving. */
    const uint8_t *value = piece->decoded.data ? piece->decoded.data : piece->stored.data;
    for (seqfile_record *record = records_of(piece) + piece->next;
         record < records_of(piece) + piece->ready; record++) {
        record->value.data = value;
        value += record->value.size;
    }
}

void sqf_piece_decode(sqf_piece *piece, sqf_coder *coder, bool urgent) {
    seqfile_layout layout = piece->header->layout;
    bool wants_values = piece->depth == SQF_DEPTH_ALL || piece->depth == SQF_DEPTH_SIZES;
    piece->decoded.size = 0;
    if (layout != SEQFILE_LAYOUT_BLOCK && piece->count && piece->stored.size < piece->size)
        load_record(piece);
    if (piece->ready == piece->count)
        return;
    if (layout == SEQFILE_LAYOUT_NONE || (layout == SEQFILE_LAYOUT_RECORD && !wants_values)) {
        for (size_t i = 0; piece->depth == SQF_DEPTH_KEYS && i < piece->count; i++)
            records_of(piece)[i].value.size = 0;
        piece->ready = piece->count;
        return;
    }
    seqfile_error error;
    if (sqf_check_decodable(piece->header, &error) != SEQFILE_OK) {
        piece->fault.error = error;
        sqf_piece_fail(piece, piece->ready, piece->offset, 0);
    } else if (layout == SEQFILE_LAYOUT_BLOCK) {
        decode_blocks(piece, coder, urgent);
    } else {
        decode_values(piece, coder, urgent);
    }
    piece->decoded_total += piece->decoded.size;
}

/* Points `count` views, a record apart, at the next keys or values. */
static void point_views(seqfile_record *views, size_t member, size_t count, const uint8_t **lengths,
                        const uint8_t **content) {
    const uint8_t *length = *lengths, *data = *content;
    for (size_t i = 0; i < count; i++) {
        int64_t size = *length;
        if (SQF_LIKELY(size <= INT8_MAX))
            length++;
        else
            length = sqf_vint_load(length, &size);
        *(seqfile_view *)((char *)&views[i] + member) = seqfile_view_of(data, (size_t)size);
        data += size;
    }
    *lengths = length;
    *content = data;
}

static void view_block(sqf_piece *piece, const sqf_run *run, bool at_start, seqfile_record *views,
                       size_t count) {
    const uint8_t **sections = piece->sections;
    for (size_t i = 0; at_start && i < SQF_SECTION_COUNT; i++)
        sections[i] = piece->decoded.data + run->block.starts[i];
    point_views(views, offsetof(seqfile_record, key), count, &sections[SQF_KEY_LENGTHS],
                &sections[SQF_KEYS]);
    if (piece->depth == SQF_DEPTH_ALL)
        point_views(views, offsetof(seqfile_record, value), count, &sections[SQF_VALUE_LENGTHS],
                    &sections[SQF_VALUES]);
    else
        for (size_t i = 0; i < count; i++)
            views[i].value = seqfile_view_of(piece->decoded.data, 0);
}

const sqf_run *sqf_piece_next_batch(sqf_piece *piece, seqfile_record *views, seqfile_batch *batch) {
    if (piece->next >= piece->ready)
        return NULL;
    const sqf_run *run = sqf_piece_run(piece, piece->next_run);
    bool at_start = piece->next == sqf_run_first(piece, run);
    *batch = (seqfile_batch){.count = sqf_min(run->last, piece->ready) - piece->next,
                             .header = piece->header,
                             .path = seqfile_source_name(piece->source),
                             .offset = run->anchor,
                             .first_index = piece->first_index + piece->next,
                             .after_marker = at_start && run->after_marker};
    if (piece->header->layout != SEQFILE_LAYOUT_BLOCK) {
        batch->records = records_of(piece) + piece->next;
        batch->offset = offset_of(piece, sqf_stored_record(batch->records).data);
    } else if (piece->depth >= SQF_DEPTH_KEYS) {
        batch->records = views;
        batch->count = sqf_min(batch->count, SQF_BLOCK_BATCH_SIZE);
        view_block(piece, run, at_start, views, batch->count);
    }
    piece->next += batch->count;
    piece->next_run += piece->next == run->last;
    return run;
}

void sqf_piece_check_types(sqf_piece *piece) {
    uint64_t next = piece->next;
    size_t next_run = piece->next_run;
    seqfile_record views[SQF_BLOCK_BATCH_SIZE];
    seqfile_batch batch;
    seqfile_error ignored;
    bool fits = true;
    while (fits && sqf_piece_next_batch(piece, views, &batch))
        for (size_t i = 0; fits && i < batch.count; i++)
            fits = sqf_check_record(piece->header, &batch.records[i], piece->limits, &ignored) ==
                   SEQFILE_OK;
    piece->fits_types = fits;
    piece->next = next;
    piece->next_run = next_run;
}

void sqf_piece_transform(sqf_piece *piece) {
    const seqfile_steps *steps = piece->steps;
    seqfile_record views[SQF_BLOCK_BATCH_SIZE];
    seqfile_batch batch;
    seqfile_error error;
    error.status = SEQFILE_OK;
    while (sqf_piece_next_batch(piece, views, &batch)) {
        seqfile_status status = steps->transform(steps->context, &batch, &piece->output, &error);
        if (status == SEQFILE_OK)
            continue;
        if (error.status != status)
            seqfile_error_set(&error, status, "stopped by the caller's step");
        piece->fault.error = error;
        piece->fault_is_callers = true;
        piece->ready = piece->next;
        sqf_piece_fail(piece, piece->next, batch.offset, 0);
    }
}

void sqf_piece_free(sqf_piece *piece) {
    seqfile_buffer_free(&piece->stored);
    seqfile_buffer_free(&piece->runs);
    seqfile_buffer_free(&piece->records);
    seqfile_buffer_free(&piece->decoded);
    seqfile_buffer_free(&piece->output);
}

uint64_t seqfile_batch_offset(const seqfile_batch *batch, size_t index) {
    if (batch->header->layout == SEQFILE_LAYOUT_BLOCK)
        return batch->offset;
    /* Keys are never compressed in these layouts, so they lie as they do in the file. */
    return batch->offset + (size_t)(batch->records[index].key.data - batch->records[0].key.data);
}

seqfile_status seqfile_batch_locate(const seqfile_batch *batch, size_t index,
                                    seqfile_error *error) {
    seqfile_error_wrap(error, "record %" PRIu64, batch->first_index + index + 1);
    return seqfile_error_locate(error, batch->path, seqfile_batch_offset(batch, index));
}
