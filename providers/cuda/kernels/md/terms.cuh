/* All bonded terms, in one kernel. A warp has terms of one list. */
#include "common.cuh"
#include "common/md/bonded.h"

template <int KIND>
CBR_INLINE double add_term(const md_launch &launch, const md_term_list &list, size_t term)
{
    const md_term_context context = {list.periodic ? &launch.space->box : nullptr, launch.maps,
                                     launch.map_coefficients};
    int32_t atoms[MD_MAX_TERM_ATOMS];
    vec3 positions[MD_MAX_TERM_ATOMS];
    rvec forces[MD_MAX_TERM_ATOMS];
    UNROLLED
    for (int i = 0; i < term_atoms(KIND); i++) {
        atoms[i] = list.atoms[term * term_atoms(KIND) + i];
        positions[i] = launch.positions[atoms[i]];
    }
    double energy = evaluate_term(KIND, positions, list.parameters + term * term_parameters(KIND),
                                  &context, launch.with_energy, forces);
    UNROLLED
    for (int i = 0; i < term_atoms(KIND); i++)
        add_to_atom(launch, atoms[i], forces[i]);
    return energy;
}

/* Makes the kind a constant, so that a term's arrays are registers. */
template <int KIND = 0>
CBR_INLINE double add_term_of_any_kind(const md_launch &launch, const md_term_list &list,
                                       size_t term)
{
    if constexpr (KIND + 1 < MD_TERM_KINDS)
        if (list.kind != KIND)
            return add_term_of_any_kind<KIND + 1>(launch, list, term);
    return add_term<KIND>(launch, list, term);
}

MD_KERNEL(md_add_terms, USUAL_THREADS)
{
    if (warp_index() >= launch.count)
        return;
    md_batch batch = launch.batches[warp_index()];
    const md_term_list list = launch.term_lists[batch.list];
    int32_t term = batch.first + lane_index();
    double energy = 0;
    if (term < (launch.in_step ? list.moving_count : list.count))
        energy = add_term_of_any_kind(launch, list, size_t(term));
    if (!launch.with_energy)
        return;
    energy = warp_sum(energy);
    if (lane_index() == 0)
        launch.partial_energies[launch.segment_starts[FIRST_TERM_SEGMENT] + warp_index()] = energy;
}
