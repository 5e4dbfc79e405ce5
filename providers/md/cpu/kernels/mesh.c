/* Spreading and gathering on the CPU. An atom's five points along z lie within eight that begin at
 * a multiple of four, so each of its 25 lines is one vector. The window is evaluated with a point
 * in each lane, and is zero in the other three. */
#include "providers/md/common/mesh.h"
#include "providers/md/cpu/kernels/lanes.h"
#include "providers/md/cpu/simulation.h"

/* The window's coefficients, with its first point in each of the first four lanes. */
typedef struct window_lanes {
    float_lanes coefficients[LINE_STEP][PME_ORDER];
} window_lanes;

/* An atom's window, and where its lines lie in the grid. */
typedef struct __attribute__((aligned(32))) stencil {
    float weights[3][LANES], slopes[3][LANES];
    size_t lines[PME_ORDER]; /* within a plane */
} stencil;

static void lay_out_window(const md_window *window, window_lanes *laid)
{
    memset(laid, 0, sizeof *laid);
    for (int shift = 0; shift < LINE_STEP; shift++)
        for (int n = 0; n < PME_ORDER; n++)
            for (int j = 0; j < PME_ORDER; j++)
                laid->coefficients[shift][n][shift + j] = window->pieces[j][n];
}

/* This is spline_at(), along all three axes. */
CBR_INLINE void find_stencil(const window_lanes *window, const int32_t grid[3],
                             const grid_place *place, stencil *found)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const float_lanes *terms =
            window->coefficients[axis == 2 ? place->along[2].cell & (LINE_STEP - 1) : 0];
        float offset = place->along[axis].offset;
        EACH_LANE
        {
            float slope = terms[PME_ORDER - 1][lane];
            float weight = slope * offset + terms[PME_ORDER - 2][lane];
#pragma GCC unroll 3
            for (int n = PME_ORDER - 3; n >= 0; n--) {
                slope = slope * offset + weight;
                weight = weight * offset + terms[n][lane];
            }
            found->weights[axis][lane] = weight;
            found->slopes[axis][lane] = slope;
        }
    }
#pragma GCC unroll 5
    for (int j = 0; j < PME_ORDER; j++)
        found->lines[j] =
            (size_t)wrapped_point(place->along[1].cell + j, grid[1]) * line_pitch(grid) +
            (size_t)(place->along[2].cell & -LINE_STEP);
}

void KERNEL_NAME(place_on_grid)(cpu_simulation *self, work_share atoms)
{
    const vec3 reciprocals[3] = {self->box.recip_a, self->box.recip_b, self->box.recip_c};
    const int32_t *grid = self->model->nonbonded->grid;
    for (size_t atom = atoms.begin; atom < atoms.end; atom++) {
        grid_place *place = &self->mesh.places[atom];
        for (int axis = 0; axis < 3; axis++)
            place->along[axis] =
                place_in_grid(vec3_dot(self->positions[atom], reciprocals[axis]), grid[axis]);
    }
}

CBR_INLINE bool owns(work_share planes, int plane)
{
    return (size_t)plane - planes.begin < planes.end - planes.begin;
}

CBR_INLINE void spread_atom(const int32_t grid[3], const stencil *own, int first, float charge,
                            work_share planes, float *points)
{
    float rows[PME_ORDER][LANES] __attribute__((aligned(32)));
#pragma GCC unroll 5
    for (int j = 0; j < PME_ORDER; j++)
        EACH_LANE rows[j][lane] = own->weights[1][j] * (charge * own->weights[2][lane]);
#pragma GCC unroll 5
    for (int i = 0; i < PME_ORDER; i++) {
        int x = wrapped_point(first + i, grid[0]);
        if (!owns(planes, x))
            continue;
        float *plane = points + (size_t)x * plane_pitch(grid);
#pragma GCC unroll 5
        for (int j = 0; j < PME_ORDER; j++)
            EACH_LANE(plane + own->lines[j])[lane] += own->weights[0][i] * rows[j][lane];
    }
}

void KERNEL_NAME(spread)(cpu_simulation *self, work_share planes)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    const int32_t grid[3] = {nonbonded->grid[0], nonbonded->grid[1], nonbonded->grid[2]};
    window_lanes window;
    lay_out_window(&nonbonded->window, &window);
    for (int32_t atom = 0; atom < self->model->atom_count; atom++) {
        const grid_place *place = &self->mesh.places[atom];
        /* Two arcs of a circle overlap only if one holds the other's start. */
        int ahead = wrapped_point((int)planes.begin - place->along[0].cell + grid[0], grid[0]);
        if (ahead >= PME_ORDER && !owns(planes, place->along[0].cell))
            continue;
        stencil own;
        find_stencil(&window, grid, place, &own);
        spread_atom(grid, &own, place->along[0].cell, nonbonded->charges[atom], planes,
                    self->mesh.grid);
    }
}

/* Finds the potential's slope along each axis. */
CBR_INLINE void gather_atom(const int32_t grid[3], const stencil *own, int first,
                            const float *points, float slopes[3])
{
    const float *planes[PME_ORDER];
    for (int i = 0; i < PME_ORDER; i++)
        planes[i] = points + (size_t)wrapped_point(first + i, grid[0]) * plane_pitch(grid);
    float totals[3][LANES] __attribute__((aligned(32)));
    EACH_LANE
    {
        float along_x = 0, along_y = 0, level = 0;
#pragma GCC unroll 5
        for (int i = 0; i < PME_ORDER; i++) {
            float point = (planes[i] + own->lines[0])[lane];
            float value = own->weights[1][0] * point, slope = own->slopes[1][0] * point;
#pragma GCC unroll 4
            for (int j = 1; j < PME_ORDER; j++) {
                point = (planes[i] + own->lines[j])[lane];
                value += own->weights[1][j] * point;
                slope += own->slopes[1][j] * point;
            }
            along_x += own->slopes[0][i] * value;
            along_y += own->weights[0][i] * slope;
            level += own->weights[0][i] * value;
        }
        totals[0][lane] = along_x * own->weights[2][lane];
        totals[1][lane] = along_y * own->weights[2][lane];
        totals[2][lane] = level * own->slopes[2][lane];
    }
    for (int axis = 0; axis < 3; axis++)
        slopes[axis] = lane_sum((const float_lanes *)totals[axis]);
}

void KERNEL_NAME(gather)(cpu_simulation *self, work_share atoms)
{
    const md_nonbonded *nonbonded = self->model->nonbonded;
    const int32_t grid[3] = {nonbonded->grid[0], nonbonded->grid[1], nonbonded->grid[2]};
    md_lattice lattice = lattice_of(&self->box);
    window_lanes window;
    lay_out_window(&nonbonded->window, &window);
    for (size_t atom = atoms.begin; atom < atoms.end; atom++) {
        const grid_place *place = &self->mesh.places[atom];
        stencil own;
        float slopes[3];
        find_stencil(&window, grid, place, &own);
        gather_atom(grid, &own, place->along[0].cell, self->mesh.grid, slopes);
        self->forces[atom] = widened(mesh_force(&lattice, grid, nonbonded->charges[atom], slopes));
    }
}
