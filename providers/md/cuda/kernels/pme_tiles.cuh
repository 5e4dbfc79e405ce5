/* How PME's atoms and grid are divided among blocks.
 *
 * The grid is cut into cubic tiles. A block has the atoms of one, and a copy of it in shared
 * memory, padded with a halo. Atoms are sorted into tiles only now and then. One that has left the
 * padded tile since then uses the grid itself, which is slower and gives the same bits. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_PME_TILES_CUH
#define PROVIDERS_MD_CUDA_KERNELS_PME_TILES_CUH

#include "providers/md/cuda/kernels/common.cuh"

enum {
    TILE_MARGIN = 1,
    TILE_HALO = PME_ORDER - 1 + 2 * TILE_MARGIN,
    PADDED_EDGE = MAX_TILE_EDGE + TILE_HALO, /* of the array; a smaller tile uses less of it */
    TILE_ROW = PADDED_EDGE + 1,              /* so that rows start in different banks */
    TILE_PLANE = TILE_ROW * PADDED_EDGE,
    TILE_POINTS = TILE_PLANE * PADDED_EDGE
};
static_assert(PADDED_EDGE * PADDED_EDGE == TILE_THREADS, "a thread has one point of each plane");

struct stencil {
    md_spline along[3];
};

CBR_INLINE stencil stencil_at(const md_launch &launch, vec3 position)
{
    const md_box &box = launch.space->box;
    const int32_t *grid = launch.mesh.grid;
    const md_window *window = &launch.mesh.window;
    return {{spline_at(window, vec3_dot(position, box.recip_a), grid[0]),
             spline_at(window, position.y * box.recip_b.y + position.z * box.recip_b.z, grid[1]),
             spline_at(window, position.z * box.recip_c.z, grid[2])}};
}

CBR_INLINE int32_t tile_at(const md_mesh_arrays &mesh, int x, int y, int z)
{
    return (x * mesh.tile_counts[1] + y) * mesh.tile_counts[2] + z;
}

/* The tiles' counts have been zeroed. */
MD_KERNEL(md_count_tiles, DEFAULT_THREADS)
{
    const md_mesh_arrays &mesh = launch.mesh;
    if (thread_index() >= launch.atom_count)
        return;
    const stencil own = stencil_at(launch, launch.positions[thread_index()]);
    int32_t tile =
        tile_at(mesh, own.along[0].first / mesh.tile_edge, own.along[1].first / mesh.tile_edge,
                own.along[2].first / mesh.tile_edge);
    mesh.bin_entries[thread_index()] = {tile, atomicAdd(&mesh.tiles[tile].count, 1)};
}

MD_KERNEL(md_lay_out_tiles, DEFAULT_THREADS)
{
    md_tile_atoms *tiles = launch.mesh.tiles;
    if (thread_index() < launch.count)
        tiles[thread_index()].first =
            atomicAdd(&tiles[launch.count].count, tiles[thread_index()].count);
}

MD_KERNEL(md_fill_tiles, DEFAULT_THREADS)
{
    const md_mesh_arrays &mesh = launch.mesh;
    if (thread_index() >= launch.atom_count)
        return;
    md_bin_entry binned = mesh.bin_entries[thread_index()];
    mesh.order[mesh.tiles[binned.bin].first + binned.rank] = thread_index();
}

/* The point of the grid at which this block's tile starts. */
struct tile_origin {
    int along[3];
};

CBR_INLINE tile_origin own_origin(const md_mesh_arrays &mesh)
{
    unsigned across = unsigned(mesh.tile_counts[1]), up = unsigned(mesh.tile_counts[2]);
    const unsigned tile[3] = {blockIdx.x / up / across, blockIdx.x / up % across, blockIdx.x % up};
    tile_origin origin;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        origin.along[axis] =
            (tile[axis] ? int(tile[axis]) * mesh.tile_edge : mesh.grid[axis]) - TILE_MARGIN;
    return origin;
}

CBR_INLINE int tile_index(int first, int i, int j, int k)
{
    return first + i * TILE_PLANE + j * TILE_ROW + k;
}

/* Returns the index of this thread's point in a plane of the tile. */
CBR_INLINE int own_index(int plane)
{
    return tile_index(0, plane, int(threadIdx.x / PADDED_EDGE), int(threadIdx.x % PADDED_EDGE));
}

/* Calls visit(plane, point of the grid) for each of this thread's points of the tile. On a small
 * grid, several may be the same point of the grid. */
template <typename Visit>
CBR_INLINE void visit_tile(const md_mesh_arrays &mesh, const tile_origin &origin, Visit visit)
{
    int y = int(threadIdx.x / PADDED_EDGE), z = int(threadIdx.x % PADDED_EDGE);
    int edge = mesh.tile_edge + TILE_HALO;
    if (y >= edge || z >= edge)
        return;
    int32_t plane = mesh.grid[1] * mesh.grid[2];
    int32_t point = origin.along[0] * plane +
                    int32_t(unsigned(origin.along[1] + y) % unsigned(mesh.grid[1])) * mesh.grid[2] +
                    int32_t(unsigned(origin.along[2] + z) % unsigned(mesh.grid[2]));
    UNROLLED
    for (int x = 0; x < PADDED_EDGE; x++) {
        if (x < edge)
            visit(x, point);
        point = wrapped_point(point + plane, mesh.grid[0] * plane);
    }
}

/* Returns the index of the stencil's first point, or -1 if the tile does not hold them all. */
CBR_INLINE int first_index(const md_mesh_arrays &mesh, const tile_origin &origin,
                           const stencil &own)
{
    int index = 0;
    bool inside = true;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        int into = own.along[axis].first - origin.along[axis];
        into += into < 0 ? mesh.grid[axis] : 0;
        inside &= into < mesh.tile_edge + 2 * TILE_MARGIN;
        index += into * (axis == 0 ? TILE_PLANE : axis == 1 ? TILE_ROW : 1);
    }
    return inside ? index : -1;
}

CBR_INLINE int32_t point_of(const md_mesh_arrays &mesh, const stencil &own, int i, int j, int k)
{
    return (wrapped_point(own.along[0].first + i, mesh.grid[0]) * mesh.grid[1] +
            wrapped_point(own.along[1].first + j, mesh.grid[1])) *
               mesh.grid[2] +
           wrapped_point(own.along[2].first + k, mesh.grid[2]);
}

/* Calls `prepare` for the tile, and then `act` for each of this thread's atoms. The first is read
 * beforehand, so that the two wait for memory together. */
template <typename Prepare, typename Act>
CBR_INLINE void for_each_tile_atom(const md_launch &launch, md_tile_atoms tile, Prepare prepare,
                                   Act act)
{
    const int32_t *atoms = launch.mesh.order + tile.first;
    int32_t first = atoms[min(int32_t(threadIdx.x), tile.count - 1)];
    prepare();
    prefetch(&launch.positions[first]);
    prefetch(&launch.charges[first]);
    __syncthreads();
    for (int32_t rank = int32_t(threadIdx.x); rank < tile.count; rank += TILE_THREADS)
        act(atoms[rank], launch.charges[atoms[rank]],
            stencil_at(launch, launch.positions[atoms[rank]]));
}

#endif
