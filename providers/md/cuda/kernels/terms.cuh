/* All bonded terms, in one kernel. A warp has a batch of one kind, and a lane has one term.
 *
 * Neighbouring terms share most of their atoms, so a warp sorts its forces by atom in shared memory
 * and sums each atom's in a fixed order. That leaves one atomic addition for about six forces. */
#include "providers/md/common/bonded.h"
#include "providers/md/cuda/kernels/common.cuh"

/* This many blocks must fit a multiprocessor, or the rare kinds would double the registers. */
constexpr int TERM_BLOCKS = 8;

struct alignas(16) atom_force {
    rvec force;
    int32_t atom;
};

template <int KIND>
CBR_INLINE double add_term(const md_launch &launch, const md_batch &batch, atom_force *sorted)
{
    const md_term_context context = {batch.periodic ? &launch.space->box : nullptr, launch.maps,
                                     launch.map_coefficients, &launch.law};
    constexpr uint32_t ATOM_MASK = (1U << REF_ATOM_BITS) - 1;
    uint32_t refs[MD_MAX_TERM_ATOMS];
    vec3 positions[MD_MAX_TERM_ATOMS];
    rvec forces[MD_MAX_TERM_ATOMS];
    UNROLLED
    for (int i = 0; i < term_atoms(KIND); i++) {
        refs[i] = __ldcs(&batch.refs[i * batch.count + lane_index()]);
        positions[i] = launch.positions[refs[i] & ATOM_MASK];
    }
    double energy =
        evaluate_term(KIND, positions, batch.parameters + lane_index() * term_parameters(KIND),
                      &context, launch.with_energy, forces);
    UNROLLED
    for (int i = 0; i < term_atoms(KIND); i++) {
        int32_t atom = int32_t(refs[i] & ATOM_MASK);
        sorted[refs[i] >> REF_ATOM_BITS] = {checked_force(launch, forces[i], atom), atom};
    }
    return energy;
}

/* Makes the kind a constant, so that a term's arrays are registers. */
template <int KIND = 0>
CBR_INLINE double add_term_of_any_kind(const md_launch &launch, const md_batch &batch,
                                       atom_force *sorted)
{
    if constexpr (KIND + 1 < MD_TERM_KINDS)
        if (batch.kind != KIND)
            return add_term_of_any_kind<KIND + 1>(launch, batch, sorted);
    return add_term<KIND>(launch, batch, sorted);
}

struct run_ranks {
    int first, end;
};

CBR_INLINE run_ranks ranks_of(const md_batch &batch, int run)
{
    if (run >= batch.runs)
        return {};
    return {run ? batch.run_ends[run - 1] : 0, batch.run_ends[run]};
}

/* `own` is this lane's first run, which was read while the terms' atoms were. */
CBR_INLINE void add_runs(const md_launch &launch, const md_batch &batch, run_ranks own,
                         const atom_force *sorted)
{
    for (int run = lane_index(); run < batch.runs; own = ranks_of(batch, run += WARP_SIZE)) {
        int rank = own.first, end = own.end;
        atom_force sum = sorted[rank];
#pragma unroll 2
        while (++rank < end)
            sum.force = rvec_add(sum.force, sorted[rank].force);
        add_fixed_force(launch.term_sums + sum.atom, launch.atom_count, sum.force);
    }
}

MD_KERNEL(md_add_terms, DEFAULT_THREADS, TERM_BLOCKS)
{
    __shared__ atom_force sorted[DEFAULT_THREADS / WARP_SIZE][BATCH_REFS];
    if (warp_index() >= launch.count)
        return;
    if (launch.skipped_groups &&
        is_skipped(launch.skipped_groups, launch.batches[warp_index()].group))
        return;
    const md_batch batch = launch.batches[warp_index()];
    const run_ranks first_run = ranks_of(batch, lane_index());
    double energy = 0;
    if (lane_index() < batch.count)
        energy = add_term_of_any_kind(launch, batch, sorted[warp_in_block()]);
    __syncwarp();
    if (!launch.trial_sign)
        add_runs(launch, batch, first_run, sorted[warp_in_block()]);
    if (launch.with_energy)
        record_energy(launch, FIRST_TERM_SEGMENT, warp_index(), warp_sum(energy));
}
