/* Smooth PME's reciprocal part on the CPU. Charges are spread onto the grid with splines, the
 * grid is convolved, and the splines' slopes gather the forces from it. A worker spreads onto its
 * own planes only, in the atoms' order, so the sums need no atomics and do not vary. */
#include "providers/md/cpu/simulation.h"

void cbr_md_prepare_mesh(cpu_simulation *self)
{
    pme_mesh *mesh = &self->mesh;
    const int32_t *grid = self->model->nonbonded->grid;
    mesh->places = zeroed_array(self, (size_t)self->model->atom_count, sizeof *mesh->places);
    mesh->grid = zeroed_array(self, (size_t)grid[0] * plane_pitch(grid), sizeof(float));
    cbr_md_prepare_convolution(self);
}

static void place_on_grid(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    self->kernels.place_on_grid(self, share_of((size_t)self->model->atom_count, worker));
}

static void spread(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    const int32_t *grid = self->model->nonbonded->grid;
    work_share own = share_of((size_t)grid[0], worker);
    float *first = self->mesh.grid + own.begin * plane_pitch(grid);
    float *end = self->mesh.grid + own.end * plane_pitch(grid);
    memset(first, 0, (size_t)(end - first) * sizeof(float));
    self->kernels.spread(self, own);
    for (float *line = first; line < end; line += line_pitch(grid))
        for (int z = 0; z < LINE_OVERHANG; z++)
            line[z] += line[grid[2] + z];
}

static void gather(void *context, worker_id worker)
{
    cpu_simulation *self = context;
    self->kernels.gather(self, share_of((size_t)self->model->atom_count, worker));
}

double cbr_md_mesh_forces(cpu_simulation *self)
{
    run_workers(self, place_on_grid);
    run_workers(self, spread);
    double energy = cbr_md_convolve(self);
    run_workers(self, gather);
    return energy;
}
