#include "sort/key_sequence.h"

seqfile_status sqf_key_sequence_check(sqf_key_sequence *keys, const seqfile_batch *batch,
                                      seqfile_error *error) {
    if (keys->order == SEQFILE_TYPE_NULL)
        return SEQFILE_OK;
    seqfile_view last = keys->started ? sqf_buffer_view(&keys->last) : batch->records[0].key;
    for (size_t i = 0; i < batch->count; last = batch->records[i++].key) {
        if (sqf_key_compare(keys->order, last, batch->records[i].key) > 0) {
            seqfile_error_set(error, SEQFILE_ERROR_CORRUPT,
                              "not sorted: the key is smaller than the one before it");
            return seqfile_batch_locate(batch, i, error);
        }
    }
    keys->started = true;
    keys->last.size = 0;
    return sqf_append(&keys->last, last.data, last.size, error);
}

seqfile_status sqf_check_map_key(const char *class_name, seqfile_error *error) {
    if (sqf_type_has_order(seqfile_type_of_class(class_name)))
        return SEQFILE_OK;
    return SQF_FAIL(error, SEQFILE_ERROR_UNSUPPORTED,
                    "a MapFile needs the order of its keys, and that of %s is not known",
                    class_name);
}
