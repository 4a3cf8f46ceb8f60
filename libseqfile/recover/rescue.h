/* Saving the intact records of some files to one output, or to one for each pair of classes. */
#ifndef SQF_RECOVER_RESCUE_H
#define SQF_RECOVER_RESCUE_H

#include <seqfile/recover.h>

typedef struct sqf_rescue {
    const seqfile_dataset *inputs;
    size_t first; /* the files to read, at least one */
    size_t end;
    const char *path;
    const char *shown; /* optional: what `on_output` is told in place of a hidden path */
    const seqfile_header *if_empty; /* optional: with it, to save nothing is no failure */
} sqf_rescue;

/* Adds to `verdict`. */
SEQFILE_MUST_CHECK seqfile_status sqf_rescue_records(const sqf_rescue *job,
                                                     const seqfile_recover_options *options,
                                                     seqfile_verdict *verdict,
                                                     seqfile_error *error);

#endif
