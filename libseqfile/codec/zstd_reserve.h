/*
 * An allocator for libzstd that cannot fail while it sets up its workers. Version 1.5.4 crashes if
 * it is refused their table of jobs, and with a caller's allocator also if refused any other block
 * that it wants zeroed. Those are all small, and come first; what it allocates later, it checks.
 */
#ifndef SQF_CODEC_ZSTD_RESERVE_H
#define SQF_CODEC_ZSTD_RESERVE_H

#include "base/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>

#define SQF_ZSTD_MAX_WORKERS 256

typedef struct sqf_zstd_reserve {
    uint8_t *data; /* not touched until malloc() fails */
    size_t size;
    atomic_size_t wanted; /* of it so far, which may be more than there is */
} sqf_zstd_reserve;

/* Sets aside four times what the set-up takes, for the caller to free(). */
static inline bool sqf_zstd_set_aside(sqf_zstd_reserve *reserve, unsigned workers) {
    reserve->size = 64 * SQF_KIB + 4 * SQF_KIB * sqf_min(workers, SQF_ZSTD_MAX_WORKERS);
    return (reserve->data = malloc(reserve->size));
}

static inline void *sqf_zstd_allocate(void *context, size_t size) {
    sqf_zstd_reserve *reserve = context;
    void *block = malloc(size);
    if (block)
        return block;
    size += -size % _Alignof(max_align_t);
    size_t start = atomic_fetch_add(&reserve->wanted, size);
    return start + size <= reserve->size ? reserve->data + start : NULL;
}

static inline void sqf_zstd_release(void *context, void *block) {
    const sqf_zstd_reserve *reserve = context;
    if ((uintptr_t)block - (uintptr_t)reserve->data >= reserve->size)
        free(block);
}

#endif
