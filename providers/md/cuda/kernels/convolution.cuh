/* PME's convolution on the GPU. The fixed-point charge grid becomes floats for cuFFT. Between the
 * two transforms, a thread multiplies one entry of the spectrum by the influence function. */
#include "providers/md/cuda/kernels/common.cuh"

/* Integers wrap silently, but a smooth excess leaves some point between this and its negative. */
constexpr int32_t CROWDED_POINT = 1 << 30;

/* Takes four points a thread. Both arrays are padded for that. */
MD_KERNEL(md_convert_grid, DEFAULT_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    int4 *sums = reinterpret_cast<int4 *>(launch.mesh.charges) + thread_index();
    int4 units = *sums;
    *sums = make_int4(0, 0, 0, 0);
    float unit = 1 / launch.mesh.charge_scale;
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
                   influence(&launch.space->spectrum, &launch.space->lattice,
                             signed_frequency(x, mesh.grid[0]), signed_frequency(y, mesh.grid[1]),
                             signed_frequency(z, mesh.grid[2]));
    md_complex entry = mesh.spectrum[index];
    mesh.spectrum[index] = {factor * entry.real, factor * entry.imaginary};
    return (has_mirror(z, mesh.grid[2]) ? factor : factor / 2) *
           (entry.real * entry.real + entry.imaginary * entry.imaginary);
}

MD_KERNEL(md_convolve, DEFAULT_THREADS)
{
    double energy = thread_index() < launch.count ? convolve_entry(launch, thread_index()) : 0;
    if (launch.with_energy && thread_index() - lane_index() < launch.count)
        record_energy(launch, MESH_SEGMENT, warp_index(), warp_sum(energy));
}
