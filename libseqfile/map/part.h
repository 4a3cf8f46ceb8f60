/* One MapFile: its index in memory, and its data a page at a time. */
#ifndef SQF_MAP_PART_H
#define SQF_MAP_PART_H

#include <seqfile/reader.h>

#include "codec/coder.h"
#include "map/page_cache.h"

/* What the parts of one seqfile_map have in common. */
typedef struct sqf_map_shared {
    seqfile_reader_options reading;
    seqfile_reader *first; /* that was opened; it stays, to lend `header` */
    const seqfile_header *header;
    size_t open_readers;
    sqf_coder coder;
    seqfile_buffer value;
    sqf_page_cache cache;
} sqf_map_shared;

/* A record of a part; or, with no page, none. */
typedef struct sqf_map_cursor {
    sqf_page *page;
    size_t index;
} sqf_map_cursor;

/* Starts as zeros but for the first two fields, and opens its files as it needs them. */
typedef struct sqf_map_part {
    sqf_map_shared *shared;
    const char *data_path;
    seqfile_reader *data;
    seqfile_header encoding; /* of the data, once opened: its layout, codec and size alone */
    uint64_t data_size;
    bool has_index;
    seqfile_buffer entries;
    seqfile_buffer keys;
} sqf_map_part;

static inline const seqfile_record *sqf_map_record(const sqf_map_cursor *cursor) {
    return &cursor->page->records[cursor->index];
}

static inline void sqf_map_cursor_set(sqf_map_cursor *cursor, sqf_page *page, size_t index) {
    sqf_page_hold(&cursor->page, page);
    cursor->index = index;
}

SEQFILE_MUST_CHECK seqfile_status sqf_map_part_open(sqf_map_part *part, seqfile_error *error);

SEQFILE_MUST_CHECK seqfile_status sqf_map_part_first(sqf_map_part *part, sqf_map_cursor *at,
                                                     seqfile_error *error);

/* Finds the first record whose key is not smaller than `key`, and the record before that. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_part_find(sqf_map_part *part, seqfile_view key,
                                                    sqf_map_cursor *at, sqf_map_cursor *before,
                                                    seqfile_error *error);

/* The keys of the index, which sqf_map_part_first() has loaded. */
size_t sqf_map_part_index_size(const sqf_map_part *part);
seqfile_view sqf_map_part_index_key(const sqf_map_part *part, size_t number);

/* On failure the cursor stays. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_part_advance(sqf_map_part *part, sqf_map_cursor *at,
                                                       seqfile_error *error);

/* Gives the record of a cursor, valid until the next call or until that moves. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_lend(const sqf_map_cursor *cursor, seqfile_record *record,
                                               seqfile_error *error);

/* Closes its data until that is needed again. */
void sqf_map_part_rest(sqf_map_part *part);

void sqf_map_part_close(sqf_map_part *part);

#endif
