#include "tools/formats/deepmd/system/system.h"

#include "loader/base/files.h"
#include "tools/formats/deepmd/system/types.h"
#include "tools/formats/npy/npy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct reading {
    cbr_arena *arena;
    type_matcher matcher;
    const int32_t *types; /* from type.raw */
    bool periodic;
    frames *system;
} reading;

/* The last axes must make exactly one frame, so that another system's array is not cut anew. */
static bool holds_frames(const npy_shape *shape, size_t width)
{
    size_t size = 1;
    for (int axis = shape->rank; axis > 0 && size < width; axis--)
        size *= shape->extent[axis - 1];
    return size == width;
}

/* Types are stored as integers, and so may be a cell that was typed without decimal points. */
static const char *read_as_doubles(cbr_arena *arena, npy_file *file, double *values)
{
    if (file->header.type.kind == 'f')
        return npy_read(arena, file, (npy_type){'f', sizeof *values}, values);
    int32_t *whole = cbr_alloc(arena, file->count, sizeof *whole);
    if (!whole)
        return "there is not enough memory for it";
    const char *problem = npy_read(arena, file, (npy_type){'i', sizeof *whole}, whole);
    for (size_t i = 0; i < file->count; i++)
        values[i] = whole[i];
    return problem;
}

static bool read_values(cbr_arena *arena, npy_file *file, size_t width, numbers *read)
{
    if (file->count == 0 || !holds_frames(&file->header.shape, width))
        return cli_fail("%s has the shape %s, and needs (frames, %zu)", file->path,
                        npy_shape_text(arena, &file->header.shape), width);
    *read = (numbers){cbr_alloc(arena, file->count, sizeof *read->values), file->count};
    if (!read->values)
        return cli_fail("not enough memory for %s", file->path);
    const char *problem = read_as_doubles(arena, file, read->values);
    if (problem)
        return cli_fail("%s: %s", file->path, problem);
    for (size_t i = 0; i < read->count; i++)
        if (!isfinite(read->values[i]))
            return cli_fail("%s: frame %zu has a number that is not finite", file->path, i / width);
    return true;
}

static bool read_npy(cbr_arena *arena, const char *path, size_t width, numbers *read)
{
    npy_file file;
    const char *problem = npy_open(arena, path, &file);
    bool done =
        problem ? cli_fail("%s: %s", path, problem) : read_values(arena, &file, width, read);
    npy_close(&file);
    return done;
}

typedef bool array_reader(cbr_arena *arena, const char *path, size_t width, numbers *read);

static bool has_frames(const char *path, numbers read, size_t width, const frame_set *set)
{
    return read.count / width == (size_t)set->count ||
           cli_fail("%s has %zu frames, and the coordinates have %d", path, read.count / width,
                    set->count);
}

static bool read_cells(const reading *self, array_reader *read, const char *path, frame_set *set)
{
    numbers cells;
    if (!cbr_exists(path))
        return cli_fail("%s is missing; if the system is not periodic, put an empty file nopbc "
                        "beside type.raw",
                        path);
    if (!read(self->arena, path, 9, &cells))
        return false;
    set->cells = cells.values;
    return has_frames(path, cells, 9, set);
}

/* In DeePMD-kit's mixed-type layout, type.raw only counts the atoms. */
static bool read_frame_types(const reading *self, array_reader *read, const char *path,
                             frame_set *set)
{
    numbers types;
    size_t atoms = (size_t)self->system->atoms;
    set->types_vary = cbr_exists(path);
    return !set->types_vary ||
           (read(self->arena, path, atoms, &types) && has_frames(path, types, atoms, set) &&
            types_match(self->arena, &self->matcher, path, types, &set->types));
}

static const char *array_path(cbr_arena *arena, const char *folder, const char *name, bool raw)
{
    return cbr_path(arena, folder, cbr_format(arena, "%s.%s", name, raw ? "raw" : "npy"));
}

static bool read_set(const reading *self, const char *folder, bool raw, frame_set *set)
{
    cbr_arena *arena = self->arena;
    array_reader *read = raw ? raw_numbers : read_npy;
    size_t width = 3 * (size_t)self->system->atoms;
    numbers coordinates;
    if (!read(arena, array_path(arena, folder, "coord", raw), width, &coordinates))
        return false;
    if (coordinates.count / width > INT32_MAX)
        return cli_fail("%s has more than 2^31 - 1 frames", folder);
    *set = (frame_set){(int32_t)(coordinates.count / width), coordinates.values};
    return (!self->periodic ||
            read_cells(self, read, array_path(arena, folder, "box", raw), set)) &&
           read_frame_types(self, read, array_path(arena, folder, "real_atom_types", raw), set);
}

static bool add_set(reading *self, const char *folder, bool raw, const char *type_path,
                    numbers types)
{
    frame_set *set = cbr_list_new(self->arena, &self->system->sets, sizeof *set);
    if (!set)
        return cli_fail("out of memory");
    if (!read_set(self, folder, raw, set))
        return false;
    self->system->count += (size_t)set->count;
    if (set->types_vary)
        return true;
    if (!self->types && !types_match(self->arena, &self->matcher, type_path, types, &self->types))
        return false;
    set->types = self->types;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_sets(reading *self, const char *folder, const char *type_path, numbers types)
{
    cbr_list names = cbr_list_folder(self->arena, folder, "set.*", NULL);
    if (names.count == 0)
        return cbr_exists(cbr_path(self->arena, folder, "coord.raw"))
                   ? add_set(self, folder, true, type_path, types)
                   : cli_fail("%s has neither set.000/coord.npy nor coord.raw", folder);
    qsort(names.items, names.count, sizeof *names.items, by_name); /* DeePMD-kit's order */
    CBR_FOR_EACH (const char, name, names)
        if (!add_set(self, cbr_path(self->arena, folder, name), false, type_path, types))
            return false;
    return true;
}

bool frames_read(cbr_arena *arena, const char *folder, const loaded_model *model, frames *system)
{
    *system = (frames){0};
    reading self = {arena, .periodic = !cbr_exists(cbr_path(arena, folder, "nopbc")),
                    .system = system};
    const char *type_path = cbr_path(arena, folder, "type.raw");
    numbers types;
    if (!cbr_exists(type_path))
        return cli_fail("%s %s; name the folder that has type.raw", folder,
                        cbr_exists(folder) ? "is not a DeePMD-kit system" : "does not exist");
    if (!raw_numbers(arena, type_path, 0, &types) ||
        !types_prepare(arena, folder, model, &self.matcher))
        return false;
    if (types.count > INT32_MAX)
        return cli_fail("%s has more than 2^31 - 1 atoms", type_path);
    system->atoms = (int32_t)types.count;
    return read_sets(&self, folder, type_path, types) &&
           (!arena->failed || cli_fail("out of memory"));
}
