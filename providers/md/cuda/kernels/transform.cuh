/* The convolution of a small grid, in three stages that work in shared memory. The first transforms
 * a plane along z and y. The second transforms some lines along x, multiplies them by the influence
 * function, and transforms them back. The third undoes the first. The spectrum is [x][z][y].
 *
 * At these sizes a transform's cost is the wait between its passes, so each axis takes one pass of
 * plain sums, for any number of points. A line is first folded into its even and odd parts, which
 * meet only cosines and only sines. That leaves a quarter of the products. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_TRANSFORM_CUH
#define PROVIDERS_MD_CUDA_KERNELS_TRANSFORM_CUH

#include "providers/md/cuda/kernels/convolution.cuh"
#include "providers/md/cuda/kernels/jobs.cuh"

/* The entries at an index and at its negative. */
struct alignas(16) folded {
    md_complex even, odd;
};

struct transform_scratch {
    md_complex roots[3][MAX_FOLDED];
    folded given[MAX_FOLDED * MAX_FOLDED], halfway[MAX_FOLDED * MAX_FOLDED];
};

/* An index along an axis, and its negative. These are the same at 0 and half way. */
struct mirrored {
    int index, mirror;
};

CBR_INLINE mirrored with_mirror(int index, int points)
{
    return {index, index ? points - index : 0};
}

CBR_INLINE folded fold(mirrored at, md_complex entry, md_complex mirror)
{
    float share = at.index == at.mirror ? 0.5F : 1;
    return {scaled({entry.real + mirror.real, entry.imaginary + mirror.imaginary}, share),
            {entry.real - mirror.real, entry.imaginary - mirror.imaginary}};
}

/* Sums a folded line's even part with a wave's cosine, and its odd part with the sine. The wave
 * comes from turning its root again and again, since shared memory is busier than the arithmetic.
 */
CBR_INLINE folded sum_wave(const folded *line, int stride, int points, md_complex root)
{
    folded sums = {line[0].even, {}};
    md_complex wave = root;
#pragma unroll 4
    for (int i = 1; i <= points / 2; i++) {
        const folded entry = line[i * stride];
        sums.even.real += entry.even.real * wave.real;
        sums.even.imaginary += entry.even.imaginary * wave.real;
        sums.odd.real += entry.odd.real * wave.imaginary;
        sums.odd.imaginary += entry.odd.imaginary * wave.imaginary;
        wave = {wave.real * root.real - wave.imaginary * root.imaginary,
                wave.real * root.imaginary + wave.imaginary * root.real};
    }
    return sums;
}

/* The sign of the exponent. Each is the other's for the mirrored index. */
enum : int { FORWARDS = -1, BACKWARDS = 1 };

CBR_INLINE md_complex unfold(const folded &sums, float sign)
{
    return {sums.even.real - sign * sums.odd.imaginary, sums.even.imaginary + sign * sums.odd.real};
}

/* The block calls act(row, column) for each entry of a table, and then waits for itself. */
template <typename Act> CBR_INLINE void for_each_entry(int rows, int columns, Act act)
{
    float per_column = 1 / float(columns);
#pragma unroll 1
    for (int i = int(threadIdx.x); i < rows * columns; i += TILE_THREADS) {
        int row = int((float(i) + 0.5F) * per_column);
        act(row, i - row * columns);
    }
    __syncthreads();
}

/* The grid's sizes, and its folded ones. */
struct grid_shape {
    int x, y, z, half_x, half_y, half_z;
};

CBR_INLINE grid_shape begin_transform(const md_mesh_arrays &mesh, transform_scratch &scratch)
{
    if (threadIdx.x < 3 * MAX_FOLDED)
        scratch.roots[threadIdx.x / MAX_FOLDED][threadIdx.x % MAX_FOLDED] = mesh.roots[threadIdx.x];
    const int32_t *grid = mesh.grid;
    return {grid[0], grid[1], grid[2], grid[0] / 2 + 1, grid[1] / 2 + 1, grid[2] / 2 + 1};
}

/* The charges are real. So along z, a complex number carries their even and odd parts in y. */
CBR_INLINE folded take_charges(const md_launch &launch, const grid_shape &grid, int x, mirrored y,
                               mirrored z)
{
    int32_t *row = launch.mesh.charges + (x * grid.y + y.index) * grid.z;
    int32_t *mirror = launch.mesh.charges + (x * grid.y + y.mirror) * grid.z;
    const int32_t units[4] = {row[z.index], row[z.mirror], mirror[z.index], mirror[z.mirror]};
    row[z.index] = row[z.mirror] = mirror[z.index] = mirror[z.mirror] = 0;
    folded in_y = fold(y, {charge_of_units(launch, units[0]), charge_of_units(launch, units[1])},
                       {charge_of_units(launch, units[2]), charge_of_units(launch, units[3])});
    return fold(z, {in_y.even.real, in_y.odd.real}, {in_y.even.imaginary, in_y.odd.imaginary});
}

