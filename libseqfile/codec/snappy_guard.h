#ifndef SQF_CODEC_SNAPPY_GUARD_H
#define SQF_CODEC_SNAPPY_GUARD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* snappy_compress(), but returns the size written, or 0 if memory ran out. */
size_t sqf_snappy_compress(const char *plain, size_t plain_size, char *out, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
