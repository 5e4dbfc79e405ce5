/* From the atoms to PME's grid, and back.
 *
 * A block has the atoms of one brick, and a copy of the grid around it in shared memory: its tile.
 * The atoms are sorted into bricks only now and then. One that has left its tile since then uses
 * the grid itself, which is slower and gives the same bits. */
#include "common.cuh"

enum {
    TILE_MARGIN = 1,
    TILE_EDGE = BRICK_EDGE + PME_ORDER - 1 + 2 * TILE_MARGIN,
    TILE_ROW = TILE_EDGE + 1, /* so that rows start in different banks */
    TILE_PLANE = TILE_ROW * TILE_EDGE,
    TILE_WORDS = TILE_PLANE * TILE_EDGE
};
static_assert(TILE_EDGE * TILE_EDGE == BRICK_THREADS, "a thread has one point of each plane");

/* On a multiprocessor. */
constexpr int BRICK_BLOCKS = 4;

struct stencil {
    md_spline along[3];
};

CBR_INLINE stencil stencil_of(const md_launch &launch, int32_t atom)
{
    const md_box &box = launch.space->box;
    const int32_t *grid = launch.mesh.grid;
    vec3 position = launch.positions[atom];
    return {{spline_at(vec3_dot(position, box.per_a), grid[0]),
             spline_at(position.y * box.per_b.y + position.z * box.per_b.z, grid[1]),
             spline_at(position.z * box.per_c.z, grid[2])}};
}

CBR_INLINE int32_t brick_at(const md_mesh_arrays &mesh, int x, int y, int z)
{
    return (x * mesh.brick_counts[1] + y) * mesh.brick_counts[2] + z;
}

/* The bricks have been zeroed. */
MD_KERNEL(md_count_bricks, USUAL_THREADS)
{
    const md_mesh_arrays &mesh = launch.mesh;
    if (thread_index() >= launch.atom_count)
        return;
    const stencil own = stencil_of(launch, thread_index());
    int32_t brick = brick_at(mesh, own.along[0].first / BRICK_EDGE, own.along[1].first / BRICK_EDGE,
                             own.along[2].first / BRICK_EDGE);
    mesh.arrivals[thread_index()] = {brick, atomicAdd(&mesh.bricks[brick].count, 1)};
}

MD_KERNEL(md_lay_out_bricks, USUAL_THREADS)
{
    md_brick *bricks = launch.mesh.bricks;
    if (thread_index() < launch.count)
        bricks[thread_index()].first =
            atomicAdd(&bricks[launch.count].count, bricks[thread_index()].count);
}

MD_KERNEL(md_fill_bricks, USUAL_THREADS)
{
    const md_mesh_arrays &mesh = launch.mesh;
    if (thread_index() >= launch.atom_count)
        return;
    md_arrival arrival = mesh.arrivals[thread_index()];
    mesh.order[mesh.bricks[arrival.cell].first + arrival.rank] = thread_index();
}

/* The point of the grid at which this block's tile starts. */
struct tile_origin {
    int along[3];
};

CBR_INLINE tile_origin own_origin(const md_mesh_arrays &mesh)
{
    unsigned across = unsigned(mesh.brick_counts[1]), up = unsigned(mesh.brick_counts[2]);
    const unsigned brick[3] = {blockIdx.x / up / across, blockIdx.x / up % across, blockIdx.x % up};
    tile_origin origin;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        origin.along[axis] =
            (brick[axis] ? int(brick[axis]) * BRICK_EDGE : mesh.grid[axis]) - TILE_MARGIN;
    return origin;
}

/* Calls visit(word of the tile, point of the grid) for this thread's share of the tile. On a small
 * grid, a point may have several words. */
template <typename Visit>
CBR_INLINE void visit_tile(const md_mesh_arrays &mesh, const tile_origin &origin, Visit visit)
{
    int y = int(threadIdx.x / TILE_EDGE), z = int(threadIdx.x % TILE_EDGE);
    int32_t plane = mesh.grid[1] * mesh.grid[2];
    int32_t point = origin.along[0] * plane +
                    int32_t(unsigned(origin.along[1] + y) % unsigned(mesh.grid[1])) * mesh.grid[2] +
                    int32_t(unsigned(origin.along[2] + z) % unsigned(mesh.grid[2]));
    UNROLLED
    for (int x = 0; x < TILE_EDGE; x++) {
        visit(x * TILE_PLANE + y * TILE_ROW + z, point);
        point = wrapped_point(point + plane, mesh.grid[0] * plane);
    }
}

/* The word of the stencil's first point. Negative if the tile does not hold them all. */
CBR_INLINE int first_word(const md_mesh_arrays &mesh, const tile_origin &origin, const stencil &own)
{
    int word = 0;
    bool inside = true;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        int into = own.along[axis].first - origin.along[axis];
        into += into < 0 ? mesh.grid[axis] : 0;
        inside &= into <= TILE_EDGE - PME_ORDER;
        word += into * (axis == 0 ? TILE_PLANE : axis == 1 ? TILE_ROW : 1);
    }
    return inside ? word : -1;
}

