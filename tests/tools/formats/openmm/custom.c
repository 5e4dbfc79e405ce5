/* What the reader hands on for each Custom force. OpenMM 8.6 wrote the sample that has them all. */
#include "tests/tools/formats/openmm/sample.h"

/* The sample has one force of each kind, in the order of the kinds. */
static const cubridge_md_custom *custom_in(const char *system, cubridge_md_custom_kind kind)
{
    const cubridge_md_system *md = &inputs_of(system, sample_state())->system.md;
    assert_int_equal(md->custom_count, CUBRIDGE_MD_CUSTOM_NONBONDED + 1);
    assert_int_equal(md->customs[kind]->kind, kind);
    assert_int_equal(md->customs[kind]->group, kind + 1);
    return md->customs[kind];
}

static const cubridge_md_custom *custom_of(cubridge_md_custom_kind kind)
{
    return custom_in(sample_customs(), kind);
}

TEST(a_bond_keeps_its_text_its_terms_and_its_parameters)
{
    const cubridge_md_custom *bond = custom_of(CUBRIDGE_MD_CUSTOM_BOND);
    assert_string_equal(bond->name, "CustomBondForce \"Quartic\" on line 11");
    assert_string_equal(bond->energy, "lambda*k*(r-r0)^4");
    assert_true(bond->periodic);
    assert_int_equal(bond->count, 2);
    ASSERT_INTEGERS(bond->points, 0, 1, 4, 2);
    assert_int_equal(bond->parameter_count, 2);
    assert_string_equal(bond->parameter_names[1], "r0");
    ASSERT_NUMBERS(bond->parameters, 4000, 0.5, 3000, 0.25);
}

TEST(angles_torsions_and_external_forces_have_their_atoms)
{
    const cubridge_md_custom *angle = custom_of(CUBRIDGE_MD_CUSTOM_ANGLE);
    assert_string_equal(angle->energy, "k*(cos(theta)-c)^2; c=-0.5");
    assert_false(angle->periodic);
    assert_int_equal(angle->parameter_count, 0);
    ASSERT_INTEGERS(angle->points, 0, 1, 2);

    const cubridge_md_custom *torsion = custom_of(CUBRIDGE_MD_CUSTOM_TORSION);
    ASSERT_INTEGERS(torsion->points, 1, 0, 2, 3);
    ASSERT_NUMBERS(torsion->parameters, 3);

    const cubridge_md_custom *external = custom_of(CUBRIDGE_MD_CUSTOM_EXTERNAL);
    assert_int_equal(external->count, 1);
    ASSERT_INTEGERS(external->points, 4);
    ASSERT_NUMBERS(external->parameters, 2);
}

TEST(a_compound_bond_has_its_width_and_its_functions)
{
    const cubridge_md_custom *bond = custom_of(CUBRIDGE_MD_CUSTOM_COMPOUND);
    assert_int_equal(bond->width, 3);
    ASSERT_INTEGERS(bond->points, 2, 0, 3);
    assert_int_equal(bond->function_count, 3);

    const cubridge_md_function *wave = bond->functions, *sheet = wave + 1, *cube = wave + 2;
    assert_string_equal(wave->name, "wave");
    assert_true(wave->interpolation == CUBRIDGE_MD_PERIODIC_SPLINE && wave->arguments == 1);
    assert_true(wave->sizes[0] == 4 && wave->least[0] == -1 && wave->most[0] == 2);
    ASSERT_NUMBERS(wave->values, 1, 3, 2, 1);

    assert_true(sheet->interpolation == CUBRIDGE_MD_SPLINE && sheet->arguments == 2);
    ASSERT_INTEGERS(sheet->sizes, 2, 3);
    ASSERT_NUMBERS(sheet->least, 0, -2);
    ASSERT_NUMBERS(sheet->most, 1, 3);
    ASSERT_NUMBERS(sheet->values, 1, 2, 4, 8, 16, 32);

    assert_true(cube->interpolation == CUBRIDGE_MD_DISCRETE && cube->arguments == 3);
    ASSERT_INTEGERS(cube->sizes, 1, 2, 2);
}

TEST(a_function_without_a_type_is_a_spline_as_in_old_files)
{
    const char *old =
        edited(sample_customs(), " periodic=\"1\" type=\"Continuous1DFunction\" version=\"2\"", "");
    const cubridge_md_function *wave = custom_in(old, CUBRIDGE_MD_CUSTOM_COMPOUND)->functions;
    assert_true(wave->interpolation == CUBRIDGE_MD_SPLINE && wave->arguments == 1);
    assert_true(wave->least[0] == -1 && wave->most[0] == 2);
}

TEST(a_spline_of_version_1_is_never_periodic)
{
    const char *old =
        edited(sample_customs(), "1DFunction\" version=\"2", "1DFunction\" version=\"1");
    assert_int_equal(custom_in(old, CUBRIDGE_MD_CUSTOM_COMPOUND)->functions->interpolation,
                     CUBRIDGE_MD_SPLINE);
}

TEST(a_centroid_has_weights_only_if_the_file_gives_them)
{
    const cubridge_md_custom *bond = custom_of(CUBRIDGE_MD_CUSTOM_CENTROID);
    assert_int_equal(bond->width, 2);
    ASSERT_INTEGERS(bond->points, 1, 0);
    assert_int_equal(bond->set_count, 3);
    assert_int_equal(bond->sets[0].count, 3);
    assert_null(bond->sets[0].weights);
    ASSERT_INTEGERS(bond->sets[1].atoms, 3, 4);
    ASSERT_NUMBERS(bond->sets[1].weights, 1, 3);
}

