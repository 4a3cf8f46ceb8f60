/* A map's life, and reading it in key order. */
#include <seqfile/dataset.h>

#include "base/options.h"
#include "map/lookups.h"
#include "sort/key_sequence.h"
#include "storage/path.h"
#include "text/parse.h"

#include <stdlib.h>

#define DEFAULT_CACHE_SIZE (32 * SQF_MIB)
#define MOST_OPEN_READERS 256

struct seqfile_map {
    seqfile_dataset *listing;
    seqfile_limits limits;
    sqf_pipeline *pipeline;
    sqf_map_search *search; /* the calling thread's */
    seqfile_buffer parsed_key;

    /* Reading in order. Each move is put off until the next record is asked for. */
    sqf_map_cursor *cursors; /* one for each part */
    sqf_map_cursor *last_read;
    seqfile_buffer start_key;
    bool has_start_key;
    bool started;

    sqf_map_files files;
};

static seqfile_status find_parts(seqfile_map *self, const char *path, seqfile_error *error) {
    SQF_TRY(seqfile_dataset_create(&self->listing, 1, error));
    SQF_TRY(seqfile_dataset_add(self->listing, path, 0, error));
    size_t most = seqfile_dataset_count(self->listing);
    sqf_map_files *files = &self->files;
    files->indexes = calloc(most + 1, sizeof *files->indexes);
    self->cursors = calloc(most + 1, sizeof *self->cursors);
    if (!files->indexes || !self->cursors)
        return sqf_fail_memory(error);
    for (size_t i = 0; i < most; i++) {
        const char *file = seqfile_dataset_file(self->listing, i)->path;
        if (strcmp(sqf_path_name(file), "data") == 0)
            files->indexes[files->count++].data_path = file;
    }
    if (files->count == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_FOREIGN,
                        "not a MapFile, which is a folder with the files data and index; "
                        "`seqtool sort --map` makes one");
    return SEQFILE_OK;
}

static seqfile_status start(seqfile_map *self, const char *path, const seqfile_map_options *options,
                            seqfile_error *error) {
    self->limits = sqf_limits_resolve(options->limits);
    self->files.reading =
        (seqfile_reader_options){.ignore_crc = options->ignore_crc, .limits = &self->limits};
    sqf_page_cache_init(&self->files.cache,
                        options->cache_size ? options->cache_size : DEFAULT_CACHE_SIZE);
    SQF_TRY(find_parts(self, path, error));
    /* Each thread has readers of its own, and one that lacks room for them all is slow. */
    unsigned threads =
        (unsigned)sqf_min(options->threads, sqf_max(MOST_OPEN_READERS / self->files.count, 2));
    self->files.most_open = MOST_OPEN_READERS / sqf_max(threads, 2);
    SQF_TRY(sqf_map_lookups_create(&self->pipeline, &self->files, threads, error));
    self->search = sqf_pipeline_scratch(self->pipeline);
    SQF_TRY(sqf_map_open_part(&self->search->access, 0, error));
    return sqf_check_map_key(self->files.header->key_class, error);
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
    seqfile_status status = start(self, path, &given, error);
    if (status == SEQFILE_OK)
        *map = self;
    else
        seqfile_map_free(self);
    return sqf_located(status, error, path, SEQFILE_UNKNOWN);
}

const seqfile_header *seqfile_map_header(const seqfile_map *map) {
    return map->files.header;
}

seqfile_status seqfile_map_parse_key(seqfile_map *map, seqfile_view text, seqfile_value *key,
                                     seqfile_error *error) {
    seqfile_type type = map->files.header->key_type;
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
    return sqf_map_search_get(map->search, key, match, record, error);
}

seqfile_status seqfile_map_get_many(seqfile_map *map, const seqfile_value *keys, size_t count,
                                    seqfile_match match, seqfile_match_visitor visit, void *context,
                                    seqfile_error *error) {
    return sqf_map_lookups_run(map->pipeline,
                               &(sqf_map_lookups){keys, count, match, visit, context}, error);
}

seqfile_status seqfile_map_seek(seqfile_map *map, seqfile_value key, seqfile_error *error) {
    SQF_TRY(sqf_map_search_for(map->search, key, error));
    seqfile_buffer encoded = map->search->key;
    map->search->key = map->start_key;
    map->start_key = encoded;
    map->has_start_key = true;
    map->started = false;
    map->last_read = NULL;
    return SEQFILE_OK;
}

static seqfile_status start_reading(seqfile_map *self, seqfile_error *error) {
    sqf_map_search *search = self->search;
    for (size_t i = 0; i < self->files.count; i++)
        SQF_TRY(self->has_start_key
                    ? sqf_map_find(&search->access, i, sqf_buffer_view(&self->start_key),
                                   &self->cursors[i], &search->before, error)
                    : sqf_map_first(&search->access, i, &self->cursors[i], error));
    self->started = true;
    return SEQFILE_OK;
}

seqfile_status seqfile_map_next(seqfile_map *map, seqfile_record *record, seqfile_error *error) {
    sqf_map_access *access = &map->search->access;
    if (!map->started)
        SQF_TRY(start_reading(map, error));
    if (map->last_read)
        SQF_TRY(sqf_map_advance(access, (size_t)(map->last_read - map->cursors), map->last_read,
                                error));
    sqf_map_cursor *least = NULL;
    for (sqf_map_cursor *each = map->cursors; each < map->cursors + map->files.count; each++)
        if (each->page &&
            (!least || sqf_key_compare(map->files.header->key_type, sqf_map_record(each)->key,
                                       sqf_map_record(least)->key) < 0))
            least = each;
    map->last_read = least;
    return least ? sqf_map_lend(access, least, record, error) : SEQFILE_END;
}

void seqfile_map_free(seqfile_map *map) {
    if (!map)
        return;
    sqf_pipeline_free(map->pipeline);
    for (size_t i = 0; i < map->files.count; i++) {
        sqf_map_cursor_set(&map->cursors[i], NULL, 0);
        sqf_map_index_free(&map->files.indexes[i]);
    }
    sqf_page_cache_free(&map->files.cache);
    seqfile_reader_free(map->files.first);
    seqfile_buffer_free(&map->parsed_key);
    seqfile_buffer_free(&map->start_key);
    free(map->files.indexes);
    free(map->cursors);
    seqfile_dataset_free(map->listing);
    free(map);
}
