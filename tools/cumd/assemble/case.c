#include "tools/cumd/assemble/case.h"

#include "loader/base/files.h"
#include "tools/formats/npy/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct inputs {
    npy_file nlist, net_deriv, in_deriv, rij;
} inputs;

static bool is_sound(const npy_file *file, const char *fault)
{
    return !fault || cli_fail("%s: %s", file->path, fault);
}

static bool open_array(cbr_arena *arena, const char *folder, const char *name, npy_file *file)
{
    return is_sound(file, npy_open(arena, cbr_path(arena, folder, name), file));
}

static bool read_array(cbr_arena *arena, npy_file *file, npy_type type, void *values)
{
    return is_sound(file, npy_read(arena, file, type, values));
}

static bool open_inputs(cbr_arena *arena, const char *folder, inputs *files)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return cli_fail("%s: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return cli_fail("%s: a case is a folder of .npy files, and this is not a folder", folder);
    return open_array(arena, folder, "nlist.npy", &files->nlist) &&
           open_array(arena, folder, "net_deriv.npy", &files->net_deriv) &&
           open_array(arena, folder, "in_deriv.npy", &files->in_deriv) &&
           open_array(arena, folder, "rij.npy", &files->rij);
}

/* `rows` and `columns` give the shape of what one slot holds. */
static bool has_slots_of(cbr_arena *arena, const npy_file *file, const dp_system *system,
                         size_t rows, size_t columns)
{
    npy_shape full = {
        columns > 1 ? 5 : 4,
        {(size_t)system->nframes, (size_t)system->nloc, (size_t)system->nnei, rows, columns}};
    return npy_is_regrouping(&file->header.shape, &full) ||
           cli_fail("%s: its shape is %s, but to go with the other arrays it must be %s",
                    file->path, npy_shape_text(arena, &file->header.shape),
                    npy_shape_text(arena, &full));
}

/* Returns the axis before the last `trailing` ones, if they hold one slot's values and rows come
 * first. */
static size_t axis_of_slots(const npy_file *file, int trailing, size_t per_slot)
{
    const npy_shape *shape = &file->header.shape;
    int axis = shape->rank - 1 - trailing;
    if (axis < 1)
        return 0;
    size_t span = 1;
    for (int later = axis + 1; later < shape->rank; later++)
        span *= shape->extent[later];
    return span == per_slot ? shape->extent[axis] : 0;
}

/* A list of two axes may be [nloc][nnei], or [nframes][nloc * nnei] as in TensorFlow. Then only an
 * array that has kept its last axes can tell. Returns 0 if none has. */
static size_t find_nnei(const inputs *files, size_t width)
{
    const npy_shape *list = &files->nlist.header.shape;
    size_t candidates[] = {
        list->rank >= 3 ? list->extent[list->rank - 1] : 0,
        axis_of_slots(&files->in_deriv, 2, 3 * width),
        axis_of_slots(&files->rij, 1, 3),
        axis_of_slots(&files->net_deriv, 1, width),
    };
    for (size_t i = 0; i < CBR_COUNT(candidates); i++)
        if (candidates[i])
            return candidates[i];
    return 0;
}

static bool split_list(cbr_arena *arena, const npy_file *nlist, size_t nnei, dp_system *system)
{
    const npy_shape *shape = &nlist->header.shape;
    const char *shape_text = npy_shape_text(arena, shape);
    if (!nnei)
        return cli_fail("%s: its shape %s does not show where rows end; give their length, the sum "
                        "of the model's sel, with --nnei",
                        nlist->path, shape_text);
    bool has_frames = shape->rank >= 3 || (shape->rank == 2 && shape->extent[1] != nnei);
    size_t nframes = has_frames ? shape->extent[0] : 1, nloc = nlist->count / nframes / nnei;
    if (!npy_is_regrouping(shape, &(npy_shape){3, {nframes, nloc, nnei}}))
        return cli_fail("%s: its shape %s is not [nframes][nloc][nnei] with nnei = %zu",
                        nlist->path, shape_text, nnei);
    if (nframes > INT32_MAX || nloc > INT32_MAX || nnei > INT32_MAX)
        return cli_fail("%s: its shape %s has an axis over 2^31 - 1", nlist->path, shape_text);
    system->nframes = (int32_t)nframes;
    system->nloc = (int32_t)nloc;
    system->nnei = (int32_t)nnei;
    return true;
}

static bool find_shape(cbr_arena *arena, const inputs *files, int given_nnei, dp_system *system)
{
    if (!files->nlist.count)
        return cli_fail("%s: its shape %s holds no slots", files->nlist.path,
                        npy_shape_text(arena, &files->nlist.header.shape));
    bool radial = files->net_deriv.count == files->nlist.count;
    system->variant = radial ? CUBRIDGE_VARIANT_R : CUBRIDGE_VARIANT_A;
    size_t nnei = given_nnei ? (size_t)given_nnei : find_nnei(files, system->variant);
    return split_list(arena, &files->nlist, nnei, system) &&
           has_slots_of(arena, &files->net_deriv, system, system->variant, 1) &&
           has_slots_of(arena, &files->in_deriv, system, system->variant, 3) &&
           has_slots_of(arena, &files->rij, system, 3, 1);
}

