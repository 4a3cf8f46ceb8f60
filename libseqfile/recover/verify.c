#include "base/options.h"
#include "recover/inspect.h"
#include "storage/source.h"

static seqfile_status verify_text(sqf_inspection *inspection, seqfile_source *source,
                                  const seqfile_codec *codec, seqfile_error *error) {
    const seqfile_reader_options *options = &inspection->options;
    inspection->verdict->blind_spot =
        !codec                ? "plain text has no checksums, so neither changes nor cuts can show"
        : !codec->checksummed ? "this codec has no checksums, so changed bytes may not show"
                              : NULL;
    seqfile_source_watch(source, options->progress);
    seqfile_lines_options reading = {.threads = options->threads, .limits = options->limits};
    seqfile_lines *lines;
    SQF_TRY(seqfile_lines_open(&lines, source, &reading, error));
    seqfile_line_totals totals;
    seqfile_status status = seqfile_lines_count(lines, &totals, error);
    /* A stream whose checksum fails is in doubt from its start. */
    inspection->verdict->records = sqf_failed(status) && error->offset == 0 ? 0 : totals.lines;
    seqfile_lines_free(lines);
    return status;
}

seqfile_status seqfile_verify_sized(const seqfile_dataset *dataset, const seqfile_file *file,
                                    const seqfile_reader_options *options, size_t options_size,
                                    seqfile_verdict *verdict, seqfile_error *error) {
    *verdict = (seqfile_verdict){0};
    sqf_inspection inspection = {.verdict = verdict};
    sqf_options_copy(&inspection.options, sizeof inspection.options, options, options_size);
    unsigned flags = inspection.options.ignore_crc ? SEQFILE_SOURCE_IGNORE_CRC : 0;
    seqfile_source *source;
    seqfile_input input;
    seqfile_status status = seqfile_dataset_open_file(dataset, file, flags, &source, &input, error);
    if (status != SEQFILE_OK)
        return sqf_inspection_end(&inspection, status, file->size, error);
    bool has_sidecar = sqf_source_is_checked(source);
    verdict->in_lines = input.kind != SEQFILE_INPUT_SEQUENCE_FILE;
    status =
        verdict->in_lines
            ? sqf_inspection_end(&inspection, verify_text(&inspection, source, input.codec, error),
                                 file->size, error)
            : sqf_inspect(&inspection, source, error);
    if (has_sidecar)
        verdict->blind_spot = NULL;
    return status;
}
