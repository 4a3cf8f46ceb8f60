#include "writable/walk.h"

#include "writable/scanner.h"
#include "writable/tags.h"
#include "writable/value.h"

#include <inttypes.h>
#include <limits.h>

#define FAIL_CORRUPT(walk, ...) SQF_FAIL((walk)->error, SEQFILE_ERROR_CORRUPT, __VA_ARGS__)

static const sqf_shape absent = {.form = SQF_FORM_ABSENT, .type = SEQFILE_TYPE_NULL};

static seqfile_status take(sqf_walk *walk, seqfile_type type, const char *what,
                           seqfile_value *value) {
    if (sqf_value_take(type, &walk->rest, value))
        return SEQFILE_OK;
    return FAIL_CORRUPT(walk, "expected %s, but too few bytes are left", what);
}

static seqfile_status take_byte(sqf_walk *walk, const char *what, uint8_t *byte) {
    seqfile_value value;
    SQF_TRY(take(walk, SEQFILE_TYPE_BYTE, what, &value));
    *byte = (uint8_t)value.as.integer;
    return SEQFILE_OK;
}

static seqfile_status take_name(sqf_walk *walk, seqfile_view *name) {
    seqfile_value value;
    SQF_TRY(take(walk, SEQFILE_TYPE_UTF8, "a class name", &value));
    *name = value.as.bytes;
    return SEQFILE_OK;
}

/* Every part takes a byte at least, which bounds the time that a false count can cost. */
static seqfile_status take_count(sqf_walk *walk, uint64_t parts_each) {
    seqfile_value value;
    SQF_TRY(take(walk, SEQFILE_TYPE_INT, "a count", &value));
    if (value.as.integer < 0 || (uint64_t)value.as.integer > walk->rest.size)
        return FAIL_CORRUPT(walk, "the count is %" PRId64 ", with %zu byte%s left",
                            value.as.integer, SQF_PLURAL(walk->rest.size));
    walk->count = parts_each * (uint64_t)value.as.integer;
    return SEQFILE_OK;
}

static seqfile_status open_optional(sqf_walk *walk) {
    uint8_t is_null;
    SQF_TRY(take_byte(walk, "a null flag", &is_null));
    if (is_null > 1)
        return FAIL_CORRUPT(walk, "the null flag is %u, not 0 or 1", is_null);
    if (is_null)
        walk->upcoming = absent;
    return SEQFILE_OK;
}

static seqfile_status open_map(sqf_walk *walk) {
    uint8_t classes, id;
    seqfile_view name;
    walk->table = walk->rest;
    SQF_TRY(take_byte(walk, "a class table", &classes));
    bool whole = classes <= SQF_MOST_MAP_CLASSES;
    while (whole && classes--)
        whole = sqf_table_next(&walk->rest, &id, &name);
    if (!whole)
        return FAIL_CORRUPT(walk, "the map does not start with a class table");
    walk->table.size -= walk->rest.size;
    return take_count(walk, 2);
}

static seqfile_status open_primitives(sqf_walk *walk) {
    SQF_TRY(take_name(walk, &walk->declared));
    if (!sqf_primitive_shape(walk->declared, &walk->upcoming))
        return FAIL_CORRUPT(walk, "'%.*s' is not a Java primitive", SQF_EXCERPT(walk->declared));
    return take_count(walk, 1);
}

static seqfile_status open_object(sqf_walk *walk) {
    SQF_TRY(take_name(walk, &walk->declared));
    walk->actual = walk->declared;
    if (sqf_declared_shape(walk->declared, &walk->upcoming))
        return SEQFILE_OK;
    /* What follows another class's name is Hadoop's business only if it is a class name too. */
    if (take_name(walk, &walk->actual) != SEQFILE_OK)
        walk->actual.size = 0;
    if (sqf_view_is(walk->actual, SQF_CLASS_NULL_INSTANCE) &&
        sqf_view_is(walk->declared, SQF_CLASS_WRITABLE)) {
        walk->upcoming = absent;
        return take_name(walk, &walk->actual);
    }
    walk->upcoming = sqf_shape_of(sqf_type_of_class(walk->actual));
    return SEQFILE_OK;
}

static seqfile_status open_typed(sqf_walk *walk) {
    seqfile_value payload;
    SQF_TRY(take(walk, SEQFILE_TYPE_TYPED_BYTES, "typed bytes", &payload));
    walk->rest = payload.as.bytes;
    return SEQFILE_OK;
}

static seqfile_status open_walk(sqf_walk *walk, const sqf_item *item, unsigned levels,
                                seqfile_error *error) {
    *walk = (sqf_walk){.count = 1, .form = item->shape.form, .rest = item->bytes, .error = error};
    if (levels == 0)
        return SQF_FAIL(error, SEQFILE_ERROR_LIMIT, "the value is past the nesting limit");
    walk->levels = levels - 1;
    if (item->shape.child)
        walk->upcoming = *item->shape.child;
    switch (walk->form) {
    case SQF_FORM_ARRAY:
    case SQF_FORM_VECTOR:
        return take_count(walk, 1);
    case SQF_FORM_TYPED_MAP:
        return take_count(walk, 2);
    case SQF_FORM_OPTIONAL:
        return open_optional(walk);
    case SQF_FORM_MAP:
        return open_map(walk);
    case SQF_FORM_PRIMITIVES:
        return open_primitives(walk);
    case SQF_FORM_OBJECT:
        return open_object(walk);
    case SQF_FORM_TYPED:
        return open_typed(walk);
    default:
        walk->count = UINT64_MAX;
        return SEQFILE_OK;
    }
}

