#include "reshape/job_output.h"

#include "base/buffer.h"
#include "container/sink_flags.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

static const seqfile_codec *text_codec(const sqf_job_output *self) {
    return self->kind == SEQFILE_OUTPUT_TEXT && self->options.codec
               ? seqfile_codec_find(self->options.codec)
               : NULL;
}

static seqfile_status open_text(sqf_job_output *self, const char *path, seqfile_error *error) {
    const seqfile_codec *named = seqfile_codec_for_path(path), *codec = text_codec(self);
    if (named && named != codec)
        return sqf_located(SQF_FAIL(error, SEQFILE_ERROR_ARGUMENT,
                                    "Hadoop would read this as %s, but it is to be %s", named->name,
                                    codec ? codec->name : "plain text"),
                           error, path, SEQFILE_UNKNOWN);
    SQF_TRY(seqfile_sink_open(&self->text, path, sqf_sink_flags(&self->options), error));
    if (!self->options.codec)
        return SEQFILE_OK;
    seqfile_sink *sink = self->text;
    self->text = NULL;
    seqfile_stream_options stream = {.codec = self->options.codec,
                                     .level = self->options.level,
                                     .threads = self->options.threads};
    return seqfile_compressor_open(&self->compressor, sink, &stream, error);
}

static seqfile_status open_part(sqf_job_output *self, seqfile_error *error) {
    const char *path = self->path;
    if (self->folder) {
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "part-r-%05" PRIu32 "%s", self->part,
                 text_codec(self) ? text_codec(self)->extension : "");
        SQF_TRY(seqfile_folder_entry(self->folder, name, &path, error));
    }
    if (self->kind == SEQFILE_OUTPUT_MAP)
        return seqfile_map_writer_open(&self->map, path, &self->options, error);
    if (self->kind == SEQFILE_OUTPUT_TEXT)
        return open_text(self, path, error);
    return seqfile_writer_open(&self->writer, path, &self->options, error);
}

static void close_part(sqf_job_output *self) {
    seqfile_writer_free(self->writer);
    seqfile_map_writer_free(self->map);
    seqfile_sink_free(self->text);
    seqfile_compressor_free(self->compressor);
    self->compressor = NULL;
    self->writer = NULL;
    self->map = NULL;
    self->text = NULL;
}

static seqfile_status finish_part(sqf_job_output *self, seqfile_error *error) {
    SQF_TRY(self->map          ? seqfile_map_writer_finish(self->map, error)
            : self->text       ? seqfile_sink_finish(self->text, error)
            : self->compressor ? seqfile_compressor_finish(self->compressor, error)
                               : seqfile_writer_finish(self->writer, error));
    close_part(self);
    return SEQFILE_OK;
}

static seqfile_status turn_to_part(sqf_job_output *self, uint32_t part, seqfile_error *error) {
    while (self->part < part) {
        SQF_TRY(finish_part(self, error));
        self->part++;
        SQF_TRY(open_part(self, error));
    }
    return SEQFILE_OK;
}

seqfile_status sqf_job_output_open(sqf_job_output *output, seqfile_error *error) {
    if (output->kind == SEQFILE_OUTPUT_TEXT) {
        seqfile_format_options given =
            output->format ? *output->format : (seqfile_format_options){0};
        seqfile_format_options format = {.key_type = given.key_type,
                                         .value_type = given.value_type,
                                         .separator = given.separator,
                                         .omit_nulls = true,
                                         .limits = output->options.limits};
        SQF_TRY(seqfile_printer_create(&output->printer, output->header, NULL, &format, error));
    }
    if (output->parts)
        SQF_TRY(seqfile_folder_open(&output->folder, output->path,
                                    sqf_sink_flags(&output->options) | SEQFILE_FOLDER_SUCCESS,
                                    error));
    return open_part(output, error);
}

static seqfile_status print_batch(void *context, const seqfile_batch *batch, seqfile_buffer *lines,
                                  seqfile_error *error) {
    return seqfile_printer_print(((const sqf_job_output *)context)->printer, batch, lines, error);
}

static seqfile_status write_text(void *context, seqfile_view lines, seqfile_error *error) {
    const sqf_job_output *self = context;
    return self->text ? seqfile_sink_write(self->text, lines.data, lines.size, error)
                      : seqfile_compressor_write(self->compressor, lines.data, lines.size, error);
}

seqfile_steps sqf_job_output_text_steps(sqf_job_output *output) {
    return (seqfile_steps){print_batch, write_text, output};
}

seqfile_status sqf_job_output_take(void *output, uint32_t part, const seqfile_record *records,
                                   size_t count, seqfile_error *error) {
    sqf_job_output *self = output;
    SQF_TRY(turn_to_part(self, part, error));
    if (self->writer)
        return seqfile_writer_append_records(self->writer, records, count, error);
    if (self->printer) {
        seqfile_batch batch = {.records = records,
                               .count = count,
                               .header = self->header,
                               .path = self->path,
                               .offset = SEQFILE_UNKNOWN};
        self->lines.size = 0;
        SQF_TRY(print_batch(self, &batch, &self->lines, error));
        return write_text(self, sqf_buffer_view(&self->lines), error);
    }
    for (const seqfile_record *record = records; record < records + count; record++)
        SQF_TRY(sqf_located(seqfile_map_writer_append(
                                self->map, seqfile_serialized(record->key.data, record->key.size),
                                seqfile_serialized(record->value.data, record->value.size), error),
                            error, self->path, SEQFILE_UNKNOWN));
    return SEQFILE_OK;
}

seqfile_status sqf_job_output_finish(sqf_job_output *output, seqfile_error *error) {
    if (output->parts)
        SQF_TRY(turn_to_part(output, output->parts - 1, error));
    SQF_TRY(finish_part(output, error));
    return output->folder ? seqfile_folder_finish(output->folder, error) : SEQFILE_OK;
}

void sqf_job_output_close(sqf_job_output *output) {
    close_part(output);
    seqfile_folder_free(output->folder);
    seqfile_printer_free(output->printer);
    seqfile_buffer_free(&output->lines);
}
