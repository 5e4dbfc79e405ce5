/* The charges, and the constants of the reaction field. */
#include "providers/md/common/model/builder.h"

static bool build_reaction_field(md_builder *builder, const cubridge_md_nonbonded *given,
                                 md_pair_law *law)
{
    double dielectric = given->solvent_dielectric;
    if (!(dielectric > 0 && dielectric < 1e100))
        return REJECT(builder, "the solvent's dielectric constant is %g", dielectric);
    double field = (dielectric - 1) / ((2 * dielectric + 1) * pow(given->cutoff, 3));
    law->force_series[0] = (float)(2 * field);
    law->energy_series[0] = (float)(1 / given->cutoff + field * given->cutoff * given->cutoff);
    law->energy_series[1] = (float)-field;
    return true;
}

bool cbr_md_build_electrostatics(md_builder *builder, md_nonbonded *nonbonded)
{
    const cubridge_md_nonbonded *given = &builder->nonbonded;
    int32_t count = builder->model->atom_count;
    float *charges = cbr_md_keep(builder, (size_t)count, sizeof *charges);
    if (!charges || !cbr_md_check_numbers(builder, "charge", given->charges, count, 1, -INFINITY))
        return false;
    for (int32_t atom = 0; atom < count; atom++) {
        charges[atom] = kernel_charge(given->charges[atom]);
        if (!builder->offset_marks[atom])
            add_charge(&nonbonded->steady_charges, given->charges[atom]);
    }
    nonbonded->charges = charges;
    nonbonded->exact_charges =
        cbr_md_keep_copy(builder, given->charges, (size_t)count, sizeof(double));
    if (!nonbonded->exact_charges)
        return false;
    nonbonded->law.force_terms = MD_BRIEF_SERIES;
    nonbonded->law.series_scale = 1;
    if (given->method == CUBRIDGE_MD_PME)
        return cbr_md_build_pme(builder, nonbonded);
    if (given->method != CUBRIDGE_MD_NO_CUTOFF &&
        !build_reaction_field(builder, given, &nonbonded->law))
        return false;
    memcpy(nonbonded->trial_series, nonbonded->law.energy_series, sizeof nonbonded->trial_series);
    return true;
}
