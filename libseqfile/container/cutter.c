#include "container/cutter.h"

#include "base/wire.h"
#include "container/header.h"
#include "container/tear.h"
#include "storage/source.h"

#include <inttypes.h>

/* What is read past a block is copied to the next piece, so it is kept small. */
#define BLOCK_READ_AHEAD (16 * SQF_KIB)

#define LAST_RUN_STEP (32 * SQF_KIB)
#define DEFERRED_RECORD_SIZE (512 * SQF_KIB)
#define PREFETCH_DISTANCE 512

/* One piece being cut. SEQFILE_END from any step means that there is nothing left to read. */
typedef struct cut {
    sqf_cutter *cutter;
    sqf_piece *piece;
    size_t at;          /* in the window: the end of what is accepted */
    uint64_t fault_end; /* where the faulty record or block claims to end */
    seqfile_error *error;
} cut;

static seqfile_view rest_of(const cut *self) {
    const seqfile_buffer *window = &self->cutter->input.window;
    return seqfile_view_of(window->data + self->at, window->size - self->at);
}

static uint64_t offset_of(const cut *self) {
    return self->cutter->input.offset + self->at;
}

/* Fails with `problem`, unless the bytes themselves tell a better story. */
static seqfile_status refuse(const cut *self, const char *problem) {
    if (sqf_header_starts(rest_of(self)))
        problem = "a second SequenceFile starts here, as if files were joined with cat";
    else if (sqf_starts_with_zeros(rest_of(self)))
        problem = "there are zeros in place of data, as a crash can leave";
    return SQF_FAIL(self->error, SEQFILE_ERROR_CORRUPT, "%s", problem);
}

/* Gets `size` bytes from `at` on into the window. */
static seqfile_status require(cut *self, uint64_t size, size_t ahead, const char *what) {
    sqf_input *input = &self->cutter->input;
    if (rest_of(self).size >= size)
        return SEQFILE_OK;
    seqfile_status status =
        sqf_input_fill(input, self->at + size, self->at + size + ahead, self->error);
    if (status != SEQFILE_END || rest_of(self).size == 0)
        return status;
    return SQF_FAIL(self->error, SEQFILE_ERROR_TRUNCATED, "the file is cut: it ends within %s",
                    what);
}

/* Checks the marker at `at`. The one that ends a split is checked too, or its run could vanish. */
static seqfile_status check_marker(const cut *self) {
    sqf_marker marker = sqf_marker_of(self->piece->header);
    if (memcmp(rest_of(self).data, &marker, sizeof marker) != 0)
        return refuse(self, "the sync marker is wrong");
    return offset_of(self) >= self->cutter->end ? SEQFILE_END : SEQFILE_OK;
}

static seqfile_status add_run(cut *self, sqf_run *run, size_t count) {
    run->anchor = self->cutter->anchor;
    run->after_marker = self->cutter->after_marker;
    run->last = self->piece->count + count;
    SQF_TRY(sqf_append(&self->piece->runs, run, sizeof *run, self->error));
    self->piece->count = run->last;
    self->cutter->after_marker = false;
    self->at = run->end;
    return SEQFILE_OK;
}

/* Whether the bytes up to `size` from `at` are best left for a worker to read. */
static bool can_defer(const cut *self, uint64_t size) {
    const seqfile_source *source = self->cutter->input.source;
    return sqf_source_is_concurrent(source) && size > rest_of(self).size + BLOCK_READ_AHEAD &&
           seqfile_source_size(source) != SEQFILE_UNKNOWN &&
           offset_of(self) + size <= seqfile_source_size(source);
}

/* Copies the vint that lies `distance` from `at`. */
static seqfile_status fetch_vint(cut *self, uint64_t distance, uint8_t vint[SQF_VINT_MAX_SIZE]) {
    size_t count = 0;
    if (can_defer(self, distance + SQF_VINT_MAX_SIZE))
        SQF_TRY(seqfile_source_read(self->cutter->input.source, offset_of(self) + distance, vint,
                                    SQF_VINT_MAX_SIZE, &count, self->error));
    if (count == SQF_VINT_MAX_SIZE)
        return SEQFILE_OK;
    SQF_TRY(require(self, distance + 1, BLOCK_READ_AHEAD, "a block"));
    size_t span = sqf_vint_span(rest_of(self).data[distance]);
    SQF_TRY(require(self, distance + span, BLOCK_READ_AHEAD, "a block"));
    memcpy(vint, rest_of(self).data + distance, span);
    return SEQFILE_OK;
}

