/* Lookups across the parts of a map. */
#include <seqfile/dataset.h>
#include <seqfile/map.h>

#include "base/options.h"
#include "map/part.h"
#include "sort/item.h"
#include "sort/key_sequence.h"
#include "storage/path.h"
#include "text/parse.h"

#include <stdlib.h>

#define DEFAULT_CACHE_SIZE (32 * SQF_MIB)
#define MAX_OPEN_READERS 128
/* So many different keys in their own parts are no chance. */
#define KEYS_AS_HINT 64

typedef enum partitioning {
    UNCHECKED,
    SEEMS_BY_HASH, /* enough to trust what is found */
    BY_HASH,       /* and what is not */
    OTHERWISE
} partitioning;

typedef struct member {
    sqf_map_part part;
    sqf_map_cursor next; /* for seqfile_map_next() */
} member;

struct seqfile_map {
    seqfile_dataset *files;
    member *members;
    size_t count;
    partitioning partitioning;
    seqfile_limits limits;
    seqfile_buffer parsed_key;
    seqfile_buffer key;
    sqf_map_cursor at;
    sqf_map_cursor before;
    sqf_map_cursor found;

    /* Reading in order. Each move is put off until the next record is asked for. */
    seqfile_buffer start_key;
    bool has_start_key;
    bool started;
    member *last_read;

    sqf_map_shared shared;
};

static seqfile_status find_parts(seqfile_map *self, const char *path, seqfile_error *error) {
    SQF_TRY(seqfile_dataset_create(&self->files, error));
    SQF_TRY(seqfile_dataset_add(self->files, path, 0, error));
    size_t files = seqfile_dataset_count(self->files);
    self->members = calloc(files + 1, sizeof(member));
    if (!self->members)
        return sqf_fail_memory(error);
    for (size_t i = 0; i < files; i++) {
        const char *file = seqfile_dataset_file(self->files, i)->path;
        if (strcmp(sqf_path_name(file), "data") == 0)
            self->members[self->count++].part =
                (sqf_map_part){.shared = &self->shared, .data_path = file};
    }
    if (self->count == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_FOREIGN,
                        "not a MapFile, which is a folder with the files data and index; "
                        "`seqtool sort --map` makes one");
    SQF_TRY(sqf_map_part_open(&self->members[0].part, error));
    return sqf_check_map_key(self->shared.header->key_class, error);
}

seqfile_status seqfile_map_open_sized(seqfile_map **map, const char *path,
                                      const seqfile_map_options *options, size_t options_size,
                                      seqfile_error *error) {
    *map = NULL;
    seqfile_map_options given;
    sqf_options_copy(&given, sizeof given, options, options_size);
    seqfile_map *self = calloc(1, sizeof *self);
    if (!self)
        return sqf_fail_memory(error);
    self->limits = sqf_limits_resolve(given.limits);
    self->shared.reading.ignore_crc = given.ignore_crc;
    self->shared.reading.limits = &self->limits;
    self->shared.cache.budget = given.cache_size ? given.cache_size : DEFAULT_CACHE_SIZE;
    seqfile_status status = find_parts(self, path, error);
    if (status == SEQFILE_OK)
        *map = self;
    else
        seqfile_map_free(self);
    return sqf_located(status, error, path, SEQFILE_UNKNOWN);
}

const seqfile_header *seqfile_map_header(const seqfile_map *map) {
    return map->shared.header;
}

/* The part to read next, for which it keeps a file descriptor free. */
static sqf_map_part *use_part(seqfile_map *self, size_t index) {
    if (self->shared.open_readers >= MAX_OPEN_READERS)
        for (size_t i = 0; i < self->count; i++)
            sqf_map_part_rest(&self->members[i].part);
    return &self->members[index].part;
}

static int compare(const seqfile_map *self, const sqf_map_cursor *cursor, seqfile_view key) {
    return sqf_key_compare(self->shared.header->key_type, sqf_map_record(cursor)->key, key);
}

static uint32_t part_for(const seqfile_map *self, seqfile_view key) {
    return sqf_key_part(self->shared.header->key_type, key, (uint32_t)self->count);
}

/*
 * A job may have had another partitioner, or parts may be missing; trusting the hash would then
 * call keys absent that are there. Each part's first page and index are a sample of all its keys.
 * It stops at two parts if they have `enough` keys.
 */
static seqfile_status check_partitioning(seqfile_map *self, size_t enough, seqfile_error *error) {
    bool by_hash = self->count > 1 && sqf_class_has_hash(self->shared.header->key_class);
    size_t i = 0;
    for (size_t keys = 0, parts = 0; by_hash && i < self->count && (keys < enough || parts < 2);
         i++) {
        sqf_map_part *part = use_part(self, i);
        SQF_TRY(sqf_map_part_first(part, &self->at, error));
        const sqf_page *page = self->at.page;
        parts += page != NULL;
        for (size_t j = 0; page && j < page->count; j++) {
            seqfile_view key = page->records[j].key;
            keys += j == 0 || sqf_view_compare(page->records[j - 1].key, key) != 0;
            by_hash &= part_for(self, key) == i;
        }
        for (size_t j = 0; j < sqf_map_part_index_size(part); j++)
            by_hash &= part_for(self, sqf_map_part_index_key(part, j)) == i;
    }
    self->partitioning = !by_hash ? OTHERWISE : i < self->count ? SEEMS_BY_HASH : BY_HASH;
    return SEQFILE_OK;
}

