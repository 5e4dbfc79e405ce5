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
    double first_time; /* in ps */
} dcd_trajectory;

/* This stands in the header at DCD_CLOCK_OFFSET, and must be rewritten as the file grows. Readers
 * take the time of frame i to be (first_tick + i interval) tick. A tick is a step where that gives
 * the right times within 32 bits, and otherwise some other fraction of the time between frames. */
typedef struct dcd_clock {
    int32_t frames, first_tick, interval, last_tick;
    int32_t unused[5];
    float tick; /* in AKMA units */
} dcd_clock;

enum { DCD_CLOCK_OFFSET = 8 };

dcd_clock dcd_clock_of(const dcd_trajectory *file);

/* Returns the ps by which readers will find every frame too late, or 0 if a tick fits. */
double dcd_time_error(const dcd_trajectory *file);

/* Each returns bytes in the arena and sets `*size`, or returns NULL if memory runs out. `title` is
 * a list of lines, which are cut at 80 characters. Lengths are given in nm. */
const void *dcd_header(cbr_arena *arena, const dcd_trajectory *file, const cbr_list *title,
                       size_t *size);
const void *dcd_frame(cbr_arena *arena, const dcd_trajectory *file, const double *positions,
                      const double box[3][3], size_t *size);

#endif