static bool has_checksums(const sqf_piece *piece) {
    const seqfile_codec *codec = piece->header->codec;
    return codec && codec->checksummed && piece->depth == SQF_DEPTH_ALL;
}

/*
 * Gets the eight bytes at `distance` from `at` into the window, unless the file ends or a pipe
 * pauses before them. If the read fails, the next cut meets that failure again.
 */
static bool look_ahead(cut *self, uint64_t distance) {
    seqfile_error later;
    size_t want = self->at + distance + SQF_RECORD_PREFIX_SIZE;
    return sqf_input_fill(&self->cutter->input, 0, want, &later) == SEQFILE_OK &&
           self->cutter->input.window.size >= want;
}

/* Checks the block of `size` bytes at `at`, if what follows it is no marker. */
static seqfile_status doubt_block(cut *self, size_t marker_size, uint64_t size) {
    uint8_t next[SQF_ESCAPE_SIZE];
    size_t count = 0;
    if (has_checksums(self->piece))
        return SEQFILE_OK;
    if (can_defer(self, size)) {
        SQF_TRY(seqfile_source_read(self->cutter->input.source, offset_of(self) + size, next,
                                    sizeof next, &count, self->error));
        if (count < sizeof next || sqf_load32(next) == SQF_ESCAPE)
            return SEQFILE_OK;
    }
    if (!look_ahead(self, size) || sqf_load32(rest_of(self).data + size) == SQF_ESCAPE ||
        sqf_header_starts(seqfile_view_of(rest_of(self).data + size, SQF_RECORD_PREFIX_SIZE)))
        return SEQFILE_OK;
    seqfile_view stored = {rest_of(self).data + marker_size, size - marker_size};
    const char *problem = sqf_find_tear(self->piece->header, stored, NULL, offset_of(self) + size);
    return problem ? refuse(self, problem) : SEQFILE_OK;
}

static seqfile_status cut_block(cut *self) {
    size_t marker_size = self->cutter->marker_lost ? 0 : SQF_MARKER_SIZE;
    self->cutter->marker_lost = false;
    if (marker_size) {
        SQF_TRY(require(self, marker_size, BLOCK_READ_AHEAD, "a sync marker"));
        SQF_TRY(check_marker(self));
    }
    sqf_run run = {.start = self->at + marker_size};
    uint64_t limit = self->piece->limits->block_size;
    for (size_t i = 0; i < SQF_BLOCK_NUMBERS; i++) {
        uint8_t vint[SQF_VINT_MAX_SIZE];
        SQF_TRY(fetch_vint(self, marker_size + run.frame.size, vint));
        const char *problem = sqf_frame_number(&run.frame, i, vint);
        if (problem)
            return refuse(self, problem);
        if (run.frame.size > limit)
            return SQF_FAIL(self->error, SEQFILE_ERROR_LIMIT,
                            "the block is stored in more than the block limit of %" PRIu64 " bytes",
                            limit);
    }
    if (!can_defer(self, marker_size + run.frame.size))
        SQF_TRY(require(self, marker_size + run.frame.size, BLOCK_READ_AHEAD, "a block"));
    SQF_TRY(doubt_block(self, marker_size, marker_size + run.frame.size));
    run.end = run.start + run.frame.size;
    self->cutter->anchor = offset_of(self);
    self->cutter->after_marker = true;
    return add_run(self, &run, run.frame.count);
}

static seqfile_status cut_blocks(cut *self, size_t target) {
    const sqf_input *input = &self->cutter->input;
    do
        SQF_TRY(cut_block(self));
    while (self->at < target && self->at <= input->window.size && sqf_input_ready(input));
    return SEQFILE_OK;
}

/*
 * The hot loop. Accepts records from `at` on, as long as they start before `target`, are whole in
 * the window, and have from `least` to `most` bytes.
 */
