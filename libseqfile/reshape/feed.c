#include "reshape/feed.h"

#include "base/options.h"
#include "container/check.h"
#include "container/header.h"
#include "sort/key_sequence.h"
#include "sort/merger.h"

#include <stdlib.h>

/* What an open input of a merge holds: a block as stored and as decoded, and two frames. */
#define INPUT_MEMORY (4 * SQF_MIB)
#define MAX_OPEN_INPUTS 200
/*
 * The items of a file that is read ahead of its turn wait beside the sorter's memory. One that
 * gives more has enough blocks for all threads, and is better read in its turn.
 */
#define ITEMS_AHEAD (2 * SQF_MIB)

static bool is_left_out(const sqf_feed *self, const seqfile_file *file) {
    seqfile_split ignored;
    return self->choose_split && !self->choose_split(self->files, file, &ignored);
}

static seqfile_status open_reader(const sqf_feed *self, const seqfile_file *file, unsigned threads,
                                  seqfile_reader **reader, seqfile_error *error) {
    seqfile_reader_options options = self->reading;
    seqfile_split split;
    options.threads = threads;
    if (self->choose_split && self->choose_split(self->files, file, &split))
        options.split = &split;
    return seqfile_reader_open(reader, file->path, &options, error);
}

seqfile_status sqf_feed_open(sqf_feed *feed, seqfile_error *error) {
    if (seqfile_dataset_count(feed->files) == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_NOT_FOUND,
                        "there are no input files; names that start with _ or . do not count");
    SQF_TRY(open_reader(feed, seqfile_dataset_file(feed->files, 0), feed->reading.threads,
                        &feed->first, error));
    feed->header = seqfile_reader_header(feed->first);
    return SEQFILE_OK;
}

void sqf_feed_close(sqf_feed *feed) {
    seqfile_reader_free(feed->first);
}

static seqfile_status check_class(const sqf_feed *self, const char *role, const char *found,
                                  const char *expected, seqfile_error *error) {
    if (sqf_same_class(found, expected))
        return SEQFILE_OK;
    char shown[sizeof error->path];
    const char *first = seqfile_dataset_file(self->files, 0)->path;
    return SQF_FAIL(error, SEQFILE_ERROR_ARGUMENT, "its %s class is %s, but that of %s is %s", role,
                    found, seqfile_path_mask(shown, sizeof shown, first), expected);
}

static void close_input(const sqf_feed *self, seqfile_reader *reader) {
    if (reader != self->first)
        seqfile_reader_free(reader);
}

static seqfile_status open_input(const sqf_feed *self, const seqfile_file *file, unsigned threads,
                                 seqfile_reader **reader, seqfile_error *error) {
    /* Unless it is a pipe, even the first is opened anew, so that its buffers go when it ends. */
    *reader = self->first;
    if (file == seqfile_dataset_file(self->files, 0) && file->size == SEQFILE_UNKNOWN)
        return SEQFILE_OK;
    SQF_TRY(open_reader(self, file, threads, reader, error));
    const seqfile_header *header = seqfile_reader_header(*reader);
    seqfile_status status =
        check_class(self, "key", header->key_class, self->header->key_class, error);
    if (status == SEQFILE_OK)
        status = check_class(self, "value", header->value_class, self->header->value_class, error);
    if (status == SEQFILE_OK && self->metadata)
        status = sqf_joint_metadata_check(self->metadata, header, error);
    if (status != SEQFILE_OK) {
        seqfile_reader_free(*reader);
        *reader = NULL;
    }
    return sqf_located(status, error, file->path, SEQFILE_UNKNOWN);
}

/* A file that fails ahead of its turn is run again in order. */
static seqfile_status wait_for_turn(seqfile_error *error) {
    return SQF_FAIL(error, SEQFILE_ERROR_UNSUPPORTED, "not its turn");
}

typedef struct gathering {
    const sqf_feed *feed;
    sqf_joint_metadata *joint;
    sqf_joint_metadata first; /* stays as it is, so that the workers can look at it */
} gathering;

static seqfile_status add_metadata(sqf_joint_metadata *joint, const seqfile_header *header,
                                   const seqfile_file *file, seqfile_error *error) {
    return sqf_located(
        sqf_joint_metadata_add(joint, header->metadata, header->metadata_count, file->path, error),
        error, file->path, SEQFILE_UNKNOWN);
}

