/* Cutting a file into pieces: the reader's serial part, which checks all framing. */
#ifndef SQF_CONTAINER_CUTTER_H
#define SQF_CONTAINER_CUTTER_H

#include "container/piece.h"

typedef struct sqf_cutter {
    sqf_input input;
    uint64_t end;    /* the first marker at or after this ends the reading */
    uint64_t anchor; /* of the run that the next record belongs to */
    uint64_t next_index;
    bool after_marker; /* no record has come since the marker at `anchor` */
    bool marker_lost;  /* the window starts at a block's count */
    bool is_wary;      /* damage is expected, so slower checks are worth their time */
    bool deferred;     /* the last piece has bytes left for a worker to read */
    bool done;
} sqf_cutter;

/* Goes on from `position`, which is that of a record or a marker. */
void sqf_cutter_move(sqf_cutter *cutter, uint64_t position);

/* Fills an empty piece with about `target` stored bytes, and any fault that follows them. */
void sqf_cut(sqf_cutter *cutter, sqf_piece *piece, size_t target);

#endif
