/* The pair list's settings, and the tuned forces over it. */
#include "providers/md/common/model/custom/drafts.h"

static bool check_method(md_builder *builder, const cubridge_md_nonbonded *given)
{
    unsigned long long unknown = given->flags & ~(uint64_t)CUBRIDGE_MD_FAST_PME;
    if (unknown)
        return REJECT(builder, "the nonbonded flags %#llx are unknown", unknown);
    if (given->method == CUBRIDGE_MD_NO_CUTOFF)
        return true;
    if (given->method != CUBRIDGE_MD_CUTOFF && given->method != CUBRIDGE_MD_CUTOFF_PERIODIC &&
        given->method != CUBRIDGE_MD_PME)
        return REJECT(builder, "the nonbonded method is %d", (int)given->method);
    return cbr_md_check_cutoff(builder, given->cutoff, given->switch_distance);
}

/* A system whose pairs are all custom takes its list from one of those, without groups if it can.
 */
static const md_draft *first_listed_custom(const md_builder *builder)
{
    const md_draft *found = NULL;
    for (int32_t i = builder->system->custom_count; i-- > 0;) {
        const md_draft *draft = &builder->drafts[i];
        if (is_nonbonded(draft) && !cbr_md_has_few_pairs(builder, draft) &&
            (!found || !draft->given->set_count))
            found = draft;
    }
    return found;
}

static bool stand_in(md_builder *builder, const cubridge_md_custom *custom)
{
    const double *zeros = cbr_md_scratch(builder, (size_t)custom->count, sizeof *zeros);
    builder->nonbonded = (cubridge_md_nonbonded){
        .method = custom->periodic      ? CUBRIDGE_MD_CUTOFF_PERIODIC
                  : custom->cutoff != 0 ? CUBRIDGE_MD_CUTOFF
                                        : CUBRIDGE_MD_NO_CUTOFF,
        .cutoff = custom->cutoff,
        .solvent_dielectric = 1,
        .exclusion_count = custom->exclusion_count,
        .exclusions = custom->exclusions,
        .charges = zeros,
        .sigmas = zeros,
        .epsilons = zeros,
        .group = custom->group,
    };
    return zeros != NULL;
}

bool cbr_md_build_nonbonded(md_builder *builder)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    const md_draft *custom = first_listed_custom(builder);
    if (builder->system->nonbonded)
        builder->nonbonded = *builder->system->nonbonded;
    else if (!custom || !stand_in(builder, custom->given))
        return !custom;
    md_nonbonded *nonbonded = cbr_md_keep(builder, 1, sizeof *nonbonded);
    if (!nonbonded || !check_method(builder, given) || !cbr_md_check_group(builder, given->group) ||
        !cbr_md_check_group(builder, given->reciprocal_group))
        return false;
    builder->model->nonbonded = nonbonded;

    double cutoff = given->method == CUBRIDGE_MD_NO_CUTOFF ? INFINITY : given->cutoff;
    *nonbonded = (md_nonbonded){
        .method = given->method,
        .periodic = is_periodic(given),
        .is_idle = !builder->system->nonbonded,
        .cutoff = cutoff,
        .law = {.cutoff_squared = (float)(cutoff * cutoff),
                .lennard_jones_weight = 1,
                .coulomb_weight = 1},
        .lennard_jones_booking = {NO_CUSTOM, given->group},
        .coulomb_booking = {NO_CUSTOM, given->group},
        .reciprocal_booking = {NO_CUSTOM, given->reciprocal_group},
    };
    return cbr_md_check_pairs(builder, "exclusion", given->exclusions, given->exclusion_count) &&
           cbr_md_partners(builder, given->exclusions, given->exclusion_count,
                           &nonbonded->exclusions) &&
           cbr_md_offset_atoms(builder) && cbr_md_build_lennard_jones(builder, nonbonded) &&
           cbr_md_adopt_lennard_jones(builder, nonbonded) &&
           cbr_md_build_electrostatics(builder, nonbonded);
}
