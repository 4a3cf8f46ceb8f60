/* Telling whether two paths or URLs lead to the same data, however they are spelled. */
#ifndef SQF_STORAGE_PLACE_H
#define SQF_STORAGE_PLACE_H

#include <seqfile/storage.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct sqf_place {
    const seqfile_storage *storage; /* NULL if no data is kept there, as in a pipe */
    struct stat local;
    char path[PATH_MAX];
} sqf_place;

SEQFILE_MUST_CHECK seqfile_status sqf_place_find(sqf_place *place, const char *path,
                                                 seqfile_error *error);

/* Whether `place` is a local file, and not this one. */
bool sqf_place_is_other_file(const sqf_place *place, uint64_t device, uint64_t inode);

/* Whether `inner` is `outer` or lies within it, seeing through local links. */
bool sqf_place_covers(const sqf_place *outer, const sqf_place *inner);

/* Both steps, for one pair. */
SEQFILE_MUST_CHECK seqfile_status sqf_path_covers(const char *outer, const char *inner,
                                                  bool *covers, seqfile_error *error);

#endif