/* Searches the parts from `first` to `end`, as if they were merged, and sets `found`. */
static seqfile_status search(seqfile_map *self, size_t first, size_t end, seqfile_match match,
                             seqfile_error *error) {
    seqfile_view key = sqf_buffer_view(&self->key);
    sqf_map_cursor *found = &self->found;
    sqf_map_cursor_set(found, NULL, 0);
    for (size_t i = first; i < end; i++) {
        SQF_TRY(sqf_map_part_find(use_part(self, i), key, &self->at, &self->before, error));
        if (self->at.page && compare(self, &self->at, key) == 0) {
            sqf_map_cursor_set(found, self->at.page, self->at.index);
            break;
        }
        const sqf_map_cursor *near = match == SEQFILE_MATCH_AFTER ? &self->at : &self->before;
        if (match == SEQFILE_MATCH_EXACT || !near->page)
            continue;
        if (!found->page ||
            (compare(self, near, sqf_map_record(found)->key) < 0) == (match == SEQFILE_MATCH_AFTER))
            sqf_map_cursor_set(found, near->page, near->index);
    }
    return SEQFILE_OK;
}

static seqfile_status encode_key(const seqfile_map *self, seqfile_value key, seqfile_buffer *out,
                                 seqfile_error *error) {
    out->size = 0;
    return sqf_wrapped(sqf_value_encode(self->shared.header->key_type, key, out, error), error,
                       "key");
}

seqfile_status seqfile_map_parse_key(seqfile_map *map, seqfile_view text, seqfile_value *key,
                                     seqfile_error *error) {
    seqfile_type type = map->shared.header->key_type;
    /* Unlike an import, a lookup may well be for bytes that are no UTF-8. */
    *key = seqfile_text((const char *)text.data, text.size);
    if (type == SEQFILE_TYPE_TEXT)
        return SEQFILE_OK;
    map->parsed_key.size = 0;
    sqf_pen pen = {.out = &map->parsed_key, .error = error};
    seqfile_status status = sqf_parse_text(&pen, type, text);
    seqfile_buffer_free(&pen.scratch);
    *key = seqfile_serialized(map->parsed_key.data, map->parsed_key.size);
    return pen.status != SEQFILE_OK ? pen.status : status;
}

seqfile_status seqfile_map_get(seqfile_map *map, seqfile_value key, seqfile_match match,
                               seqfile_record *record, seqfile_error *error) {
    SQF_TRY(encode_key(map, key, &map->key, error));
    if (map->partitioning == UNCHECKED)
        SQF_TRY(check_partitioning(map, KEYS_AS_HINT, error));
    if (map->partitioning != OTHERWISE) {
        uint32_t home = part_for(map, sqf_buffer_view(&map->key));
        SQF_TRY(search(map, home, home + 1, SEQFILE_MATCH_EXACT, error));
    }
    if (map->partitioning == SEEMS_BY_HASH && !map->found.page)
        SQF_TRY(check_partitioning(map, SIZE_MAX, error));
    if (map->partitioning == OTHERWISE || (!map->found.page && match != SEQFILE_MATCH_EXACT))
        SQF_TRY(search(map, 0, map->count, match, error));
    return map->found.page ? sqf_map_lend(&map->found, record, error) : SEQFILE_END;
}

seqfile_status seqfile_map_seek(seqfile_map *map, seqfile_value key, seqfile_error *error) {
    SQF_TRY(encode_key(map, key, &map->key, error));
    seqfile_buffer encoded = map->key;
    map->key = map->start_key;
    map->start_key = encoded;
    map->has_start_key = true;
    map->started = false;
    map->last_read = NULL;
    return SEQFILE_OK;
}

static seqfile_status start_reading(seqfile_map *self, seqfile_error *error) {
    for (size_t i = 0; i < self->count; i++) {
        sqf_map_part *part = use_part(self, i);
        sqf_map_cursor *next = &self->members[i].next;
        SQF_TRY(self->has_start_key ? sqf_map_part_find(part, sqf_buffer_view(&self->start_key),
                                                        next, &self->before, error)
                                    : sqf_map_part_first(part, next, error));
    }
    self->started = true;
    return SEQFILE_OK;
}

seqfile_status seqfile_map_next(seqfile_map *map, seqfile_record *record, seqfile_error *error) {
    if (!map->started)
        SQF_TRY(start_reading(map, error));
    if (map->last_read)
        SQF_TRY(sqf_map_part_advance(use_part(map, (size_t)(map->last_read - map->members)),
                                     &map->last_read->next, error));
    map->last_read = NULL;
    for (member *each = map->members; each < map->members + map->count; each++)
        if (each->next.page &&
            (!map->last_read ||
             compare(map, &each->next, sqf_map_record(&map->last_read->next)->key) < 0))
            map->last_read = each;
    return map->last_read ? sqf_map_lend(&map->last_read->next, record, error) : SEQFILE_END;
}

void seqfile_map_free(seqfile_map *map) {
    if (!map)
        return;
    for (size_t i = 0; i < map->count; i++) {
        sqf_map_cursor_set(&map->members[i].next, NULL, 0);
        sqf_map_part_close(&map->members[i].part);
    }
    sqf_map_cursor_set(&map->at, NULL, 0);
    sqf_map_cursor_set(&map->before, NULL, 0);
    sqf_map_cursor_set(&map->found, NULL, 0);
    sqf_page_cache_clear(&map->shared.cache);
    seqfile_reader_free(map->shared.first);
    sqf_coder_free(&map->shared.coder);
    seqfile_buffer_free(&map->shared.value);
    seqfile_buffer_free(&map->parsed_key);
    seqfile_buffer_free(&map->key);
    seqfile_buffer_free(&map->start_key);
    free(map->members);
    seqfile_dataset_free(map->files);
    free(map);
}
