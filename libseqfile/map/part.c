#include "map/part.h"

#include "container/reader.h"
#include "sort/key_sequence.h"
#include "storage/path.h"

#include <stdlib.h>

/* A lookup reads one block, or else from one entry's position to the next, up to this much. */
#define LARGEST_READ (256 * SQF_KIB)

typedef struct index_entry {
    uint64_t position;
    size_t key_offset;
    size_t key_size;
} index_entry;

static seqfile_view entry_key(const sqf_map_part *self, const index_entry *entry) {
    return seqfile_view_of(self->keys.data + entry->key_offset, entry->key_size);
}

size_t sqf_map_part_index_size(const sqf_map_part *part) {
    return part->entries.size / sizeof(index_entry);
}

seqfile_view sqf_map_part_index_key(const sqf_map_part *part, size_t number) {
    return entry_key(part, (const index_entry *)part->entries.data + number);
}

static int compare(const sqf_map_part *self, seqfile_view a, seqfile_view b) {
    return sqf_key_compare(self->shared->header->key_type, a, b);
}

static seqfile_status check_classes(const seqfile_header *header, const char *key_class,
                                    const char *value_class, seqfile_error *error) {
    if (sqf_same_class(header->key_class, key_class) &&
        sqf_same_class(header->value_class, value_class))
        return SEQFILE_OK;
    return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "its classes are %s and %s, not %s and %s",
                    header->key_class, header->value_class, key_class, value_class);
}

seqfile_status sqf_map_part_open(sqf_map_part *part, seqfile_error *error) {
    if (part->data)
        return SEQFILE_OK;
    sqf_map_shared *shared = part->shared;
    SQF_TRY(seqfile_reader_open(&part->data, part->data_path, &shared->reading, error));
    shared->open_readers++;
    const seqfile_header *header = seqfile_reader_header(part->data);
    part->encoding =
        (seqfile_header){.layout = header->layout, .codec = header->codec, .size = header->size};
    part->data_size = seqfile_source_size(part->data->cutter.input.source);
    /* A lookup decompresses only the value that it finds. */
    if (header->layout == SEQFILE_LAYOUT_RECORD)
        part->data->depth = SQF_DEPTH_KEYS;
    if (!shared->first) {
        shared->first = part->data;
        shared->header = header;
    }
    seqfile_status status =
        check_classes(header, shared->header->key_class, shared->header->value_class, error);
    if (status == SEQFILE_OK && header->codec_class)
        status = sqf_check_decodable(header, error);
    if (status != SEQFILE_OK)
        sqf_map_part_rest(part);
    return sqf_located(status, error, part->data_path, SEQFILE_UNKNOWN);
}

static seqfile_status add_entries(sqf_map_part *self, const seqfile_batch *batch,
                                  seqfile_error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        const seqfile_record *record = &batch->records[i];
        seqfile_value position;
        if (seqfile_decode(SEQFILE_TYPE_LONG, record->value, &position, error) != SEQFILE_OK)
            return seqfile_batch_locate(batch, i, error);
        index_entry entry = {(uint64_t)position.as.integer, self->keys.size, record->key.size};
        if (entry.position < self->encoding.size || entry.position >= self->data_size) {
            seqfile_error_set(error, SEQFILE_ERROR_TRUNCATED,
                              "it points outside the data, which must be cut or another's");
            return seqfile_batch_locate(batch, i, error);
        }
        SQF_TRY(sqf_append(&self->keys, record->key.data, record->key.size, error));
        SQF_TRY(sqf_append(&self->entries, &entry, sizeof entry, error));
    }
    return SEQFILE_OK;
}

static seqfile_status read_entries(sqf_map_part *self, seqfile_reader *index,
                                   sqf_key_sequence *keys, seqfile_error *error) {
    SQF_TRY(check_classes(seqfile_reader_header(index), self->shared->header->key_class,
                          SEQFILE_CLASS_LONG, error));
    self->entries.size = self->keys.size = 0;
    seqfile_batch batch;
    seqfile_status status;
    while ((status = seqfile_reader_next_batch(index, &batch, error)) == SEQFILE_OK) {
        SQF_TRY(sqf_key_sequence_check(keys, &batch, error));
        SQF_TRY(add_entries(self, &batch, error));
    }
    return status == SEQFILE_END ? SEQFILE_OK : status;
}

