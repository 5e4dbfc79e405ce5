#include "providers/md/common/model/builder.h"

static bool needs_box(const cubridge_md_system *system)
{
    bool needed = system->nonbonded && is_periodic(system->nonbonded);
    for (int32_t i = 0; i < system->term_list_count; i++)
        needed |= system->term_lists[i].periodic;
    for (int32_t i = 0; i < system->site_count; i++)
        needed |= system->sites[i].kind == CUBRIDGE_MD_BOX_SYMMETRY_SITE;
    for (int32_t i = 0; i < system->custom_count; i++)
        needed |= measures_to_images(system->customs[i]);
    return needed;
}

static bool is_reduced(const double rows[3][3])
{
    /* OpenMM leaves a vector that is exactly half of another on either side of the limit. */
    const double half = 0.5 + 1e-6;
    return fabs(rows[1][0]) <= half * rows[0][0] && fabs(rows[2][0]) <= half * rows[0][0] &&
           fabs(rows[2][1]) <= half * rows[1][1];
}

cubridge_status cbr_md_take_box(const double rows[3][3], double cutoff, md_box *box,
                                error_sink errors)
{
    for (int axis = 0; axis < 3; axis++) {
        double width = rows[axis][axis];
        if (!(width >= MD_MIN_WIDTH && width <= MD_MAX_COORDINATE))
            return REFUSE(errors, "give the box vectors in nm",
                          "the box is %g nm along %c; it must be from %g to %g", width, 'x' + axis,
                          MD_MIN_WIDTH, MD_MAX_COORDINATE);
        if (width < 2 * cutoff)
            return REFUSE(errors, "use a larger box, or a shorter cutoff",
                          "the box is %g nm along %c, less than twice the cutoff of %g nm", width,
                          'x' + axis, cutoff);
    }
    if (rows[0][1] != 0 || rows[0][2] != 0 || rows[1][2] != 0 || !is_reduced(rows))
        return REFUSE(errors,
                      "put a along x and b in the xy plane, with a_x >= 2 |b_x|, "
                      "a_x >= 2 |c_x| and b_y >= 2 |c_y|",
                      "the box vectors are not in reduced form");
    double shortest = fmin(rows[0][0], fmin(rows[1][1], rows[2][2]));
    double longest = fmax(rows[0][0], fmax(rows[1][1], rows[2][2]));
    if (cutoff > 0 && longest > MD_MAX_ASPECT * shortest)
        return cbr_raise(errors, CUBRIDGE_UNSUPPORTED, "shorten the longest box vector",
                         "the box's widths run from %g to %g nm; their ratio may be at most %g",
                         shortest, longest, MD_MAX_ASPECT);
    *box = box_of(vec3_of(rows[0][0], 0, 0), vec3_of(rows[1][0], rows[1][1], 0),
                  vec3_of(rows[2][0], rows[2][1], rows[2][2]));
    return CUBRIDGE_OK;
}

static bool check_sizes(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    if (system->atom_count < 1 || system->atom_count > CUBRIDGE_MD_MAX_ATOMS)
        return REJECT(builder, "there are %d atoms; there must be from 1 to %d", system->atom_count,
                      CUBRIDGE_MD_MAX_ATOMS);
    if (system->neighbour_capacity < 0)
        return REJECT(builder, "neighbour_capacity is %d", system->neighbour_capacity);
    return cbr_md_check_array(builder, "term list", system->term_lists, system->term_list_count) &&
           cbr_md_check_array(builder, "map", system->maps, system->map_count) &&
           cbr_md_check_array(builder, "virtual site", system->sites, system->site_count);
}

static bool build_masses(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    md_model *model = builder->model;
    if (!cbr_md_check_numbers(builder, "mass", system->masses, system->atom_count, 1, 0))
        return false;
    model->atom_count = system->atom_count;
    model->neighbour_capacity = system->neighbour_capacity;
    for (int32_t atom = 0; atom < system->atom_count; atom++)
        model->total_mass += system->masses[atom];
    model->masses =
        cbr_md_keep_copy(builder, system->masses, (size_t)system->atom_count, sizeof(double));
    return model->masses != NULL;
}

static bool build_box(md_builder *builder)
{
    const cubridge_md_system *system = builder->system;
    md_model *model = builder->model;
    model->uses_box = needs_box(system);
    model->box = box_of(vec3_of(1, 0, 0), vec3_of(0, 1, 0), vec3_of(0, 0, 1));
    if (system->nonbonded && is_periodic(system->nonbonded))
        model->periodic_cutoff = system->nonbonded->cutoff;
    for (int32_t i = 0; i < system->custom_count; i++)
        if (system->customs[i]->kind == CUBRIDGE_MD_CUSTOM_NONBONDED &&
            system->customs[i]->periodic)
            model->periodic_cutoff = fmax(model->periodic_cutoff, system->customs[i]->cutoff);
    if (model->uses_box)
        builder->status =
            cbr_md_take_box(system->box, model->periodic_cutoff, &model->box, builder->errors);
    return builder->status == CUBRIDGE_OK;
}

static bool finish(md_builder *builder)
{
    md_model *model = builder->model;
    model->energies = cbr_md_keep(builder, (size_t)summed_energy_count(model), sizeof(double));
    if (model->energies)
        builder->status = cbr_md_check_globals(model, model->globals.values, builder->errors);
    if (builder->status != CUBRIDGE_OK)
        return false;
    cbr_md_set_globals(model, model->globals.values);
    builder->status = cbr_md_refresh_tails(model, builder->errors);
    return builder->status == CUBRIDGE_OK;
}

cubridge_status cbr_md_build_model(const cubridge_md_system *system, md_model *model,
                                   error_sink errors)
{
    static bool (*const stages[])(md_builder *) = {
        check_sizes,          build_masses,           build_box,
        cbr_md_build_sites,   cbr_md_build_groups,    cbr_md_build_globals,
        cbr_md_draft_customs, cbr_md_build_nonbonded, cbr_md_build_maps,
        cbr_md_build_terms,   cbr_md_build_customs,   cbr_md_build_corrections,
        cbr_md_list_changes,  cbr_md_build_molecules, finish,
    };
    *model = (md_model){0};
    md_builder builder = {.system = system, .model = model, .errors = errors};
    for (size_t i = 0; i < COUNT_OF(stages) && stages[i](&builder);)
        i++;
    cbr_md_free_allocations(builder.scratch);
    return builder.status;
}

void cbr_md_free_model(md_model *model)
{
    cbr_md_free_allocations(model->allocations);
    *model = (md_model){0};
}
