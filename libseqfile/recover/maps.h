/* Recovering a MapFile, or a job's folder of them, as the same again. */
#ifndef SQF_RECOVER_MAPS_H
#define SQF_RECOVER_MAPS_H

#include <seqfile/recover.h>

/* Whether the files are those of one such folder. */
bool sqf_are_maps(const seqfile_dataset *inputs);

SEQFILE_MUST_CHECK seqfile_status sqf_recover_maps(const seqfile_dataset *inputs, const char *path,
                                                   const seqfile_recover_options *options,
                                                   seqfile_verdict *verdict, seqfile_error *error);

#endif
