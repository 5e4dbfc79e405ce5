/* Whatever sets a position also tells the pair loop and the search of it. */
#ifndef PROVIDERS_MD_CUDA_KERNELS_POSITIONS_CUH
#define PROVIDERS_MD_CUDA_KERNELS_POSITIONS_CUH

#include "providers/md/common/motion.h"
#include "providers/md/cuda/kernels/common.cuh"

CBR_INLINE void note_motion_fault(const md_launch &launch, md_fault_kind kind, int32_t atom)
{
    atomicMax(&launch.progress->alarms.motion_fault, fault_word(kind, atom));
}

/* What the search knows of an atom. It is empty if there are no nonbonded forces. */
struct alignas(16) list_record {
    md_placement placement;
    vec3 anchor;
    float charge;
};

CBR_INLINE list_record list_record_of(const md_launch &launch, int32_t atom)
{
    if (!launch.list.slot_capacity)
        return {};
    return {launch.list.placements[atom], launch.anchors[atom], launch.charges[atom]};
}

/* Returns the squared displacement from the anchor, for note_displacement(). */
CBR_INLINE float update_posq(const md_launch &launch, const list_record &record, vec3 position)
{
    if (!launch.list.slot_capacity)
        return 0;
    const md_cells *cells = &launch.space->cells;
    md_posq point = {fixed3_add(fixed3_of(cells, position), record.placement.wrap_shift),
                     record.charge};
    if (needs_search(cells, position, record.anchor))
        launch.progress->must_search = true;
    launch.list.posq[record.placement.slot] = point;
    vec3 displacement = vec3_sub(position, record.anchor);
    return float(vec3_dot(displacement, displacement));
}

/* Floats that are not negative have the order of their bits. */
CBR_INLINE void note_displacement(const md_launch &launch, float square)
{
    atomicMax(&launch.progress->max_displacement_square, __float_as_uint(square));
}

#endif