static seqfile_status gather_from_file(void *context, const seqfile_task *task,
                                       seqfile_error *error) {
    const gathering *self = context;
    const seqfile_file *file = task->file;
    if (file == seqfile_dataset_file(self->feed->files, 0) || file->size == SEQFILE_UNKNOWN ||
        is_left_out(self->feed, file))
        return SEQFILE_OK;
    seqfile_reader *reader;
    SQF_TRY(open_input(self->feed, file, 1, &reader, error));
    const seqfile_header *header = seqfile_reader_header(reader);
    seqfile_status status = task->in_order ? add_metadata(self->joint, header, file, error)
                                           : sqf_joint_metadata_check(&self->first, header, error);
    close_input(self->feed, reader);
    return status;
}

seqfile_status sqf_feed_gather_metadata(sqf_feed *feed, sqf_joint_metadata *joint,
                                        seqfile_error *error) {
    const seqfile_file *first = seqfile_dataset_file(feed->files, 0);
    SQF_TRY(add_metadata(joint, feed->header, first, error));
    gathering self = {.feed = feed, .joint = joint};
    seqfile_file_steps steps = {.process = gather_from_file, .context = &self};
    seqfile_status status = add_metadata(&self.first, feed->header, first, error);
    if (status == SEQFILE_OK)
        status = seqfile_dataset_run(feed->files, feed->reading.threads, &steps, error);
    sqf_joint_metadata_free(&self.first);
    feed->metadata = joint;
    return status;
}

typedef struct itemizing {
    uint32_t parts;
    seqfile_limits limits;
} itemizing;

static itemizing itemizing_for(const sqf_feed *feed, uint32_t parts) {
    return (itemizing){parts, sqf_limits_resolve(feed->reading.limits)};
}

/* A `transform` step, whose context is an `itemizing`. */
static seqfile_status make_items(void *context, const seqfile_batch *batch, seqfile_buffer *output,
                                 seqfile_error *error) {
    const itemizing *self = context;
    const seqfile_header *header = batch->header;
    for (size_t i = 0; i < batch->count; i++) {
        const seqfile_record *record = &batch->records[i];
        if (sqf_check_record(header, record, &self->limits, error) != SEQFILE_OK)
            return seqfile_batch_locate(batch, i, error);
        uint32_t part = sqf_key_part(header->key_type, record->key, self->parts);
        SQF_TRY(sqf_item_append(output, part, record, error));
    }
    return SEQFILE_OK;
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
    /* What may be copied as it is stored has to wait. */
    if (self->copy_to && self->reuse_from != SEQFILE_UNKNOWN) {
        const seqfile_header *from = seqfile_reader_header(reader);
        const seqfile_header *to = seqfile_writer_header(self->copy_to);
        if (from->layout == to->layout && from->codec == to->codec) {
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
    if (is_left_out(self->feed, task->file))
        return SEQFILE_OK;
    seqfile_reader *reader;
    SQF_TRY(open_input(self->feed, task->file, task->threads, &reader, error));
    seqfile_status status = read_input(self, task, reader, error);
    close_input(self->feed, reader);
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
    itemizing how = itemizing_for(feed, parts);
    return run_pass(&(pass){.feed = feed,
                            .steps = {make_items, deliver, context},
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
    itemizing how = itemizing_for(feed, 1);
    sqf_consumer appender = {append_records, writer};
    return run_pass(&(pass){feed,
                            {make_items, sqf_items_consume, &appender},
                            &how,
                            writer,
                            reuse_from,
                            SEQFILE_UNKNOWN},
                    error);
}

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
    close_input(self->feed, self->reader);
    self->reader = NULL;
    self->ended = true;
    sqf_key_sequence_free(&self->keys);
}

static seqfile_status load_frame(sqf_sorted_run *run, sqf_frame_scratch *scratch,
                                 seqfile_buffer *items, seqfile_error *error) {
    (void)scratch;
    input_run *self = (input_run *)run;
    itemizing how = itemizing_for(self->feed, 1);
    while (!self->ended && items->size < self->frame_size) {
        if (!self->reader)
            SQF_TRY(open_input(self->feed, self->file, 1, &self->reader, error));
        seqfile_batch batch;
        seqfile_status status = seqfile_reader_next_batch(self->reader, &batch, error);
        if (status != SEQFILE_OK) {
            close_run(run);
            return status == SEQFILE_END ? SEQFILE_OK : status;
        }
        SQF_TRY(make_items(&how, &batch, items, error));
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
        if (!is_left_out(feed, runs[i].file))
            status = sqf_runs_add(&list, &runs[i].run, error);
    }
    if (status == SEQFILE_OK)
        status = sqf_merge_runs(&list, settings, settings->memory, consumer, error);
    sqf_runs_free(&list);
    free(runs);
    return status;
}
