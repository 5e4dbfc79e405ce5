/* PME's convolution on the CPU. The charge grid is transformed along x, y and z, multiplied by the
 * influence function, and transformed back into the potential. Workers take tiles of lines.
 *
 * Only forward transforms are needed: the backward one is the same, between two conjugations. The
 * spectrum stays conjugated from the convolution on, and the real result needs no second one. */
#include "providers/md/common/mesh.h"
#include "providers/md/cpu/simulation.h"

static size_t kept_planes(const int32_t *grid)
{
    return (size_t)grid[0] / 2 + 1;
}

static size_t longest_axis(const int32_t *grid)
{
    return (size_t)larger(grid[0], larger(grid[1], grid[2]));
}

static size_t tiles_for(size_t lines)
{
    return divide_up(lines, FFT_LANES);
}

void cbr_md_prepare_convolution(cpu_simulation *self)
{
    pme_mesh *mesh = &self->mesh;
    const int32_t *grid = self->model->nonbonded->grid;
    size_t plane = (size_t)grid[1] * (size_t)grid[2];
    for (int part = 0; part < 2; part++)
        mesh->spectrum[part] = zeroed_array(self, kept_planes(grid) * plane, sizeof(float));
    mesh->tiles =
        zeroed_array(self, (size_t)self->workers * 2 * longest_axis(grid), sizeof(fft_lines));
    mesh->energies =
        zeroed_array(self, tiles_for(kept_planes(grid) * (size_t)grid[1]), sizeof(double));
    for (int axis = 0; axis < 3; axis++) {
        fft_root *roots = zeroed_array(self, (size_t)grid[axis], sizeof *roots);
        for (int k = 0; roots && k < grid[axis]; k++)
            roots[k] = (fft_root){(float)cos(2 * MD_PI * k / grid[axis]),
                                  (float)-sin(2 * MD_PI * k / grid[axis])};
        mesh->plans[axis] = (fft_plan){grid[axis], roots};
    }
}

/* Up to FFT_LANES lines of one axis, in a worker's own memory. */
typedef struct tile {
    const cpu_simulation *owner;
    const fft_plan *plan;
    size_t stride; /* between a line's points */
    size_t first_line;
    size_t lanes;
    size_t starts[FFT_LANES];
    fft_lines *data, *spare;
} tile;

static void load(tile *self, const float *real, const float *imaginary, size_t points)
{
    for (size_t i = 0; i < points; i++) {
        for (size_t lane = 0; lane < FFT_LANES; lane++) {
            size_t at = self->starts[lane] + i * self->stride;
            self->data[i].real[lane] = real[at];
            self->data[i].imaginary[lane] = imaginary ? imaginary[at] : 0;
        }
    }
}

static void store(const tile *self, float *real, float *imaginary, size_t points)
{
    for (size_t i = 0; i < points; i++) {
        for (size_t lane = 0; lane < self->lanes; lane++) {
            size_t at = self->starts[lane] + i * self->stride;
            real[at] = self->data[i].real[lane];
            if (imaginary)
                imaginary[at] = self->data[i].imaginary[lane];
        }
    }
}

static void transform(tile *self)
{
    fft_lines *result = self->owner->kernels.transform(self->plan, self->data, self->spare);
    self->spare = result == self->data ? self->spare : self->data;
    self->data = result;
}

/* The same lines along x, in the grid, whose lines along z are longer than the spectrum's. */
static tile in_grid(const tile *self)
{
    const int32_t *grid = self->owner->model->nonbonded->grid;
    tile moved = *self;
    moved.stride = plane_pitch(grid);
    for (size_t lane = 0; lane < FFT_LANES; lane++)
        moved.starts[lane] = self->starts[lane] / (size_t)grid[2] * line_pitch(grid) +
                             self->starts[lane] % (size_t)grid[2];
    return moved;
}

static void begin_along_x(tile *self)
{
    const pme_mesh *mesh = &self->owner->mesh;
    size_t points = (size_t)self->plan->points;
    tile charges = in_grid(self);
    load(&charges, mesh->grid, NULL, points);
    transform(self);
    store(self, mesh->spectrum[0], mesh->spectrum[1], points / 2 + 1);
}

static void end_along_x(tile *self)
{
    const pme_mesh *mesh = &self->owner->mesh;
    size_t points = (size_t)self->plan->points;
    load(self, mesh->spectrum[0], mesh->spectrum[1], points / 2 + 1);
    for (size_t i = points / 2 + 1; i < points; i++) {
        self->data[i] = self->data[points - i];
        for (size_t lane = 0; lane < FFT_LANES; lane++)
            self->data[i].imaginary[lane] *= -1;
    }
    transform(self);
    tile potential = in_grid(self);
    store(&potential, mesh->grid, NULL, points);
    size_t length = (size_t)self->owner->model->nonbonded->grid[2];
    for (size_t lane = 0; lane < self->lanes; lane++)
        for (size_t i = 0; self->starts[lane] % length < LINE_OVERHANG && i < points; i++)
            mesh->grid[potential.starts[lane] + length + i * potential.stride] =
                self->data[i].real[lane];
}