static seqfile_status load_index(sqf_map_part *self, seqfile_error *error) {
    if (self->has_index)
        return SEQFILE_OK;
    SQF_TRY(sqf_map_part_open(self, error));
    char *path;
    SQF_TRY(sqf_format(&path, error, "%.*sindex",
                       (int)(sqf_path_name(self->data_path) - self->data_path), self->data_path));
    sqf_key_sequence keys = {.order = self->shared->header->key_type};
    seqfile_reader *index;
    seqfile_status status = seqfile_reader_open(&index, path, &self->shared->reading, error);
    if (status == SEQFILE_OK)
        status = sqf_located(read_entries(self, index, &keys, error), error, path, SEQFILE_UNKNOWN);
    if (status == SEQFILE_ERROR_NOT_FOUND || sqf_is_damage(status))
        seqfile_error_wrap(error, "no usable index (`seqtool recover` rebuilds one)");
    self->has_index = status == SEQFILE_OK;
    seqfile_reader_free(index);
    sqf_key_sequence_free(&keys);
    free(path);
    return status;
}

/* The bytes in which the batch's keys and values lie; of a block, those of all its batches. */
static seqfile_view span_of(const seqfile_reader *reader, const seqfile_batch *batch) {
    const seqfile_record *first = batch->records;
    seqfile_view last = batch->header->layout == SEQFILE_LAYOUT_BLOCK
                            ? seqfile_view_of(first->value.data, reader->run->block.value_bytes)
                            : sqf_stored_record(&first[batch->count - 1]);
    return seqfile_view_of(first->key.data, (size_t)(last.data + last.size - first->key.data));
}

/* Leaves `*page` for the caller to let go, even on failure. */
static seqfile_status read_page(seqfile_reader *reader, sqf_page **page, seqfile_error *error) {
    seqfile_batch batch;
    SQF_TRY(seqfile_reader_next_batch(reader, &batch, error));
    seqfile_layout layout = batch.header->layout;
    size_t count = layout == SEQFILE_LAYOUT_BLOCK ? reader->run->frame.count : batch.count;
    seqfile_view span = span_of(reader, &batch);
    size_t size = sizeof(sqf_page) + count * sizeof(seqfile_record) + span.size;
    sqf_page *self = *page = malloc(size);
    if (!self)
        return sqf_fail_memory(error);
    *self = (sqf_page){.holders = 1, .size = size};
    const uint8_t *copy = memcpy(self->records + count, span.data, span.size);
    for (;;) {
        for (size_t i = 0; i < batch.count; i++) {
            seqfile_record record = batch.records[i];
            if (layout == SEQFILE_LAYOUT_RECORD)
                record.value.size =
                    sqf_stored_record(&record).size - SQF_RECORD_PREFIX_SIZE - record.key.size;
            record.key.data = copy + (record.key.data - span.data);
            record.value.data = copy + (record.value.data - span.data);
            self->records[self->count++] = record;
        }
        if (self->count == count)
            return SEQFILE_OK;
        SQF_TRY(seqfile_reader_next_batch(reader, &batch, error));
    }
}

static seqfile_status load_page(sqf_map_part *self, seqfile_split wanted, sqf_page **page,
                                seqfile_error *error) {
    SQF_TRY(sqf_map_part_open(self, error));
    seqfile_reader *reader = self->data;
    if (seqfile_reader_position(reader) != wanted.offset) {
        SQF_TRY(seqfile_reader_seek(reader, wanted.offset, error));
        reader->piece_size = self->encoding.layout == SEQFILE_LAYOUT_BLOCK
                                 ? 0
                                 : sqf_min(wanted.length, LARGEST_READ);
    }
    SQF_TRY(read_page(reader, page, error));
    (*page)->file = self;
    (*page)->position = wanted.offset;
    (*page)->next = seqfile_reader_position(reader);
    sqf_page_cache_offer(&self->shared->cache, *page);
    return SEQFILE_OK;
}

/* To the start of `wanted`, whose length is only a hint; or, at the data's end, to no record. */
static seqfile_status move_to(sqf_map_part *self, seqfile_split wanted, sqf_map_cursor *at,
                              seqfile_error *error) {
    if (at->page && at->page->file == self && at->page->position == wanted.offset) {
        at->index = 0;
        return SEQFILE_OK;
    }
    sqf_page *page = NULL;
    sqf_page_hold(&page, sqf_page_cache_find(&self->shared->cache, self, wanted.offset));
    seqfile_status status = page ? SEQFILE_OK : load_page(self, wanted, &page, error);
    if (sqf_failed(status))
        sqf_map_part_rest(self); /* as a reader repeats its failure */
    else
        sqf_map_cursor_set(at, page, 0);
    sqf_page_hold(&page, NULL);
    return sqf_failed(status) ? status : SEQFILE_OK;
}

