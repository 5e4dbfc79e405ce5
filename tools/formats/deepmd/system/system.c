/* Finds the sets of a system, and reads their arrays. */
#include "tools/formats/deepmd/system/reader.h"

#include "loader/base/files.h"
#include "tools/formats/npy/npy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A frame is of vectors, such as [atoms][3], or with `columns` of 1 a plain row. */
typedef struct frame_shape {
    size_t rows, columns;
} frame_shape;

static size_t width_of(frame_shape frame)
{
    return frame.rows * frame.columns;
}

/* The last axes must make exactly one frame, in its order, so that neither another system's array
 * nor a transposed one is cut anew. */
static bool holds_frames(const npy_shape *shape, frame_shape frame)
{
    npy_shape last = {0};
    for (size_t size = 1; last.rank < shape->rank && size < width_of(frame);)
        size *= shape->extent[shape->rank - ++last.rank];
    memcpy(last.extent, shape->extent + shape->rank - last.rank,
           (size_t)last.rank * sizeof *last.extent);
    return npy_is_regrouping(&last, &(npy_shape){2, {frame.rows, frame.columns}});
}

static bool refuse_shape(system_reader *self, const npy_file *file, frame_shape frame)
{
    const char *vectors =
        cbr_format(self->arena, " or (frames, %zu, %zu)", frame.rows, frame.columns);
    return reader_fail(self, "%s has the shape %s, and needs (frames, %zu)%s", file->path,
                       npy_shape_text(self->arena, &file->header.shape), width_of(frame),
                       frame.columns > 1 ? vectors : "");
}

/* Types are stored as integers, and so may be a cell that was typed without decimal points. */
static const char *read_as_doubles(system_reader *self, npy_file *file, double *values)
{
    if (file->header.type.kind == 'f')
        return npy_read(self->arena, file, (npy_type){'f', sizeof *values}, values);
    int32_t *whole = cbr_alloc(self->arena, file->count, sizeof *whole);
    if (!whole)
        return "there is not enough memory for it";
    const char *problem = npy_read(self->arena, file, (npy_type){'i', sizeof *whole}, whole);
    for (size_t i = 0; i < file->count; i++)
        values[i] = whole[i];
    return problem;
}

static bool read_values(system_reader *self, npy_file *file, frame_shape frame, numbers *read)
{
    if (file->count == 0 || !holds_frames(&file->header.shape, frame))
        return refuse_shape(self, file, frame);
    *read = (numbers){cbr_alloc(self->arena, file->count, sizeof *read->values), file->count};
    if (!read->values)
        return reader_fail(self, "not enough memory for %s", file->path);
    const char *problem = read_as_doubles(self, file, read->values);
    if (problem)
        return reader_fail(self, "%s: %s", file->path, problem);
    for (size_t i = 0; i < read->count; i++)
        if (!isfinite(read->values[i]))
            return reader_fail(self, "%s: frame %zu has a number that is not finite", file->path,
                               i / width_of(frame));
    return true;
}

static bool read_npy(system_reader *self, const char *path, frame_shape frame, numbers *read)
{
    npy_file file;
    const char *problem = npy_open(self->arena, path, &file);
    bool done = problem ? reader_fail(self, "%s: %s", path, problem)
                        : read_values(self, &file, frame, read);
    npy_close(&file);
    return done;
}

static bool read_raw(system_reader *self, const char *path, frame_shape frame, numbers *read)
{
    return raw_numbers(self, path, width_of(frame), read);
}

typedef bool array_reader(system_reader *self, const char *path, frame_shape frame, numbers *read);

static bool has_frames(system_reader *self, const char *path, numbers read, size_t width,
                       const deepmd_set *set)
{
    return read.count / width == (size_t)set->count ||
           reader_fail(self, "%s has %zu frames, and the coordinates have %d", path,
                       read.count / width, set->count);
}

