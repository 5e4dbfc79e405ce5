/* Where a virtual site is, and how its force passes to its parents. cubridge/md_system.h gives each
 * kind's weights. `parents` and `weights` are the model's whole arrays. */
#ifndef PROVIDERS_MD_COMMON_SITES_H
#define PROVIDERS_MD_COMMON_SITES_H

#include "providers/md/common/geometry.h"
#include "providers/md/common/layout.h"

CBR_INLINE vec3 weighted_sum(int count, const int32_t *parents, const double *weights,
                             const vec3 *positions)
{
    vec3 sum = vec3_of(0, 0, 0);
    for (int i = 0; i < count; i++)
        sum = vec3_add_scaled(sum, positions[parents[i]], weights[i]);
    return sum;
}

CBR_INLINE vec3 vector_at(const double *numbers)
{
    return vec3_of(numbers[0], numbers[1], numbers[2]);
}

/* The dot products of v with three rows. */
CBR_INLINE vec3 project_on_rows(vec3 first, vec3 second, vec3 third, vec3 v)
{
    return vec3_of(vec3_dot(first, v), vec3_dot(second, v), vec3_dot(third, v));
}

/* The sum of three rows, each times a component of v. It is the transpose of project_on_rows(). */
CBR_INLINE vec3 combine_rows(vec3 first, vec3 second, vec3 third, vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(first, v.x), second, v.y), third, v.z);
}

/* A local site's axes: x is along `u`, and z along u x v. An axis with no direction is zero. */
typedef struct md_local_axes {
    rvec u, v;
    rvec x, z;
    md_real per_u, per_normal;
    rvec place; /* of the site, along the axes */
} md_local_axes;

CBR_INLINE md_local_axes local_axes(int count, const int32_t *parents, const double *weights,
                                    const vec3 *positions)
{
    md_local_axes axes;
    vec3 u = weighted_sum(count, parents, weights + count, positions);
    vec3 v = weighted_sum(count, parents, weights + 2 * (size_t)count, positions);
    rvec normal = to_rvec(vec3_cross(u, v));
    axes.u = to_rvec(u);
    axes.v = to_rvec(v);
    axes.per_u = inverse_length(axes.u);
    axes.per_normal = inverse_length(normal);
    axes.x = rvec_scale(axes.u, axes.per_u);
    axes.z = rvec_scale(normal, axes.per_normal);
    axes.place = to_rvec(vector_at(weights + 3 * (size_t)count));
    return axes;
}

CBR_INLINE vec3 local_site_position(int count, const int32_t *parents, const double *weights,
                                    const vec3 *positions)
{
    md_local_axes axes = local_axes(count, parents, weights, positions);
    rvec offset = rvec_scale(axes.x, axes.place.x);
    offset = rvec_add_scaled(offset, rvec_cross(axes.z, axes.x), axes.place.y);
    offset = rvec_add_scaled(offset, axes.z, axes.place.z);
    return vec3_add(weighted_sum(count, parents, weights, positions), widened(offset));
}

/* The force on a vector, given the force on its direction `unit`. */
CBR_INLINE rvec force_through_unit(rvec force, rvec unit, md_real per_length)
{
    return rvec_scale(rvec_add_scaled(force, unit, -rvec_dot(force, unit)), per_length);
}

/* The chain rule, backwards through local_site_position(). */
CBR_INLINE vec3 local_site_force(int count, const int32_t *parents, const double *weights,
                                 const vec3 *positions, vec3 force, int parent)
{
    md_local_axes axes = local_axes(count, parents, weights, positions);
    rvec f = to_rvec(force);
    rvec on_x = rvec_add_scaled(rvec_scale(f, axes.place.x), rvec_cross(f, axes.z), axes.place.y);
    rvec on_z = rvec_add_scaled(rvec_scale(f, axes.place.z), rvec_cross(axes.x, f), axes.place.y);
    rvec on_normal = force_through_unit(on_z, axes.z, axes.per_normal);
    rvec on_u =
        rvec_add(force_through_unit(on_x, axes.x, axes.per_u), rvec_cross(axes.v, on_normal));
    rvec on_v = rvec_cross(on_normal, axes.u);
    vec3 shares = vec3_of(weights[parent], weights[count + parent], weights[2 * count + parent]);
    return combine_rows(force, widened(on_u), widened(on_v), shares);
}