CBR_INLINE void transform_plane(const md_launch &launch, int x, transform_scratch &scratch,
                                job_queue &queue)
{
    const grid_shape grid = begin_transform(launch.mesh, scratch);
    await_earlier_stages(queue);
    for_each_entry(grid.half_y, grid.half_z, [&](int y, int z) {
        scratch.given[y * grid.half_z + z] =
            take_charges(launch, grid, x, with_mirror(y, grid.y), with_mirror(z, grid.z));
    });
    for_each_entry(grid.half_y, grid.half_z, [&](int y, int z) {
        folded sums = sum_wave(scratch.given + y * grid.half_z, 1, grid.z, scratch.roots[2][z]);
        scratch.halfway[y * grid.half_z + z] = {{sums.even.real, -sums.odd.real},
                                                {sums.even.imaginary, -sums.odd.imaginary}};
    });
    for_each_entry(grid.half_z, grid.half_y, [&](int z, int y) {
        folded sums = sum_wave(scratch.halfway + z, grid.half_z, grid.y, scratch.roots[1][y]);
        md_complex *line = launch.mesh.spectrum + (x * grid.half_z + z) * grid.y;
        line[with_mirror(y, grid.y).mirror] = unfold(sums, -FORWARDS);
        line[y] = unfold(sums, FORWARDS);
    });
}

/* A job has as many lines as give each thread one folded entry. An entry that stands for its mirror
 * image along z too counts double. */
CBR_INLINE void convolve_lines(const md_launch &launch, int job, transform_scratch &scratch,
                               job_queue &queue)
{
    const grid_shape grid = begin_transform(launch.mesh, scratch);
    int all = grid.half_z * grid.y, first = job * launch.mesh.lines_in_job;
    int lines = min(launch.mesh.lines_in_job, all - first), line = int(threadIdx.x) % lines;
    bool has_entry = int(threadIdx.x) / lines < grid.half_x;
    const mirrored x = with_mirror(has_entry ? int(threadIdx.x) / lines : 0, grid.x);
    int y = (first + line) % grid.y, z = (first + line) / grid.y;
    float images = !has_entry ? 0 : has_mirror(z, grid.z) ? 2 : 1;
    float factor = images * factor_at(launch, x.index, y, z);
    float mirror_factor = images * factor_at(launch, x.mirror, y, z);
    md_complex *column = launch.mesh.spectrum + first + line;

    await_earlier_stages(queue);
    scratch.given[threadIdx.x] = fold(x, column[x.index * all], column[x.mirror * all]);
    __syncthreads();
    folded sums = sum_wave(scratch.given + line, lines, grid.x, scratch.roots[0][x.index]);
    md_complex entry = unfold(sums, FORWARDS), mirror = unfold(sums, -FORWARDS);
    scratch.halfway[threadIdx.x] = fold(x, scaled(entry, factor), scaled(mirror, mirror_factor));
    if (launch.with_energy) {
        double both = factor * squared_size(entry) + mirror_factor * squared_size(mirror);
        record_energy(launch, MESH_SEGMENT, job * TILE_WARPS + warp_in_block(),
                      warp_sum(x.index == x.mirror ? both / 4 : both / 2));
    }
    __syncthreads();
    if (!has_entry || launch.trial_sign)
        return;
    sums = sum_wave(scratch.halfway + line, lines, grid.x, scratch.roots[0][x.index]);
    column[x.mirror * all] = unfold(sums, -BACKWARDS);
    column[x.index * all] = unfold(sums, BACKWARDS);
}

CBR_INLINE void restore_plane(const md_launch &launch, int x, transform_scratch &scratch,
                              job_queue &queue)
{
    const grid_shape grid = begin_transform(launch.mesh, scratch);
    await_earlier_stages(queue);
    for_each_entry(grid.half_z, grid.half_y, [&](int z, int y) {
        const md_complex *line = launch.mesh.spectrum + (x * grid.half_z + z) * grid.y;
        mirrored at = with_mirror(y, grid.y);
        scratch.given[z * grid.half_y + y] = fold(at, line[y], line[at.mirror]);
    });
    for_each_entry(grid.half_z, grid.half_y, [&](int z, int y) {
        folded sums = sum_wave(scratch.given + z * grid.half_y, 1, grid.y, scratch.roots[1][y]);
        scratch.halfway[z * grid.half_y + y] = {{sums.even.real, -sums.odd.imaginary},
                                                {sums.even.imaginary, sums.odd.real}};
    });
    for_each_entry(grid.half_y, grid.half_z, [&](int y, int z) {
        folded sums = sum_wave(scratch.halfway + y, grid.half_y, grid.z, scratch.roots[2][z]);
        auto store = [&](int at_z, float sign) {
            float even = sums.even.real - sign * sums.odd.real;
            float odd = sums.even.imaginary - sign * sums.odd.imaginary;
            float *column = launch.mesh.points + x * grid.y * grid.z + at_z;
            column[with_mirror(y, grid.y).mirror * grid.z] = even - odd;
            column[y * grid.z] = even + odd;
        };
        store(with_mirror(z, grid.z).mirror, -BACKWARDS);
        store(z, BACKWARDS);
    });
}

#endif
