#include "inputs.h"
#include "range_options.h"
#include "reading.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct counting {
    seqfile_dataset *inputs;
    uint64_t total;
} counting;

static seqfile_status count_file(void *context, const seqfile_task *task, seqfile_error *error) {
    const counting *job = context;
    reading file;
    seqfile_line_totals totals = {0};
    seqfile_status status = open_task(&file, job->inputs, task, false, error);
    if (status == SEQFILE_OK && file.records)
        status = seqfile_reader_count(file.records, &totals.lines, error);
    if (status == SEQFILE_OK && file.lines)
        status = seqfile_lines_count(file.lines, &totals, error);
    close_reading(&file);
    TRY(task->emit(task->emit_context, seqfile_view_of(&totals.lines, sizeof totals.lines), error));
    return status;
}

static seqfile_status add_counts(void *context, seqfile_view counts, seqfile_error *error) {
    (void)error;
    counting *job = context;
    for (size_t at = 0; at < counts.size; at += sizeof(uint64_t)) {
        uint64_t count;
        memcpy(&count, counts.data + at, sizeof count);
        job->total += count;
    }
    return SEQFILE_OK;
}

static seqfile_status run(size_t count, char **operands, seqfile_error *error) {
    counting job = {0};
    TRY(list_inputs(&job.inputs, count, operands, INPUTS_CARRY_ON, error));
    seqfile_file_steps steps = {count_file, add_counts, report_and_carry_on, &job};
    seqfile_status status = check_range(job.inputs, error);
    if (status == SEQFILE_OK)
        status = seqfile_dataset_run(job.inputs, thread_count(), &steps, error);
    seqfile_dataset_free(job.inputs);
    TRY(status);
    progress_stop();
    /* A script must not take the count of a damaged input for the whole. */
    if (!reported_error())
        printf("%" PRIu64 "\n", job.total);
    else if (job.total)
        report_note("%" PRIu64 " records were counted, but after the errors above that is not all",
                    job.total);
    return SEQFILE_OK;
}

const command count_command = {
    .name = "count",
    .group = GROUP_RECORDS,
    .operands = "INPUT...",
    .summary = "print the number of records or lines",
    .details = "Prints how many records the inputs hold in all; of a text file, how many lines.\n"
               "It skips the keys and values, so it is fast and notices a cut file, but only\n"
               "'seqtool verify' checks all checksums. On an error it prints no total.\n",
    .examples = "seqtool count events.seq\n"
                "seqtool count --range 0:128M events.seq\n",
    .options = {range_options, input_options, report_options},
    .min_operands = 1,
    .run = run,
};
