/* Handing a request to libcurl: its options, and the callbacks through which its bytes pass. */
#include "remote/http_client.h"

#include "base/buffer.h"
#include "remote/settings.h"

#include <inttypes.h>
#include <stdio.h>

#define TRANSFER_BUFFER_SIZE (256 * 1024L)
#define MAX_HEADERS_SIZE SQF_MIB

static bool keep(sqf_http *http, seqfile_buffer *buffer, const void *data, size_t size) {
    seqfile_error ignored;
    http->exchange.out_of_memory |= sqf_append(buffer, data, size, &ignored) != SEQFILE_OK;
    return !http->exchange.out_of_memory;
}

static size_t on_header(const char *line, size_t one, size_t size, void *context) {
    (void)one;
    sqf_http *http = context;
    sqf_exchange *exchange = &http->exchange;
    exchange->activity++;
    size_t length = size;
    while (length && (unsigned char)line[length - 1] <= ' ')
        length--;
    if (length == 0) {
        exchange->code = exchange->pending_code < 200 ? exchange->code : exchange->pending_code;
        return size;
    }
    bool is_status = length > strlen("HTTP/1.1 ") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0;
    if (is_status)
        http->headers.size = 0;
    if (http->headers.size > MAX_HEADERS_SIZE || !keep(http, &http->headers, line, length) ||
        !keep(http, &http->headers, "", 1))
        return 0;
    if (is_status)
        exchange->pending_code =
            (int)sqf_min(sqf_leading_number((char *)http->headers.data + strlen("HTTP/1.1 ")), 999);
    return size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    sqf_http *http = context;
    sqf_exchange *exchange = &http->exchange;
    exchange->activity++;
    exchange->received += size;
    size_t taken = sqf_exchange_hand_over(exchange, data, size);
    if (taken == size)
        return size;
    /* Left alone, libcurl takes in up to a hundred buffers at a go, all to be copied once more. */
    if (!exchange->paused)
        sqf_curl.easy_pause(http->easy, CURLPAUSE_RECV);
    exchange->paused = true;
    return keep(http, &http->spill, data + taken, size - taken) ? size : 0;
}

static size_t on_room_to_send(char *data, size_t one, size_t size, void *context) {
    (void)one;
    sqf_exchange *exchange = context;
    size = sqf_min(size, exchange->outgoing.size);
    if (size == 0)
        return exchange->more_to_send ? CURL_READFUNC_PAUSE : 0;
    exchange->activity++;
    exchange->has_sent_body = true;
    memcpy(data, exchange->outgoing.data, size);
    sqf_view_skip(&exchange->outgoing, size);
    return size;
}

static seqfile_status check_option(CURLcode code, const char *name, seqfile_error *error) {
    if (code == CURLE_OK)
        return SEQFILE_OK;
    if (code == CURLE_OUT_OF_MEMORY)
        return sqf_fail_memory(error);
    return SQF_FAIL(error, SEQFILE_ERROR_UNSUPPORTED, "this libcurl refuses CURLOPT_%s: %s", name,
                    sqf_curl.easy_strerror(code));
}

#define SET(name, value) \
    SQF_TRY(check_option(sqf_curl.easy_setopt(http->easy, CURLOPT_##name, value), #name, error))

static seqfile_status set_transport(sqf_http *http, seqfile_error *error) {
    SET(NOSIGNAL, 1L);
    SET(USERAGENT, "libseqfile/" SEQFILE_VERSION);
    /* One stream per connection is the fastest, and lets TCP hold back a server that runs ahead. */
    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    SET(TCP_KEEPALIVE, 1L);
    SET(PATH_AS_IS, 1L);
    SET(SUPPRESS_CONNECT_HEADERS, 1L);
    SET(BUFFERSIZE, TRANSFER_BUFFER_SIZE);
    SET(UPLOAD_BUFFERSIZE, TRANSFER_BUFFER_SIZE);
    SET(ERRORBUFFER, http->exchange.reason);
    SET(HEADERFUNCTION, on_header);
    SET(HEADERDATA, http);
    SET(WRITEFUNCTION, on_body);
    SET(WRITEDATA, http);
    SET(READFUNCTION, on_room_to_send);
    SET(READDATA, &http->exchange);
    return SEQFILE_OK;
}

static seqfile_status set_security(sqf_http *http, const sqf_request *request,
                                   seqfile_error *error) {
    const char *ca_bundle = request->ca_bundle;
    if (!ca_bundle)
        SQF_TRY(sqf_setting(&ca_bundle, "CURL_CA_BUNDLE", "SSL_CERT_FILE", error));
    if (ca_bundle)
        SET(CAINFO, ca_bundle);
    if (request->negotiates) {
        SET(HTTPAUTH, CURLAUTH_NEGOTIATE);
        SET(USERPWD, ":");
    }
    if (request->signing) {
        SET(AWS_SIGV4, request->signing);
        SET(USERNAME, request->key_id);
        SET(PASSWORD, request->secret_key);
    }
    return SEQFILE_OK;
}

static seqfile_status set_message(sqf_http *http, const sqf_request *request,
                                  seqfile_error *error) {
    if (request->url->overflowed)
        return SQF_FAIL(error, SEQFILE_ERROR_ARGUMENT, "the URL is too long");
    SET(URL, request->url->text);
    SET(CUSTOMREQUEST, request->method);
    if (request->method && request->method[0] == 'P') {
        SET(UPLOAD, 1L);
        SET(INFILESIZE_LARGE, request->streams ? -1 : (curl_off_t)request->body.size);
    }
    if (request->range.length) {
        char range[48];
        int size = sprintf(range, "%" PRIu64 "-", request->range.offset);
        if (request->range.length != SEQFILE_UNKNOWN)
            sprintf(range + size, "%" PRIu64, request->range.offset + request->range.length - 1);
        SET(RANGE, range);
    }
    for (size_t i = 0; i < SQF_COUNT_OF(request->headers); i++) {
        if (!request->headers[i])
            continue;
        struct curl_slist *longer =
            sqf_curl.slist_append(http->exchange.request_headers, request->headers[i]);
        if (!longer)
            return sqf_fail_memory(error);
        http->exchange.request_headers = longer;
    }
    SET(HTTPHEADER, http->exchange.request_headers);
    return SEQFILE_OK;
}

seqfile_status sqf_http_begin(sqf_http *http, const sqf_request *request, seqfile_error *error) {
    sqf_http_reset(http);
    if (!http->easy && !(http->easy = sqf_curl.easy_init()))
        return sqf_fail_memory(error);
    sqf_patience patience;
    SQF_TRY(sqf_patience_load(&patience, error));
    http->exchange = (sqf_exchange){.urgency = request->urgency,
                                    .timeout = patience.timeout,
                                    .outgoing = request->body,
                                    .more_to_send = request->streams};
    SQF_TRY(set_transport(http, error));
    SQF_TRY(set_security(http, request, error));
    SQF_TRY(set_message(http, request, error));
    if (sqf_curl.multi_add_handle(http->multi, http->easy) != CURLM_OK)
        return sqf_fail_memory(error);
    return SEQFILE_OK;
}