static bool read_cells(system_reader *self, array_reader *read, const char *path, deepmd_set *set)
{
    numbers cells;
    if (!cbr_exists(path))
        return reader_fail(self,
                           "%s is missing; if the system is not periodic, put an empty file nopbc "
                           "beside type.raw",
                           path);
    if (!read(self, path, (frame_shape){3, 3}, &cells))
        return false;
    set->cells = cells.values;
    return has_frames(self, path, cells, 9, set);
}

/* In DeePMD-kit's mixed-type layout, type.raw only counts the atoms. */
static bool read_frame_types(system_reader *self, array_reader *read, const char *path,
                             deepmd_set *set)
{
    numbers types;
    size_t atoms = (size_t)self->system->atoms;
    set->types_vary = cbr_exists(path);
    return !set->types_vary || (read(self, path, (frame_shape){atoms, 1}, &types) &&
                                has_frames(self, path, types, atoms, set) &&
                                types_match(self, path, types, &set->types));
}

static const char *array_path(system_reader *self, const char *folder, const char *name, bool raw)
{
    return cbr_path(self->arena, folder,
                    cbr_format(self->arena, "%s.%s", name, raw ? "raw" : "npy"));
}

static bool read_set(system_reader *self, const char *folder, bool raw, deepmd_set *set)
{
    array_reader *read = raw ? read_raw : read_npy;
    frame_shape frame = {(size_t)self->system->atoms, 3};
    size_t width = width_of(frame);
    numbers coordinates;
    if (!read(self, array_path(self, folder, "coord", raw), frame, &coordinates))
        return false;
    if (coordinates.count / width > INT32_MAX)
        return reader_fail(self, "%s has more than 2^31 - 1 frames", folder);
    *set = (deepmd_set){(int32_t)(coordinates.count / width), coordinates.values};
    return (!self->periodic || read_cells(self, read, array_path(self, folder, "box", raw), set)) &&
           read_frame_types(self, read, array_path(self, folder, "real_atom_types", raw), set);
}

static bool add_set(system_reader *self, const char *folder, bool raw)
{
    deepmd_set *set = cbr_list_new(self->arena, &self->system->sets, sizeof *set);
    if (!set)
        return reader_fail(self, "out of memory");
    if (!read_set(self, folder, raw, set))
        return false;
    self->system->count += (size_t)set->count;
    if (set->types_vary)
        return true;
    if (!self->types && !types_match(self, self->type_path, self->given, &self->types))
        return false;
    set->types = self->types;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_sets(system_reader *self, const char *folder)
{
    cbr_list names = cbr_list_folder(self->arena, folder, "set.*", NULL);
    if (names.count == 0)
        return cbr_exists(cbr_path(self->arena, folder, "coord.raw"))
                   ? add_set(self, folder, true)
                   : reader_fail(self, "%s has neither set.000/coord.npy nor coord.raw", folder);
    qsort(names.items, names.count, sizeof *names.items, by_name); /* DeePMD-kit's order */
    CBR_FOR_EACH (const char, name, names)
        if (!add_set(self, cbr_path(self->arena, folder, name), false))
            return false;
    return true;
}

static bool read_folder(system_reader *self, const char *folder)
{
    self->type_path = cbr_path(self->arena, folder, "type.raw");
    if (!cbr_exists(self->type_path))
        return reader_fail(self, "%s %s; name the folder that has type.raw", folder,
                           cbr_exists(folder) ? "is not a DeePMD-kit system" : "does not exist");
    if (!raw_numbers(self, self->type_path, 0, &self->given) || !types_read_names(self, folder))
        return false;
    if (self->given.count > INT32_MAX)
        return reader_fail(self, "%s has more than 2^31 - 1 atoms", self->type_path);
    self->system->atoms = (int32_t)self->given.count;
    self->periodic = !cbr_exists(cbr_path(self->arena, folder, "nopbc"));
    return read_sets(self, folder);
}

const char *deepmd_read_system(cbr_arena *arena, const char *folder, const deepmd_types *model,
                               deepmd_system *system)
{
    *system = (deepmd_system){0};
    system_reader self = {.arena = arena, .model = model, .system = system};
    if (!read_folder(&self, folder) && *self.problem)
        return self.problem;
    return arena->failed ? "out of memory" : NULL;
}
