/* Checking that keys are in order, and that their order is known at all. */
#ifndef SQF_SORT_KEY_SEQUENCE_H
#define SQF_SORT_KEY_SEQUENCE_H

#include <seqfile/header.h>

#include "writable/order.h"

/* Starts as zeros but for `order`. SEQFILE_TYPE_NULL lets any keys pass. */
typedef struct sqf_key_sequence {
    seqfile_type order;
    bool started;
    seqfile_buffer last;
} sqf_key_sequence;

/* Fails with SEQFILE_ERROR_CORRUPT at the first key that is smaller than the one before it. */
SEQFILE_MUST_CHECK seqfile_status sqf_key_sequence_check(sqf_key_sequence *keys,
                                                         const seqfile_batch *batch,
                                                         seqfile_error *error);

static inline void sqf_key_sequence_free(sqf_key_sequence *keys) {
    seqfile_buffer_free(&keys->last);
}

/* Fails unless a MapFile can have keys of this class. */
SEQFILE_MUST_CHECK seqfile_status sqf_check_map_key(const char *class_name, seqfile_error *error);

#endif
