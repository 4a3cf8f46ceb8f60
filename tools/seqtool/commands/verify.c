#include "damage.h"
#include "inputs.h"
#include "outputs.h"
#include "report.h"
#include "streams.h"

#include <inttypes.h>
#include <stdatomic.h>

typedef struct verifying {
    seqfile_dataset *inputs;
    atomic_bool found_damage;
} verifying;

static void put_verdict(page *out, const seqfile_file *file, damage_list *damage,
                        const seqfile_verdict *verdict) {
    uint64_t ranges = verdict->damaged_ranges;
    if (json_wanted()) {
        page_format(out, "{\"path\":");
        page_path(out, file->path, true);
        page_format(out, ",\"ok\":%s,", ranges ? "false" : "true");
        page_damage(out, damage, verdict);
        page_format(out, "}\n");
        return;
    }
    page_damage(out, damage, verdict);
    page_path(out, file->path, false);
    if (ranges)
        page_format(out, ": DAMAGED in %" PRIu64 " range%s, %s in all; ", ranges, plural(ranges),
                    file->size == SEQFILE_UNKNOWN ? "an unknown size"
                                                  : human_size(verdict->damaged_bytes).text);
    page_format(out, "%s%" PRIu64 " %s%s%s", ranges ? "" : ": ok, ", verdict->records,
                ranges ? "intact " : "", verdict->in_lines ? "line" : "record",
                plural(verdict->records));
    if (verdict->blind_spot)
        page_format(out, " (%s)", verdict->blind_spot);
    page_format(out, "\n");
}

/* A script that looks for "ok":false must find the files that could not be verified at all. */
static seqfile_status emit_failure(const seqfile_task *task, seqfile_error *error) {
    page out = {0};
    page_format(&out, "{\"path\":");
    page_path(&out, task->file->path, true);
    page_format(&out, ",\"ok\":false,\"error\":");
    page_json_string(&out, error->cause);
    page_format(&out, "}\n");
    return page_emit(&out, task, error);
}

static seqfile_status verify_file(void *context, const seqfile_task *task, seqfile_error *error) {
    verifying *job = context;
    damage_list damage = {0};
    seqfile_reader_options options = reader_options();
    options.threads = task->threads;
    options.on_damage = list_damage;
    options.damage_context = &damage;
    seqfile_verdict verdict;
    seqfile_status status = seqfile_verify(job->inputs, task->file, &options, &verdict, error);
    if (status != SEQFILE_OK) {
        page_free(&damage.text);
        TRY(json_wanted() ? emit_failure(task, error) : SEQFILE_OK);
        return status;
    }
    if (verdict.damaged_ranges)
        job->found_damage = true;
    page out = {0};
    put_verdict(&out, task->file, &damage, &verdict);
    return page_emit(&out, task, error);
}

static seqfile_status run(size_t count, char **operands, seqfile_error *error) {
    verifying job = {0};
    TRY(list_inputs(&job.inputs, count, operands, INPUTS_CARRY_ON | SEQFILE_DATASET_INDEXES,
                    error));
    seqfile_file_steps steps = {verify_file, print_report, report_and_carry_on, &job};
    seqfile_status status = seqfile_dataset_run(job.inputs, thread_count(), &steps, error);
    seqfile_dataset_free(job.inputs);
    if (status == SEQFILE_OK && job.found_damage)
        return seqfile_error_set(error, SEQFILE_ERROR_CORRUPT,
                                 "found damage; 'seqtool recover' saves a SequenceFile's intact "
                                 "records");
    return status;
}

const command verify_command = {
    .name = "verify",
    .group = GROUP_DAMAGE,
    .operands = "INPUT...",
    .summary = "decode everything, and list every damaged range",
    .details = "Decodes SequenceFiles, MapFile indexes and compressed files in full, and checks\n"
               "markers, lengths, counts, checksums and the values of known types. It lists\n"
               "each damaged range, and says what damage the file's codec cannot show. The exit\n"
               "status is 1 if there is any damage.\n",
    .examples = "seqtool verify warehouse/events/\n"
                "seqtool verify --json events.seq | jq .damage\n",
    .options = {json_options, input_options, report_options},
    .min_operands = 1,
    .run = run,
};
