/*
 * libcurl, loaded on first use. With all that it links to, it takes several times as long to load
 * as a command on a small local file takes to run.
 */
#ifndef SQF_REMOTE_LIBCURL_H
#define SQF_REMOTE_LIBCURL_H

#include <seqfile/base.h>

#include <curl/curl.h>

#define SQF_CURL_FUNCTIONS(X) \
    X(global_init_mem)        \
    X(easy_init)              \
    X(easy_cleanup)           \
    X(easy_reset)             \
    X(easy_setopt)            \
    X(easy_getinfo)           \
    X(easy_pause)             \
    X(easy_strerror)          \
    X(multi_init)             \
    X(multi_cleanup)          \
    X(multi_add_handle)       \
    X(multi_remove_handle)    \
    X(multi_perform)          \
    X(multi_poll)             \
    X(multi_info_read)        \
    X(slist_append)           \
    X(slist_free_all)

#define SQF_CURL_POINTER(name) __typeof__(curl_##name) *(name);

/* Valid once sqf_curl_load() has succeeded. */
extern struct sqf_curl_functions { SQF_CURL_FUNCTIONS(SQF_CURL_POINTER) } sqf_curl;

SEQFILE_MUST_CHECK seqfile_status sqf_curl_load(seqfile_error *error);

/*
 * libcurl passes over some allocations that fail, and may then send a request without its query,
 * which on S3 turns aborting an upload into deleting the object. So between these two calls, this
 * thread's first failure makes all that follow fail too. The second tells whether there was one.
 */
void sqf_curl_watch(void);
bool sqf_curl_ran_out(void);

#endif
