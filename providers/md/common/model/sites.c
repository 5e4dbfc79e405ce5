/* Virtual sites, sorted so that each comes after its parents. */
#include "providers/md/common/model/builder.h"

#include <string.h>

enum { MAX_PARENTS = 10000, NOT_YET = MD_MAX_SITE_LEVELS + 1 };

/* Returns zero if the kind cannot have that many parents. */
static int weight_count(const cubridge_md_site *site)
{
    int parents = site->parent_count;
    if (parents < 1 || parents > MAX_PARENTS)
        return 0;
    switch (site->kind) {
    case CUBRIDGE_MD_AVERAGE_SITE:
        return parents;
    case CUBRIDGE_MD_OUT_OF_PLANE_SITE:
        return parents == 3 ? 3 : 0;
    case CUBRIDGE_MD_LOCAL_SITE:
        return 3 * parents + 3;
    case CUBRIDGE_MD_SYMMETRY_SITE:
    case CUBRIDGE_MD_BOX_SYMMETRY_SITE:
        return parents == 1 ? 12 : 0;
    }
    return 0;
}

static bool check_site(md_builder *builder, const cubridge_md_site *site, uint8_t *depths)
{
    md_model *model = builder->model;
    int weights = weight_count(site);
    if (site->atom < 0 || site->atom >= model->atom_count)
        return REJECT(builder, "a virtual site is atom %d, but the atoms are 0 to %d", site->atom,
                      model->atom_count - 1);
    if (model->masses[site->atom] != 0 || depths[site->atom])
        return REJECT(builder, "atom %d is a virtual site %s", site->atom,
                      depths[site->atom] ? "twice" : "and has mass");
    if (!weights || !site->parents || !site->weights)
        return REJECT(builder, "the virtual site at atom %d is of kind %d, with %d parents",
                      site->atom, (int)site->kind, site->parent_count);
    for (int i = 0; i < site->parent_count; i++)
        if (site->parents[i] < 0 || site->parents[i] >= model->atom_count)
            return REJECT(builder, "the virtual site at atom %d has the parent %d", site->atom,
                          site->parents[i]);
    for (int i = 0; i < weights; i++)
        if (!isfinite(site->weights[i]))
            return REJECT(builder, "the virtual site at atom %d has the weight %g", site->atom,
                          site->weights[i]);
    depths[site->atom] = NOT_YET;
    model->site_parent_count += site->parent_count;
    model->site_weight_count += weights;
    return model->site_weight_count <= MD_MAX_ROWS ||
           REJECT(builder, "the virtual sites have more than %d weights", MD_MAX_ROWS);
}

static bool parents_are_placed(const cubridge_md_site *site, const uint8_t *depths, int depth)
{
    for (int i = 0; i < site->parent_count; i++)
        if (depths[site->parents[i]] >= depth)
            return false;
    return true;
}

/* Fills `order` with the sites' indices, level by level. An ordinary atom has depth 0. */
static bool sort_into_levels(md_builder *builder, uint8_t *depths, int32_t *order, int32_t *starts)
{
    const cubridge_md_system *system = builder->system;
    int32_t placed = 0;
    int levels = 0;
    for (; placed < system->site_count && levels < MD_MAX_SITE_LEVELS; starts[++levels] = placed) {
        for (int32_t i = 0; i < system->site_count; i++) {
            const cubridge_md_site *site = &system->sites[i];
            if (depths[site->atom] == NOT_YET && parents_are_placed(site, depths, levels + 1)) {
                depths[site->atom] = (uint8_t)(levels + 1);
                order[placed++] = i;
            }
        }
    }
    builder->model->site_level_count = levels;
    for (int32_t i = 0; i < system->site_count; i++)
        if (depths[system->sites[i].atom] == NOT_YET)
            return REJECT(builder,
                          "the virtual site at atom %d depends on a loop of sites, or on a chain "
                          "of more than %d",
                          system->sites[i].atom, MD_MAX_SITE_LEVELS);
    return true;
}

static bool pack(md_builder *builder, const int32_t *order)
{
    md_model *model = builder->model;
    md_site *sites = cbr_md_keep(builder, (size_t)model->site_count, sizeof *sites);
    int32_t *parents = cbr_md_keep(builder, (size_t)model->site_parent_count, sizeof *parents);
    double *weights = cbr_md_keep(builder, (size_t)model->site_weight_count, sizeof *weights);
    if (!sites || !parents || !weights)
        return false;
    for (int32_t i = 0, parent = 0, weight = 0; i < model->site_count; i++) {
        const cubridge_md_site *site = &builder->system->sites[order[i]];
        sites[i] = (md_site){.kind = (int32_t)site->kind,
                             .atom = site->atom,
                             .parent_count = site->parent_count,
                             .first_parent = parent,
                             .first_weight = weight};
        memcpy(parents + parent, site->parents, (size_t)site->parent_count * sizeof *parents);
        memcpy(weights + weight, site->weights, (size_t)weight_count(site) * sizeof *weights);
        parent += site->parent_count;
        weight += weight_count(site);
    }
    model->sites = sites;
    model->site_parents = parents;
    model->site_weights = weights;
    return true;
}

bool cbr_md_build_sites(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    uint8_t *depths = cbr_md_scratch(builder, (size_t)system->atom_count, sizeof *depths);
    int32_t *order = cbr_md_scratch(builder, (size_t)system->site_count, sizeof *order);
    int32_t *starts = cbr_md_keep(builder, MD_MAX_SITE_LEVELS + 1, sizeof *starts);
    if (!depths || !order || !starts)
        return false;
    for (int32_t i = 0; i < system->site_count; i++)
        if (!check_site(builder, &system->sites[i], depths))
            return false;
    builder->model->site_count = system->site_count;
    builder->model->level_starts = starts;
    return sort_into_levels(builder, depths, order, starts) && pack(builder, order);
}
