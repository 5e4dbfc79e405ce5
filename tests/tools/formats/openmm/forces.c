/* cumd forces, as a user runs it. */
#include "tests/tools/formats/openmm/sample.h"

#include <math.h>
#include <stdlib.h>

enum { ATOMS = 6 };

static outcome forces_of(const char *system)
{
    write_text("system.xml", system);
    write_text("state.xml", sample_state());
    return CUMD("forces", "system.xml", "state.xml", "--out", "out");
}

static double energy_named(const char *name)
{
    const char *key = cbr_format(&arena, "\"%s\": ", name);
    const char *member = strstr(read_file("out/energies.json", NULL), key);
    assert_non_null(member);
    return strtod(member + strlen(key), NULL);
}

static void assert_rounds_to(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-5 * (1 + fabs(expected))))
        fail_msg("%.9g is not %.9g", actual, expected);
}

TEST(a_stretched_bond_pulls_its_atoms_together)
{
    succeeds(
        forces_of(system_of("<Force name='a \"bond\"' type='HarmonicBondForce' version='2'>"
                            "<Bonds><Bond d='.125' k='1000' p1='0' p2='1'/></Bonds></Force>")));
    assert_rounds_to(energy_named("potential_energy"), 500 * 0.025 * 0.025);
    assert_rounds_to(energy_named("a \\\"bond\\\""), 500 * 0.025 * 0.025);

    size_t size = 0;
    double forces[ATOMS * 3];
    const char *array = read_file("out/forces.npy", &size);
    assert_contains(array + 10, "(6, 3)");
    memcpy(forces, array + size - sizeof forces, sizeof forces);
    for (size_t i = 0; i < CBR_COUNT(forces); i++)
        assert_rounds_to(forces[i], i == 0 ? 25 : i == 3 ? -25 : 0);
}

TEST(the_energies_of_the_forces_sum_to_the_total)
{
    assert_contains(succeeds(forces_of(sample_system())).out, "potential energy");
    const openmm_inputs *inputs = inputs_of_files("system.xml", "state.xml");
    double sum = 0;
    CBR_FOR_EACH (const openmm_force, force, inputs->system.forces)
        sum += energy_named(force->name);
    assert_rounds_to(sum, energy_named("potential_energy"));

    const char *json = read_file("out/energies.json", NULL);
    assert_contains(json, cbr_format(&arena, "\"system_sha256\": \"%s\"", inputs->system_hash));
    assert_contains(json, "\"provider\": \"cpu\"");
    assert_contains(json, "\"grid\": [20, 24, 30]");
}

TEST(unpinned_pme_gets_the_grid_of_openmms_reference_platform)
{
    succeeds(forces_of(edited(sample_system(), "alpha=\"3\"", "alpha=\"0\"")));
    assert_contains(read_file("out/energies.json", NULL), "\"grid\": [18, 27, 36]");
}

/* The values are those of OpenMM 8.6's Reference platform. The sample's `k` is one force's global
 * parameter and another's own. */
TEST(each_custom_force_has_openmms_energy)
{
    const char *table = succeeds(forces_of(sample_customs())).out;
    assert_contains(table, "CustomCentroidBondForce");
    assert_rounds_to(energy_named("Quartic"), 15.0083111);
    assert_rounds_to(energy_named("CustomAngleForce"), 8.03573248);
    assert_rounds_to(energy_named("CustomTorsionForce"), 15.0348123);
    assert_rounds_to(energy_named("CustomExternalForce"), 1.204225);
    assert_rounds_to(energy_named("CustomCompoundBondForce"), 19.2541788);
    assert_rounds_to(energy_named("CustomCentroidBondForce"), 3.18664065);
    assert_rounds_to(energy_named("CustomNonbondedForce"), 1037.33971);
}

TEST(an_unknown_name_is_told_with_its_force_and_its_place)
{
    outcome ran = forces_of(edited(sample_customs(), "(r-r0)", "(r-r1)"));
    assert_fails(ran, 1, "CustomBondForce \"Quartic\" on line 11");
    assert_contains(ran.err, "an unknown name \"r1\", at character 13");

    ran = forces_of(edited(sample_customs(), "*sheet(", "*shed("));
    assert_fails(ran, 1, "CustomCompoundBondForce on line 41");
    assert_contains(ran.err, "\"shed\", at character 23");
    assert_false(cbr_exists("out"));
}

TEST(coupled_constraints_are_refused)
{
    const char *chain = "<Constraints><Constraint d='.15' p1='0' p2='1'/>"
                        "<Constraint d='.15' p1='1' p2='2'/><Constraint d='.15' p1='2' p2='3'/>";
    write_text("system.xml", edited(sample_system(), "<Constraints>", chain));
    write_text("state.xml", sample_state());
    assert_fails(CUMD("run", "system.xml", "state.xml", "--steps=1", "--out=out"), 1,
                 "form neither a triangle nor a star");
}

TEST(a_failure_writes_nothing)
{
    assert_fails(forces_of(edited(sample_system(), "CMMotionRemover", "CustomCVForce")), 1,
                 "CustomCVForce is not supported");
    assert_fails(CUMD("forces", "system.xml", "state.xml"), 2, "--out DIR");
    assert_fails(CUMD("forces", "system.xml", "--out", "out"), 2, "STATE.xml");
    assert_false(cbr_exists("out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_stretched_bond_pulls_its_atoms_together),
        IN_FOLDER(the_energies_of_the_forces_sum_to_the_total),
        IN_FOLDER(unpinned_pme_gets_the_grid_of_openmms_reference_platform),
        IN_FOLDER(each_custom_force_has_openmms_energy),
        IN_FOLDER(an_unknown_name_is_told_with_its_force_and_its_place),
        IN_FOLDER(coupled_constraints_are_refused),
        IN_FOLDER(a_failure_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
