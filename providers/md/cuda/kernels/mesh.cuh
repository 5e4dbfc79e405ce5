/* PME's spreading and gathering. A block has one tile of the grid, and a thread one atom at a time.
 * Spreading adds the charge to 5 x 5 x 5 points of the tile with the window's weights, in fixed
 * point so that the atomics' order does not matter, and then adds the tile to the grid. Gathering
 * loads the tile's potential, and takes the force from the same points with the window's slopes. */
#include "providers/md/cuda/kernels/pme_tiles.cuh"
#include "providers/md/cuda/kernels/transform.cuh"

/* This many blocks must fit a multiprocessor, which caps a thread's registers. */
constexpr int TILE_BLOCKS = 4;

/* `sum_at(i, j, k)` is the address of a point's sum. An atom outside its tile goes straight to
 * the grid; that is rare, so its outer loops are not unrolled, which saves registers. */
template <int UNROLL, typename Address>
CBR_INLINE void spread(stencil own, float scaled_charge, Address sum_at)
{
#pragma unroll UNROLL
    for (int i = 0; i < PME_ORDER; i++) {
#pragma unroll UNROLL
        for (int j = 0; j < PME_ORDER; j++) {
            float share = scaled_charge * own.along[0].weights[i] * own.along[1].weights[j];
            UNROLLED
            for (int k = 0; k < PME_ORDER; k++)
                atomicAdd(sum_at(i, j, k),
                          unsigned(__float2int_rn(share * own.along[2].weights[k])));
        }
    }
}

CBR_INLINE void spread_tile(const md_launch &launch, int32_t index, unsigned *tile)
{
    const md_mesh_arrays &mesh = launch.mesh;
    const md_tile_atoms atoms = mesh.tiles[index];
    if (atoms.count == 0)
        return;
    const tile_origin origin = origin_of(mesh, index);
    unsigned *grid = reinterpret_cast<unsigned *>(mesh.charges);
    auto clear_tile = [&] {
        int used = (mesh.tile_edges[0] + TILE_HALO) * TILE_PLANE;
        for (int i = int(threadIdx.x); i < used / 4; i += TILE_THREADS)
            reinterpret_cast<int4 *>(tile)[i] = make_int4(0, 0, 0, 0);
    };
    for_each_tile_atom(launch, atoms, clear_tile, [&](int32_t, float charge, const stencil &own) {
        float scaled_charge = charge * mesh.charge_scale;
        int first = first_index(mesh, origin, own);
        auto in_tile = [&](int i, int j, int k) { return &tile[tile_index(first, i, j, k)]; };
        auto in_grid = [&](int i, int j, int k) { return &grid[point_of(mesh, own, i, j, k)]; };
        if (first >= 0)
            spread<PME_ORDER>(own, scaled_charge, in_tile);
        else
            spread<1>(own, scaled_charge, in_grid);
    });
    __syncthreads();

    visit_tile(mesh, origin, [&](int place, int32_t point) {
        if (unsigned sum = tile[place])
            atomicAdd(&grid[point], sum);
    });
}

/* The potential's slopes. Each multiplication is fused by hand, so that the compiler cannot round
 * the tile's copy of this in one way and the grid's in another. */
template <int UNROLL, typename Read>
CBR_INLINE void interpolate(stencil own, Read potential_at, float (&slopes)[3])
{
    const md_spline &x = own.along[0], &y = own.along[1], &z = own.along[2];
#pragma unroll UNROLL
    for (int i = 0; i < PME_ORDER; i++) {
        float plane = 0, plane_by_y = 0, plane_by_z = 0;
#pragma unroll UNROLL
        for (int j = 0; j < PME_ORDER; j++) {
            float line = 0, line_by_z = 0;
            UNROLLED
            for (int k = 0; k < PME_ORDER; k++) {
                float potential = potential_at(i, j, k);
                line = fmaf(z.weights[k], potential, line);
                line_by_z = fmaf(z.slopes[k], potential, line_by_z);
            }
            plane = fmaf(y.weights[j], line, plane);
            plane_by_y = fmaf(y.slopes[j], line, plane_by_y);
            plane_by_z = fmaf(y.weights[j], line_by_z, plane_by_z);
        }
        slopes[0] = fmaf(x.slopes[i], plane, slopes[0]);
        slopes[1] = fmaf(x.weights[i], plane_by_y, slopes[1]);
        slopes[2] = fmaf(x.weights[i], plane_by_z, slopes[2]);
    }
}

