/* PME's reciprocal part, but for the transforms. Five lanes share an atom, one for each point along
 * z, so that together they touch adjacent words. */
#include "common.cuh"

/* Integers wrap silently, but a smooth excess leaves some point between this and its negative. */
constexpr int32_t CROWDED_POINT = 1 << 30;

struct stencil {
    int32_t atom; /* NO_ATOM for a lane with no work */
    float charge;
    md_spline x, y;
    int32_t z;
    float z_weight, z_slope;
};

CBR_INLINE stencil own_stencil(const md_launch &launch)
{
    stencil own = {NO_ATOM};
    int32_t index = warp_index() * MESH_ATOMS_PER_WARP + lane_index() / PME_ORDER;
    if (lane_index() < MESH_ATOMS_PER_WARP * PME_ORDER && index < launch.list.slot_capacity)
        own.atom = launch.mesh.order[index];
    if (own.atom == NO_ATOM)
        return own;

    const md_box &box = launch.space->box;
    vec3 position = launch.positions[own.atom];
    own.charge = launch.charges[own.atom];
    own.x = spline_at(vec3_dot(position, box.per_a), launch.mesh.grid[0]);
    own.y = spline_at(position.y * box.per_b.y + position.z * box.per_b.z, launch.mesh.grid[1]);
    md_spline z = spline_at(position.z * box.per_c.z, launch.mesh.grid[2]);
    int k = lane_index() % PME_ORDER;
    own.z = wrapped_point(z.first + k, launch.mesh.grid[2]);
    UNROLLED
    for (int j = 0; j < PME_ORDER; j++) {
        own.z_weight = j == k ? z.weights[j] : own.z_weight;
        own.z_slope = j == k ? z.slopes[j] : own.z_slope;
    }
    return own;
}

CBR_INLINE int32_t point_of(const md_mesh_arrays &mesh, const stencil &own, int i, int j)
{
    return wrapped_point(own.x.first + i, mesh.grid[0]) * (mesh.grid[1] * mesh.grid[2]) +
           (wrapped_point(own.y.first + j, mesh.grid[1]) * mesh.grid[2] + own.z);
}

MD_KERNEL(md_spread_charges, USUAL_THREADS)
{
    stencil own = own_stencil(launch);
    if (own.atom == NO_ATOM || own.charge == 0)
        return;
    float share = own.charge * launch.mesh.charge_units * own.z_weight;
    UNROLLED
    for (int i = 0; i < PME_ORDER; i++) {
        UNROLLED
        for (int j = 0; j < PME_ORDER; j++)
            atomicAdd(reinterpret_cast<unsigned *>(
                          &launch.mesh.charges[point_of(launch.mesh, own, i, j)]),
                      unsigned(__float2int_rn(share * own.x.weights[i] * own.y.weights[j])));
    }
}

/* Takes four points a thread. Both arrays are padded for that. */
MD_KERNEL(md_convert_grid, USUAL_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    int4 *sums = reinterpret_cast<int4 *>(launch.mesh.charges) + thread_index();
    int4 units = *sums;
    *sums = make_int4(0, 0, 0, 0);
    float unit = 1 / launch.mesh.charge_units;
    reinterpret_cast<float4 *>(launch.mesh.points)[thread_index()] = make_float4(
        float(units.x) * unit, float(units.y) * unit, float(units.z) * unit, float(units.w) * unit);
    if (max(max(units.x, units.y), max(units.z, units.w)) > CROWDED_POINT ||
        min(min(units.x, units.y), min(units.z, units.w)) < -CROWDED_POINT)
        atomicMax(&launch.progress->alarms.force_fault, fault_word(MD_BAD_CHARGE_DENSITY, 0));
}

/* Returns the energy. */
CBR_INLINE float convolve_entry(const md_launch &launch, int32_t index)
{
    const md_mesh_arrays &mesh = launch.mesh;
    int32_t kept = mesh.grid[2] / 2 + 1;
    int x = index / kept / mesh.grid[1], y = index / kept % mesh.grid[1], z = index % kept;
    float factor = mesh.inverse_moduli[0][x] * mesh.inverse_moduli[1][y] *
                   mesh.inverse_moduli[2][z] *
                   influence(&launch.space->lattice, signed_frequency(x, mesh.grid[0]),
                             signed_frequency(y, mesh.grid[1]), signed_frequency(z, mesh.grid[2]));
    md_complex entry = mesh.spectrum[index];
    mesh.spectrum[index] = {factor * entry.real, factor * entry.imaginary};
    return (has_mirror(z, mesh.grid[2]) ? factor : factor / 2) *
           (entry.real * entry.real + entry.imaginary * entry.imaginary);
}

MD_KERNEL(md_convolve, USUAL_THREADS)
{
    double energy = thread_index() < launch.count ? convolve_entry(launch, thread_index()) : 0;
    if (!launch.with_energy)
        return;
    energy = warp_sum(energy);
    if (lane_index() == 0 && thread_index() < launch.count)
        launch.partial_energies[launch.segment_starts[MESH_SEGMENT] + warp_index()] = energy;
}

MD_KERNEL(md_gather_forces, USUAL_THREADS)
{
    const md_mesh_arrays &mesh = launch.mesh;
    stencil own = own_stencil(launch);
    float parts[3] = {};
    UNROLLED
    for (int i = 0; i < PME_ORDER; i++) {
        float level = 0;
        float by_y = 0;
        UNROLLED
        for (int j = 0; j < PME_ORDER; j++) {
            float potential = __ldg(&mesh.points[point_of(mesh, own, i, j)]);
            level += own.y.weights[j] * potential;
            by_y += own.y.slopes[j] * potential;
        }
        parts[0] += own.x.slopes[i] * level;
        parts[1] += own.x.weights[i] * by_y;
        parts[2] += own.x.weights[i] * level;
    }

    float slopes[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        float part = parts[axis] * (axis < 2 ? own.z_weight : own.z_slope);
        float two = part + __shfl_down_sync(ALL_LANES, part, 1);
        float four = two + __shfl_down_sync(ALL_LANES, two, 2);
        slopes[axis] = four + __shfl_down_sync(ALL_LANES, part, 4);
    }
    if (own.atom == NO_ATOM || lane_index() % PME_ORDER != 0)
        return;
    const int32_t grid[3] = {mesh.grid[0], mesh.grid[1], mesh.grid[2]};
    rvec force = mesh_force(&launch.space->lattice, grid, own.charge, slopes);
    reinterpret_cast<rvec *>(mesh.forces)[own.atom] = admitted_force(launch, force, own.atom);
}