static seqfile_status move_on(sqf_map_part *self, sqf_map_cursor *at, seqfile_error *error) {
    return move_to(self, (seqfile_split){at->page->next, at->page->size}, at, error);
}

seqfile_status sqf_map_part_first(sqf_map_part *part, sqf_map_cursor *at, seqfile_error *error) {
    SQF_TRY(load_index(part, error));
    return move_to(part, (seqfile_split){part->encoding.size, SEQFILE_UNKNOWN}, at, error);
}

/* The last entry with a smaller key. An equal one may come after a duplicate. */
static const index_entry *entry_before(const sqf_map_part *self, seqfile_view key) {
    const index_entry *entries = (const index_entry *)self->entries.data;
    size_t low = 0;
    for (size_t high = sqf_map_part_index_size(self); low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(self, entry_key(self, &entries[middle]), key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &entries[low - 1] : NULL;
}

static seqfile_status move_to_entry(sqf_map_part *self, const index_entry *entry,
                                    sqf_map_cursor *at, seqfile_error *error) {
    bool is_last = (const uint8_t *)(entry + 1) == sqf_buffer_end(&self->entries);
    uint64_t end = is_last ? self->data_size : entry[1].position;
    SQF_TRY(move_to(self, (seqfile_split){entry->position, end - entry->position}, at, error));
    const sqf_page *page = at->page;
    seqfile_view key = entry_key(self, entry);
    /* With small blocks, Hadoop's entry can be for any record of the block. */
    if (page && compare(self, page->records[0].key, key) <= 0 &&
        compare(self, key, page->records[page->count - 1].key) <= 0)
        return SEQFILE_OK;
    return sqf_located(
        SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "the key that the index promises is not here"),
        error, self->data_path, entry->position);
}

static size_t count_smaller(const sqf_map_part *self, const sqf_page *page, seqfile_view key) {
    size_t low = 0;
    for (size_t high = page->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(self, page->records[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

seqfile_status sqf_map_part_find(sqf_map_part *part, seqfile_view key, sqf_map_cursor *at,
                                 sqf_map_cursor *before, seqfile_error *error) {
    SQF_TRY(load_index(part, error));
    const index_entry *entry = entry_before(part, key);
    sqf_map_cursor_set(before, NULL, 0);
    SQF_TRY(entry ? move_to_entry(part, entry, at, error) : sqf_map_part_first(part, at, error));
    while (at->page) {
        at->index = count_smaller(part, at->page, key);
        if (at->index)
            sqf_map_cursor_set(before, at->page, at->index - 1);
        if (at->index < at->page->count)
            break;
        SQF_TRY(move_on(part, at, error));
    }
    return SEQFILE_OK;
}

seqfile_status sqf_map_part_advance(sqf_map_part *part, sqf_map_cursor *at, seqfile_error *error) {
    if (at->index + 1 == at->page->count)
        return move_on(part, at, error);
    at->index++;
    return SEQFILE_OK;
}

seqfile_status sqf_map_lend(const sqf_map_cursor *cursor, seqfile_record *record,
                            seqfile_error *error) {
    const sqf_map_part *part = cursor->page->file;
    *record = *sqf_map_record(cursor);
    if (part->encoding.layout != SEQFILE_LAYOUT_RECORD)
        return SEQFILE_OK;
    sqf_map_shared *shared = part->shared;
    sqf_buffer_recycle(&shared->value);
    sqf_decoding decoding = {&part->encoding, shared->reading.limits, &shared->coder,
                             &shared->value, SEQFILE_UNKNOWN};
    SQF_TRY(sqf_reserve(&shared->value, 0, error));
    SQF_TRY(sqf_located(sqf_decode_value(&decoding, record, error), error, part->data_path,
                        cursor->page->position));
    record->value = sqf_buffer_view(&shared->value);
    return SEQFILE_OK;
}

void sqf_map_part_rest(sqf_map_part *part) {
    part->shared->open_readers -= part->data != NULL;
    if (part->data != part->shared->first)
        seqfile_reader_free(part->data);
    part->data = NULL;
}

void sqf_map_part_close(sqf_map_part *part) {
    sqf_map_part_rest(part);
    seqfile_buffer_free(&part->entries);
    seqfile_buffer_free(&part->keys);
}
