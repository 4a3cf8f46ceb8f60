/* A folder of outputs that appears only when it is complete, as a Hadoop job's does. */
#ifndef SEQFILE_FOLDER_H
#define SEQFILE_FOLDER_H

#include <seqfile/storage.h>

/*
 * It is built under a hidden name and renamed at the end. On a storage that cannot rename, such as
 * S3, it is built in place, and _SUCCESS, written last, says that it is whole; a hidden file in it
 * keeps a second job out meanwhile. It serves one thread at a time.
 */
typedef struct seqfile_folder seqfile_folder;

enum {
    SEQFILE_FOLDER_SUCCESS = 256 /* end with an empty file named _SUCCESS */
};

/*
 * `flags` are the one above and the SEQFILE_SINK_ flags. An existing folder is refused, unless they
 * say to overwrite, the storage can rename, and the folder holds nothing but what a job leaves:
 * numbered parts, MapFiles, _SUCCESS and checksums. It then stays until the new one is whole.
 */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_folder_open(seqfile_folder **folder,
                                                                  const char *path, unsigned flags,
                                                                  seqfile_error *error);

/* Lends the path at which to create the entry `name`. It stays valid until the folder is freed. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_folder_entry(seqfile_folder *folder,
                                                                   const char *name,
                                                                   const char **path,
                                                                   seqfile_error *error);

/* Gives the folder its name. Finish every file in it first. */
SEQFILE_API SEQFILE_MUST_CHECK seqfile_status seqfile_folder_finish(seqfile_folder *folder,
                                                                    seqfile_error *error);

/* Accepts NULL. Discards an unfinished folder; free the writers of its files first. */
SEQFILE_API void seqfile_folder_free(seqfile_folder *folder);

#endif
