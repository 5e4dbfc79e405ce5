/* A periodic box, whose vectors form a lower triangle. */
#ifndef PROVIDERS_MD_COMMON_BOX_H
#define PROVIDERS_MD_COMMON_BOX_H

#include "providers/md/common/vector.h"

typedef struct md_box {
    vec3 a, b, c;
    vec3 recip_a, recip_b, recip_c; /* reciprocal: dot(x, recip_a) is the fraction of `a` in x */
} md_box;

CBR_INLINE md_box box_of(vec3 a, vec3 b, vec3 c)
{
    double inv_volume = 1 / (a.x * b.y * c.z);
    md_box box = {a, b, c};
    box.recip_a = vec3_scale(vec3_cross(b, c), inv_volume);
    box.recip_b = vec3_scale(vec3_cross(c, a), inv_volume);
    box.recip_c = vec3_scale(vec3_cross(a, b), inv_volume);
    return box;
}

CBR_INLINE double box_volume(const md_box *box)
{
    return box->a.x * box->b.y * box->c.z;
}

CBR_INLINE bool same_box(const md_box *one, const md_box *other)
{
    return one->a.x == other->a.x && one->b.x == other->b.x && one->b.y == other->b.y &&
           one->c.x == other->c.x && one->c.y == other->c.y && one->c.z == other->c.z;
}

CBR_INLINE vec3 nearest_image(const md_box *box, vec3 d)
{
    d = vec3_add_scaled(d, box->c, -rint(d.z * box->recip_c.z));
    d = vec3_add_scaled(d, box->b, -rint(d.y * box->recip_b.y));
    return vec3_add_scaled(d, box->a, -rint(d.x * box->recip_a.x));
}

/* Returns the image between the origin and (a.x, b.y, c.z), give or take a rounding error. */
CBR_INLINE vec3 wrapped_into_box(const md_box *box, vec3 x)
{
    x = vec3_add_scaled(x, box->c, -floor(x.z * box->recip_c.z));
    x = vec3_add_scaled(x, box->b, -floor(x.y * box->recip_b.y));
    return vec3_add_scaled(x, box->a, -floor(x.x * box->recip_a.x));
}

#endif