/* Finds the shape of the next part, or gives SEQFILE_END. */
static seqfile_status identify(sqf_walk *walk, sqf_item *part) {
    *part = (sqf_item){.shape = walk->upcoming};
    if (walk->index == walk->count)
        return SEQFILE_END;
    if (walk->form == SQF_FORM_FIELDS) {
        if (part->shape.next)
            walk->upcoming = *part->shape.next;
        else
            walk->count = walk->index + 1;
    } else if (walk->form == SQF_FORM_MAP) {
        seqfile_type type;
        SQF_TRY(take_byte(walk, "a class id", &part->tag));
        if (!sqf_table_type(walk->table, part->tag, &type))
            return FAIL_CORRUPT(walk, "the map has no class with the id %u", part->tag);
        part->shape = sqf_shape_of(type);
    } else if (walk->form >= SQF_FORM_TYPED) {
        SQF_TRY(take_byte(walk, "a type code", &part->tag));
        if (walk->form == SQF_FORM_LIST && part->tag == SQF_LIST_END)
            return SEQFILE_END;
        if (!sqf_typed_shape(part->tag, &part->shape))
            return FAIL_CORRUPT(walk, "typed bytes have no code %u", part->tag);
    }
    return SEQFILE_OK;
}

static seqfile_status measure_compound(sqf_item *item, unsigned levels, seqfile_error *error);

static seqfile_status take_part(sqf_walk *walk, sqf_item *part) {
    part->bytes = walk->rest;
    if (sqf_shape_is_compound(&part->shape)) {
        SQF_TRY(measure_compound(part, walk->levels, walk->error));
        sqf_view_skip(&walk->rest, part->bytes.size);
        return SEQFILE_OK;
    }
    if (part->shape.type == SEQFILE_TYPE_UNKNOWN)
        return SQF_FAIL(walk->error, SEQFILE_ERROR_UNSUPPORTED, "it holds a class of unknown size");
    seqfile_value value;
    if (!sqf_value_take(part->shape.type, &walk->rest, &value))
        return FAIL_CORRUPT(walk, "no whole %s starts the last %zu byte%s",
                            sqf_types[part->shape.type].name, SQF_PLURAL(part->bytes.size));
    part->bytes.size -= walk->rest.size;
    return SEQFILE_OK;
}

bool sqf_walk_next(sqf_walk *walk, sqf_item *part) {
    walk->status = identify(walk, part);
    if (walk->status == SEQFILE_OK)
        walk->status = take_part(walk, part);
    if (SQF_UNLIKELY(walk->status == SEQFILE_ERROR_CORRUPT)) {
        if (walk->form == SQF_FORM_FIELDS)
            seqfile_error_wrap(walk->error, "field %.*s", SQF_EXCERPT(part->shape.name));
        else if (walk->form == SQF_FORM_ARRAY)
            seqfile_error_wrap(walk->error, "item %zu", walk->index + 1);
    }
    walk->index += walk->status == SEQFILE_OK;
    return walk->status == SEQFILE_OK;
}

static seqfile_status fail_excess(const sqf_shape *shape, size_t excess, seqfile_error *error) {
    if (shape->form != SQF_FORM_FIELDS)
        return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "%zu byte%s left over", SQF_PLURAL(excess));
    const sqf_shape *last = shape->child;
    while (last->next)
        last = last->next;
    return SQF_FAIL(error, SEQFILE_ERROR_CORRUPT, "%zu byte%s left over after field %.*s",
                    SQF_PLURAL(excess), SQF_EXCERPT(last->name));
}

/* Cuts the item's bytes down to the value that they start with. */
static seqfile_status measure_compound(sqf_item *item, unsigned levels, seqfile_error *error) {
    sqf_walk walk;
    sqf_item part;
    SQF_TRY(open_walk(&walk, item, levels, error));
    while (sqf_walk_next(&walk, &part)) {
    }
    if (walk.status != SEQFILE_END)
        return walk.status;
    if (walk.form == SQF_FORM_TYPED && walk.rest.size)
        return fail_excess(&item->shape, walk.rest.size, error);
    item->bytes.size = (size_t)(walk.rest.data - item->bytes.data);
    return SEQFILE_OK;
}

seqfile_status sqf_item_check(const sqf_item *item, unsigned levels, seqfile_error *error) {
    seqfile_value value;
    if (!sqf_shape_is_compound(&item->shape))
        return sqf_value_decode(item->shape.type, item->bytes, &value, error);
    sqf_item whole = *item;
    SQF_TRY(measure_compound(&whole, levels, error));
    size_t excess = item->bytes.size - whole.bytes.size;
    return excess ? fail_excess(&item->shape, excess, error) : SEQFILE_OK;
}

seqfile_status sqf_item_admit(sqf_item *item, unsigned levels, seqfile_error *error) {
    seqfile_status status = sqf_item_check(item, levels, error);
    if (status != SEQFILE_ERROR_UNSUPPORTED || item->shape.child)
        return status;
    item->shape = sqf_shape_of(SEQFILE_TYPE_UNKNOWN);
    return SEQFILE_OK;
}

seqfile_status sqf_value_check(seqfile_type type, seqfile_view serialized,
                               const seqfile_limits *limits, seqfile_error *error) {
    sqf_item item = {.shape = sqf_shape_of(type), .bytes = serialized};
    return sqf_item_admit(&item, sqf_nesting_limit(limits), error);
}

void sqf_walk_start(sqf_walk *walk, const sqf_item *compound, seqfile_error *error) {
    open_walk(walk, compound, UINT_MAX, error);
}

seqfile_value sqf_item_value(const sqf_item *simple) {
    seqfile_view bytes = simple->bytes;
    seqfile_value value = seqfile_null();
    sqf_value_take(simple->shape.type, &bytes, &value);
    if (simple->shape.form == SQF_FORM_CHAR)
        value.as.integer &= UINT16_MAX;
    return value;
}
