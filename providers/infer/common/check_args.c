/* Whether a call makes sense. */
#include "providers/infer/common/frame.h"

#include <math.h>

#define MAX_COORDINATE 1e9
#define MAX_IMAGES 1e5 /* of the cell, within the cutoff of an atom */
enum { MAX_ATOMS = 500000000 };

static cubridge_status check_shape(const infer_model *model, const cubridge_infer_args *args,
                                   error_sink errors)
{
    if (args->nframes < 0 || args->nloc < 0 || args->nall < args->nloc || args->nall > MAX_ATOMS ||
        (int64_t)args->nloc * model->slots > (int64_t)1 << 35)
        return REFUSE(errors, "keep 0 <= nloc <= nall <= 500 million, and nloc * nnei <= 2^35",
                      "nframes is %d, nloc is %d and nall is %d", args->nframes, args->nloc,
                      args->nall);
    if (args->nall && args->nframes && (!args->coordinates || !args->types))
        return REFUSE(errors, "pass both", "the coordinates or the types are NULL");
    if (args->cells && (args->nall > args->nloc || args->neighbour_starts))
        return REFUSE(errors, "with ghosts or a list of your own, pass no cells",
                      "a periodic frame has ghosts or a neighbour list");
    for (int32_t atom = 0; args->nframes && atom < args->nall; atom++)
        if (args->types[atom] >= model->type_count)
            return REFUSE(errors, "number the types as the model's type map does",
                          "atom %d has type %d, but the model has %d types", atom,
                          args->types[atom], model->type_count);
    return CUBRIDGE_OK;
}

static cubridge_status check_list(const cubridge_infer_args *args, error_sink errors)
{
    const int64_t *starts = args->neighbour_starts;
    for (int32_t atom = 0; atom < args->nloc; atom++) {
        if (starts[atom] < 0 || starts[atom] > starts[atom + 1] ||
            (starts[atom + 1] && !args->neighbours))
            return REFUSE(errors, "give the neighbours, and starts that do not fall",
                          "the neighbours of atom %d are from %lld up to %lld", atom,
                          (long long)starts[atom], (long long)starts[atom + 1]);
        for (int64_t i = starts[atom]; i < starts[atom + 1]; i++)
            if (args->neighbours[i] < 0 || args->neighbours[i] >= args->nall)
                return cbr_raise(errors, CUBRIDGE_INDEX_OUT_OF_RANGE, "count the ghosts in nall",
                                 "atom %d has the neighbour %d, but nall is %d", atom,
                                 args->neighbours[i], args->nall);
    }
    return CUBRIDGE_OK;
}

static cubridge_status check_cell(const infer_model *model, const double *cell, int32_t frame,
                                  error_sink errors)
{
    double inverse[3][3], heights[3];
    double images = 1;
    cbr_invert_cell(cell, inverse, heights);
    for (int axis = 0; axis < 3; axis++)
        images *= heights[axis] <= MAX_COORDINATE ? 2 * ceil(model->cutoff / heights[axis]) + 1
                                                  : INFINITY;
    if (images <= MAX_IMAGES)
        return CUBRIDGE_OK;
    return REFUSE(errors,
                  "give three finite vectors that span a volume, or no cells for an open system",
                  "the cell of frame %d is %g by %g by %g between its faces, for a cutoff of %g",
                  frame, heights[0], heights[1], heights[2], model->cutoff);
}

static cubridge_status check_frame(const infer_model *model, const cubridge_infer_args *args,
                                   int32_t frame, error_sink errors)
{
    size_t count = 3 * (size_t)args->nall;
    for (size_t i = 0; i < count; i++) {
        double coordinate = args->coordinates[(size_t)frame * count + i];
        if (!(fabs(coordinate) <= MAX_COORDINATE) && args->types[i / 3] >= 0)
            return cbr_raise(errors, CUBRIDGE_NOT_FINITE,
                             "look for the step at which the system blew up",
                             "atom %zu of frame %d has the coordinate %g; the limit is %g", i / 3,
                             frame, coordinate, MAX_COORDINATE);
    }
    return args->cells ? check_cell(model, args->cells + 9 * (size_t)frame, frame, errors)
                       : CUBRIDGE_OK;
}

cubridge_status cbr_check_infer_args(const infer_model *model, const cubridge_infer_args *args,
                                     error_sink errors)
{
    cubridge_status status = check_shape(model, args, errors);
    if (status == CUBRIDGE_OK && args->neighbour_starts)
        status = check_list(args, errors);
    for (int32_t frame = 0; status == CUBRIDGE_OK && frame < args->nframes; frame++)
        status = check_frame(model, args, frame, errors);
    return status;
}
