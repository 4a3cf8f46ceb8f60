#include "map/lookups.h"

#include "sort/item.h"

#define GROUP_KEYS 32
/* A group that finds more than this leaves its other keys to the calling thread. */
#define GROUP_SIZE SQF_MIB

/* Consecutive keys. Those before `next` are done, and have an item each: of part 1 if found. */
typedef struct group {
    const sqf_map_lookups *lookups;
    sqf_partitioning partitioning;
    size_t next;
    size_t end;
    seqfile_buffer items;
} group;

/* Stops at a key that fails. The calling thread looks that up again, and reports the error. */
static void look_up_group(void *files, void *job, void *scratch) {
    group *keys = job;
    sqf_map_search *search = scratch;
    search->access.files = files;
    search->partitioning = keys->partitioning;
    for (seqfile_error ignored; keys->next < keys->end; keys->next++) {
        seqfile_record record = {0};
        seqfile_status status = sqf_map_search_get(search, keys->lookups->keys[keys->next],
                                                   keys->lookups->match, &record, &ignored);
        if (sqf_failed(status) ||
            keys->items.size + record.key.size + record.value.size > GROUP_SIZE ||
            sqf_item_append(&keys->items, status == SEQFILE_OK, &record, &ignored) != SEQFILE_OK)
            return;
    }
}

static void free_group(void *job) {
    seqfile_buffer_free(&((group *)job)->items);
}

seqfile_status sqf_map_lookups_create(sqf_pipeline **pipeline, sqf_map_files *files,
                                      unsigned threads, seqfile_error *error) {
    static const sqf_stage stage = {.job_size = sizeof(group),
                                    .scratch_size = sizeof(sqf_map_search),
                                    .work = look_up_group,
                                    .free_job = free_group,
                                    .free_scratch = sqf_map_search_free};
    SQF_TRY(sqf_pipeline_create(pipeline, &stage, files, threads, error));
    ((sqf_map_search *)sqf_pipeline_scratch(*pipeline))->access.files = files;
    return SEQFILE_OK;
}

static seqfile_status look_up_in_turn(sqf_map_search *search, const sqf_map_lookups *lookups,
                                      size_t next, size_t end, seqfile_error *error) {
    for (; next < end; next++) {
        seqfile_record record;
        seqfile_status status =
            sqf_map_search_get(search, lookups->keys[next], lookups->match, &record, error);
        if (sqf_failed(status))
            return status;
        SQF_TRY(
            lookups->visit(lookups->context, next, status == SEQFILE_OK ? &record : NULL, error));
    }
    return SEQFILE_OK;
}

static seqfile_status look_up_in_groups(sqf_pipeline *pipeline, const sqf_map_lookups *lookups,
                                        seqfile_error *error) {
    sqf_map_search *own = sqf_pipeline_scratch(pipeline);
    for (size_t submitted = 0, done = 0; done < lookups->count;) {
        group *keys;
        while (submitted < lookups->count && (keys = sqf_pipeline_vacant(pipeline))) {
            size_t end = sqf_min(submitted + GROUP_KEYS, lookups->count);
            *keys = (group){lookups, own->partitioning, submitted, end, keys->items};
            keys->items.size = 0;
            submitted = end;
            sqf_pipeline_submit(pipeline, GROUP_SIZE);
        }
        keys = sqf_pipeline_oldest(pipeline);
        for (const uint8_t *item = keys->items.data; done < keys->next; done++) {
            uint32_t found;
            seqfile_record record;
            item = sqf_item_load(item, &found, &record);
            SQF_TRY(lookups->visit(lookups->context, done, found ? &record : NULL, error));
        }
        SQF_TRY(look_up_in_turn(own, lookups, done, keys->end, error));
        done = keys->end;
        sqf_pipeline_release(pipeline);
    }
    return SEQFILE_OK;
}

seqfile_status sqf_map_lookups_run(sqf_pipeline *pipeline, const sqf_map_lookups *lookups,
                                   seqfile_error *error) {
    sqf_map_search *own = sqf_pipeline_scratch(pipeline);
    /* A few keys are not worth every index, and a part without one must fail only its own keys. */
    if (lookups->count <= GROUP_KEYS + own->access.files->count ||
        sqf_map_search_prepare(own, error) != SEQFILE_OK)
        return look_up_in_turn(own, lookups, 0, lookups->count, error);
    seqfile_status status = look_up_in_groups(pipeline, lookups, error);
    sqf_pipeline_cancel(pipeline);
    return status;
}
