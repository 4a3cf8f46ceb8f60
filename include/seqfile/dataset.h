/* Many files as one input, as a Hadoop job sees a folder. */
#ifndef SEQFILE_DATASET_H
#define SEQFILE_DATASET_H

#include <seqfile/lines.h>

/* A list of files. Once built, it can serve several threads. */
typedef struct seqfile_dataset seqfile_dataset;

typedef struct seqfile_file {
    const char *path;
    const char *partition; /* the NAME=VALUE folders on its path, such as "day=1/hour=2"; or "" */
    uint64_t size;         /* or SEQFILE_UNKNOWN */
    uint64_t start;        /* the sum of the sizes before it, or SEQFILE_UNKNOWN */
    uint64_t block_size;   /* on HDFS; otherwise 0 */
    /* The end of `path` after the folder that was added; NULL if the file was added itself. */
    const char *below_folder;
} seqfile_file;

enum {
    SEQFILE_DATASET_INDEXES = 1 /* of a MapFile, list the index as well as the data */
};

/* `threads`, the calling one included, share the listing of large local folders. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_dataset_create(seqfile_dataset **dataset,
                                                                     unsigned threads,
                                                                     seqfile_error *error);

/*
 * Adds a file, or the files of a folder and its subfolders in name order. Within a folder, names
 * that start with _ or . are passed over, and a MapFile gives only its data, even if that is
 * missing. On failure nothing is added.
 */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_dataset_add(seqfile_dataset *dataset,
                                                                  const char *path, unsigned flags,
                                                                  seqfile_error *error);

SEQFILE_API size_t seqfile_dataset_count(const seqfile_dataset *dataset);
/* Valid until the next seqfile_dataset_add(). */
SEQFILE_API const seqfile_file *seqfile_dataset_file(const seqfile_dataset *dataset, size_t index);
/* The sum of the files' sizes, or SEQFILE_UNKNOWN. */
SEQFILE_API uint64_t seqfile_dataset_size(const seqfile_dataset *dataset);

/*
 * Opens one of the files with the SEQFILE_SOURCE_ flags, and tells what it is. A zero-byte file is
 * empty text among text or compressed parts, and an error elsewhere. On failure `*source` is NULL.
 */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status
seqfile_dataset_open_file(const seqfile_dataset *dataset, const seqfile_file *file, unsigned flags,
                          seqfile_source **source, seqfile_input *input, seqfile_error *error);

/* Fails if `output`, a file or a folder, is or holds one of the files, under whichever name. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_dataset_check_output(
    const seqfile_dataset *dataset, const char *output, seqfile_error *error);

/* Fails if the files lie in several partitions, whose values one output would lose. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status
seqfile_dataset_check_one_partition(const seqfile_dataset *dataset, seqfile_error *error);

/*
 * Told, on the calling thread, of something that is left out; `error` says what and why. Returns
 * SEQFILE_OK to go on without it, or a failure to stop with.
 */
typedef seqfile_status (*seqfile_skip_handler)(void *context, seqfile_error *error);

/* One file's turn in seqfile_dataset_run(). */
typedef struct seqfile_task {
    const seqfile_file *file;
    unsigned threads; /* for the reader */
    /* On the calling thread, with all earlier results delivered. Otherwise it may be run again. */
    bool in_order;
    /* Hands a result on to `deliver`. Pass on any failure unchanged. */
    seqfile_status (*emit)(void *context, seqfile_view output, seqfile_error *error);
    void *emit_context;
} seqfile_task;

typedef struct seqfile_file_steps {
    /* Runs on several threads at once. Unless `in_order`, it must do nothing but read and emit. */
    seqfile_status (*process)(void *context, const seqfile_task *task, seqfile_error *error);
    /* Takes whole results, in order, on the calling thread. A failure ends the run. */
    seqfile_status (*deliver)(void *context, seqfile_view output, seqfile_error *error);
    /* Optional: told, in order, of each file that failed. */
    seqfile_skip_handler on_failure;
    void *context;
} seqfile_file_steps;

/* Processes every file: small ones side by side, and large ones in turn with all the threads. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_dataset_run(const seqfile_dataset *dataset,
                                                                  unsigned threads,
                                                                  const seqfile_file_steps *steps,
                                                                  seqfile_error *error);

/* Accepts NULL. */
SEQFILE_API void seqfile_dataset_free(seqfile_dataset *dataset);

#endif
