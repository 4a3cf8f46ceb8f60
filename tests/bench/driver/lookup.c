/* Looking keys up in a MapFile of Text and Text. */
#include "driver.h"

#include <string.h>
#include <zlib.h>

static seqfile_status add_value(void *context, size_t index, const seqfile_record *record,
                                seqfile_error *error) {
    (void)index;
    outcome *sum = context;
    seqfile_value value;
    if (record && must(seqfile_decode(SEQFILE_TYPE_TEXT, record->value, &value, error))) {
        sum->records++;
        sum->digest = crc32_z(sum->digest, value.as.bytes.data, value.as.bytes.size);
    }
    return SEQFILE_OK;
}

static seqfile_buffer keys_of(seqfile_view text) {
    seqfile_buffer keys = {0};
    const char *line = (const char *)text.data, *text_end = line + text.size;
    for (const char *end; (end = memchr(line, '\n', (size_t)(text_end - line))); line = end + 1) {
        seqfile_value key = seqfile_text(line, (size_t)(end - line));
        must(seqfile_buffer_append(&keys, &key, sizeof key, &failure));
    }
    return keys;
}

void get_verb(char **arguments) {
    seqfile_buffer list = keys_of(load(arguments[1]));
    const seqfile_value *keys = (const seqfile_value *)list.data;
    size_t count = list.size / sizeof *keys;
    seqfile_map_options options = {.threads = (unsigned)number(arguments[3])};
    outcome sum = {0};

    start_timing();
    seqfile_map *map;
    seqfile_record record;
    must(seqfile_map_open(&map, arguments[0], &options, &failure));
    if (equal(arguments[2], "get_many"))
        must(
            seqfile_map_get_many(map, keys, count, SEQFILE_MATCH_EXACT, add_value, &sum, &failure));
    else
        for (size_t i = 0; i < count; i++)
            if (must(seqfile_map_get(map, keys[i], SEQFILE_MATCH_EXACT, &record, &failure)))
                add_value(&sum, i, &record, &failure);
    seqfile_map_free(map);
    stop_timing(sum);
    seqfile_buffer_free(&list);
}
