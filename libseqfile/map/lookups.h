/* Many lookups in one map, shared out among threads. */
#ifndef SQF_MAP_LOOKUPS_H
#define SQF_MAP_LOOKUPS_H

#include "base/pipeline.h"
#include "map/search.h"

/* Makes a pipeline whose scratch is each thread's sqf_map_search. */
SEQFILE_MUST_CHECK seqfile_status sqf_map_lookups_create(sqf_pipeline **pipeline,
                                                         sqf_map_files *files, unsigned threads,
                                                         seqfile_error *error);

/* The arguments of seqfile_map_get_many(). */
typedef struct sqf_map_lookups {
    const seqfile_value *keys;
    size_t count;
    seqfile_match match;
    seqfile_match_visitor visit;
    void *context;
} sqf_map_lookups;

SEQFILE_MUST_CHECK seqfile_status sqf_map_lookups_run(sqf_pipeline *pipeline,
                                                      const sqf_map_lookups *lookups,
                                                      seqfile_error *error);

#endif
