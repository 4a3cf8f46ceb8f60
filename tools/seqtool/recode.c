#include "recode.h"

#include "inputs.h"
#include "outputs.h"
#include "streams.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the local files among `inputs` deny to group and others. */
static mode_t denied_permissions(file_range inputs) {
    mode_t denied = 0;
    for (size_t i = inputs.first; i < inputs.end; i++) {
        struct stat info;
        if (stat(seqfile_dataset_file(inputs.files, i)->path, &info) != 0 || !S_ISREG(info.st_mode))
            continue;
        denied |= ~info.st_mode & (S_IRWXG | S_IRWXO);
        /* The members of our own group are "others" to that file. */
        if (info.st_gid != getegid())
            denied |= (~info.st_mode & S_IRWXO) << 3;
    }
    return denied;
}

static seqfile_status recode_to(const recoding *way, file_range inputs, const char *output,
                                seqfile_error *error) {
    TRY(seqfile_dataset_check_output(inputs.files, output, error));
    /* A private file stays private, as with gzip. */
    mode_t usual = umask(0777);
    umask(usual | denied_permissions(inputs));
    seqfile_sink *sink;
    seqfile_status status = seqfile_sink_open(&sink, output, output_flags(), error);
    if (status == SEQFILE_OK)
        status = way->write_output(inputs, sink, error);
    umask(usual);
    return status;
}

static seqfile_status recode_beside(const recoding *way, const seqfile_dataset *files, size_t index,
                                    seqfile_buffer *path, seqfile_error *error) {
    file_range input = {files, index, index + 1};
    const char *name = seqfile_dataset_file(files, index)->path;
    if (is_stdio(name))
        return recode_to(way, input, STDOUT_URL, error);
    path->size = 0;
    TRY(way->name_output(name, path, error));
    TRY(seqfile_buffer_append(path, "", 1, error));
    return recode_to(way, input, (const char *)path->data, error);
}

static seqfile_status recode_each(const recoding *way, const seqfile_dataset *files,
                                  seqfile_error *error) {
    seqfile_buffer path = {0};
    seqfile_status status = SEQFILE_OK;
    for (size_t i = 0; status == SEQFILE_OK && i < seqfile_dataset_count(files); i++) {
        status = recode_beside(way, files, i, &path, error);
        if (status != SEQFILE_OK && error->system_error != EPIPE)
            status = report_and_carry_on(NULL, error);
    }
    seqfile_buffer_free(&path);
    return status;
}

static seqfile_status recode_all(const recoding *way, const seqfile_dataset *files,
                                 seqfile_error *error) {
    TRY(check_flatten(files, error));
    return recode_to(way, (file_range){files, 0, seqfile_dataset_count(files)}, output_path(),
                     error);
}

seqfile_status recode(const recoding *way, size_t count, char **operands, seqfile_error *error) {
    bool joined = output_path() && required_output_path();
    seqfile_dataset *files;
    TRY(list_inputs(&files, count, operands, joined ? 0 : INPUTS_CARRY_ON, error));
    unwind_on_signals();
    seqfile_status status = joined ? recode_all(way, files, error) : recode_each(way, files, error);
    seqfile_dataset_free(files);
    return status;
}