CBR_INLINE int word_of(int first, int i, int j, int k)
{
    return first + i * TILE_PLANE + j * TILE_ROW + k;
}

CBR_INLINE int32_t point_of(const md_mesh_arrays &mesh, const stencil &own, int i, int j, int k)
{
    return (wrapped_point(own.along[0].first + i, mesh.grid[0]) * mesh.grid[1] +
            wrapped_point(own.along[1].first + j, mesh.grid[1])) *
               mesh.grid[2] +
           wrapped_point(own.along[2].first + k, mesh.grid[2]);
}

/* `sum_at(i, j, k)` is the address of a point's sum. */
template <typename Address> CBR_INLINE void spread(const stencil &own, float units, Address sum_at)
{
    UNROLLED
    for (int i = 0; i < PME_ORDER; i++) {
        UNROLLED
        for (int j = 0; j < PME_ORDER; j++) {
            float share = units * own.along[0].weights[i] * own.along[1].weights[j];
            UNROLLED
            for (int k = 0; k < PME_ORDER; k++)
                atomicAdd(sum_at(i, j, k),
                          unsigned(__float2int_rn(share * own.along[2].weights[k])));
        }
    }
}

MD_KERNEL(md_spread_charges, BRICK_THREADS, BRICK_BLOCKS)
{
    __shared__ unsigned tile[TILE_WORDS];
    const md_mesh_arrays &mesh = launch.mesh;
    const md_brick brick = mesh.bricks[blockIdx.x];
    if (brick.count == 0)
        return;
    const tile_origin origin = own_origin(mesh);
    unsigned *grid = reinterpret_cast<unsigned *>(mesh.charges);
    visit_tile(mesh, origin, [&](int word, int32_t) { tile[word] = 0; });
    __syncthreads();

    for (int32_t rank = int32_t(threadIdx.x); rank < brick.count; rank += BRICK_THREADS) {
        int32_t atom = mesh.order[brick.first + rank];
        float units = launch.charges[atom] * mesh.charge_units;
        const stencil own = stencil_of(launch, atom);
        int first = first_word(mesh, origin, own);
        if (first >= 0)
            spread(own, units, [&](int i, int j, int k) { return &tile[word_of(first, i, j, k)]; });
        else
            spread(own, units,
                   [&](int i, int j, int k) { return &grid[point_of(mesh, own, i, j, k)]; });
    }
    __syncthreads();
    visit_tile(mesh, origin, [&](int word, int32_t point) {
        if (tile[word])
            atomicAdd(&grid[point], tile[word]);
    });
}

/* The potential's slopes. Each multiplication is fused by hand, so that the compiler cannot round
 * the tile's copy of this in one way and the grid's in another. */
template <typename Read>
CBR_INLINE void interpolate(const stencil &own, Read potential_at, float (&slopes)[3])
{
    const md_spline &x = own.along[0], &y = own.along[1], &z = own.along[2];
    UNROLLED
    for (int i = 0; i < PME_ORDER; i++) {
        float plane = 0, plane_by_y = 0, plane_by_z = 0;
        UNROLLED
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

MD_KERNEL(md_gather_forces, BRICK_THREADS, BRICK_BLOCKS)
{
    __shared__ float tile[TILE_WORDS];
    const md_mesh_arrays &mesh = launch.mesh;
    const md_brick brick = mesh.bricks[blockIdx.x];
    if (brick.count == 0)
        return;
    const tile_origin origin = own_origin(mesh);
    visit_tile(mesh, origin,
               [&](int word, int32_t point) { tile[word] = __ldg(&mesh.points[point]); });
    __syncthreads();

    for (int32_t rank = int32_t(threadIdx.x); rank < brick.count; rank += BRICK_THREADS) {
        int32_t atom = mesh.order[brick.first + rank];
        float charge = launch.charges[atom];
        const stencil own = stencil_of(launch, atom);
        int first = first_word(mesh, origin, own);
        float slopes[3] = {};
        if (first >= 0)
            interpolate(
                own, [&](int i, int j, int k) { return tile[word_of(first, i, j, k)]; }, slopes);
        else
            interpolate(
                own,
                [&](int i, int j, int k) {
                    return __ldg(&mesh.points[point_of(mesh, own, i, j, k)]);
                },
                slopes);
        const int32_t grid[3] = {mesh.grid[0], mesh.grid[1], mesh.grid[2]};
        rvec force = mesh_force(&launch.space->lattice, grid, charge, slopes);
        reinterpret_cast<rvec *>(mesh.forces)[atom] = admitted_force(launch, force, atom);
    }
}
