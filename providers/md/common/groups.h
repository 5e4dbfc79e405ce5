/* Constraint groups, within arrays of all atoms. */
#ifndef PROVIDERS_MD_COMMON_GROUPS_H
#define PROVIDERS_MD_COMMON_GROUPS_H

#include "providers/md/common/constraints.h"

CBR_INLINE void gather_group(const md_group *group, int size, const vec3 *all, vec3 *own)
{
    UNROLLED
    for (int i = 0; i < size; i++)
        own[i] = all[group->atoms[i]];
}

CBR_INLINE void scatter_group(const md_group *group, int size, const vec3 *own, vec3 *all)
{
    UNROLLED
    for (int i = 0; i < size; i++)
        all[group->atoms[i]] = own[i];
}

/* Calls action(kind, size) with constants, so that loops unroll and arrays stay in registers. */
#define WITH_CONSTANT_SHAPE(shape, action)                      \
    switch ((shape)->kind == MD_TRIANGLE ? 0 : (shape)->size) { \
    case 0:                                                     \
        action(MD_TRIANGLE, 3);                                 \
        break;                                                  \
    case 1:                                                     \
        action(MD_STAR, 1);                                     \
        break;                                                  \
    case 2:                                                     \
        action(MD_STAR, 2);                                     \
        break;                                                  \
    case 3:                                                     \
        action(MD_STAR, 3);                                     \
        break;                                                  \
    case 4:                                                     \
        action(MD_STAR, 4);                                     \
        break;                                                  \
    default:                                                    \
        action(MD_STAR, 5);                                     \
    }

#endif