static cubridge_precision widest_precision(const inputs *files)
{
    bool any_double = files->net_deriv.header.type.size == sizeof(double) ||
                      files->in_deriv.header.type.size == sizeof(double) ||
                      files->rij.header.type.size == sizeof(double);
    return any_double ? CUBRIDGE_F64 : CUBRIDGE_F32;
}

static bool read_values(cbr_arena *arena, inputs *files, dp_system *system)
{
    if (!dp_system_allocate(system))
        return cli_fail("not enough memory for %zu slots", dp_slot_count(system));
    npy_type real = {'f', dp_real_size(system->precision)}, index = {'i', sizeof(int32_t)};
    return read_array(arena, &files->nlist, index, system->nlist) &&
           read_array(arena, &files->net_deriv, real, system->net_deriv) &&
           read_array(arena, &files->in_deriv, real, system->in_deriv) &&
           read_array(arena, &files->rij, real, system->rij);
}

static bool read_inputs(cbr_arena *arena, const char *folder, case_hints hints, dp_system *system)
{
    *system = (dp_system){0};
    inputs files = {0};
    bool read = open_inputs(arena, folder, &files) && find_shape(arena, &files, hints.nnei, system);
    system->precision = hints.precision ? hints.precision : widest_precision(&files);
    read = read && read_values(arena, &files, system);
    npy_close(&files.nlist);
    npy_close(&files.net_deriv);
    npy_close(&files.in_deriv);
    npy_close(&files.rij);
    return read;
}

static int32_t largest_index(const dp_system *system)
{
    int32_t largest = -1;
    for (size_t slot = 0, slots = dp_slot_count(system); slot < slots; slot++)
        largest = system->nlist[slot] > largest ? system->nlist[slot] : largest;
    return largest;
}

/* The inputs do not hold nall: trailing atoms may be in nobody's row. A force.npy beside them
 * shows it by its shape. Returns 0 if there is none that fits. */
static int32_t nall_of_forces(cbr_arena *arena, const char *folder, const dp_system *system)
{
    const char *path = cbr_path(arena, folder, "force.npy");
    if (!cbr_exists(path))
        return 0;
    npy_file file;
    const char *fault = npy_open(arena, path, &file);
    npy_close(&file);
    size_t nframes = (size_t)system->nframes, nall = file.count / nframes / 3;
    if (!fault && nall >= (size_t)system->nloc && nall <= INT32_MAX &&
        npy_is_regrouping(&file.header.shape, &(npy_shape){3, {nframes, nall, 3}}))
        return (int32_t)nall;
    cli_say("note: not taking nall from %s: %s", path,
            fault ? fault : "its shape does not go with the inputs");
    return 0;
}

/* One damaged index must not turn into gigabytes of zeros. */
static bool nall_of_list(const char *list_path, dp_system *system)
{
    int32_t largest = largest_index(system);
    double slots = (double)system->nloc * system->nnei;
    if (largest == INT32_MAX || largest > 0x1p20 + 8 * slots)
        return cli_fail("%s: index %d is out of range for a frame of %.0f slots; if there really "
                        "are so many atoms, say so with --nall",
                        list_path, largest, slots);
    system->nall = largest < system->nloc ? system->nloc : largest + 1;
    return true;
}

bool case_read(cbr_arena *arena, const char *folder, case_hints hints, dp_system *system,
               const char **nall_origin)
{
    if (!read_inputs(arena, folder, hints, system))
        return false;
    if (hints.nall) {
        system->nall = hints.nall;
        *nall_origin = "from --nall";
        return system->nall >= system->nloc ||
               cli_fail("--nall %d is less than the %d atoms that have a row", system->nall,
                        system->nloc);
    }
    system->nall = nall_of_forces(arena, folder, system);
    *nall_origin = system->nall ? "from the shape of force.npy" : "the least that the list allows";
    return system->nall || nall_of_list(cbr_path(arena, folder, "nlist.npy"), system);
}

bool case_read_cell(cbr_arena *arena, const char *folder, cubridge_precision precision,
                    dp_system *cell)
{
    if (!read_inputs(arena, folder, (case_hints){precision}, cell))
        return false;
    if (cell->nframes != 1 || largest_index(cell) >= cell->nloc)
        return cli_fail("%s: only a single frame with no ghosts can be tiled", folder);
    cell->nall = cell->nloc;
    cell->image = calloc(dp_slot_count(cell), 3);
    if (!cell->image)
        return cli_fail("out of memory");

    npy_file image;
    bool read = open_array(arena, folder, "image.npy", &image) &&
                has_slots_of(arena, &image, cell, 3, 1) &&
                read_array(arena, &image, (npy_type){'i', 1}, cell->image);
    npy_close(&image);
    return read;
}
