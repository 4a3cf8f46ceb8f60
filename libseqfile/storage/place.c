#include "storage/place.h"

#include "base/buffer.h"
#include "storage/local.h"
#include "storage/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static seqfile_status find_local(sqf_place *place, seqfile_error *error) {
    place->storage = NULL;
    if (stat(place->path, &place->local) != 0)
        return errno == EIO || errno == ENOMEM
                   ? seqfile_error_set_system(error, errno, "cannot open")
                   : SEQFILE_OK;
    mode_t kind = place->local.st_mode;
    if (S_ISREG(kind) || S_ISDIR(kind) || S_ISBLK(kind))
        place->storage = &sqf_local_storage;
    return SEQFILE_OK;
}

seqfile_status sqf_place_find(sqf_place *place, const char *path, seqfile_error *error) {
    SQF_TRY(sqf_path_resolve(&path, &place->storage, error));
    bool is_local = place->storage == &sqf_local_storage;
    seqfile_status status = SEQFILE_OK;
    if (place->storage->identify)
        status = place->storage->identify(path, place->path, sizeof place->path, error);
    else /* one storage may serve several schemes */
        snprintf(place->path, sizeof place->path, "%s", is_local ? path : strchr(path, ':'));
    if (status == SEQFILE_OK && (is_local || place->path[0] == '/'))
        status = find_local(place, error);
    return sqf_located(status, error, path, SEQFILE_UNKNOWN);
}

static bool spelling_covers(const char *outer, const char *inner) {
    size_t length = strlen(outer);
    while (length && outer[length - 1] == '/')
        length--;
    return strncmp(outer, inner, length) == 0 && (inner[length] == '/' || inner[length] == '\0');
}

bool sqf_place_is_other_file(const sqf_place *place, uint64_t device, uint64_t inode) {
    return place->storage == &sqf_local_storage && !S_ISDIR(place->local.st_mode) &&
           (place->local.st_dev != device || place->local.st_ino != inode);
}

bool sqf_place_covers(const sqf_place *outer, const sqf_place *inner) {
    if (!outer->storage || outer->storage != inner->storage)
        return false;
    if (outer->storage != &sqf_local_storage)
        return spelling_covers(outer->path, inner->path);
    if (!S_ISDIR(outer->local.st_mode))
        return !sqf_place_is_other_file(outer, inner->local.st_dev, inner->local.st_ino);
    char real_outer[PATH_MAX], real_inner[PATH_MAX];
    return realpath(outer->path, real_outer) && realpath(inner->path, real_inner) &&
           spelling_covers(real_outer, real_inner);
}

seqfile_status sqf_path_covers(const char *outer, const char *inner, bool *covers,
                               seqfile_error *error) {
    sqf_place outer_place, inner_place;
    SQF_TRY(sqf_place_find(&outer_place, outer, error));
    SQF_TRY(sqf_place_find(&inner_place, inner, error));
    *covers = sqf_place_covers(&outer_place, &inner_place);
    return SEQFILE_OK;
}
