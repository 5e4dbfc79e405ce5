/* The constraints outside a step, on the host. */
#include "providers/md/common/engine/engine.h"
#include "providers/md/common/groups.h"

#include <string.h>

void cbr_md_project_on_constraints(const md_model *model, const md_shape *shapes,
                                   const vec3 *positions, vec3 *vectors)
{
    for (const md_group *group = model->groups; group < model->groups + model->group_count;
         group++) {
        const md_shape *shape = &shapes[group->shape];
        vec3 places[MD_MAX_GROUP_ATOMS] = {{0}};
        vec3 own[MD_MAX_GROUP_ATOMS] = {{0}};
        gather_group(group, shape->size, positions, places);
        gather_group(group, shape->size, vectors, own);
        constrain_velocities(shape, shape->kind, shape->size, places, own);
        scatter_group(group, shape->size, own, vectors);
    }
}

/* Newton's method along the present bonds, which unlike a step's works from far away. */
static bool restore_lengths(const md_shape *shape, vec3 *places)
{
    int count = bond_count(shape->kind, shape->size);
    for (int taken = 0; taken < 4 * MD_MAX_NEWTON_STEPS; taken++) {
        vec3 old[MD_MAX_GROUP_ATOMS];
        vec3 bonds[MD_MAX_BONDS];
        double wanted[MD_MAX_BONDS];
        bool satisfied = true;
        memcpy(old, places, sizeof old);
        for (int k = 0; k < count; k++) {
            double square = shape->lengths[k] * shape->lengths[k];
            bonds[k] = across_bond(shape->kind, k, places);
            wanted[k] = (square - vec3_dot(bonds[k], bonds[k])) / 2;
            satisfied &= fabs(wanted[k]) <= 1e-10 * square;
        }
        if (satisfied)
            return true;
        push_along_bonds(shape, shape->kind, count, old, bonds, wanted, places);
    }
    return false;
}

int32_t cbr_md_restore_constraints(const md_model *model, const md_shape *shapes, vec3 *positions)
{
    for (const md_group *group = model->groups; group < model->groups + model->group_count;
         group++) {
        const md_shape *shape = &shapes[group->shape];
        vec3 places[MD_MAX_GROUP_ATOMS] = {{0}};
        gather_group(group, shape->size, positions, places);
        /* Far from the origin, differences of positions are too coarse for the tolerance. */
        vec3 origin = places[0];
        for (int i = 0; i < shape->size; i++)
            places[i] = vec3_sub(places[i], origin);
        if (!restore_lengths(shape, places))
            return group->atoms[0];
        for (int i = 0; i < shape->size; i++)
            positions[group->atoms[i]] = vec3_add(origin, places[i]);
    }
    return NO_ATOM;
}
