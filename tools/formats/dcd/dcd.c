#include "tools/formats/dcd/dcd.h"

#include "tools/cumd/common/provenance.h"

#include <math.h>
#include <string.h>

static const double ANGSTROMS_PER_NM = 10, PS_PER_AKMA_TIME = 0.04888821;

enum { TITLE_WIDTH = 80, CHARMM_VERSION = 24 };

typedef struct dcd_counts {
    int32_t frames, first_step, interval, last_step;
} dcd_counts;

typedef struct dcd_control {
    char magic[4];
    dcd_counts counts;
    int32_t unused[5];
    float time_step;
    int32_t has_cell;
    int32_t more_unused[8];
    int32_t version;
} dcd_control;

_Static_assert(sizeof(dcd_control) == 84, "readers know the format by this size");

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

static int32_t clamped(double count)
{
    return (int32_t)fmax(0, fmin(count, INT32_MAX));
}

static dcd_counts counts_of(const journal *file, const checkpoint *now)
{
    double frames = (double)file->mark->records;
    double next = (double)(now->first_step + file->mark->next);
    return (dcd_counts){clamped(frames), clamped(next - frames * file->interval), file->interval,
                        clamped(next - file->interval)};
}

/* A count of lines, and then the lines. */
static span title_of(cbr_arena *arena, const cbr_list *provenance)
{
    int32_t lines = (int32_t)provenance->count;
    size_t size = sizeof lines + TITLE_WIDTH * provenance->count;
    char *title = cbr_alloc(arena, 1, size + 1);
    if (!title)
        return (span){0};
    memcpy(title, &lines, sizeof lines);
    char *line = title + sizeof lines;
    CBR_FOR_EACH (const provenance_entry, entry, *provenance)
        line += snprintf(line, TITLE_WIDTH + 1, "%-*.*s", TITLE_WIDTH, TITLE_WIDTH,
                         cbr_format(arena, "%s %s", entry->key, entry->value));
    return (span){title, size};
}

static span header_of(cbr_arena *arena, const journal *file, const checkpoint *now, bool periodic)
{
    dcd_control control = {
        .magic = {'C', 'O', 'R', 'D'},
        .counts = counts_of(file, now),
        .time_step = (float)(now->settings.dynamics.time_step / PS_PER_AKMA_TIME),
        .has_cell = periodic,
        .version = CHARMM_VERSION,
    };
    span title = title_of(arena, &now->provenance);
    size_t size =
        record_size(sizeof control) + record_size(title.size) + record_size(sizeof now->atom_count);
    char *header = cbr_alloc(arena, 1, size);
    if (!header || !title.bytes)
        return (span){0};
    char *at = put_record(header, &control, sizeof control);
    at = put_record(at, title.bytes, title.size);
    put_record(at, &now->atom_count, sizeof now->atom_count);
    return (span){header, size};
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The lower triangle of a matrix with lengths on its diagonal and cosines elsewhere. */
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

static span frame_of(cbr_arena *arena, const checkpoint *now, bool periodic)
{
    size_t atoms = (size_t)now->atom_count;
    size_t size =
        3 * record_size(atoms * sizeof(float)) + (periodic ? record_size(sizeof(double[6])) : 0);
    char *frame = cbr_alloc(arena, 1, size);
    float *coordinates = cbr_alloc(arena, atoms, sizeof *coordinates);
    if (!frame || !coordinates)
        return (span){0};
    char *at = periodic ? put_cell(frame, now->state.box) : frame;
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t atom = 0; atom < atoms; atom++)
            coordinates[atom] = (float)(ANGSTROMS_PER_NM * now->state.positions[3 * atom + axis]);
        at = put_record(at, coordinates, atoms * sizeof *coordinates);
    }
    return (span){frame, size};
}

bool dcd_append(journal *file, const checkpoint *now, bool periodic)
{
    cbr_arena arena = {0};
    span header = header_of(&arena, file, now, periodic), frame = frame_of(&arena, now, periodic);
    bool added = arena.failed
                     ? cli_fail("not enough memory for a frame of %s", file->path)
                     : journal_append(file, now->state.step - now->first_step, header, frame);
    cbr_arena_free(&arena);
    return added && dcd_update_counts(file, now);
}

bool dcd_update_counts(journal *file, const checkpoint *now)
{
    dcd_counts counts = counts_of(file, now);
    return !file->is_open || !file->mark->records ||
           journal_patch(file, sizeof(uint32_t) + offsetof(dcd_control, counts),
                         (span){&counts, sizeof counts});
}
