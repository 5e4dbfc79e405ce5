#include "tools/formats/dcd/dcd.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double ANGSTROMS_PER_NM = 10, PS_PER_AKMA_TIME = 0.04888821;

enum { TITLE_WIDTH = 80, CHARMM_VERSION = 24 };

typedef struct dcd_control {
    char magic[4];
    dcd_clock clock;
    int32_t has_cell;
    int32_t unused[8];
    int32_t version;
} dcd_control;

_Static_assert(sizeof(dcd_control) == 84, "readers know the format by this size");
_Static_assert(sizeof(uint32_t) + offsetof(dcd_control, clock) == DCD_CLOCK_OFFSET, "see dcd.h");

/* The file is a series of Fortran records, each with its size before it and after it. */
static size_t record_size(size_t content)
{
    return content + 2 * sizeof(uint32_t);
}

static char *put_record(char *at, const void *content, size_t size)
{
    uint32_t marker = (uint32_t)size;
    memcpy(at, &marker, sizeof marker);
    memcpy(at + sizeof marker, content, size);
    memcpy(at + sizeof marker + size, &marker, sizeof marker);
    return at + record_size(size);
}

/* The time of the first frame, counted in the times between frames. */
static double frames_before(const dcd_trajectory *file)
{
    return file->first_time / (file->time_step * file->interval);
}

static bool stays_in_range(const dcd_trajectory *file, double ticks_per_frame)
{
    return (fabs(frames_before(file)) + (double)file->frames) * ticks_per_frame < INT32_MAX;
}

/* The tick is stored as a float, so nothing is gained by being more exact than one. */
static bool fits(const dcd_trajectory *file, double ticks_per_frame)
{
    double first = frames_before(file) * ticks_per_frame;
    return stays_in_range(file, ticks_per_frame) &&
           fabs(first - rint(first)) <= FLT_EPSILON / 2 * (fabs(first) + ticks_per_frame);
}

/* Returns 0 if no tick fits. A finer one always does in the end, unless it is out of range. */
static double ticks_per_frame(const dcd_trajectory *file)
{
    enum { MOST_DIVISIONS = 100 };
    for (int parts = 1; parts <= MOST_DIVISIONS; parts++)
        if (fits(file, (double)file->interval * parts))
            return (double)file->interval * parts;
    for (int64_t ticks = 1; stays_in_range(file, (double)ticks); ticks *= 2)
        if (fits(file, (double)ticks))
            return (double)ticks;
    return 0;
}

static double first_tick(const dcd_trajectory *file, double ticks)
{
    return stays_in_range(file, ticks) ? rint(frames_before(file) * ticks) : 0;
}

dcd_clock dcd_clock_of(const dcd_trajectory *file)
{
    double ticks = fmax(1, ticks_per_frame(file)), first = first_tick(file, ticks);
    double frames = fmin((double)file->frames, INT32_MAX);
    return (dcd_clock){
        .frames = (int32_t)frames,
        .first_tick = (int32_t)first,
        .interval = (int32_t)ticks,
        .last_tick = (int32_t)(first + fmax(0, frames - 1) * ticks),
        .tick = (float)(file->time_step * (file->interval / ticks) / PS_PER_AKMA_TIME),
    };
}

double dcd_time_error(const dcd_trajectory *file)
{
    return ticks_per_frame(file) > 0
               ? 0
               : first_tick(file, 1) * file->time_step * file->interval - file->first_time;
}

/* The title's record holds a count of lines, and then the lines. */
static const char *title_record(cbr_arena *arena, const cbr_list *title, size_t *size)
{
    int32_t lines = (int32_t)title->count;
    *size = sizeof lines + TITLE_WIDTH * title->count;
    char *record = cbr_alloc(arena, 1, *size + 1);
    if (!record)
        return NULL;
    memcpy(record, &lines, sizeof lines);
    char *at = record + sizeof lines;
    CBR_FOR_EACH (const char, line, *title)
        at += snprintf(at, TITLE_WIDTH + 1, "%-*.*s", TITLE_WIDTH, TITLE_WIDTH, line);
    return record;
}

const void *dcd_header(cbr_arena *arena, const dcd_trajectory *file, const cbr_list *title,
                       size_t *size)
{
    dcd_control control = {
        .magic = {'C', 'O', 'R', 'D'},
        .clock = dcd_clock_of(file),
        .has_cell = file->periodic,
        .version = CHARMM_VERSION,
    };
    size_t title_size = 0;
    const char *lines = title_record(arena, title, &title_size);
    *size = record_size(sizeof control) + record_size(title_size) + record_size(sizeof(int32_t));
    char *header = cbr_alloc(arena, 1, *size);
    if (!header || !lines)
        return NULL;
    char *at = put_record(header, &control, sizeof control);
    at = put_record(at, lines, title_size);
    put_record(at, &file->atom_count, sizeof file->atom_count);
    return header;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A cell is the lower triangle of a matrix with lengths on its diagonal and cosines elsewhere. */
static char *put_cell(char *at, const double box[3][3])
{
    double cell[6], *entry = cell;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < i; j++)
            *entry++ = dot(box[i], box[j]) / sqrt(dot(box[i], box[i]) * dot(box[j], box[j]));
        *entry++ = ANGSTROMS_PER_NM * sqrt(dot(box[i], box[i]));
    }
    return put_record(at, cell, sizeof cell);
}

const void *dcd_frame(cbr_arena *arena, const dcd_trajectory *file, const double *positions,
                      const double box[3][3], size_t *size)
{
    size_t atoms = (size_t)file->atom_count;
    size_t cell_size = file->periodic ? record_size(sizeof(double[6])) : 0;
    *size = cell_size + 3 * record_size(atoms * sizeof(float));
    char *frame = cbr_alloc(arena, 1, *size);
    float *coordinates = cbr_alloc(arena, atoms, sizeof *coordinates);
    if (!frame || !coordinates)
        return NULL;
    char *at = file->periodic ? put_cell(frame, box) : frame;
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t atom = 0; atom < atoms; atom++)
            coordinates[atom] = (float)(ANGSTROMS_PER_NM * positions[3 * atom + axis]);
        at = put_record(at, coordinates, atoms * sizeof *coordinates);
    }
    return frame;
}