CBR_INLINE vec3 out_of_plane_position(const int32_t *parents, const double *weights,
                                      const vec3 *positions)
{
    vec3 origin = positions[parents[0]];
    vec3 second = vec3_sub(positions[parents[1]], origin);
    vec3 third = vec3_sub(positions[parents[2]], origin);
    return vec3_add(origin,
                    combine_rows(second, third, vec3_cross(second, third), vector_at(weights)));
}

CBR_INLINE vec3 out_of_plane_force(const int32_t *parents, const double *weights,
                                   const vec3 *positions, vec3 force, int parent)
{
    vec3 origin = positions[parents[0]];
    vec3 second = vec3_sub(positions[parents[1]], origin);
    vec3 third = vec3_sub(positions[parents[2]], origin);
    vec3 on_second =
        vec3_add_scaled(vec3_scale(force, weights[0]), vec3_cross(third, force), weights[2]);
    vec3 on_third =
        vec3_add_scaled(vec3_scale(force, weights[1]), vec3_cross(force, second), weights[2]);
    if (parent == 0)
        return vec3_sub(force, vec3_add(on_second, on_third));
    return parent == 1 ? on_second : on_third;
}

/* R x + v */
CBR_INLINE vec3 symmetry_image(const double *weights, vec3 x)
{
    return vec3_add(
        project_on_rows(vector_at(weights), vector_at(weights + 3), vector_at(weights + 6), x),
        vector_at(weights + 9));
}

CBR_INLINE vec3 symmetry_force(const double *weights, vec3 force)
{
    return combine_rows(vector_at(weights), vector_at(weights + 3), vector_at(weights + 6), force);
}

CBR_INLINE vec3 site_position(const md_site *site, const int32_t *parents, const double *weights,
                              const vec3 *positions, const md_box *box)
{
    parents += site->first_parent;
    weights += site->first_weight;
    switch (site->kind) {
    case CUBRIDGE_MD_AVERAGE_SITE:
        return weighted_sum(site->parent_count, parents, weights, positions);
    case CUBRIDGE_MD_OUT_OF_PLANE_SITE:
        return out_of_plane_position(parents, weights, positions);
    case CUBRIDGE_MD_LOCAL_SITE:
        return local_site_position(site->parent_count, parents, weights, positions);
    case CUBRIDGE_MD_SYMMETRY_SITE:
        return symmetry_image(weights, positions[parents[0]]);
    default: {
        vec3 fractions =
            project_on_rows(box->recip_a, box->recip_b, box->recip_c, positions[parents[0]]);
        return combine_rows(box->a, box->b, box->c, symmetry_image(weights, fractions));
    }
    }
}

/* The share of the site's `force` that goes to one parent, counted from 0 within the site. */
CBR_INLINE vec3 site_parent_force(const md_site *site, const int32_t *parents,
                                  const double *weights, const vec3 *positions, const md_box *box,
                                  vec3 force, int parent)
{
    parents += site->first_parent;
    weights += site->first_weight;
    switch (site->kind) {
    case CUBRIDGE_MD_AVERAGE_SITE:
        return vec3_scale(force, weights[parent]);
    case CUBRIDGE_MD_OUT_OF_PLANE_SITE:
        return out_of_plane_force(parents, weights, positions, force, parent);
    case CUBRIDGE_MD_LOCAL_SITE:
        return local_site_force(site->parent_count, parents, weights, positions, force, parent);
    case CUBRIDGE_MD_SYMMETRY_SITE:
        return symmetry_force(weights, force);
    default: {
        vec3 on_fractions = project_on_rows(box->a, box->b, box->c, force);
        return combine_rows(box->recip_a, box->recip_b, box->recip_c,
                            symmetry_force(weights, on_fractions));
    }
    }
}

#endif
