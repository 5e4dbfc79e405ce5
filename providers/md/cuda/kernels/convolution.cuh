/* The mesh's convolution, entry by entry. The two kernels are for a grid that cuFFT transforms: one
 * turns the fixed-point charges into floats, and the other comes between the two transforms. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_CONVOLUTION_CUH
#define PROVIDERS_MD_CUDA_KERNELS_CONVOLUTION_CUH

#include "providers/md/cuda/kernels/common.cuh"

/* Integers wrap silently, but a smooth excess leaves some point between this and its negative. */
constexpr int32_t CROWDED_POINT = 1 << 30;

CBR_INLINE float charge_of_units(const md_launch &launch, int32_t units)
{
    if (units > CROWDED_POINT || units < -CROWDED_POINT)
        atomicMax(&launch.progress->alarms.force_fault, fault_word(MD_BAD_CHARGE_DENSITY, 0));
    return float(units) * (1 / launch.mesh.charge_scale);
}

/* What turns an entry of the charges' spectrum into the potential's. */
CBR_INLINE float factor_at(const md_launch &launch, int x, int y, int z)
{
    const md_mesh_arrays &mesh = launch.mesh;
    return mesh.inverse_moduli[0][x] * mesh.inverse_moduli[1][y] * mesh.inverse_moduli[2][z] *
           influence(&launch.space->spectrum, &launch.space->lattice,
                     signed_frequency(x, mesh.grid[0]), signed_frequency(y, mesh.grid[1]),
                     signed_frequency(z, mesh.grid[2]));
}

CBR_INLINE md_complex scaled(md_complex entry, float factor)
{
    return {factor * entry.real, factor * entry.imaginary};
}

CBR_INLINE float squared_size(md_complex entry)
{
    return entry.real * entry.real + entry.imaginary * entry.imaginary;
}

/* Takes four points a thread. Both arrays are padded for that. */
MD_KERNEL(md_convert_grid, DEFAULT_THREADS)
{
    if (thread_index() >= launch.count)
        return;
    int4 *sums = reinterpret_cast<int4 *>(launch.mesh.charges) + thread_index();
    int4 units = *sums;
    *sums = make_int4(0, 0, 0, 0);
    reinterpret_cast<float4 *>(launch.mesh.points)[thread_index()] =
        make_float4(charge_of_units(launch, units.x), charge_of_units(launch, units.y),
                    charge_of_units(launch, units.z), charge_of_units(launch, units.w));
}

/* Returns the energy. */
CBR_INLINE float convolve_entry(const md_launch &launch, int32_t index)
{
    const md_mesh_arrays &mesh = launch.mesh;
    int32_t kept = mesh.grid[2] / 2 + 1;
    int x = index / kept / mesh.grid[1], y = index / kept % mesh.grid[1], z = index % kept;
    float factor = factor_at(launch, x, y, z);
    md_complex entry = mesh.spectrum[index];
    mesh.spectrum[index] = scaled(entry, factor);
    return (has_mirror(z, mesh.grid[2]) ? factor : factor / 2) * squared_size(entry);
}

MD_KERNEL(md_convolve, DEFAULT_THREADS)
{
    double energy = thread_index() < launch.count ? convolve_entry(launch, thread_index()) : 0;
    if (launch.with_energy && thread_index() - lane_index() < launch.count)
        record_energy(launch, MESH_SEGMENT, warp_index(), warp_sum(energy));
}

#endif
