/* What responses say of a file, by which to tell that it has changed. */
#ifndef SQF_REMOTE_REMOTE_FILE_H
#define SQF_REMOTE_REMOTE_FILE_H

#include "remote/http.h"

typedef struct sqf_remote_file {
    const char *url;
    bool seen;
    uint64_t size; /* or SEQFILE_UNKNOWN */
    char version[256];
} sqf_remote_file;

/* Keeps the first size and version that it is told, and fails if told another version. */
SEQFILE_MUST_CHECK seqfile_status sqf_remote_file_note(sqf_remote_file *file, uint64_t size,
                                                       const char *version, seqfile_error *error);

/* Whether the code is one that a Range header may get: 200, 206 or 416. */
bool sqf_is_range_response(const sqf_http *http);
/* Finishes sqf_protocol.fetch, given such a response. */
SEQFILE_MUST_CHECK seqfile_status sqf_accept_range_response(sqf_http *http, sqf_remote_file *file,
                                                            seqfile_split *range,
                                                            seqfile_error *error);

#endif
