#include "sort/item.h"

seqfile_status sqf_items_consume(void *consumer, seqfile_view items, seqfile_error *error) {
    const sqf_consumer *next = consumer;
    seqfile_record batch[SQF_CONSUMER_BATCH];
    while (items.size) {
        const uint8_t *item = items.data, *end = item + items.size;
        size_t count = 0;
        for (uint32_t part; item < end && count < SQF_CONSUMER_BATCH;)
            item = sqf_item_step(item, &part, &batch[count++]);
        SQF_TRY(next->take(next->context, 0, batch, count, error));
        sqf_view_skip(&items, (size_t)(item - items.data));
    }
    return SEQFILE_OK;
}
