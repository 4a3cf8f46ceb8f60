/* What a response's code and headers mean. */
#include "remote/http_client.h"

#include "base/buffer.h"
#include "remote/retry.h"

#include <stdio.h>
#include <strings.h>

int sqf_http_code(const sqf_http *http) {
    return http->exchange.code;
}

const char *sqf_http_header(const sqf_http *http, const char *name) {
    size_t length = strlen(name);
    for (size_t at = 0; at < http->headers.size;) {
        const char *line = (const char *)http->headers.data + at;
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
        at += strnlen(line, http->headers.size - at) + 1;
    }
    return NULL;
}

bool sqf_http_is_framed(const sqf_http *http) {
    const char *coding = sqf_http_header(http, "Transfer-Encoding");
    return sqf_http_header(http, "Content-Length") || (coding && strcasestr(coding, "chunked"));
}

seqfile_status sqf_http_follow(sqf_http *http, sqf_line *url, seqfile_error *error) {
    if (sqf_http_code(http) / 100 != 3)
        return SEQFILE_END;
    seqfile_view body;
    SQF_TRY(sqf_http_load(http, &body, error));
    const char *target = NULL;
    sqf_curl.easy_getinfo(http->easy, CURLINFO_REDIRECT_URL, &target);
    if (!target || !sqf_url_is_http(target))
        return SQF_FAIL(error, SEQFILE_ERROR_IO, "the server redirects, but not to an HTTP URL");
    if (sqf_url_is_https(url->text) && !sqf_url_is_https(target))
        return SQF_FAIL(error, SEQFILE_ERROR_IO, "the server redirects from HTTPS to plain HTTP");
    sqf_line_set(url, "%s", target);
    return SEQFILE_OK;
}

seqfile_status sqf_http_fail(const sqf_http *http, const char *explanation, const char *secret,
                             seqfile_error *error) {
    int code = sqf_http_code(http);
    sqf_line cause;
    if (*explanation)
        sqf_line_set(&cause, "%s (HTTP %d)", explanation, code);
    else
        sqf_line_set(&cause, "the server answers %s", http->headers.data + strlen("HTTP/1.1 "));
    /* Servers quote requests. The secret's start is enough to go by, as the quote may be cut. */
    char *quote = secret ? memmem(cause.text, cause.size, secret, strnlen(secret, 12)) : NULL;
    if (quote) {
        cause.size = (size_t)(quote - cause.text);
        sqf_line_add(&cause, "***");
    }
    if (code == 408 || code == 429 || (code >= 500 && code != 501))
        return SQF_FAIL_TRANSIENT(error, "%s", cause.text);
    return SQF_FAIL(error, code == 404 || code == 410 ? SEQFILE_ERROR_NOT_FOUND : SEQFILE_ERROR_IO,
                    "%s", cause.text);
}
