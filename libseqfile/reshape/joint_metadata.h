/* The metadata of several files, as that of one. */
#ifndef SQF_RESHAPE_JOINT_METADATA_H
#define SQF_RESHAPE_JOINT_METADATA_H

#include <seqfile/header.h>

/* Starts as zeros. */
typedef struct sqf_joint_metadata {
    seqfile_buffer pairs; /* of seqfile_metadata */
    void *by_key;         /* a tree, which owns their bytes */
} sqf_joint_metadata;

/*
 * Copies the pairs of `path`, and fails at one whose key has another value already: it may be a
 * schema, and wrong for the other records. With no path they are the user's, which come first and
 * overrule any file's.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_joint_metadata_add(sqf_joint_metadata *joint,
                                                         const seqfile_metadata *pairs,
                                                         size_t count, const char *path,
                                                         seqfile_error *error);

/* Fails unless adding the header's pairs would succeed and change nothing. It only reads. */
SEQFILE_MUST_CHECK seqfile_status sqf_joint_metadata_check(const sqf_joint_metadata *joint,
                                                           const seqfile_header *header,
                                                           seqfile_error *error);

void sqf_joint_metadata_free(sqf_joint_metadata *joint);

#endif