CBR_INLINE rvec gathered_force(const md_launch &launch, const float *tile, int first,
                               const stencil &own, float charge)
{
    const md_mesh_arrays &mesh = launch.mesh;
    auto in_tile = [&](int i, int j, int k) { return tile[tile_index(first, i, j, k)]; };
    auto in_grid = [&](int i, int j, int k) { return mesh.points[point_of(mesh, own, i, j, k)]; };
    float slopes[3] = {};
    if (first >= 0)
        interpolate<PME_ORDER>(own, in_tile, slopes);
    else
        interpolate<1>(own, in_grid, slopes);
    const int32_t grid[3] = {mesh.grid[0], mesh.grid[1], mesh.grid[2]};
    return mesh_force(&launch.space->lattice, grid, charge, slopes);
}

/* The potential may be read once `await` has returned. */
template <typename Await>
CBR_INLINE void gather_tile(const md_launch &launch, int32_t index, float *tile, Await await)
{
    const md_mesh_arrays &mesh = launch.mesh;
    const md_tile_atoms atoms = mesh.tiles[index];
    if (atoms.count == 0)
        return;
    const tile_origin origin = origin_of(mesh, index);
    auto fill_tile = [&] {
        await();
        visit_tile(mesh, origin,
                   [&](int place, int32_t point) { tile[place] = mesh.points[point]; });
    };
    for_each_tile_atom(
        launch, atoms, fill_tile, [&](int32_t atom, float charge, const stencil &own) {
            rvec force = gathered_force(launch, tile, first_index(mesh, origin, own), own, charge);
            reinterpret_cast<rvec *>(mesh.forces)[atom] = checked_force(launch, force, atom);
        });
}

MD_KERNEL(md_spread_charges, TILE_THREADS, TILE_BLOCKS)
{
    __shared__ __align__(16) unsigned tile[TILE_POINTS];
    spread_tile(launch, int32_t(blockIdx.x), tile);
}

MD_KERNEL(md_gather_forces, TILE_THREADS, TILE_BLOCKS)
{
    __shared__ float tile[TILE_POINTS];
    gather_tile(launch, int32_t(blockIdx.x), tile, [] {});
}

/* All that the mesh does on a small grid. As a chain of kernels, each would have to wait for room
 * among the pair loop's blocks. A barostat's trial ends with the energy. */
MD_KERNEL(md_whole_mesh, TILE_THREADS, TILE_BLOCKS)
{
    __shared__ union {
        unsigned charges[TILE_POINTS];
        float potentials[TILE_POINTS];
        transform_scratch transform;
    } scratch;
    const md_mesh_arrays &mesh = launch.mesh;
    int32_t tiles = mesh.tile_counts[0] * mesh.tile_counts[1] * mesh.tile_counts[2];
    bool with_forces = !launch.trial_sign;
    job_queue queue = join_queue(mesh.jobs);
    run_stage(queue, tiles, [&](int tile) { spread_tile(launch, tile, scratch.charges); });
    run_stage(queue, mesh.grid[0],
              [&](int x) { transform_plane(launch, x, scratch.transform, queue); });
    run_stage(queue, mesh.line_jobs,
              [&](int job) { convolve_lines(launch, job, scratch.transform, queue); });
    run_stage(queue, with_forces ? mesh.grid[0] : 0,
              [&](int x) { restore_plane(launch, x, scratch.transform, queue); });
    run_last_stage(queue, with_forces ? tiles : 1, [&](int tile) {
        if (with_forces)
            gather_tile(launch, tile, scratch.potentials, [&] { await_earlier_stages(queue); });
    });
}
