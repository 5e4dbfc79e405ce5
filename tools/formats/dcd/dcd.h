/* Trajectories in CHARMM's DCD format, as MDTraj, MDAnalysis and VMD read it. A file is a header
 * and then its frames. These functions make the bytes, and leave the writing to the caller. */
#ifndef CUMD_DCD_H
#define CUMD_DCD_H

#include "loader/base/arena.h"

#include <stdint.h>

typedef struct dcd_trajectory {
    int32_t atom_count;
    bool periodic;    /* each frame holds a box */
    double time_step; /* in ps */
    int32_t interval; /* the steps from one frame to the next */
    int64_t frames;
    int64_t next_step; /* the step of the frame that would follow those */
} dcd_trajectory;

/* These stand in the header at DCD_COUNTS_OFFSET, and must be rewritten as the file grows. */
typedef struct dcd_counts {
    int32_t frames, first_step, interval, last_step;
} dcd_counts;

enum { DCD_COUNTS_OFFSET = 8 };

dcd_counts dcd_counts_of(const dcd_trajectory *file);

/* Each returns bytes in the arena and sets `*size`, or returns NULL if memory runs out. `title` is
 * a list of lines, which are cut at 80 characters. Lengths are given in nm. */
const void *dcd_header(cbr_arena *arena, const dcd_trajectory *file, const cbr_list *title,
                       size_t *size);
const void *dcd_frame(cbr_arena *arena, const dcd_trajectory *file, const double *positions,
                      const double box[3][3], size_t *size);

#endif
