/* Merging sorted runs into one order. */
#ifndef SQF_SORT_MERGER_H
#define SQF_SORT_MERGER_H

#include "sort/sorted_run.h"

/*
 * Gives `consumer` the records of all runs in `list`; of equal keys, those of an earlier run come
 * first. If the runs need more than `memory`, some are first merged into spill files. Frees the
 * list and its runs.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_merge_runs(seqfile_buffer *list,
                                                 const sqf_sort_settings *settings, uint64_t memory,
                                                 sqf_consumer consumer, seqfile_error *error);

#endif
