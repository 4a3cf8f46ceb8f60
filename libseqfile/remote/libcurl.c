#include "remote/libcurl.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct sqf_curl_functions sqf_curl;

static _Thread_local enum {
    UNWATCHED,
    WATCHED,
    RAN_OUT
} memory;

static void *noted(void *block) {
    if (!block && memory == WATCHED)
        memory = RAN_OUT;
    return block;
}

static void *allocate(size_t size) {
    return memory == RAN_OUT ? NULL : noted(malloc(size));
}

static void *allocate_zeros(size_t count, size_t size) {
    return memory == RAN_OUT ? NULL : noted(calloc(count, size));
}

static void *resize(void *block, size_t size) {
    return memory == RAN_OUT ? NULL : noted(realloc(block, size));
}

static char *copy_string(const char *text) {
    return memory == RAN_OUT ? NULL : noted(strdup(text));
}

void sqf_curl_watch(void) {
    memory = WATCHED;
}

bool sqf_curl_ran_out(void) {
    bool ran_out = memory == RAN_OUT;
    memory = UNWATCHED;
    return ran_out;
}

static seqfile_status fail_to_load(seqfile_error *error) {
    return SQF_FAIL(error, SEQFILE_ERROR_UNSUPPORTED, "URLs need libcurl: %s", dlerror());
}

static seqfile_status load(seqfile_error *error) {
#define ENTRY(name) {"curl_" #name, &sqf_curl.name},
    static const struct {
        const char *name;
        void *pointer;
    } functions[] = {SQF_CURL_FUNCTIONS(ENTRY)};
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library)
        return fail_to_load(error);
    for (size_t i = 0; i < SQF_COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return fail_to_load(error);
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    sqf_curl_watch();
    /* If the program has started libcurl already, its allocator stays. */
    CURLcode code = sqf_curl.global_init_mem(CURL_GLOBAL_DEFAULT, allocate, free, resize,
                                             copy_string, allocate_zeros);
    if (sqf_curl_ran_out())
        return sqf_fail_memory(error);
    if (code != CURLE_OK)
        return SQF_FAIL(error, SEQFILE_ERROR_IO, "cannot start libcurl: %s",
                        sqf_curl.easy_strerror(code));
    return SEQFILE_OK;
}

seqfile_status sqf_curl_load(seqfile_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&lock);
    seqfile_status status = loaded ? SEQFILE_OK : load(error);
    loaded = status == SEQFILE_OK;
    pthread_mutex_unlock(&lock);
    return status;
}
