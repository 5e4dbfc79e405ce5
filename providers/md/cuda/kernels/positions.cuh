/* Whatever sets a position also tells the pair loop and the search of it. */
#ifndef PROVIDERS_CUDA_KERNELS_MD_POSITIONS_CUH
#define PROVIDERS_CUDA_KERNELS_MD_POSITIONS_CUH

#include "providers/md/common/motion.h"
#include "providers/md/cuda/kernels/common.cuh"

CBR_INLINE void note_motion_fault(const md_launch &launch, md_fault_kind kind, int32_t atom)
{
    atomicMax(&launch.progress->alarms.motion_fault, fault_word(kind, atom));
}

/* What the search knows of an atom. It is empty if there are no nonbonded forces. */
struct alignas(16) whereabouts {
    md_placement placement;
    vec3 anchor;
    float charge;
};

CBR_INLINE whereabouts whereabouts_of(const md_launch &launch, int32_t atom)
{
    if (!launch.list.slot_capacity)
        return {};
    return {launch.list.placements[atom], launch.anchors[atom], launch.charges[atom]};
}

/* Returns the square of the way from the anchor, for note_stray(). */
CBR_INLINE float follow_position(const md_launch &launch, const whereabouts &known, vec3 position)
{
    if (!launch.list.slot_capacity)
        return 0;
    const md_cells *cells = &launch.space->cells;
    md_point point = {quanta_add(quanta_of(cells, position), known.placement.into_brick),
                      known.charge};
    if (has_strayed(cells, position, known.anchor))
        launch.progress->must_search = true;
    launch.list.points[known.placement.slot] = point;
    vec3 way = vec3_sub(position, known.anchor);
    return float(vec3_dot(way, way));
}

/* Floats that are not negative have the order of their bits. */
CBR_INLINE void note_stray(const md_launch &launch, float square)
{
    atomicMax(&launch.progress->farthest_stray, __float_as_uint(square));
}

#endif
