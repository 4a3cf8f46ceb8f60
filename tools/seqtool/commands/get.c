#include "format_options.h"
#include "inputs.h"
#include "outputs.h"
#include "report.h"
#include "streams.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define OUTPUT_SIZE (64 << 10)
#define SHOWN_KEY_SIZE 200

static bool closest, before, values_only;
static uint64_t following;

static const option get_options[] = {
    {"closest", 0, NULL, "if a key is absent, take the next larger one", parse_flag, &closest,
     NULL},
    {"before", 0, NULL, "if a key is absent, take the next smaller one", parse_flag, &before, NULL},
    {"records", 'n', "N", "print N records in key order, from each key or the next larger on",
     parse_count, &following, NULL},
    {"values", 0, NULL, "print only the values", parse_flag, &values_only, NULL},
    {0},
};

typedef struct lookup {
    const char *path;
    seqfile_map *map;
    seqfile_printer *printer;
    seqfile_buffer output;
} lookup;

static seqfile_status flush(lookup *self, seqfile_error *error) {
    seqfile_view output = seqfile_view_of(self->output.data, self->output.size);
    self->output.size = 0;
    return print_bytes(NULL, output, error);
}

static seqfile_status print(lookup *self, const seqfile_record *record, seqfile_error *error) {
    seqfile_batch batch = {.records = record,
                           .count = 1,
                           .header = seqfile_map_header(self->map),
                           .path = self->path,
                           .offset = SEQFILE_UNKNOWN};
    TRY(seqfile_printer_print(self->printer, &batch, &self->output, error));
    return self->output.size < OUTPUT_SIZE ? SEQFILE_OK : flush(self, error);
}

/* Returns SEQFILE_END if there is nothing to print. */
static seqfile_status print_matches(lookup *self, seqfile_view text, seqfile_error *error) {
    seqfile_value key;
    seqfile_record record;
    seqfile_status status = seqfile_map_parse_key(self->map, text, &key, error);
    if (status != SEQFILE_OK)
        return seqfile_error_wrap(error, "bad key");
    if (!following) {
        seqfile_match match = before    ? SEQFILE_MATCH_BEFORE
                              : closest ? SEQFILE_MATCH_AFTER
                                        : SEQFILE_MATCH_EXACT;
        TRY(seqfile_map_get(self->map, key, match, &record, error));
        return print(self, &record, error);
    }
    TRY(seqfile_map_seek(self->map, key, error));
    uint64_t count = 0;
    for (;
         count < following && (status = seqfile_map_next(self->map, &record, error)) == SEQFILE_OK;
         count++)
        TRY(print(self, &record, error));
    return status == SEQFILE_END && count ? SEQFILE_OK : status;
}

static seqfile_status look_up(lookup *self, seqfile_view text, seqfile_error *error) {
    seqfile_status status = print_matches(self, text, error);
    if (status != SEQFILE_END)
        return status;
    TRY(flush(self, error));
    seqfile_error_set(error, SEQFILE_ERROR_NOT_FOUND, "no record for the key '%.*s'",
                      text.size < SHOWN_KEY_SIZE ? (int)text.size : SHOWN_KEY_SIZE,
                      (const char *)text.data);
    seqfile_error_locate(error, self->path, SEQFILE_UNKNOWN);
    return report_and_carry_on(NULL, error);
}

static seqfile_status look_up_lines(lookup *self, seqfile_lines *lines, seqfile_error *error) {
    seqfile_line line;
    bool may_pause = lseek(STDIN_FILENO, 0, SEEK_CUR) < 0;
    for (uint64_t number = 1;; number++) {
        /* Whoever sends keys one by one is waiting for the answers. */
        if (self->output.size && may_pause &&
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0)
            TRY(flush(self, error));
        TRY(seqfile_lines_next(lines, &line, error));
        if (line.text.size == 0 || look_up(self, line.text, error) == SEQFILE_OK)
            continue;
        if (!error->path[0])
            seqfile_error_wrap(error, "line %" PRIu64, number);
        return seqfile_error_locate(error, "standard input", SEQFILE_UNKNOWN);
    }
}

static seqfile_status look_up_standard_input(lookup *self, seqfile_error *error) {
    seqfile_source *source;
    seqfile_lines *lines;
    TRY(open_source(&source, STDIN_URL, error));
    TRY(seqfile_lines_open(&lines, source, &(seqfile_lines_options){.limits = input_limits()},
                           error));
    seqfile_status status = look_up_lines(self, lines, error);
    seqfile_lines_free(lines);
    return status == SEQFILE_END ? SEQFILE_OK : status;
}

static seqfile_status look_up_keys(lookup *self, size_t count, char **keys, seqfile_error *error) {
    seqfile_format_options format = format_options_given();
    format.values_only = values_only;
    format.escape_controls = stdout_is_terminal();
    if (format.format == SEQFILE_FORMAT_RAW)
        TRY(check_binary_stdout(false, error));
    seqfile_map_options options = {.ignore_crc = reader_options().ignore_crc,
                                   .limits = input_limits()};
    TRY(seqfile_map_open(&self->map, self->path, &options, error));
    TRY(seqfile_printer_create(&self->printer, seqfile_map_header(self->map), NULL, &format,
                               error));
    if (count == 0 || (count == 1 && strcmp(keys[0], "-") == 0))
        return look_up_standard_input(self, error);
    for (size_t i = 0; i < count; i++)
        TRY(look_up(self, seqfile_view_of(keys[i], strlen(keys[i])), error));
    return SEQFILE_OK;
}

static seqfile_status run(size_t count, char **operands, seqfile_error *error) {
    if (before && following)
        usage_error("--before finds one record, and does not go with --records");
    lookup self = {.path = operands[0]};
    seqfile_status status = look_up_keys(&self, count - 1, operands + 1, error);
    seqfile_error later;
    seqfile_status flushed = flush(&self, status == SEQFILE_OK ? error : &later);
    seqfile_buffer_free(&self.output);
    seqfile_printer_free(self.printer);
    seqfile_map_free(self.map);
    return status == SEQFILE_OK ? flushed : status;
}

const command get_command = {
    .name = "get",
    .group = GROUP_RESHAPE,
    .operands = "MAPFILE [KEY...]",
    .summary = "look keys up in a MapFile",
    .details = "Prints the first record of each key. MAPFILE may also be a job's folder of\n"
               "MapFiles. Keys are spelled as `cat` prints them; put -- before a negative one.\n"
               "With no KEY, or only -, they are read from standard input, one a line. An absent\n"
               "key is reported, and makes the exit status 1.\n",
    .examples = "seqtool get users.map alice bob\n"
                "seqtool get events.map --closest 1700000000\n"
                "cut -f1 wanted.tsv | seqtool get crawl.maps --format jsonl\n",
    .options = {get_options, format_options, input_options},
    .min_operands = 1,
    .run = run,
};
