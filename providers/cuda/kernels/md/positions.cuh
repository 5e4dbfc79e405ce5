/* Whatever sets a position also tells the pair loop and the search of it. */
#ifndef PROVIDERS_CUDA_KERNELS_MD_POSITIONS_CUH
#define PROVIDERS_CUDA_KERNELS_MD_POSITIONS_CUH

#include "common.cuh"
#include "common/md/motion.h"

CBR_INLINE void note_motion_fault(const md_launch &launch, md_fault_kind kind, int32_t atom)
{
    atomicMax(&launch.progress->alarms.motion_fault, fault_word(kind, atom));
}

/* The two constants of md_cells that setting a position needs. */
CBR_INLINE md_cells scales_of(const md_launch &launch)
{
    md_cells cells = {};
    cells.stray_square = launch.space->cells.stray_square;
    cells.quanta_per_nm = launch.space->cells.quanta_per_nm;
    return cells;
}

/* Returns the square of the way from the anchor, for note_stray(). */
CBR_INLINE float set_position(const md_launch &launch, int32_t atom, md_placement placement,
                              vec3 anchor, const md_cells &cells, vec3 position)
{
    launch.positions[atom] = position;
    if (!launch.list.slot_capacity)
        return 0;
    launch.list.points[placement.slot].place =
        quanta_add(quanta_of(&cells, position), placement.into_brick);
    if (has_strayed(&cells, position, anchor))
        launch.progress->must_search = true;
    vec3 way = vec3_sub(position, anchor);
    return float(vec3_dot(way, way));
}

/* Floats that are not negative have the order of their bits. */
CBR_INLINE void note_stray(const md_launch &launch, float square)
{
    atomicMax(&launch.progress->farthest_stray, __float_as_uint(square));
}

#endif
