/* Going through a SequenceFile that may be damaged: what verifying and recovering share. */
#ifndef SQF_RECOVER_INSPECT_H
#define SQF_RECOVER_INSPECT_H

#include <seqfile/recover.h>

/* Fill in the first four fields, and leave the rest at zero. */
typedef struct sqf_inspection {
    seqfile_reader_options options;
    seqfile_verdict *verdict; /* is added to */
    /* Optional: takes the intact records. It is also called with none, for each header. */
    seqfile_status (*keep)(void *context, const seqfile_header *header,
                           const seqfile_record *records, size_t count, seqfile_error *error);
    void *context;

    /* Held back, as the next damage may join on to it. */
    bool has_damage;
    seqfile_damage damage;
    seqfile_error cause;
} sqf_inspection;

/* Takes `source` over. A lost header is damage to the whole file, unless `like` stands in. */
SEQFILE_MUST_CHECK seqfile_status sqf_inspect(sqf_inspection *inspection, seqfile_source *source,
                                              seqfile_error *error);

/* A seqfile_damage_handler that joins neighbouring ranges before it passes them on. */
SEQFILE_MUST_CHECK seqfile_status sqf_inspection_add(void *inspection, const seqfile_damage *damage,
                                                     seqfile_error *error);

/*
 * Ends the inspection of a file of `size` bytes. If `status` is damage, all from its offset on is
 * reported as such; any other failure is passed on.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_inspection_end(sqf_inspection *inspection,
                                                     seqfile_status status, uint64_t size,
                                                     seqfile_error *error);

#endif