TEST(a_nonbonded_force_has_its_range_its_exclusions_and_its_groups)
{
    const cubridge_md_custom *pairs = custom_of(CUBRIDGE_MD_CUSTOM_NONBONDED);
    assert_true(pairs->periodic && pairs->long_range_correction);
    assert_true(pairs->cutoff == 0.875 && pairs->switch_distance == 0.25);
    assert_null(pairs->points);
    ASSERT_NUMBERS(pairs->parameters, 1, 1, 0, 1, 0, 0);
    assert_int_equal(pairs->exclusion_count, 1);
    ASSERT_INTEGERS(pairs->exclusions, 3, 0);
    assert_int_equal(pairs->computed_value_count, 1);
    assert_string_equal(pairs->computed_values->name, "h");
    assert_string_equal(pairs->computed_values->expression, "lambda+type");
    assert_int_equal(pairs->functions->sizes[0], 3);
    assert_int_equal(pairs->set_count, 4);
    assert_int_equal(pairs->sets[1].count, 3);
    ASSERT_INTEGERS(pairs->sets[1].atoms, 1, 3, 4);
    ASSERT_INTEGERS(pairs->sets[2].atoms, 2);

    pairs = custom_in(edited(sample_customs(), "method=\"2\"", "method=\"1\""), pairs->kind);
    assert_true(!pairs->periodic && pairs->cutoff == 0.875);
    pairs = custom_in(edited(sample_customs(), "method=\"2\"", "method=\"0\""), pairs->kind);
    assert_true(!pairs->periodic && pairs->cutoff == 0 && pairs->switch_distance == 0);
}

TEST(a_global_parameter_is_handed_on_once_and_fixed_at_the_value_in_force)
{
    const cubridge_md_system *md = &inputs_of(sample_customs(), sample_state())->system.md;
    assert_int_equal(md->parameter_count, 2);
    assert_string_equal(md->parameters[0].name, "lambda");
    assert_true(md->parameters[0].value == 0.25 && md->parameters[0].fixed);
    assert_true(md->parameters[1].value == 300 && md->parameters[1].fixed);
}

TEST(a_system_is_periodic_if_any_custom_force_uses_the_box)
{
    const char *bonds = edited(sample_customs(), "method=\"2\"", "method=\"1\"");
    const char *none = edited(bonds, "usesPeriodic=\"1\"", "usesPeriodic=\"0\"");
    const char *restraint = edited(none, "(z-z0)", "periodicdistance(x,y,z,0,0,z0)");
    assert_true(inputs_of(bonds, sample_state())->system.periodic);
    assert_false(inputs_of(none, sample_state())->system.periodic);
    assert_true(inputs_of(restraint, sample_state())->system.periodic);
    assert_contains(fault_of(sample_customs(), edited(sample_state(), "z=\"4\"", "z=\"1.7\"")),
                    "less than twice the cutoff of 0.875 nm");
}

TEST(a_damaged_force_gets_its_line_and_cause)
{
    static const char *const cases[][3] = {
        {" param2=\".25\"", "", ":17: <Bond> has no attribute param2"},
        {"index=\"4\" param1", "index=\"6\" param1", ":39: <Particle> has index=\"6\", but there"},
        {"particles=\"3\"", "particles=\"4\"", ":46: <Bond> has no attribute p4"},
        {" periodic=\"1\"", "", ":49: <Function> has no attribute periodic"},
        {"ysize=\"3\"", "ysize=\"4\"", ":52: a table of 8 entries cannot have 6 values"},
        {"Discrete3D", "Discrete4D", "is not supported with this Discrete4DFunction"},
        {"2DFunction\" version=\"2\"", "2DFunction\" version=\"3\"",
         ":52: CustomCompoundBondForce is not supported with a Continuous2DFunction in version 3"},
        {"3DFunction\" version=\"1\"", "3DFunction\" version=\"2\"", "in version 2, only up to 1"},
        {" weight=\"3\"", "", ":66: <Particle> has no attribute weight"},
        {"g1=\"1\"", "g1=\"3\"", ":70: <Bond> has g1=\"3\", but there are 3 groups"},
        {"method=\"2\"", "method=\"3\"", ":74: <Force> has method=\"3\""},
        {"<Particle param1=\"0\"/></P", "</P", "has 5 particles, but the System has 6"},
        {"<Set2><Particle index=\"5\"/></Set2>", "", ":94: <InteractionGroup> has no <Set2>"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_refused(edited(sample_customs(), cases[i][0], cases[i][1]), cases[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_bond_keeps_its_text_its_terms_and_its_parameters),
        IN_FOLDER(angles_torsions_and_external_forces_have_their_atoms),
        IN_FOLDER(a_compound_bond_has_its_width_and_its_functions),
        IN_FOLDER(a_function_without_a_type_is_a_spline_as_in_old_files),
        IN_FOLDER(a_spline_of_version_1_is_never_periodic),
        IN_FOLDER(a_centroid_has_weights_only_if_the_file_gives_them),
        IN_FOLDER(a_nonbonded_force_has_its_range_its_exclusions_and_its_groups),
        IN_FOLDER(a_global_parameter_is_handed_on_once_and_fixed_at_the_value_in_force),
        IN_FOLDER(a_system_is_periodic_if_any_custom_force_uses_the_box),
        IN_FOLDER(a_damaged_force_gets_its_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
