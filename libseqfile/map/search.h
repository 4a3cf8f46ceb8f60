/* Looking a key up across the parts of a map. */
#ifndef SQF_MAP_SEARCH_H
#define SQF_MAP_SEARCH_H

#include <seqfile/map.h>

#include "map/access.h"

/* Whether each key is in the part that its hash picks. */
typedef enum sqf_partitioning {
    SQF_PARTS_UNCHECKED,
    SQF_PARTS_SEEM_BY_HASH, /* enough to trust what is found */
    SQF_PARTS_BY_HASH,      /* and what is not */
    SQF_PARTS_OTHERWISE
} sqf_partitioning;

/* One thread's. Starts as zeros but for the files of its access. */
typedef struct sqf_map_search {
    sqf_map_access access;
    sqf_partitioning partitioning;
    seqfile_buffer key;
    sqf_map_cursor at;
    sqf_map_cursor before;
    sqf_map_cursor found;
} sqf_map_search;

/* Serializes a key into the search's `key`. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_search_for(sqf_map_search *search, seqfile_value key,
                                                     seqfile_error *error);

/* As seqfile_map_get(). */
SEQFILE_MUST_CHECK seqfile_status sqf_map_search_get(sqf_map_search *search, seqfile_value key,
                                                     seqfile_match match, seqfile_record *record,
                                                     seqfile_error *error);

/* Loads every index and settles `partitioning`, so that other threads can search too. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_search_prepare(sqf_map_search *search,
                                                         seqfile_error *error);

void sqf_map_search_free(void *search);

#endif
