/* Reading a file at random, a block or a stretch of records at a time. */
#ifndef SQF_CONTAINER_PAGE_H
#define SQF_CONTAINER_PAGE_H

#include <seqfile/reader.h>

#include <stdatomic.h>

/* Records that outlive their reader's next call. It lives as long as someone holds it. */
typedef struct sqf_page {
    const void *file; /* for the caller to set */
    uint64_t position;
    uint64_t next; /* the position after it */
    atomic_size_t holders;
    size_t size; /* of this allocation, in which the records' bytes follow them */
    size_t count;
    seqfile_record records[]; /* in the record layout, with the values still compressed */
} sqf_page;

/*
 * Reads the page at the start of `wanted`, whose length is only a hint, or returns SEQFILE_END.
 * Even on failure the caller holds `*page`, which starts as NULL. The reader serves nothing else.
 */
SEQFILE_MUST_CHECK seqfile_status sqf_page_read(seqfile_reader *reader, seqfile_split wanted,
                                                sqf_page **page, seqfile_error *error);

/* Makes `*holder` hold `page` in place of what it held. Either may be NULL. */
void sqf_page_hold(sqf_page **holder, sqf_page *page);

/* The file's size on opening, or SEQFILE_UNKNOWN. */
uint64_t sqf_reader_file_size(const seqfile_reader *reader);

#endif
