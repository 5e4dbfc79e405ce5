/* What the standard forces, the sites and the State become. */
#include "tests/tools/formats/openmm/sample.h"

static const cubridge_md_system *md_of(const char *system)
{
    return &inputs_of(system, sample_state())->system.md;
}

static const openmm_force *force_at(const openmm_inputs *inputs, size_t index)
{
    assert_true(index < inputs->system.forces.count);
    return inputs->system.forces.items[index];
}

static const char *without_custom_pairs(void)
{
    return spliced(sample_system(), "<Force cutoff", "</Force>", "");
}

TEST(reads_particles_constraints_and_the_state)
{
    const openmm_inputs *inputs = inputs_of(sample_system(), sample_state());
    const cubridge_md_system *md = &inputs->system.md;
    assert_int_equal(md->atom_count, 6);
    ASSERT_NUMBERS(md->masses, 12, 14, 12.5, 16, 1.008, 0);
    assert_int_equal(md->constraint_count, 1);
    ASSERT_INTEGERS(md->constraints, 3, 4);
    ASSERT_NUMBERS(md->constraint_lengths, 0.1);
    ASSERT_NUMBERS(md->box[2], -1, 1, 4);
    assert_true(inputs->system.periodic);
    assert_int_equal(inputs->system.dynamics.centre_of_mass_interval, 10);
    assert_int_equal(inputs->system.dynamics.barostat_interval, 25);

    assert_int_equal(inputs->state.step, 5000000001);
    ASSERT_NUMBERS(&inputs->state.time, 2.5);
    ASSERT_NUMBERS(inputs->state.positions + 9, 0.33, 0.16, 0.07);
    ASSERT_NUMBERS(inputs->state.velocities + 12, 1, 0, 1e-3);
}

TEST(reads_bonded_terms)
{
    const cubridge_md_system *md = md_of(sample_system());
    const cubridge_md_term_list *lists = md->term_lists;
    assert_int_equal(md->term_list_count, TERM_LISTS);
    for (int i = 0; i < TERM_LISTS; i++) {
        assert_int_equal(lists[i].count, 1);
        assert_int_equal(lists[i].periodic, i == ANGLES);
    }
    ASSERT_NUMBERS(lists[BONDS].parameters, 0.125, 1000);
    ASSERT_NUMBERS(lists[ANGLES].parameters, 2, 300);
    ASSERT_NUMBERS(lists[TORSIONS].parameters, 3, 0, 7);
    ASSERT_NUMBERS(lists[RB_TORSIONS].parameters, 1, 2, 3, 4, 5, 6);
    ASSERT_INTEGERS(lists[RB_TORSIONS].atoms, 1, 2, 3, 4);
    ASSERT_INTEGERS(lists[CMAP].atoms, 0, 1, 2, 3, 1, 2, 3, 4);
    assert_int_equal(md->maps[0].points, 2);
    ASSERT_NUMBERS(md->maps[0].energies, 1, 2, 3, 4);
}

TEST(a_second_cmap_force_has_its_own_maps_and_name)
{
    const char *second = "<Force type='CMAPTorsionForce' version='1'><Maps><Map size='2'>"
                         "<Energy e='5'/><Energy e='6'/><Energy e='7'/><Energy e='8'/></Map></Maps>"
                         "<Torsions><Torsion a1='0' a2='1' a3='2' a4='3' b1='1' b2='2' b3='3' "
                         "b4='4' map='0'/></Torsions></Force></Forces>";
    const openmm_inputs *inputs =
        inputs_of(edited(sample_system(), "</Forces>", second), sample_state());
    const cubridge_md_system *md = &inputs->system.md;
    ASSERT_NUMBERS(md->term_lists[TERM_LISTS].parameters, 1);
    ASSERT_NUMBERS(md->maps[0].energies, 1, 2, 3, 4);
    ASSERT_NUMBERS(md->maps[1].energies, 5, 6, 7, 8);
    assert_string_equal(force_at(inputs, 0)->name, "Bonds");
    assert_string_equal(force_at(inputs, 4)->name, "CMAPTorsionForce");
    assert_string_equal(force_at(inputs, 11)->name, "CMAPTorsionForce 2");
}

static const cubridge_md_site *site_of(const char *element)
{
    const cubridge_md_system *md = md_of(spliced(sample_system(), "<OutOf", "/>", element));
    assert_int_equal(md->site_count, 1);
    assert_int_equal(md->sites->atom, 5);
    return md->sites;
}

