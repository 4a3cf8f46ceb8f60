/*
 * Measures a program's serial share: the CPU time that its main thread spends outside the work of
 * parallel pipelines, over the CPU time of all its threads. A pipeline's concluding steps are
 * serial too, but run beside the main thread, so the longer of the two counts. The linker's --wrap
 * puts this between the library and its pipeline. The result is the last line on stderr.
 */
#include "base/error.h"
#include "base/pipeline.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct probe {
    sqf_stage stage;
    void *context;
    struct probe *next;
} probe;

static _Thread_local bool on_main_thread;

static atomic_llong concluding_nanoseconds;

/* The main thread's alone. */
static probe *probes;
static bool working;
static double excluded_seconds;
static double startup_seconds;

seqfile_status create_pipeline(sqf_pipeline **pipeline, const sqf_stage *stage, void *context,
                               unsigned threads,
                               seqfile_error *error) __asm__("__real_sqf_pipeline_create");
seqfile_status create_probed(sqf_pipeline **pipeline, const sqf_stage *stage, void *context,
                             unsigned threads,
                             seqfile_error *error) __asm__("__wrap_sqf_pipeline_create");

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void timed_work(void *context, void *job, void *scratch) {
    const probe *self = context;
    if (!on_main_thread || working) {
        self->stage.work(self->context, job, scratch);
        return;
    }
    working = true;
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    self->stage.work(self->context, job, scratch);
    excluded_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
    working = false;
}

static void timed_conclusion(void *context, void *job) {
    const probe *self = context;
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    self->stage.conclude(self->context, job);
    double seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
    concluding_nanoseconds += (long long)(seconds * 1e9);
    if (on_main_thread && !working)
        excluded_seconds += seconds;
}

seqfile_status create_probed(sqf_pipeline **pipeline, const sqf_stage *stage, void *context,
                             unsigned threads, seqfile_error *error) {
    if (threads < 2 || !on_main_thread)
        return create_pipeline(pipeline, stage, context, threads, error);
    probe *self = malloc(sizeof *self);
    if (!self)
        return sqf_fail_memory(error);
    *self = (probe){*stage, context, probes};
    probes = self;
    sqf_stage timed = *stage;
    timed.work = timed_work;
    timed.conclude = stage->conclude ? timed_conclusion : NULL;
    return create_pipeline(pipeline, &timed, self, threads, error);
}

/* Loading the program costs the same for any input, so it is left out. */
__attribute__((constructor)) static void start_probing(void) {
    on_main_thread = true;
    startup_seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

__attribute__((destructor)) static void report_share(void) {
    double serial = seconds_on(CLOCK_THREAD_CPUTIME_ID) - startup_seconds - excluded_seconds;
    double concluding = (double)concluding_nanoseconds / 1e9;
    serial = concluding > serial ? concluding : serial;
    fprintf(stderr, "%f\n", serial / (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - startup_seconds));
}
