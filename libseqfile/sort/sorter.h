/* A stable sort of any number of items within a given memory. */
#ifndef SQF_SORT_SORTER_H
#define SQF_SORT_SORTER_H

#include "sort/sorted_run.h"

/* After a failure it can only be freed. */
typedef struct sqf_sorter sqf_sorter;

/* `settings` must outlive the sorter. */
SEQFILE_MUST_CHECK seqfile_status sqf_sorter_create(sqf_sorter **sorter,
                                                    const sqf_sort_settings *settings,
                                                    seqfile_error *error);

/* Takes whole items. As a `deliver` step, its context is the sorter. */
SEQFILE_MUST_CHECK seqfile_status sqf_sorter_add(void *sorter, seqfile_view items,
                                                 seqfile_error *error);

SEQFILE_MUST_CHECK seqfile_status sqf_sorter_finish(sqf_sorter *sorter, sqf_consumer consumer,
                                                    seqfile_error *error);

/* Accepts NULL. */
void sqf_sorter_free(sqf_sorter *sorter);

#endif
