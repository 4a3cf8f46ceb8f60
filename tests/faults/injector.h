/* Makes the n-th call of one kind go wrong, on whichever thread makes it. */
#ifndef TESTS_INJECTOR_H
#define TESTS_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>

typedef enum call_kind {
    CALL_ALLOCATE = 1,
    CALL_OPEN = 2,
    CALL_READ = 4,
    CALL_WRITE = 8,
    CALL_SYNC = 16,
    CALL_RENAME = 32,
    CALL_THREAD = 64,
    CALL_SOCKET = 128,     /* connect, send, receive */
    CALL_LOCAL_ONLY = 256, /* with a flag that NFS and FUSE lack */
    CALL_OTHER = 512       /* stat, close, lock, truncate, list, random bytes */
} call_kind;

typedef enum demand {
    MAY_FAIL,  /* an error that names the cause, or the right result */
    MUST_FAIL, /* an error that names the cause */
    MUST_PASS, /* the right result */
    MUST_DIE   /* of the signal */
} demand;

typedef struct fault {
    const char *name;
    demand verdict;
    unsigned kinds;
    int error;    /* the errno to fail with, or 0 */
    int signal;   /* to raise before the call, or 0 */
    bool partial; /* a read or write first moves half of its bytes */
    bool lasting; /* later calls go wrong too */
} fault;

/* Ends with one that has no name. */
extern const fault faults[];

/* `index` counts from 0. Call these two while no other thread runs. */
void fault_arm(const fault *which, size_t index);
/* Returns how many calls of the fault's kinds were made: more than `index` if it struck. */
size_t fault_disarm(void);

/* Sockets do not count, as idle connections are kept for the next request. */
size_t count_open_descriptors(void);

/* For the wrappers. Counts a call, and returns the fault that it must suffer, or NULL. */
const fault *fault_due(call_kind kind);
/* The same for calls that can only fail outright; sets errno. */
bool fault_fails(call_kind kind);
/* Whether a read or write goes ahead, perhaps with a smaller `*size`; sets errno. */
bool fault_lets_move(call_kind kind, size_t *size);
/* While it is positive, this thread's allocations are left alone. */
extern _Thread_local int fault_shelter;

/* For a function that takes the place of the C library's in the whole process. */
#define EXPORTED __attribute__((visibility("default")))
#define ORIGINAL(name) ((__typeof__(name) *)find_original("__interceptor_" #name, #name))
void (*find_original(const char *in_sanitizer, const char *in_library))(void);

#endif
