#include "recover/inspect.h"

#include "container/check.h"
#include "container/decode.h"
#include "storage/source.h"

static seqfile_status report_damage(sqf_inspection *self, seqfile_error *error) {
    if (!self->has_damage)
        return SEQFILE_OK;
    self->has_damage = false;
    self->verdict->damaged_ranges++;
    if (self->damage.end != SEQFILE_UNKNOWN)
        self->verdict->damaged_bytes += self->damage.end - self->damage.start;
    if (!self->options.on_damage)
        return SEQFILE_OK;
    return self->options.on_damage(self->options.damage_context, &self->damage, error);
}

seqfile_status sqf_inspection_add(void *inspection, const seqfile_damage *damage,
                                  seqfile_error *error) {
    sqf_inspection *self = inspection;
    /* A range of no bytes marks where files were joined, and stays an entry of its own. */
    if (self->has_damage && damage->start <= self->damage.end && damage->start < damage->end &&
        self->damage.start < self->damage.end) {
        self->damage.end = sqf_max(self->damage.end, damage->end);
        return SEQFILE_OK;
    }
    seqfile_error cause = *damage->error;
    SQF_TRY(report_damage(self, error));
    self->has_damage = true;
    self->cause = cause;
    self->damage = (seqfile_damage){damage->start, damage->end, &self->cause};
    return SEQFILE_OK;
}

static seqfile_status keep(sqf_inspection *self, const seqfile_header *header,
                           const seqfile_record *records, size_t count, seqfile_error *error) {
    self->verdict->records += count;
    return self->keep ? self->keep(self->context, header, records, count, error) : SEQFILE_OK;
}

static seqfile_status inspect_batch(sqf_inspection *self, const seqfile_reader *reader,
                                    const seqfile_batch *batch, seqfile_error *error) {
    size_t start = 0;
    seqfile_status status;
    for (size_t bad = 0; sqf_is_damage(status = sqf_reader_check(reader, batch, &bad, error));
         start = ++bad) {
        seqfile_damage damage = {error->offset, sqf_reader_record_end(reader, batch, bad), error};
        SQF_TRY(sqf_inspection_add(self, &damage, error));
        SQF_TRY(keep(self, batch->header, batch->records + start, bad - start, error));
    }
    SQF_TRY(status);
    return keep(self, batch->header, batch->records + start, batch->count - start, error);
}

static const char *blind_spot_of(const seqfile_header *header) {
    if (header->layout == SEQFILE_LAYOUT_NONE)
        return "uncompressed records have no checksums, so changed bytes within them cannot show";
    if (header->codec && !header->codec->checksummed)
        return "this codec has no checksums, so changed bytes in keys and values may not show";
    if (header->layout == SEQFILE_LAYOUT_RECORD)
        return "the record layout has no checksums on keys, so changed bytes in them cannot show";
    return NULL;
}

static seqfile_status inspect_records(sqf_inspection *self, seqfile_reader *reader,
                                      const char *name, seqfile_error *error) {
    const seqfile_header *header = seqfile_reader_header(reader);
    sqf_reader_check_ahead(reader, true);
    if (header->codec_class)
        SQF_TRY(sqf_located(sqf_check_decodable(header, error), error, name, 0));
    SQF_TRY(keep(self, header, NULL, 0, error));
    for (seqfile_batch batch;;) {
        if (!self->verdict->blind_spot)
            self->verdict->blind_spot = blind_spot_of(header);
        SQF_TRY(seqfile_reader_next_batch(reader, &batch, error));
        SQF_TRY(inspect_batch(self, reader, &batch, error));
    }
}

seqfile_status sqf_inspection_end(sqf_inspection *inspection, seqfile_status status, uint64_t size,
                                  seqfile_error *error) {
    if (sqf_is_damage(status)) {
        uint64_t start = error->offset == SEQFILE_UNKNOWN ? 0 : error->offset;
        status = sqf_inspection_add(inspection,
                                    &(seqfile_damage){start, sqf_max(start, size), error}, error);
    }
    return sqf_failed(status) ? status : report_damage(inspection, error);
}

seqfile_status sqf_inspect(sqf_inspection *inspection, seqfile_source *source,
                           seqfile_error *error) {
    uint64_t size = seqfile_source_size(source);
    bool skips = sqf_source_is_seekable(source);
    seqfile_reader_options options = inspection->options;
    options.keys_only = false;
    options.on_damage = skips ? sqf_inspection_add : NULL;
    options.damage_context = inspection;
    seqfile_reader *reader;
    seqfile_status status = seqfile_reader_open_source(&reader, source, &options, error);
    if (status == SEQFILE_OK)
        status = inspect_records(inspection, reader, seqfile_source_name(source), error);
    /* A reader that skips damage fails only for other reasons, which may be the output's. */
    bool is_final = reader && skips && sqf_failed(status);
    seqfile_reader_free(reader);
    return is_final ? status : sqf_inspection_end(inspection, status, size, error);
}
