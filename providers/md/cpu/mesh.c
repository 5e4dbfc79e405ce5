/* Smooth PME's reciprocal part on the CPU. Charges are spread onto the grid with splines, the
 * grid is convolved, and the splines' slopes gather the forces from it. A worker spreads onto its
 * own planes only, in the atoms' order, so the sums need no atomics and do not vary. */
#include "providers/md/common/mesh.h"
#include "providers/md/cpu/simulation.h"

static const int32_t *grid_of(const cpu_simulation *self)
{
    return self->model->nonbonded->grid;
}

void cbr_md_prepare_mesh(cpu_simulation *self)
{
    pme_mesh *mesh = &self->mesh;
    size_t atoms = (size_t)self->model->atom_count;
    mesh->splines = zeroed_array(self, atoms, sizeof *mesh->splines);
    mesh->planes = zeroed_array(self, atoms, sizeof *mesh->planes);
    cbr_md_prepare_convolution(self);
}

static void find_splines(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const vec3 reciprocals[3] = {self->box.recip_a, self->box.recip_b, self->box.recip_c};
    work_share share = share_of((size_t)self->model->atom_count, worker);
    for (size_t atom = share.begin; atom < share.end; atom++) {
        md_spline *along = self->mesh.splines[atom].along;
        for (int axis = 0; axis < 3; axis++)
            along[axis] =
                spline_at(&self->model->nonbonded->window,
                          place_in_grid(vec3_dot(self->positions[atom], reciprocals[axis]),
                                        grid_of(self)[axis]));
        self->mesh.planes[atom] = along[0].first;
    }
}

static inline size_t line_of(const int32_t *grid, const md_spline *along, int i, int j)
{
    return ((size_t)wrapped_point(along[0].first + i, grid[0]) * (size_t)grid[1] +
            (size_t)wrapped_point(along[1].first + j, grid[1])) *
           (size_t)grid[2];
}

static void spread_on_plane(const int32_t *grid, const md_spline *along, int i, float charge,
                            float *restrict points)
{
    md_spline z = along[2];
    for (int j = 0; j < PME_ORDER; j++) {
        float *line = points + line_of(grid, along, i, j);
        float share = charge * along[0].weights[i] * along[1].weights[j];
        if (z.first + PME_ORDER <= grid[2])
            for (int k = 0; k < PME_ORDER; k++)
                (line + z.first)[k] += share * z.weights[k];
        else
            for (int k = 0; k < PME_ORDER; k++)
                line[wrapped_point(z.first + k, grid[2])] += share * z.weights[k];
    }
}

static void spread(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const pme_mesh *mesh = &self->mesh;
    const int32_t *grid = grid_of(self);
    work_share own = share_of((size_t)grid[0], worker);
    size_t plane = (size_t)grid[1] * (size_t)grid[2];
    memset(mesh->grid + own.begin * plane, 0, (own.end - own.begin) * plane * sizeof(float));
    for (int32_t atom = 0; atom < self->model->atom_count; atom++)
        for (int i = 0; i < PME_ORDER; i++)
            if ((size_t)wrapped_point(mesh->planes[atom] + i, grid[0]) - own.begin <
                own.end - own.begin)
                spread_on_plane(grid, mesh->splines[atom].along, i,
                                self->model->nonbonded->charges[atom], mesh->grid);
}

static void gather(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const int32_t *grid = grid_of(self);
    md_lattice lattice = lattice_of(&self->box);
    work_share share = share_of((size_t)self->model->atom_count, worker);
    for (size_t atom = share.begin; atom < share.end; atom++) {
        const md_spline *along = self->mesh.splines[atom].along;
        float columns[3][PME_ORDER] = {{0}};
        int points[PME_ORDER];
        for (int k = 0; k < PME_ORDER; k++)
            points[k] = wrapped_point(along[2].first + k, grid[2]);
        for (int i = 0; i < PME_ORDER; i++) {
            for (int j = 0; j < PME_ORDER; j++) {
                const float *line = self->mesh.grid + line_of(grid, along, i, j);
                for (int k = 0; k < PME_ORDER; k++) {
                    columns[0][k] += along[0].slopes[i] * along[1].weights[j] * line[points[k]];
                    columns[1][k] += along[0].weights[i] * along[1].slopes[j] * line[points[k]];
                    columns[2][k] += along[0].weights[i] * along[1].weights[j] * line[points[k]];
                }
            }
        }
        float slopes[3] = {0};
        for (int axis = 0; axis < 3; axis++)
            for (int k = 0; k < PME_ORDER; k++)
                slopes[axis] +=
                    columns[axis][k] * (axis < 2 ? along[2].weights : along[2].slopes)[k];
        self->forces[atom] =
            widened(mesh_force(&lattice, grid, self->model->nonbonded->charges[atom], slopes));
    }
}

double cbr_md_mesh_forces(cpu_simulation *self)
{
    run_workers(self, find_splines);
    run_workers(self, spread);
    double energy = cbr_md_convolve(self);
    run_workers(self, gather);
    return energy;
}
