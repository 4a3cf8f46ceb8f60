/* A remote file as a source: few and large requests, resumed where they fail. */
#ifndef SQF_REMOTE_DOWNLOAD_H
#define SQF_REMOTE_DOWNLOAD_H

#include "remote/remote_file.h"

#include <seqfile/storage.h>

typedef struct sqf_protocol {
    /*
     * Starts a response for `*range`, and sets that to what the response is for: it may start
     * earlier, and end elsewhere. Gives SEQFILE_END if the file ends before the range.
     */
    seqfile_status (*fetch)(sqf_http *http, sqf_remote_file *file, seqfile_split *range,
                            seqfile_error *error);
    /* Optional: notes the file's size and version, for a service whose responses name neither. */
    seqfile_status (*inspect)(sqf_remote_file *file, seqfile_error *error);
    bool size_may_lag; /* behind what a writer has added */
} sqf_protocol;

SEQFILE_MUST_CHECK seqfile_status sqf_download_open(seqfile_source **source, const char *url,
                                                    const sqf_protocol *protocol,
                                                    seqfile_error *error);

/* Finds a file's size with as small a request as there is. */
SEQFILE_MUST_CHECK seqfile_status sqf_download_measure(uint64_t *size, const char *url,
                                                       const sqf_protocol *protocol,
                                                       seqfile_error *error);

#endif
