/* Reading sorted inputs side by side. */
#include "reshape/feed.h"
#include "sort/key_sequence.h"
#include "sort/merger.h"

#include <stdlib.h>

/* What an open input of a merge holds: a block as stored and as decoded, and two frames. */
#define INPUT_MEMORY (4 * SQF_MIB)
#define MAX_OPEN_INPUTS 200

/* A file that is open only from its first frame to its last. */
typedef struct input_run {
    sqf_sorted_run run;
    const sqf_feed *feed;
    const seqfile_file *file;
    seqfile_reader *reader;
    bool ended;
    size_t frame_size;
    sqf_key_sequence keys;
} input_run;

static void close_run(sqf_sorted_run *run) {
    input_run *self = (input_run *)run;
    sqf_feed_close_input(self->feed, self->reader);
    self->reader = NULL;
    self->ended = true;
    sqf_key_sequence_free(&self->keys);
}

static seqfile_status load_frame(sqf_sorted_run *run, sqf_frame_scratch *scratch,
                                 seqfile_buffer *items, seqfile_error *error) {
    (void)scratch;
    input_run *self = (input_run *)run;
    sqf_itemizing how = sqf_feed_itemizing(self->feed, 1);
    while (!self->ended && items->size < self->frame_size) {
        if (!self->reader)
            SQF_TRY(sqf_feed_open_input(self->feed, self->file, 1, &self->reader, error));
        seqfile_batch batch;
        seqfile_status status = seqfile_reader_next_batch(self->reader, &batch, error);
        if (status != SEQFILE_OK) {
            close_run(run);
            return status == SEQFILE_END ? SEQFILE_OK : status;
        }
        SQF_TRY(sqf_feed_make_items(&how, &batch, items, error));
        SQF_TRY(sqf_key_sequence_check(&self->keys, &batch, error));
    }
    return SEQFILE_OK;
}

seqfile_status sqf_feed_merge(const sqf_feed *feed, const sqf_sort_settings *settings,
                              sqf_consumer consumer, seqfile_error *error) {
    size_t count = seqfile_dataset_count(feed->files);
    input_run *runs = calloc(count, sizeof *runs);
    if (!runs)
        return sqf_fail_memory(error);
    seqfile_buffer list = {0};
    seqfile_status status = SEQFILE_OK;
    for (size_t i = 0; status == SEQFILE_OK && i < count; i++) {
        uint64_t memory = sqf_max(INPUT_MEMORY, settings->memory / MAX_OPEN_INPUTS);
        runs[i] = (input_run){.run = {load_frame, close_run, memory},
                              .feed = feed,
                              .file = seqfile_dataset_file(feed->files, i),
                              .frame_size = sqf_frame_size(settings),
                              .keys.order = settings->order};
        if (!sqf_feed_leaves_out(feed, runs[i].file))
            status = sqf_runs_add(&list, &runs[i].run, error);
    }
    if (status == SEQFILE_OK)
        status = sqf_merge_runs(&list, settings, settings->memory, consumer, error);
    sqf_runs_free(&list);
    free(runs);
    return status;
}