static void pass_along_y(tile *self)
{
    const pme_mesh *mesh = &self->owner->mesh;
    load(self, mesh->spectrum[0], mesh->spectrum[1], (size_t)self->plan->points);
    transform(self);
    store(self, mesh->spectrum[0], mesh->spectrum[1], (size_t)self->plan->points);
}

/* Returns the line's energy. */
static double convolve_line(tile *self, const md_lattice *lattice, size_t lane)
{
    const md_nonbonded *nonbonded = self->owner->model->nonbonded;
    const int32_t *grid = nonbonded->grid;
    int x = (int)((self->first_line + lane) / (size_t)grid[1]);
    int y = (int)((self->first_line + lane) % (size_t)grid[1]);
    float across = nonbonded->inverse_moduli[0][x] * nonbonded->inverse_moduli[1][y];
    double energy = 0;
    for (int z = 0; z < grid[2]; z++) {
        float *real = &self->data[z].real[lane];
        float *imaginary = &self->data[z].imaginary[lane];
        float factor = across * nonbonded->inverse_moduli[2][z] *
                       influence(&nonbonded->spectrum, lattice, signed_frequency(x, grid[0]),
                                 signed_frequency(y, grid[1]), signed_frequency(z, grid[2]));
        energy += factor * (*real * *real + *imaginary * *imaginary);
        *real *= factor;
        *imaginary *= -factor;
    }
    return has_mirror(x, grid[0]) ? energy : energy / 2;
}

static void turn_round_along_z(tile *self)
{
    const pme_mesh *mesh = &self->owner->mesh;
    md_lattice lattice = lattice_of(&self->owner->box);
    load(self, mesh->spectrum[0], mesh->spectrum[1], (size_t)self->plan->points);
    transform(self);
    double energy = 0;
    for (size_t lane = 0; lane < self->lanes; lane++)
        energy += convolve_line(self, &lattice, lane);
    mesh->energies[self->first_line / FFT_LANES] = energy;
    transform(self);
    store(self, mesh->spectrum[0], mesh->spectrum[1], (size_t)self->plan->points);
}

typedef struct sweep {
    cpu_simulation *owner;
    int axis;
    void (*treat)(tile *);
} sweep;

static void run_sweep(void *context, worker_id worker)
{
    const sweep *job = context;
    const pme_mesh *mesh = &job->owner->mesh;
    const int32_t *grid = job->owner->model->nonbonded->grid;
    size_t rows = (size_t)grid[1], length = (size_t)grid[2], planes = kept_planes(grid);
    size_t stride = (size_t[]){rows * length, length, 1}[job->axis];
    size_t lines = (size_t[]){rows * length, planes * length, planes * rows}[job->axis];
    fft_lines *memory = mesh->tiles + (size_t)worker.index * 2 * longest_axis(grid);
    tile each = {.owner = job->owner,
                 .plan = &mesh->plans[job->axis],
                 .stride = stride,
                 .data = memory,
                 .spare = memory + longest_axis(grid)};

    work_share share = share_of(tiles_for(lines), worker);
    for (size_t i = share.begin; i < share.end; i++) {
        each.first_line = i * FFT_LANES;
        each.lanes = lines - each.first_line < FFT_LANES ? lines - each.first_line : FFT_LANES;
        for (size_t lane = 0; lane < FFT_LANES; lane++) {
            size_t line = each.first_line + (lane < each.lanes ? lane : 0);
            each.starts[lane] = line / stride * stride * (size_t)grid[job->axis] + line % stride;
        }
        job->treat(&each);
    }
}

double cbr_md_convolve(cpu_simulation *self)
{
    sweep sweeps[] = {
        {self, 0, begin_along_x}, {self, 1, pass_along_y}, {self, 2, turn_round_along_z},
        {self, 1, pass_along_y},  {self, 0, end_along_x},
    };
    for (size_t i = 0; i < COUNT_OF(sweeps); i++)
        run_job(self, run_sweep, &sweeps[i]);

    const int32_t *grid = self->model->nonbonded->grid;
    double energy = 0;
    for (size_t i = 0; i < tiles_for(kept_planes(grid) * (size_t)grid[1]); i++)
        energy += self->mesh.energies[i];
    return energy;
}