TEST(reads_each_kind_of_site)
{
    ASSERT_NUMBERS(md_of(sample_system())->sites->weights, 0.3, 0.4, 5);

    const cubridge_md_site *site =
        site_of("<TwoParticleAverageSite p1='2' p2='0' w1='.2' w2='.8'/>");
    assert_int_equal(site->kind, CUBRIDGE_MD_AVERAGE_SITE);
    assert_int_equal(site->parent_count, 2);
    ASSERT_INTEGERS(site->parents, 2, 0);

    site = site_of("<ThreeParticleAverageSite p1='2' p2='0' p3='1' w1='.2' w2='.5' w3='.3'/>");
    assert_int_equal(site->parent_count, 3);
    ASSERT_NUMBERS(site->weights, 0.2, 0.5, 0.3);

    site = site_of("<LocalCoordinatesSite p1='0' p2='3' pos1='7' pos2='8' pos3='9' wo1='1' wo2='2' "
                   "wx1='3' wx2='4' wy1='5' wy2='6'/>");
    assert_int_equal(site->kind, CUBRIDGE_MD_LOCAL_SITE);
    assert_int_equal(site->parent_count, 2);
    ASSERT_NUMBERS(site->weights, 1, 2, 3, 4, 5, 6, 7, 8, 9);

    site = site_of("<SymmetrySite Rxx='1' Rxy='2' Rxz='3' Ryx='4' Ryy='5' Ryz='6' Rzx='7' Rzy='8' "
                   "Rzz='9' p='4' useBoxVectors='1' vx='10' vy='11' vz='12'/>");
    assert_int_equal(site->kind, CUBRIDGE_MD_BOX_SYMMETRY_SITE);
    ASSERT_NUMBERS(site->weights, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
}

TEST(the_states_parameters_override_the_defaults)
{
    const openmm_system *system = &inputs_of(sample_system(), sample_state())->system;
    ASSERT_NUMBERS(&system->dynamics.pressure, 200);
    ASSERT_NUMBERS(&system->dynamics.barostat_temperature, 300);
    assert_int_equal(system->md.parameter_count, 3);
    ASSERT_NUMBERS(system->values, 0.25, 200, 300);

    /* The dispersion correction needs the default of a parameter that has offsets. */
    assert_true(system->md.parameters->value == 0.5 && !system->md.parameters->fixed);

    system = &inputs_of(sample_system(), spliced(sample_state(), "<Parameters", "/>", ""))->system;
    ASSERT_NUMBERS(system->values, 0.5, 1, 300);
    assert_true(system->md.parameters->fixed);
}

TEST(offsets_are_handed_on_beside_the_values_that_they_change)
{
    const cubridge_md_system *md = md_of(sample_system());
    ASSERT_NUMBERS(md->nonbonded->charges, 0.25, -1, 0.5, -0.5, 0.25, 0);
    ASSERT_INTEGERS(md->term_lists[EXCEPTIONS].atoms, 3, 0);
    ASSERT_NUMBERS(md->term_lists[EXCEPTIONS].parameters, -0.0625, 0.2, 0);
    assert_int_equal(md->offset_count, 2);

    /* The file's first exception has no term, so its second is term 0. */
    const cubridge_md_offset *of_pair = md->offsets, *of_atom = md->offsets + 1;
    assert_true(of_pair->term_list == EXCEPTIONS && of_pair->index == 0);
    ASSERT_NUMBERS(of_pair->scales, 0, 0, 2);
    assert_true(of_atom->term_list == CUBRIDGE_MD_ATOMS && of_atom->index == 1);
    ASSERT_NUMBERS(of_atom->scales, 1, 0.25, 0);
    assert_string_equal(md->parameters[of_atom->parameter].name, "lambda");

    md = md_of(edited(sample_system(), "exception=\"1\"", "exception=\"0\""));
    assert_int_equal(md->term_lists[EXCEPTIONS].count, 2);
    ASSERT_INTEGERS(md->term_lists[EXCEPTIONS].atoms, 0, 1, 3, 0);
    assert_int_equal(md->offsets->index, 0);
}

TEST(reads_force_groups)
{
    const char *system = edited(sample_system(), "name=\"Bonds\"", "forceGroup='31'");
    const cubridge_md_system *md =
        md_of(edited(system, "alpha=", "forceGroup='2' recipForceGroup='-1' alpha="));
    ASSERT_INTEGERS(md->term_groups, 31, 0, 0, 0, 0, 2);
    assert_true(md->nonbonded->group == 2 && md->nonbonded->reciprocal_group == 2);
    md = md_of(edited(system, "alpha=", "recipForceGroup='5' alpha="));
    assert_true(md->nonbonded->group == 0 && md->nonbonded->reciprocal_group == 5);
    assert_refused(edited(system, "'31'", "'32'"), "not a whole number from 0 to 31");
}

#define ANISOTROPIC(x, y, z)                                                                      \
    "<Force frequency='7' pressurex='1' pressurey='-2' pressurez='3' scalex='" #x "' scaley='" #y \
    "' scalez='" #z "' temperature='310' type='MonteCarloAnisotropicBarostat' version='1'/>"
#define MEMBRANE(xy, z)                                                         \
    "<Force frequency='9' pressure='4' surfaceTension='-50' temperature='320' " \
    "type='MonteCarloMembraneBarostat' version='1' xymode='" #xy "' zmode='" #z "'/>"
#define ANDERSEN "<Force frequency='2.5' temperature='280' type='AndersenThermostat' version='1'/>"

static const char *in_place_of_the_barostat(const char *forces)
{
    return spliced(sample_system(), "<Force frequency=\"25\"", "/>", forces);
}

static cubridge_md_dynamics dynamics_of(const char *forces)
{
    return inputs_of(in_place_of_the_barostat(forces), sample_state())->system.dynamics;
}

TEST(reads_the_anisotropic_barostat)
{
    cubridge_md_dynamics read = dynamics_of(ANISOTROPIC(1, 0, 1));
    assert_true(read.barostat == CUBRIDGE_MD_ANISOTROPIC && read.barostat_interval == 7);
    assert_int_equal(read.barostat_modes, CUBRIDGE_MD_FIXED_Y);
    ASSERT_NUMBERS(read.axis_pressures, 1, -2, 3);
    ASSERT_NUMBERS(&read.barostat_temperature, 310);
    assert_int_equal(dynamics_of(ANISOTROPIC(0, 0, 0)).barostat_interval, 0);
}

TEST(reads_the_membrane_barostat)
{
    cubridge_md_dynamics read = dynamics_of(MEMBRANE(0, 0));
    assert_true(read.barostat == CUBRIDGE_MD_MEMBRANE && read.barostat_interval == 9);
    assert_true(read.pressure == 4 && read.surface_tension == -50);
    assert_true(read.barostat_temperature == 320 && read.barostat_modes == 0);
    assert_int_equal(dynamics_of(MEMBRANE(0, 1)).barostat_modes, CUBRIDGE_MD_FIXED_Z);
    assert_int_equal(dynamics_of(MEMBRANE(1, 2)).barostat_modes,
                     CUBRIDGE_MD_XY_APART | CUBRIDGE_MD_FIXED_VOLUME);
    assert_refused(in_place_of_the_barostat(MEMBRANE(0, 3)), "has zmode=\"3\"");
    assert_refused(in_place_of_the_barostat(MEMBRANE(0, 0) ANISOTROPIC(1, 1, 1)),
                   "AnisotropicBarostat is not supported beside the barostat on line 108");
}

TEST(reads_the_andersen_thermostat)
{
    const char *cold = edited(sample_state(), "unused", "AndersenTemperature");
    const openmm_system *system = &inputs_of(in_place_of_the_barostat(ANDERSEN), cold)->system;
    assert_true(system->has_thermostat);
    assert_true(system->dynamics.temperature == 9 && system->dynamics.collision_frequency == 2.5);
    assert_refused(in_place_of_the_barostat(ANDERSEN ANDERSEN), "is not supported twice");
}

TEST(reads_pme_pinned_or_not)
{
    const openmm_system *system = &inputs_of(sample_system(), sample_state())->system;
    ASSERT_NUMBERS(&system->md.nonbonded->ewald_alpha, 3);
    ASSERT_INTEGERS(system->md.nonbonded->pme_grid, 20, 24, 30);
    ASSERT_INTEGERS(system->reference_grid, 0, 0, 0);

    system =
        &inputs_of(edited(sample_system(), "alpha=\"3\"", "alpha=\"0\""), sample_state())->system;
    ASSERT_NUMBERS(&system->md.nonbonded->ewald_tolerance, 5e-4);
    ASSERT_INTEGERS(system->md.nonbonded->pme_grid, 0, 0, 0);
    ASSERT_INTEGERS(system->reference_grid, 18, 27, 36); /* 8.9 points per nm of the System's box */
}

TEST(reads_the_other_methods)
{
    const char *switched = edited(without_custom_pairs(), "Function=\"0\"", "Function=\"1\"");
    const cubridge_md_nonbonded *md =
        md_of(edited(switched, "method=\"4\"", "method=\"1\""))->nonbonded;
    assert_int_equal(md->method, CUBRIDGE_MD_CUTOFF);
    ASSERT_NUMBERS(&md->solvent_dielectric, 78.3);
    ASSERT_NUMBERS(&md->switch_distance, 0.8);
    assert_true(md->dispersion_correction);

    md = md_of(edited(switched, "method=\"4\"", "method=\"0\""))->nonbonded;
    assert_int_equal(md->method, CUBRIDGE_MD_NO_CUTOFF);
    ASSERT_NUMBERS(&md->switch_distance, 0);

    const char *wrapped = edited(switched, "UsePeriodic=\"0\"", "UsePeriodic=\"1\"");
    assert_true(md_of(wrapped)->term_lists[EXCEPTIONS].periodic);
    assert_false(
        md_of(edited(wrapped, "method=\"4\"", "method=\"1\""))->term_lists[EXCEPTIONS].periodic);
}

TEST(reads_what_openmm_7_wrote)
{
    const char *system =
        system_of("<Force cutoff='1' dispersionCorrection='0' ewaldTolerance='.001' method='4' "
                  "rfDielectric='1' "
                  "type='NonbondedForce' version='1'><Particles><Particle eps='1' q='1' sig='1'/>"
                  "<Particle eps='1' q='1' sig='1'/><Particle eps='1' q='1' sig='1'/><Particle "
                  "eps='1' q='1' sig='1'/>"
                  "<Particle eps='1' q='1' sig='1'/><Particle eps='1' q='1' "
                  "sig='1'/></Particles><Exceptions/></Force>");
    const char *old_state = edited(sample_state(), "stepCount=\"5000000001\"", "");
    const openmm_inputs *inputs =
        inputs_of(system, spliced(old_state, "<Velocities>", "</Velocities>", ""));
    assert_int_equal(inputs->system.md.nonbonded->method, CUBRIDGE_MD_PME);
    assert_int_equal(inputs->state.step, 0);
    assert_null(inputs->state.velocities);
}

TEST(each_energy_is_booked_to_one_force)
{
    double terms[TERM_LISTS] = {[EXCEPTIONS] = 16}, customs[] = {32, 64, 128};
    cubridge_md_energies energies = {.lennard_jones = 1,
                                     .dispersion = 2,
                                     .coulomb = 4,
                                     .reciprocal = 8,
                                     .terms = terms,
                                     .customs = customs};
    static const double expected[] = {0, 0, 0, 0, 0, 31, 32, 64, 128, 0, 0};
    const openmm_inputs *inputs = inputs_of(sample_system(), sample_state());
    for (size_t i = 0; i < CBR_COUNT(expected); i++)
        assert_true(openmm_force_energy(force_at(inputs, i), &energies) == expected[i]);
}

/* What to replace, its replacement, and part of the message. */
typedef const char *const damage[3];

TEST(what_is_unsupported_is_refused_by_name)
{
    static damage cases[] = {
        {"HarmonicAngleForce", "GBSAOBCForce", "system.xml:27: GBSAOBCForce is not supported"},
        {"HarmonicBondForce", "DrudeForce", "DrudeForce \"Bonds\" is not supported"},
        {"HarmonicAngle", "AmoebaMultipole", "AmoebaMultipoleForce is not supported"},
        {"CustomTorsion", "CustomGB", "CustomGBForce is not supported"},
        {"CustomTorsion", "CustomCV", "CustomCVForce is not supported"},
        {"CustomTorsion", "CustomHbond", "CustomHbondForce is not supported"},
        {"MonteCarloBarostat", "MonteCarloFlexibleBarostat", "FlexibleBarostat is not supported"},
        {"method=\"4\"", "method=\"3\"", "NonbondedForce is not supported with the method Ewald"},
        {"method=\"4\"", "method=\"5\"", "with the method LJPME"},
        {"Space=\"1\"", "Space=\"0\"", "without its direct space"},
        {"version=\"4\"", "version=\"5\"", "NonbondedForce is not supported in version 5"},
        {"randomSeed", "rigidScaling", "as rigid bodies"},
        {"OutOfPlaneSite", "OddSite", "system.xml:15: the virtual site OddSite is not supported"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_refused(edited(sample_system(), cases[i][0], cases[i][1]), cases[i][2]);
}

TEST(a_wrong_value_gets_its_line_and_cause)
{
    static damage cases[] = {
        {"\"12.5\"", "\"12,5\"", ":11: <Particle> has mass=\"12,5\", which is not a finite number"},
        {"\"12.5\"", "\"-1\"", ":11: <Particle> has mass=\"-1\", which is negative"},
        {"mass=\"0\"", "mass=\"1\"", ":15: particle 5 is a virtual site, but has a mass"},
        {"k=\"1000\"", "", ":24: <Bond> has no attribute k"},
        {"\"3\" p2=\"4\"", "\"3\" p2=\"6\"",
         ":19: <Constraint> has p2=\"6\", but there are 6 particles"},
        {"<Bond ", "<Angle ", ":24: <Bonds> holds <Angle>, not <Bond>"},
        {"<Bond ", "Bond ", ":24: there is text outside the tags"},
        {"</Bonds>", "</Bonds><Bonds/>", ":25: <Force> has a second <Bonds>"},
        {"periodicity=\"3\"", "periodicity=\"2.5\"", "not a whole number"},
        {"size=\"2\">", "size=\"3\">", "a map of size 3 cannot have 4 energies"},
        {"map=\"0\"", "map=\"1\"", "but there are 1 maps"},
        {"<Particle eps=\"0\" q=\"0\" sig=\"1\"/>", "", "has 5 particles, but the System has 6"},
        {"sig=\"1\"/>\n\t\t\t</P", "sig=\"-1\"/></P", "negative sigma or epsilon"},
        {"p1=\"3\" p2=\"0\"", "p1=\"1\" p2=\"0\"", "particles 1 and 0 have a second <Exception>"},
        {"p1=\"3\" p2=\"0\"", "p1=\"3\" p2=\"3\"", "pairs particle 3 with itself"},
        {"parameter=\"lambda\"", "parameter=\"mu\"", "no global parameter \"mu\""},
        {"name=\"lambda\"", "name=\"a b\"", "a parameter cannot be named \"a b\""},
        {"Distance=\".7\"", "Distance=\"1\"", "not within the cutoff"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_refused(edited(sample_system(), cases[i][0], cases[i][1]), cases[i][2]);
    assert_refused(system_of("<Force frequency='5' pressure='1' temperature='300' "
                             "type='MonteCarloBarostat' version='1'/>"),
                   "needs a periodic System");
}

TEST(a_state_must_fit_its_system)
{
    static damage cases[] = {
        {"x=\".15\"", "x=\"nan\"", "state.xml:11: <Position> has x=\"nan\""},
        {"Positions>", "Forces>", "the State has no positions"},
        {"<Velocity x=\"1\" y=\"0\" z=\"1e-3\"/>", "", "5 velocities for 6 positions"},
        {"<B x=\".5\"", "<B x=\"2\"",
         "state.xml:3: the box vectors are not in OpenMM's reduced form"},
        {"z=\"4\"", "z=\"1.7\"", "1.7 nm along z, less than twice the cutoff"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_contains(fault_of(sample_system(), edited(sample_state(), cases[i][0], cases[i][1])),
                        cases[i][2]);
    const char *still = spliced(sample_state(), "<Velocities>", "</Velocities>", "");
    assert_contains(fault_of(sample_system(), spliced(still, "<Position ", "/>", "")),
                    "state.xml: it has 5 positions, but system.xml has 6 particles");
    assert_contains(fault_of(sample_state(), sample_system()), "give the System, then the State");
    assert_refused("<ForceField/>", "call createSystem()");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(reads_particles_constraints_and_the_state),
        IN_FOLDER(reads_bonded_terms),
        IN_FOLDER(a_second_cmap_force_has_its_own_maps_and_name),
        IN_FOLDER(reads_each_kind_of_site),
        IN_FOLDER(the_states_parameters_override_the_defaults),
        IN_FOLDER(offsets_are_handed_on_beside_the_values_that_they_change),
        IN_FOLDER(reads_force_groups),
        IN_FOLDER(reads_the_anisotropic_barostat),
        IN_FOLDER(reads_the_membrane_barostat),
        IN_FOLDER(reads_the_andersen_thermostat),
        IN_FOLDER(reads_pme_pinned_or_not),
        IN_FOLDER(reads_the_other_methods),
        IN_FOLDER(reads_what_openmm_7_wrote),
        IN_FOLDER(each_energy_is_booked_to_one_force),
        IN_FOLDER(what_is_unsupported_is_refused_by_name),
        IN_FOLDER(a_wrong_value_gets_its_line_and_cause),
        IN_FOLDER(a_state_must_fit_its_system),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
