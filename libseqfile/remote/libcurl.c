#include "remote/libcurl.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct sqf_curl_functions sqf_curl;

static _Thread_local bool ran_out;

static void *noted(void *block) {
    ran_out |= !block;
    return block;
}

static void *allocate(size_t size) {
    return noted(malloc(size));
}

static void *allocate_zeros(size_t count, size_t size) {
    return noted(calloc(count, size));
}

static void *resize(void *block, size_t size) {
    return noted(realloc(block, size));
}

static char *copy_string(const char *text) {
    return noted(strdup(text));
}

bool sqf_curl_ran_out(void) {
    bool did = ran_out;
    ran_out = false;
    return did;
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
    /* If the program has started libcurl already, its allocator stays. */
    CURLcode code = sqf_curl.global_init_mem(CURL_GLOBAL_DEFAULT, allocate, free, resize,
                                             copy_string, allocate_zeros);
    if (code != CURLE_OK && sqf_curl_ran_out())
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
