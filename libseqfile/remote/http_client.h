/* What the files behind http.h share. */
#ifndef SQF_REMOTE_HTTP_CLIENT_H
#define SQF_REMOTE_HTTP_CLIENT_H

#include "remote/http.h"
#include "remote/libcurl.h"

#include <sys/types.h>

typedef struct sqf_exchange {
    struct curl_slist *request_headers;
    sqf_urgency urgency;
    double timeout;
    uint64_t activity; /* grows whenever bytes move */

    seqfile_view outgoing;
    bool more_to_send;
    bool has_sent_body;

    int code; /* 0 until the final response's headers are all in */
    int pending_code;
    uint8_t *target; /* where a read that is under way wants the body */
    size_t room;
    size_t spill_taken;
    uint64_t received; /* of the body */
    bool paused;

    bool done;
    bool out_of_memory;
    CURLcode result;
    char reason[CURL_ERROR_SIZE];
} sqf_exchange;

struct sqf_http {
    CURLM *multi; /* holds the connections */
    CURL *easy;   /* made when an exchange needs one */
    sqf_exchange exchange;
    seqfile_buffer headers; /* the response's lines, each ending in a NUL; the status line first */
    seqfile_buffer spill;   /* body that came before a read asked for it */
    pid_t process;
    sqf_http *next_idle;
};

/* Ends the exchange wherever it stands. */
void sqf_http_reset(sqf_http *http);
/* Gives a read that is under way as much of `data` as it has room for. */
size_t sqf_exchange_hand_over(sqf_exchange *exchange, const void *data, size_t size);

#endif
