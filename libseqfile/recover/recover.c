/* What a recovery writes: one SequenceFile, or MapFiles again. */
#include <seqfile/folder.h>
#include <seqfile/map.h>

#include "base/options.h"
#include "container/sink_flags.h"
#include "recover/rescue.h"
#include "storage/path.h"

#include <stdlib.h>

#define DATA "data"

typedef struct map_recovery {
    const seqfile_dataset *inputs;
    const char *path;
    seqfile_recover_options options;
    seqfile_writer_options writing;
    seqfile_verdict *verdict;
} map_recovery;

static size_t folder_length(const seqfile_file *file) {
    return (size_t)(file->below_folder - file->path);
}

/* A folder that holds only "data" is a MapFile, whether or not its index is still there. */
static bool are_maps(const seqfile_dataset *inputs) {
    size_t count = seqfile_dataset_count(inputs);
    const seqfile_file *first = seqfile_dataset_file(inputs, 0);
    for (size_t i = 0; i < count; i++) {
        const seqfile_file *file = seqfile_dataset_file(inputs, i);
        if (!file->below_folder || folder_length(file) != folder_length(first) ||
            strncmp(file->path, first->path, folder_length(first)) != 0)
            return false;
        const char *slash = strchr(file->below_folder, '/');
        if (slash ? strcmp(slash + 1, DATA) != 0
                  : count > 1 || strcmp(file->below_folder, DATA) != 0)
            return false;
    }
    return true;
}

static seqfile_status fill_map(const map_recovery *self, size_t index, const char *shown,
                               seqfile_folder *map, seqfile_error *error) {
    sqf_rescue data = {.inputs = self->inputs, .first = index, .end = index + 1, .shown = shown};
    const char *index_path;
    SQF_TRY(seqfile_folder_entry(map, DATA, &data.path, error));
    SQF_TRY(seqfile_folder_entry(map, "index", &index_path, error));
    SQF_TRY(sqf_rescue_records(&data, &self->options, self->verdict, error));
    seqfile_status status = seqfile_map_rebuild_index(data.path, index_path, &self->writing, error);
    if (status != SEQFILE_ERROR_CORRUPT)
        return status;
    /* A key that was changed unnoticed must not cost all the records. */
    seqfile_error_set(error, status,
                      "keys are out of order, so what was saved of it has no index; "
                      "'seqtool sort --map' can make a MapFile of that");
    seqfile_error_locate(error, seqfile_dataset_file(self->inputs, index)->path, SEQFILE_UNKNOWN);
    return self->options.on_skip ? self->options.on_skip(self->options.context, error) : status;
}

static seqfile_status fill_part(const map_recovery *self, size_t index, const char *shown,
                                seqfile_folder *job, seqfile_error *error) {
    const char *path;
    seqfile_folder *part;
    SQF_TRY(seqfile_folder_entry(job, sqf_path_name(shown), &path, error));
    SQF_TRY(seqfile_folder_open(&part, path, sqf_sink_flags(&self->writing), error));
    seqfile_status status = fill_map(self, index, shown, part, error);
    if (status == SEQFILE_OK)
        status = seqfile_folder_finish(part, error);
    seqfile_folder_free(part);
    return status;
}

static seqfile_status fill_parts(const map_recovery *self, seqfile_folder *job,
                                 seqfile_error *error) {
    for (size_t i = 0; i < seqfile_dataset_count(self->inputs); i++) {
        char *shown;
        SQF_TRY(sqf_path_join(&shown, self->path,
                              seqfile_dataset_file(self->inputs, i)->below_folder, error));
        *strrchr(shown, '/') = '\0';
        seqfile_status status = fill_part(self, i, shown, job, error);
        free(shown);
        SQF_TRY(status);
    }
    return SEQFILE_OK;
}

static seqfile_status recover_maps(map_recovery *self, seqfile_error *error) {
    if (self->options.writing)
        self->writing = *self->options.writing;
    if (!self->writing.block_size)
        self->writing.block_size = SEQFILE_MAP_BLOCK_SIZE;
    self->options.writing = &self->writing;
    bool has_parts = strchr(seqfile_dataset_file(self->inputs, 0)->below_folder, '/');
    unsigned flags = sqf_sink_flags(&self->writing) | (has_parts ? SEQFILE_FOLDER_SUCCESS : 0U);
    seqfile_folder *folder;
    SQF_TRY(seqfile_folder_open(&folder, self->path, flags, error));
    seqfile_status status =
        has_parts ? fill_parts(self, folder, error) : fill_map(self, 0, self->path, folder, error);
    if (status == SEQFILE_OK)
        status = seqfile_folder_finish(folder, error);
    seqfile_folder_free(folder);
    return status;
}

seqfile_status seqfile_recover_sized(const seqfile_dataset *inputs, const char *output_path,
                                     const seqfile_recover_options *options, size_t options_size,
                                     seqfile_verdict *verdict, seqfile_error *error) {
    *verdict = (seqfile_verdict){0};
    seqfile_recover_options given;
    sqf_options_copy(&given, sizeof given, options, options_size);
    size_t count = seqfile_dataset_count(inputs);
    if (count == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_ARGUMENT, "there is no file to recover");
    SQF_TRY(seqfile_dataset_check_output(inputs, output_path, error));
    if (!given.no_maps && are_maps(inputs))
        return recover_maps(
            &(map_recovery){
                .inputs = inputs, .path = output_path, .options = given, .verdict = verdict},
            error);
    if (!given.flatten)
        SQF_TRY(seqfile_dataset_check_one_partition(inputs, error));
    return sqf_rescue_records(&(sqf_rescue){.inputs = inputs, .end = count, .path = output_path},
                              &given, verdict, error);
}
