#include "pack/file_queue.h"

#include "base/buffer.h"

/* The kernel makes one file at a time in a folder. Long groups keep the threads apart. */
#define GROUP_FILES 512
#define GROUP_SIZE (2 * SQF_MIB)

/* Each file is its content's size, its name with a NUL, and its content. */
typedef struct sqf_file_group {
    seqfile_buffer files;
    size_t count;
    seqfile_view unwritten;
} file_group;

static const char *take_file(seqfile_view *files, seqfile_view *content) {
    memcpy(&content->size, files->data, sizeof content->size);
    const char *name = (const char *)files->data + sizeof content->size;
    content->data = (const uint8_t *)name + strlen(name) + 1;
    sqf_view_skip(files, (size_t)(content->data - files->data) + content->size);
    return name;
}

static void write_group(void *context, void *job, void *scratch) {
    (void)scratch;
    file_group *group = job;
    sqf_confined folder = sqf_confined_borrow(((const sqf_file_queue *)context)->folder);
    seqfile_error ignored;
    for (seqfile_view rest = group->unwritten, content; rest.size; group->unwritten = rest) {
        const char *name = take_file(&rest, &content);
        if (sqf_confined_write(&folder, name, content, false, &ignored) != SEQFILE_OK)
            break;
    }
    sqf_confined_leave(&folder);
}

static void free_group(void *job) {
    seqfile_buffer_free(&((file_group *)job)->files);
}

seqfile_status sqf_file_queue_open(sqf_file_queue *queue, unsigned threads, seqfile_error *error) {
    static const sqf_stage stage = {
        .job_size = sizeof(file_group), .work = write_group, .free_job = free_group};
    return sqf_pipeline_create(&queue->pipeline, &stage, queue, threads, error);
}

static void submit(sqf_file_queue *self) {
    self->filling->unwritten = sqf_buffer_view(&self->filling->files);
    sqf_pipeline_submit(self->pipeline, self->filling->files.size);
    self->filling = NULL;
}

static seqfile_status collect(sqf_file_queue *self, seqfile_error *error) {
    file_group *group = sqf_pipeline_oldest(self->pipeline);
    for (seqfile_view content; group->unwritten.size;) {
        const char *name = take_file(&group->unwritten, &content);
        seqfile_status status = self->retry(self->context, name, content, error);
        if (status != SEQFILE_OK) {
            sqf_pipeline_cancel(self->pipeline);
            return status;
        }
    }
    sqf_pipeline_release(self->pipeline);
    return SEQFILE_OK;
}

seqfile_status sqf_file_queue_add(sqf_file_queue *queue, const char *name, seqfile_view content,
                                  seqfile_error *error) {
    if (!queue->filling) {
        while (!(queue->filling = sqf_pipeline_vacant(queue->pipeline)))
            SQF_TRY(collect(queue, error));
        queue->filling->files.size = queue->filling->count = 0;
    }
    seqfile_buffer *files = &queue->filling->files;
    size_t name_size = strlen(name) + 1;
    SQF_TRY(sqf_reserve(files, sizeof content.size + name_size + content.size, error));
    sqf_put(files, &content.size, sizeof content.size);
    sqf_put(files, name, name_size);
    sqf_put(files, content.data, content.size);
    if (++queue->filling->count == GROUP_FILES || files->size >= GROUP_SIZE)
        submit(queue);
    return SEQFILE_OK;
}

seqfile_status sqf_file_queue_drain(sqf_file_queue *queue, seqfile_error *error) {
    if (queue->filling)
        submit(queue);
    while (queue->pipeline && sqf_pipeline_load(queue->pipeline))
        SQF_TRY(collect(queue, error));
    return SEQFILE_OK;
}

void sqf_file_queue_close(sqf_file_queue *queue) {
    sqf_pipeline_free(queue->pipeline);
}
