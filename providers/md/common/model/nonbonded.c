#include "providers/md/common/model/builder.h"

#define MIN_CUTOFF 0.01
#define MAX_CUTOFF 1e4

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
    if (!(given->cutoff >= MIN_CUTOFF && given->cutoff <= MAX_CUTOFF))
        return REJECT(builder, "the cutoff is %g nm; it must be from %g to %g", given->cutoff,
                      MIN_CUTOFF, MAX_CUTOFF);
    if (!(given->switch_distance >= 0 && given->switch_distance < given->cutoff))
        return REJECT(builder, "the switch starts at %g nm, which is not within the cutoff of %g",
                      given->switch_distance, given->cutoff);
    return true;
}

static bool build_exclusions(md_builder *builder, const cubridge_md_nonbonded *given,
                             md_nonbonded *nonbonded)
{
    if (!cbr_md_check_atoms(builder, "exclusion", given->exclusions, given->exclusion_count, 2))
        return false;
    for (size_t i = 0; i < (size_t)given->exclusion_count; i++)
        if (given->exclusions[2 * i] == given->exclusions[2 * i + 1])
            return REJECT(builder, "exclusion %zu joins atom %d to itself", i,
                          given->exclusions[2 * i]);
    return cbr_md_partners(builder, given->exclusions, given->exclusion_count,
                           &nonbonded->exclusions);
}

bool cbr_md_build_nonbonded(md_builder *builder)
{
    const cubridge_md_nonbonded *given = builder->system->nonbonded;
    if (!given)
        return true;
    md_nonbonded *nonbonded = cbr_md_keep(builder, 1, sizeof *nonbonded);
    if (!nonbonded || !check_method(builder, given))
        return false;
    builder->model->nonbonded = nonbonded;

    nonbonded->method = given->method;
    nonbonded->mixing = given->mixing;
    nonbonded->periodic = builder->model->periodic_cutoff > 0;
    nonbonded->cutoff = given->method == CUBRIDGE_MD_NO_CUTOFF ? INFINITY : given->cutoff;
    nonbonded->law.cutoff_squared = (float)(nonbonded->cutoff * nonbonded->cutoff);
    return build_exclusions(builder, given, nonbonded) &&
           cbr_md_build_lennard_jones(builder, nonbonded) &&
           cbr_md_build_electrostatics(builder, nonbonded);
}
