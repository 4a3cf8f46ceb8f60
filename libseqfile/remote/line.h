/* Putting URLs and headers together. */
#ifndef SQF_REMOTE_LINE_H
#define SQF_REMOTE_LINE_H

#include <seqfile/base.h>

#define SQF_UNRESERVED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"
#define SQF_LINE_CAPACITY 16384

/* A URL or a header being built. What does not fit sets `overflowed`, for its user to refuse. */
typedef struct sqf_line {
    size_t size;
    bool overflowed;
    char text[SQF_LINE_CAPACITY];
} sqf_line;

/* Each returns the whole text. */
SEQFILE_PRINTF(2) const char *sqf_line_set(sqf_line *line, const char *format, ...);
SEQFILE_PRINTF(2) const char *sqf_line_add(sqf_line *line, const char *format, ...);
/* Percent-encodes all but SQF_UNRESERVED and the characters in `kept`. */
const char *sqf_line_encode(sqf_line *line, const char *text, const char *kept);
/* The same, after resolving "." and ".." and dropping spare slashes, as Hadoop's Path does. */
const char *sqf_line_encode_path(sqf_line *line, const char *path, const char *kept);

#endif
