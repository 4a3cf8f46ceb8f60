/* Values of every type, to JSON and back. */
#include "samples.h"

#include <stdio.h>

typedef struct example {
    const char *type;
    const char *json;
} example;

/* Each is written just as it prints. */
static const example examples[] = {
    {"text",
     "\"tab\\t quote\\\" nul\\u0000 del\\u007f csi\\u009b \xf0\x9f\x98\x80 and some more\""},
    {"text", "{\"$base64\":\"/wBh\"}"},
    {"utf8", "\"\xc3\xa9\xf0\x9f\x98\x80\""},
    {"bytes", "\"AP8aAA==\""},
    {"md5", "\"000102030405060708090a0b0c0d0eff\""},
    {"boolean", "true"},
    {"vlong", "-9223372036854775808"},
    {"vint", "{\"$serialized\":\"jgAF\"}"},
    {"float", "\"NaN\""},
    {"double", "-1.5E-300"},
    {"map",
     "{\"a\":1,\"b\":{\"$int\":2},\"c\":{\"d\":null,\"e\":0.5},\"f\":{\"$bytes\":\"AA==\"}}"},
    {"map", "{\"$entries\":[[\"$a\",true],[{\"$vint\":7},{\"$sortedmap\":{}}]]}"},
    {"map", "{\"$classes\":[\"org.apache.hadoop.io.ShortWritable\"],\"s\":{\"$short\":-1}}"},
    {"sortedmap", "{\"a\":{\"$double\":\"Infinity\"},\"b\":{\"$utf8\":\"u\"}}"},
    {"primitives", "{\"class\":\"char\",\"values\":[65,65535]}"},
    {"primitives", "{\"class\":\"boolean\",\"values\":[true,false]}"},
    {"object", "{\"class\":\"[I\",\"value\":[{\"class\":\"int\",\"value\":5}]}"},
    {"object", "{\"class\":\"java.lang.String\"}"},
    {"object", "{\"class\":\"a.B\",\"actual\":\"org.apache.hadoop.io.Text\",\"value\":\"t\"}"},
    {"typedbytes",
     "[\"s\",1,{\"$int\":2},{\"$list\":[1.5,{\"k\":false}]},{\"$code100\":\"AA==\"}]"},
    {"typedbytes", "{\"$entries\":[[{\"$byte\":1},{\"$text\":{\"$base64\":\"/w==\"}}]]}"},
    {"text[]", "[\"a\",\"\"]"},
    {"id:long,score:double?,tags:text?[],at:(x:vint,y:float)[]?",
     "{\"id\":1,\"score\":null,\"tags\":[null,\"t\"],\"at\":[{\"x\":300,\"y\":0.1}]}"},
};

/* The serialized value of a line of JSON. */
static seqfile_buffer parse_value(const char *type, seqfile_view line) {
    seqfile_format_options options = {.format = SEQFILE_FORMAT_JSONL, .value_type = type};
    seqfile_buffer file = {0}, value = {0};
    seqfile_record record;
    seqfile_writer *writer =
        writer_to(&file, (seqfile_writer_options){.key_class = "null",
                                                  .value_class = "com.example.Any",
                                                  .layout = SEQFILE_LAYOUT_NONE});
    assert_ok(seqfile_writer_import(writer, memory_source(line), &options, &test_error));
    finish_writer(writer);
    seqfile_reader *reader = open_bytes(view_of_buffer(&file), NULL);
    assert_ok(seqfile_reader_next(reader, &record, &test_error));
    append_view(&value, record.value);
    seqfile_reader_free(reader);
    seqfile_buffer_free(&file);
    return value;
}

static seqfile_status print_value(const char *type, seqfile_format format, seqfile_view value,
                                  seqfile_buffer *line) {
    seqfile_header header = {.key_type = SEQFILE_TYPE_NULL, .layout = SEQFILE_LAYOUT_BLOCK};
    seqfile_record record = {VIEW(""), value};
    seqfile_batch batch = {.records = &record, .count = 1, .header = &header, .path = "made"};
    seqfile_format_options options = {.format = format, .value_type = type};
    seqfile_printer *printer;
    assert_ok(seqfile_printer_create(&printer, &header, NULL, &options, &test_error));
    line->size = 0;
    seqfile_status status = seqfile_printer_print(printer, &batch, line, &test_error);
    seqfile_printer_free(printer);
    return status;
}

static seqfile_view line_of(const example *each) {
    static char line[256];
    int size = snprintf(line, sizeof line, "{\"key\":null,\"value\":%s}\n", each->json);
    return seqfile_view_of(line, (size_t)size);
}

static void json_prints_as_it_was_written(void **state) {
    (void)state;
    seqfile_buffer line = {0};
    for (const example *each = examples; each < examples + COUNT_OF(examples); each++) {
        seqfile_buffer value = parse_value(each->type, line_of(each));
        assert_ok(print_value(each->type, SEQFILE_FORMAT_JSONL, view_of_buffer(&value), &line));
        assert_view_equal(view_of_buffer(&line), line_of(each));
        seqfile_buffer_free(&value);
    }
    seqfile_buffer_free(&line);
}

/* Whether the bytes were a value, which then has come back from JSON unchanged. */
static bool survives(const char *type, seqfile_view value) {
    seqfile_buffer line = {0};
    seqfile_status status = print_value(type, SEQFILE_FORMAT_TEXT, value, &line);
    assert_int_equal(print_value(type, SEQFILE_FORMAT_JSONL, value, &line), status);
    if (status == SEQFILE_OK) {
        seqfile_buffer again = parse_value(type, view_of_buffer(&line));
        assert_view_equal(view_of_buffer(&again), value);
        seqfile_buffer_free(&again);
    } else {
        assert_true(status == SEQFILE_ERROR_CORRUPT || status == SEQFILE_ERROR_UNSUPPORTED);
        assert_int_equal(line.size, 0);
    }
    seqfile_buffer_free(&line);
    return status == SEQFILE_OK;
}

static void any_bytes_are_refused_or_survive_json(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (const example *each = examples; each < examples + COUNT_OF(examples); each++) {
        seqfile_buffer value = parse_value(each->type, line_of(each));
        size_t survivors = 0;
        for (int round = 0; round < 400; round++) {
            size_t size = round % 16 ? value.size : 1 + random_below(&seed, value.size);
            uint8_t *mutant = memcpy(malloc(size), value.data, size);
            for (int change = 0; change <= round % 2; change++) {
                uint8_t *byte = &mutant[random_below(&seed, size)];
                *byte =
                    (uint8_t)(round % 3 ? *byte + random_below(&seed, 7) - 3 : random_next(&seed));
            }
            survivors += survives(each->type, seqfile_view_of(mutant, size));
            free(mutant);
        }
        assert_true(survivors > 10);
        seqfile_buffer_free(&value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_prints_as_it_was_written),
        cmocka_unit_test(any_bytes_are_refused_or_survive_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