static seqfile_status take_records(cut *self, size_t target, uint32_t least, uint32_t most) {
    const seqfile_buffer *window = &self->cutter->input.window;
    const uint8_t *next = window->data + self->at, *end = sqf_buffer_end(window);
    const uint8_t *stop = window->data + sqf_min(target, window->size - SQF_RECORD_PREFIX_SIZE + 1);
    seqfile_record *first = (seqfile_record *)self->piece->records.data + self->piece->count;
    seqfile_record *record = first;
    while (next < stop) {
        __builtin_prefetch(next + PREFETCH_DISTANCE);
        uint32_t size = sqf_load32(next), key_size = sqf_load32(next + 4);
        const uint8_t *key = next + SQF_RECORD_PREFIX_SIZE;
        if (SQF_UNLIKELY(size - least > most - least || key_size > size ||
                         size > (size_t)(end - key)))
            break;
        *record++ = (seqfile_record){{key, key_size}, {key + key_size, size - key_size}};
        next = key + size;
    }
    sqf_run run = {.start = self->at, .end = (size_t)(next - window->data)};
    return record > first ? add_run(self, &run, (size_t)(record - first)) : SEQFILE_OK;
}

static seqfile_status check_prefix(cut *self, uint32_t size, uint32_t key_size) {
    uint64_t limit = self->piece->limits->record_size;
    self->fault_end = offset_of(self) + SQF_RECORD_PREFIX_SIZE + size;
    if (size > INT32_MAX || key_size > size || sqf_header_starts(rest_of(self)) ||
        (size == 0 && !sqf_allows_empty_records(self->piece->header)))
        return refuse(self, "the record's lengths are impossible");
    if (size > limit)
        return SQF_FAIL(self->error, SEQFILE_ERROR_LIMIT,
                        "a record of %" PRIu32 " bytes is past the record limit of %" PRIu64, size,
                        limit);
    return SEQFILE_OK;
}

/* Walks what the window has. If that ends within a record or marker, `*need` gives its size. */
static seqfile_status walk_records(cut *self, size_t target, uint64_t *need) {
    uint32_t least = !sqf_allows_empty_records(self->piece->header);
    uint32_t usual = (uint32_t)sqf_min(self->piece->limits->record_size, SQF_UNUSUAL_RECORD_SIZE);
    while (self->at < target) {
        seqfile_view rest = rest_of(self);
        *need = SQF_RECORD_PREFIX_SIZE;
        if (rest.size < *need)
            return SEQFILE_OK;
        uint32_t size = sqf_load32(rest.data);
        bool is_marker = size == SQF_ESCAPE && sqf_has_markers(self->piece->header);
        if (!is_marker)
            SQF_TRY(check_prefix(self, size, sqf_load32(rest.data + 4)));
        *need = is_marker ? SQF_MARKER_SIZE : SQF_RECORD_PREFIX_SIZE + (uint64_t)size;
        if (rest.size < *need)
            return SEQFILE_OK;
        if (is_marker) {
            self->fault_end = 0;
            SQF_TRY(check_marker(self));
            self->cutter->anchor = offset_of(self);
            self->cutter->after_marker = true;
            self->at += SQF_MARKER_SIZE;
        } else {
            SQF_TRY(size > usual ? take_records(self, self->at + 1, size, size)
                                 : take_records(self, target, least, usual));
        }
    }
    *need = 0;
    return SEQFILE_OK;
}

/* Ends the piece with a fault at record `index`, which had been accepted. */
static seqfile_status take_back(cut *self, size_t index, const char *problem) {
    const seqfile_record *record = (const seqfile_record *)self->piece->records.data + index;
    self->piece->count = index;
    self->at = (size_t)(sqf_stored_record(record).data - self->cutter->input.window.data);
    self->fault_end = 0;
    return SQF_FAIL(self->error, SEQFILE_ERROR_CORRUPT, "%s", problem);
}

