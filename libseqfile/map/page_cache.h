/* Decoded records of MapFiles, kept for the lookups that follow. */
#ifndef SQF_MAP_PAGE_CACHE_H
#define SQF_MAP_PAGE_CACHE_H

#include <seqfile/base.h>

#define SQF_PAGE_SLOT_BITS 13

/* A block, or a stretch of records in the other layouts. It lives as long as someone holds it. */
typedef struct sqf_page {
    const void *file;
    uint64_t position;
    uint64_t next; /* the position after it */
    size_t holders;
    size_t size; /* of this allocation, in which the records' bytes follow them */
    size_t count;
    seqfile_record records[]; /* in the record layout, with the values still compressed */
} sqf_page;

/* Starts as zeros but for `budget`. Each page has one slot that it can take, by its position. */
typedef struct sqf_page_cache {
    size_t budget;
    size_t size;
    size_t next_victim;
    uint32_t offered[1 << SQF_PAGE_SLOT_BITS]; /* a hash of the last page for each slot */
    sqf_page *slots[1 << SQF_PAGE_SLOT_BITS];
} sqf_page_cache;

/* Makes `*holder` hold `page` in place of what it held. Either may be NULL. */
void sqf_page_hold(sqf_page **holder, sqf_page *page);

/* NULL if there is none. */
sqf_page *sqf_page_cache_find(sqf_page_cache *cache, const void *file, uint64_t position);

/*
 * Keeps a page that was offered before, dropping others to stay within the budget. Most are wanted
 * only once, and fresh memory for each would cost as much as decoding it.
 */
void sqf_page_cache_offer(sqf_page_cache *cache, sqf_page *page);

void sqf_page_cache_clear(sqf_page_cache *cache);

#endif
