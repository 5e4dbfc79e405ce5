/* Forces as integers, whose sums do not depend on their order. */
#ifndef PROVIDERS_MD_COMMON_FORCE_H
#define PROVIDERS_MD_COMMON_FORCE_H

#include "providers/md/common/ranges.h"
#include "providers/md/common/vector.h"

/* The sum of the components' sizes, which is NaN if any is. */
CBR_INLINE md_real force_size(rvec force)
{
    return fabs(force.x) + fabs(force.y) + fabs(force.z);
}

CBR_INLINE bool force_is_in_range(rvec force)
{
    return force_size(force) <= (md_real)MD_MAX_FORCE;
}

/* Cuts a force that is out of range down to size, or drops it if it has no direction. */
CBR_INLINE rvec saturated_force(rvec force)
{
    md_real size = force_size(force);
    return size < (md_real)1e38 ? rvec_scale(force, (md_real)MD_SATURATED_FORCE / size)
                                : rvec_of(0, 0, 0);
}

CBR_INLINE cbr_word force_word(md_real component)
{
    return (cbr_word)llrint(component * (md_real)MD_FORCE_UNITS);
}

CBR_INLINE vec3 force_of_words(cbr_word x, cbr_word y, cbr_word z)
{
    vec3 units = vec3_of((double)(long long)x, (double)(long long)y, (double)(long long)z);
    return vec3_scale(units, 1 / MD_FORCE_UNITS);
}

#endif
