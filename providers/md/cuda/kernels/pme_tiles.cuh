/* How PME's atoms and grid are divided among blocks.
 *
 * The grid is cut into tiles. A block has the atoms of one, and a copy of it in shared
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

struct placed_atom {
    int32_t index;
    float charge;
    md_grid_place along[3];
};

CBR_INLINE placed_atom place_atom(const md_launch &launch, int32_t atom)
{
    const md_box &box = launch.space->box;
    const int32_t *grid = launch.mesh.grid;
    vec3 position = launch.positions[atom];
    return {atom,
            launch.charges[atom],
            {place_in_grid(vec3_dot(position, box.recip_a), grid[0]),
             place_in_grid(position.y * box.recip_b.y + position.z * box.recip_b.z, grid[1]),
             place_in_grid(position.z * box.recip_c.z, grid[2])}};
}

CBR_INLINE stencil stencil_of(const md_window &window, const placed_atom &atom)
{
    return {{spline_at(&window, atom.along[0]), spline_at(&window, atom.along[1]),
             spline_at(&window, atom.along[2])}};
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
    const placed_atom own = place_atom(launch, thread_index());
    int32_t tile =
        tile_at(mesh, own.along[0].cell / mesh.tile_edges[0],
                own.along[1].cell / mesh.tile_edges[1], own.along[2].cell / mesh.tile_edges[2]);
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

/* The point of the grid at which a tile starts. */
struct tile_origin {
    int along[3];
};

CBR_INLINE tile_origin origin_of(const md_mesh_arrays &mesh, unsigned index)
{
    unsigned across = unsigned(mesh.tile_counts[1]), up = unsigned(mesh.tile_counts[2]);
    const unsigned tile[3] = {index / up / across, index / up % across, index % up};
    tile_origin origin;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        origin.along[axis] =
            (tile[axis] ? int(tile[axis]) * mesh.tile_edges[axis] : mesh.grid[axis]) - TILE_MARGIN;
    return origin;
}

CBR_INLINE int tile_index(int first, int i, int j, int k)
{
    return first + i * TILE_PLANE + j * TILE_ROW + k;
}

/* Calls visit(index in the tile, point of the grid) for each of this thread's points of the tile.
 * On a small grid, several may be the same point of the grid. */
template <typename Visit>
CBR_INLINE void visit_tile(const md_mesh_arrays &mesh, const tile_origin &origin, Visit visit)
{
    int y = int(threadIdx.x / PADDED_EDGE), z = int(threadIdx.x % PADDED_EDGE);
    if (y >= mesh.tile_edges[1] + TILE_HALO || z >= mesh.tile_edges[2] + TILE_HALO)
        return;
    uint32_t plane = uint32_t(mesh.grid[1] * mesh.grid[2]), points = uint32_t(mesh.grid[0]) * plane;
    uint32_t point =
        uint32_t(origin.along[0]) * plane +
        uint32_t(origin.along[1] + y) % uint32_t(mesh.grid[1]) * uint32_t(mesh.grid[2]) +
        uint32_t(origin.along[2] + z) % uint32_t(mesh.grid[2]);
    UNROLLED
    for (int x = 0; x < PADDED_EDGE; x++) {
        if (x < MIN_TILE_EDGE + TILE_HALO || x < mesh.tile_edges[0] + TILE_HALO)
            visit(tile_index(0, x, y, z), int32_t(point));
        point = min(point + plane, point + plane - points);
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
        inside &= into < mesh.tile_edges[axis] + 2 * TILE_MARGIN;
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

/* Calls `prepare` for the tile, and then `act` for each of this thread's atoms. The first is got
 * ready beforehand, since `prepare` may have to wait. */
template <typename Prepare, typename Act>
CBR_INLINE void for_each_tile_atom(const md_launch &launch, md_tile_atoms tile, Prepare prepare,
                                   Act act)
{
    const int32_t *atoms = launch.mesh.order + tile.first;
    int32_t rank = int32_t(threadIdx.x);
    placed_atom atom = place_atom(launch, atoms[min(rank, tile.count - 1)]);
    prepare();
    __syncthreads();
    while (rank < tile.count) {
        act(atom.index, atom.charge, stencil_of(launch.mesh.window, atom));
        if ((rank += TILE_THREADS) < tile.count)
            atom = place_atom(launch, atoms[rank]);
    }
}

#endif
