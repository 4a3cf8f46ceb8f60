/*
 * libsnappy allocates in each call that compresses, and lets std::bad_alloc out through its C API.
 * Only C++ can catch that, so this file is built as C++ wherever the compiler is able to.
 */
#include "codec/snappy_guard.h"

#include <snappy-c.h>

size_t sqf_snappy_compress(const char *plain, size_t plain_size, char *out, size_t capacity) {
#ifdef __cplusplus
    try {
        snappy_compress(plain, plain_size, out, &capacity);
    } catch (...) {
        return 0;
    }
#else
    snappy_compress(plain, plain_size, out, &capacity);
#endif
    return capacity;
}
