#include "pairs.h"

#include "writable/order.h"

#include <math.h>

static seqfile_value random_key(seqfile_type type, uint8_t bytes[64], uint64_t *seed) {
    const sqf_type_row *row = &sqf_types[type];
    static const double reals[] = {0.0, -0.0, NAN, INFINITY, -INFINITY};
    if (row->kind == SQF_KIND_BOOLEAN)
        return seqfile_boolean(random_below(seed, 2));
    if (row->kind == SQF_KIND_REAL)
        return seqfile_double(random_below(seed, 8) ? ((double)random_below(seed, 9999) - 5000) / 8
                                                    : reals[random_below(seed, COUNT_OF(reals))]);
    if (row->kind == SQF_KIND_INTEGER) {
        int64_t magnitude = row->largest >> random_below(seed, row->width ? 8U * row->width : 64);
        magnitude -= (int64_t)random_below(seed, 40) % (magnitude / 2 + 1);
        return seqfile_long(random_below(seed, 2) ? magnitude : -magnitude - 1);
    }
    if (type == SEQFILE_TYPE_NULL)
        return seqfile_null();
    size_t shared = 7 * random_below(seed, 4), size = shared + random_below(seed, 9);
    memset(bytes, 'k', 64);
    for (size_t i = shared; i < size; i++)
        bytes[i] = (uint8_t) "\0ak\xff"[random_below(seed, 4)];
    return seqfile_bytes(bytes, row->kind == SQF_KIND_FIXED ? row->width : size);
}

pair_list make_pairs(const char *type, size_t count, uint64_t seed) {
    const char *key_class = seqfile_class_for_name(type);
    pair_list pairs = {seqfile_type_of_class(key_class), key_class, calloc(count + 1, sizeof(pair)),
                       count};
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[64];
        pairs.items[i].number = (int64_t)i;
        assert_ok(seqfile_encode(pairs.key_type, random_key(pairs.key_type, bytes, &seed),
                                 &pairs.items[i].key, &test_error));
    }
    return pairs;
}

void free_pairs(pair_list *pairs) {
    for (size_t i = 0; i < pairs->count; i++)
        seqfile_buffer_free(&pairs->items[i].key);
    free(pairs->items);
}

static int compare_pairs(const void *a, const void *b, void *order) {
    const pair *left = a, *right = b;
    int by_key = sqf_key_compare(*(seqfile_type *)order, view_of_buffer(&left->key),
                                 view_of_buffer(&right->key));
    return by_key ? by_key : (left->number > right->number) - (left->number < right->number);
}

void sort_pairs(pair *items, size_t count, seqfile_type order) {
    qsort_r(items, count, sizeof *items, compare_pairs, &order);
}

void save_pairs(const char *path, const pair_list *pairs, size_t first, size_t end,
                seqfile_writer_options options) {
    options.key_class = pairs->key_class;
    options.value_class = SEQFILE_CLASS_LONG;
    options.overwrite = options.no_fsync = true;
    seqfile_writer *writer;
    assert_ok(seqfile_writer_open(&writer, path, &options, &test_error));
    for (const pair *next = pairs->items + first; next < pairs->items + end; next++)
        assert_ok(seqfile_writer_append(writer, seqfile_serialized(next->key.data, next->key.size),
                                        seqfile_long(next->number), &test_error));
    finish_writer(writer);
}

void assert_pair(const seqfile_record *record, const pair *expected) {
    seqfile_value number;
    assert_ok(seqfile_decode(SEQFILE_TYPE_LONG, record->value, &number, &test_error));
    assert_int_equal(number.as.integer, expected->number);
    assert_view_equal(record->key, view_of_buffer(&expected->key));
}

seqfile_status reshape_path(const char *input, const char *output, seqfile_reshape_options options,
                            seqfile_writer_options writing) {
    seqfile_dataset *inputs;
    assert_ok(seqfile_dataset_create(&inputs, 1, &test_error));
    assert_ok(seqfile_dataset_add(inputs, input, 0, &test_error));
    seqfile_reader_options reading = {.threads = writing.threads};
    writing.overwrite = writing.no_fsync = true;
    seqfile_status status =
        seqfile_reshape(inputs, output, &options, &reading, &writing, &test_error);
    seqfile_dataset_free(inputs);
    return status;
}
