#include "remote/remote_file.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

static seqfile_status fail_changed(seqfile_error *error) {
    return SQF_FAIL(error, SEQFILE_ERROR_IO, "the file changed while it was being read");
}

seqfile_status sqf_remote_file_note(sqf_remote_file *file, uint64_t size, const char *version,
                                    seqfile_error *error) {
    if (file->seen && strncmp(version, file->version, sizeof file->version - 1) != 0)
        return fail_changed(error);
    if (file->seen && size != SEQFILE_UNKNOWN && file->size != SEQFILE_UNKNOWN && size < file->size)
        return fail_changed(error);
    if (!file->seen || file->size == SEQFILE_UNKNOWN)
        file->size = size;
    snprintf(file->version, sizeof file->version, "%s", version);
    file->seen = true;
    return SEQFILE_OK;
}

bool sqf_is_range_response(const sqf_http *http) {
    int code = sqf_http_code(http);
    return code == 200 || code == 206 || code == 416;
}

/* The number after the first `mark` in `text`. */
static uint64_t number_after(const char *text, char mark) {
    const char *found = text ? strchr(text, mark) : NULL;
    return sqf_leading_number(found ? found + 1 : NULL);
}

seqfile_status sqf_accept_range_response(sqf_http *http, sqf_remote_file *file,
                                         seqfile_split *range, seqfile_error *error) {
    if (sqf_http_code(http) == 416)
        return file->size != SEQFILE_UNKNOWN && range->offset < file->size ? fail_changed(error)
                                                                           : SEQFILE_END;
    uint64_t size = sqf_leading_number(sqf_http_header(http, "Content-Length"));
    seqfile_split given = {0, SEQFILE_UNKNOWN};
    if (sqf_http_code(http) == 206) {
        const char *stated = sqf_http_header(http, "Content-Range"); /* "bytes FIRST-LAST/SIZE" */
        uint64_t first = number_after(stated, ' '), last = number_after(stated, '-');
        if (first > range->offset || last < range->offset || last == SEQFILE_UNKNOWN)
            return SQF_FAIL(error, SEQFILE_ERROR_IO, "the server sends another range than asked");
        given = (seqfile_split){first, last - first + 1};
        size = number_after(stated, '/');
    }
    *range = given;
    if (size != SEQFILE_UNKNOWN && file->size != SEQFILE_UNKNOWN && size != file->size)
        return fail_changed(error);
    const char *version = sqf_http_header(http, "ETag");
    if (!version)
        version = sqf_http_header(http, "Last-Modified");
    return sqf_remote_file_note(file, size, version ? version : "", error);
}
