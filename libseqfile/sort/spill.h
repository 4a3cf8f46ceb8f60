/* A temporary file of sorted runs. It never has a name, so it cannot outlive the process. */
#ifndef SQF_SORT_SPILL_H
#define SQF_SORT_SPILL_H

#include "sort/sorted_run.h"

/*
 * Starts as zeros but for `settings`; the file is made on first use. One thread at a time writes,
 * while others may read the runs that are ended.
 */
typedef struct sqf_spill {
    const sqf_sort_settings *settings;
    bool is_open;
    int fd;
    uint64_t size;
    uint64_t run_start;
    size_t largest_frame; /* of the run being written */
} sqf_spill;

/* Adds whole items to the run being written. */
SEQFILE_MUST_CHECK seqfile_status sqf_spill_write(sqf_spill *spill, sqf_frame_scratch *scratch,
                                                  seqfile_view items, seqfile_error *error);

/* Gives what was written since the last call, as a run to be freed before the spill is closed. */
SEQFILE_MUST_CHECK seqfile_status sqf_spill_end_run(sqf_spill *spill, sqf_sorted_run **run,
                                                    seqfile_error *error);

void sqf_spill_close(sqf_spill *spill);

#endif