/* Takes the last record back if what follows it is unusual, and shows it to be torn. */
static seqfile_status doubt_last_record(cut *self, seqfile_status status) {
    if (self->piece->count == 0 || self->cutter->after_marker || has_checksums(self->piece) ||
        !look_ahead(self, 0))
        return status;
    seqfile_view next = rest_of(self);
    uint32_t size = sqf_load32(next.data);
    bool is_usual = size == SQF_ESCAPE ? !sqf_failed(status)
                                       : size > 0 && size < SQF_UNUSUAL_RECORD_SIZE &&
                                             sqf_load32(next.data + 4) <= size;
    if (is_usual || sqf_header_starts(next))
        return status;
    const seqfile_record *last =
        (const seqfile_record *)self->piece->records.data + self->piece->count - 1;
    seqfile_view stored = sqf_stored_record(last);
    const char *problem = sqf_find_tear(self->piece->header, stored, last, offset_of(self));
    return problem ? take_back(self, self->piece->count - 1, problem) : status;
}

/* Accepts the record of `size` bytes at `at` unread, if it is large and a marker vouches for it. */
static seqfile_status defer_record(cut *self, uint64_t size) {
    const sqf_piece *piece = self->piece;
    if (size < DEFERRED_RECORD_SIZE || self->cutter->is_wary || !sqf_has_markers(piece->header) ||
        !can_defer(self, size + SQF_MARKER_SIZE))
        return SEQFILE_OK;
    sqf_marker next, marker = sqf_marker_of(piece->header);
    size_t count;
    SQF_TRY(seqfile_source_read(piece->source, offset_of(self) + size, &next, sizeof next, &count,
                                self->error));
    if (count < sizeof next || memcmp(&next, &marker, sizeof next) != 0)
        return SEQFILE_OK;
    return add_run(self, &(sqf_run){.start = self->at, .end = self->at + size}, 1);
}

static seqfile_status cut_records(cut *self, size_t target) {
    sqf_input *input = &self->cutter->input;
    size_t most_records = target / SQF_RECORD_PREFIX_SIZE + 1;
    SQF_TRY(sqf_reserve(&self->piece->records, most_records * sizeof(seqfile_record), self->error));
    /* The window may move only until the first record points into it. */
    seqfile_status status = SEQFILE_OK;
    for (uint64_t need = 1; status == SEQFILE_OK && need && self->piece->count == 0;) {
        status = sqf_input_fill(input, 0, target, self->error);
        if (status == SEQFILE_OK)
            status = require(self, need, target, "a record or a sync marker");
        if (status == SEQFILE_OK) /* for the look past the last record */
            status = sqf_reserve(&input->window, SQF_RECORD_PREFIX_SIZE, self->error);
        if (status == SEQFILE_OK)
            status = walk_records(self, target, &need);
        if (status == SEQFILE_OK && self->piece->count == 0)
            status = defer_record(self, need);
    }
    const sqf_piece *piece = self->piece;
    if (self->at > input->window.size)
        return status;
    size_t torn =
        self->cutter->is_wary
            ? sqf_find_torn_text(piece->header, (const seqfile_record *)piece->records.data,
                                 piece->count)
            : piece->count;
    return torn < piece->count ? take_back(self, torn, sqf_joined_within)
                               : doubt_last_record(self, status);
}

void sqf_cut(sqf_cutter *cutter, sqf_piece *piece, size_t target) {
    cut self = {.cutter = cutter, .piece = piece, .error = &piece->fault.error};
    piece->offset = cutter->input.offset;
    piece->first_index = cutter->next_index;
    /* A split reads little more than it takes to finish its last run. */
    target =
        sqf_min(target, sqf_max(cutter->end - sqf_min(cutter->end, piece->offset), LAST_RUN_STEP));
    seqfile_status status = piece->header->layout == SEQFILE_LAYOUT_BLOCK
                                ? cut_blocks(&self, target)
                                : cut_records(&self, target);
    if (sqf_failed(status))
        sqf_piece_fail(piece, piece->count, offset_of(&self), self.fault_end);
    piece->size = self.at;
    cutter->deferred = self.at > cutter->input.window.size;
    if (sqf_input_take(&cutter->input, self.at, &piece->stored, self.error) != SEQFILE_OK)
        sqf_piece_fail(piece, 0, piece->offset, 0);
    cutter->done = status != SEQFILE_OK || piece->fault.error.status != SEQFILE_OK;
    cutter->next_index += piece->count;
}

void sqf_cutter_move(sqf_cutter *cutter, uint64_t position) {
    sqf_input_move(&cutter->input, position);
    cutter->anchor = position;
    cutter->after_marker = cutter->marker_lost = cutter->done = false;
}
