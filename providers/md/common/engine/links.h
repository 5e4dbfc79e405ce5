/* The links of a system: the pairs whose separation it takes as the positions give it, and not as
 * the nearest image. Each comes with the box vectors that would bring its ends together. */
#ifndef PROVIDERS_MD_COMMON_ENGINE_LINKS_H
#define PROVIDERS_MD_COMMON_ENGINE_LINKS_H

#include "providers/md/common/model.h"

typedef enum md_link_kind {
    MD_CHEMICAL_BOND, /* or a constraint, or two atoms that are a few bonds apart */
    MD_POSITION_RESTRAINT,
    MD_DISTANCE_RESTRAINT
} md_link_kind;

typedef struct md_link {
    md_link_kind kind;
    int32_t from, to; /* a position restraint is from the ground, which follows the last atom */
    vec3 cells;       /* how many of each box vector `to` must move by, relative to `from` */
    vec3 slack;       /* 1 along each axis that a position restraint leaves free */
    double gain;      /* by how many nm that move brings it closer to its rest length */
    bool is_torn;     /* even so it is far too long for a covalent bond */
} md_link;

typedef struct md_link_walk {
    const md_model *model;
    const vec3 *positions;
    md_box box;
    bool only_faulty; /* leave out the links that need no move and are not torn */
    void (*visit)(void *user, const md_link *link);
    void *user;
} md_link_walk;

void cbr_md_visit_links(const md_link_walk *walk, md_link_kind kind);

/* A span that is shorter than this is its own nearest image. */
static inline double half_width(const md_box *box)
{
    double least = box->a.x < box->b.y ? box->a.x : box->b.y;
    return (least < box->c.z ? least : box->c.z) / 2;
}

static inline bool is_zero(vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline double length_of(vec3 v)
{
    return sqrt(vec3_dot(v, v));
}

static inline vec3 moved_by_cells(const md_box *box, vec3 x, vec3 cells)
{
    x = vec3_add_scaled(x, box->a, cells.x);
    x = vec3_add_scaled(x, box->b, cells.y);
    return vec3_add_scaled(x, box->c, cells.z);
}

/* Returns the part of `v` that lies along the axes that the link holds. */
static inline vec3 held_part(const md_link *link, vec3 v)
{
    return vec3_of(v.x * (1 - link->slack.x), v.y * (1 - link->slack.y), v.z * (1 - link->slack.z));
}

#endif
