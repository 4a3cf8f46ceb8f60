/* Reading the inputs one after another, with small ones read ahead on the workers. */
#include "reshape/feed.h"

/*
 * The items of a file that is read ahead of its turn wait beside the sorter's memory. One that
 * gives more has enough blocks for all threads, and is better read in its turn.
 */
#define ITEMS_AHEAD (2 * SQF_MIB)

/* A file that fails ahead of its turn is run again in order. */
static seqfile_status wait_for_turn(seqfile_error *error) {
    return SQF_FAIL(error, SEQFILE_ERROR_UNSUPPORTED, "not its turn");
}

/* One reading of all the files. */
typedef struct pass {
    const sqf_feed *feed;
    seqfile_steps steps; /* their context is that of `deliver` */
    void *transform_context;
    seqfile_writer *copy_to; /* optional: takes a file in place of the steps, when its turn comes */
    uint64_t reuse_from;
    uint64_t room_ahead; /* for the output of a file whose turn has not come */
} pass;

typedef struct file_scan {
    const pass *pass;
    const seqfile_task *task;
    uint64_t room; /* for output */
} file_scan;

static seqfile_status transform_batch(void *context, const seqfile_batch *batch,
                                      seqfile_buffer *output, seqfile_error *error) {
    const pass *self = ((const file_scan *)context)->pass;
    return self->steps.transform(self->transform_context, batch, output, error);
}

static seqfile_status emit_output(void *context, seqfile_view output, seqfile_error *error) {
    file_scan *scan = context;
    if (output.size >= scan->room)
        return wait_for_turn(error);
    scan->room -= output.size;
    return scan->task->emit(scan->task->emit_context, output, error);
}

static seqfile_status read_input(const pass *self, const seqfile_task *task, seqfile_reader *reader,
                                 seqfile_error *error) {
    if (self->copy_to && task->in_order)
        return seqfile_writer_copy(self->copy_to, reader, self->reuse_from, error);
    file_scan scan = {self, task, task->in_order ? SEQFILE_UNKNOWN : self->room_ahead};
    /* What may be kept whole has to wait, or the thread count would change the bytes. */
    if (self->copy_to && self->reuse_from != SEQFILE_UNKNOWN) {
        const seqfile_header *from = seqfile_reader_header(reader);
        const seqfile_header *to = seqfile_writer_header(self->copy_to);
        if (from->layout == to->layout &&
            (from->codec == to->codec || to->layout == SEQFILE_LAYOUT_BLOCK)) {
            if (to->layout != SEQFILE_LAYOUT_BLOCK || task->file->size > self->reuse_from / 4)
                return wait_for_turn(error);
            scan.room = self->reuse_from;
        }
    }
    return seqfile_reader_scan(reader, &(seqfile_steps){transform_batch, emit_output, &scan},
                               error);
}

static seqfile_status process_file(void *context, const seqfile_task *task, seqfile_error *error) {
    const pass *self = context;
    if (sqf_feed_leaves_out(self->feed, task->file))
        return SEQFILE_OK;
    seqfile_reader *reader;
    SQF_TRY(sqf_feed_open_input(self->feed, task->file, task->threads, &reader, error));
    seqfile_status status = read_input(self, task, reader, error);
    sqf_feed_close_input(self->feed, reader);
    return status;
}

static seqfile_status deliver_output(void *context, seqfile_view output, seqfile_error *error) {
    const pass *self = context;
    return self->steps.deliver(self->steps.context, output, error);
}

static seqfile_status run_pass(pass *self, seqfile_error *error) {
    seqfile_file_steps steps = {
        .process = process_file, .deliver = deliver_output, .context = self};
    return seqfile_dataset_run(self->feed->files, self->feed->reading.threads, &steps, error);
}

seqfile_status sqf_feed_scan(const sqf_feed *feed, const seqfile_steps *steps,
                             seqfile_error *error) {
    return run_pass(&(pass){.feed = feed,
                            .steps = *steps,
                            .transform_context = steps->context,
                            .room_ahead = SEQFILE_UNKNOWN},
                    error);
}

seqfile_status sqf_feed_items(const sqf_feed *feed, uint32_t parts, sqf_item_receiver deliver,
                              void *context, seqfile_error *error) {
    sqf_itemizing how = sqf_feed_itemizing(feed, parts);
    return run_pass(&(pass){.feed = feed,
                            .steps = {sqf_feed_make_items, deliver, context},
                            .transform_context = &how,
                            .room_ahead = ITEMS_AHEAD},
                    error);
}

static seqfile_status append_records(void *writer, uint32_t part, const seqfile_record *records,
                                     size_t count, seqfile_error *error) {
    (void)part;
    return seqfile_writer_append_records(writer, records, count, error);
}

seqfile_status sqf_feed_copy(const sqf_feed *feed, seqfile_writer *writer, uint64_t reuse_from,
                             seqfile_error *error) {
    sqf_itemizing how = sqf_feed_itemizing(feed, 1);
    sqf_consumer appender = {append_records, writer};
    return run_pass(&(pass){feed,
                            {sqf_feed_make_items, sqf_items_consume, &appender},
                            &how,
                            writer,
                            reuse_from,
                            SEQFILE_UNKNOWN},
                    error);
}
