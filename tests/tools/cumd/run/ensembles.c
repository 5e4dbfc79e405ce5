/* Runs with the barostats and the thermostat that need checkpoint format 3. Every release must open
 * format-3.chk, so never write that file again. The release that introduced the format made it
 * from write_ensemble(MEMBRANE ANDERSEN), with --steps 11. */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"

#include <sys/stat.h>

#define MEMBRANE                                                               \
    "<Force frequency='2' pressure='4' surfaceTension='50' temperature='280' " \
    "type='MonteCarloMembraneBarostat' version='1' xymode='0' zmode='0'/>"
#define ANISOTROPIC                                                                         \
    "<Force frequency='2' pressurex='2' pressurey='3' pressurez='4' scalex='1' scaley='0' " \
    "scalez='1' temperature='280' type='MonteCarloAnisotropicBarostat' version='1'/>"
#define ANDERSEN "<Force frequency='90' temperature='280' type='AndersenThermostat' version='1'/>"

static void write_ensemble(const char *forces)
{
    write_molecules(PLAIN);
    edit_file("system.xml", "</Forces>", cbr_format(&arena, "%s</Forces>", forces));
}

/* The run is long enough for a barostat to tune its step, and stops both at and between trials. */
static checkpoint resumed_like_one_run(const char *forces)
{
    write_ensemble(forces);
    succeeds(RUN_MOLECULES("--steps=120", "--log-interval=7", "--out=whole"));
    succeeds(RUN_MOLECULES("--steps=11", "--log-interval=7", "--out=out"));
    succeeds(RUN_MOLECULES("--steps=64", "--resume", "--out=out"));
    succeeds(RUN_MOLECULES("--steps=120", "--resume", "--out=out"));
    assert_same_run("out", "whole");
    assert_true(cbr_starts_with(text_of("out", "checkpoint.chk"), "cumd checkpoint 3\n"));
    return checkpoint_in("out");
}

TEST(a_membrane_resumes_with_the_same_bytes)
{
    cubridge_md_state end = resumed_like_one_run(MEMBRANE).state;
    assert_true(end.box[0][0] != 3 && end.box[2][2] / 4 != end.box[0][0] / 3);
    assert_near(end.box[1][1], end.box[0][0], 1e-12);
    assert_contains(text_of("out", "run.json"), "\"barostat\": \"membrane\"");
    assert_contains(text_of("out", "state.xml"), "MembraneMonteCarloSurfaceTension=\"50\"");
}

TEST(an_anisotropic_barostat_resumes_with_the_same_bytes)
{
    cubridge_md_state end = resumed_like_one_run(ANISOTROPIC).state;
    assert_true(end.box[0][0] != 3 && end.box[1][1] == 3 && end.box[2][2] != 4);
    assert_near(json_number(text_of("out", "run.json"), "MonteCarloPressureZ", 0), 4, 0);
}

TEST(the_andersen_thermostat_resumes_with_the_same_bytes)
{
    checkpoint end = resumed_like_one_run(ANDERSEN);
    assert_int_equal(end.settings.dynamics.integrator, CUBRIDGE_MD_VERLET);
    succeeds(RUN_MOLECULES("--steps=120", "--set=AndersenCollisionFrequency=0", "--out=without"));
    assert_true(checkpoint_in("without").state.velocities[0] != end.state.velocities[0]);
}

TEST(format_3_opens_whole_and_resumes)
{
    span stored = contents_of(built("tests/fixtures"), "format-3.chk");
    assert_int_equal(mkdir("out", 0700), 0);
    write_file("out/checkpoint.chk", stored.bytes, stored.size);
    checkpoint saved = checkpoint_in("out");
    assert_string_equal(settings_summary(&arena, &saved.settings),
                        "verlet, Andersen's collisions at 280 K and 90/ps, steps of 0.002 ps, "
                        "a membrane at 4 bar and 50 bar nm, seed 1");
    const cubridge_md_volume_record *records = saved.state.axis_records;
    assert_int_equal(records[0].trials + records[2].trials, 6);
    assert_near(records[0].step, 0.36595444364743307, 0);
    assert_near(records[2].step, 0.36, 0);

    write_ensemble(MEMBRANE ANDERSEN);
    succeeds(RUN_MOLECULES("--steps=20", "--out=whole"));
    succeeds(RUN_MOLECULES("--steps=20", "--resume", "--out=out"));
    cubridge_md_state resumed = checkpoint_in("out").state, whole = checkpoint_in("whole").state;
    assert_near(resumed.positions[0], whole.positions[0], 1e-7);
    assert_near(resumed.box[2][2], whole.box[2][2], 1e-7);
}

TEST(options_override_every_axis_and_both_temperatures)
{
    write_ensemble(ANISOTROPIC ANDERSEN);
    succeeds(RUN_MOLECULES("--steps=2", "--pressure=9", "--temperature=310", "--out=out"));
    const char *json = text_of("out", "run.json");
    assert_near(json_number(json, "MonteCarloPressureX", 0), 9, 0);
    assert_near(json_number(json, "MonteCarloPressureZ", 0), 9, 0);
    assert_near(json_number(json, "AndersenTemperature", 0), 310, 0);
    assert_near(json_number(json, "AnisotropicMonteCarloTemperature", 0), 310, 0);
    succeeds(
        RUN_MOLECULES("--steps=4", "--pressure=9", "--temperature=310", "--resume", "--out=out"));
}

/* Each option here repeats the first of several values, and would change the others. */
TEST(a_resumed_run_cannot_even_out_its_pressures_or_temperatures)
{
    write_ensemble(ANISOTROPIC ANDERSEN);
    outcome ran = RUN_MOLECULES("--steps=2", "--set=AndersenTemperature=290", "--out=out");
    assert_contains(succeeds(ran).err, "thermostat is at 290 K, and its barostat at 280 K");
    assert_fails(RUN_MOLECULES("--steps=4", "--pressure=2", "--resume", "--out=out"), 1,
                 "--pressure was 3 when this run began, and cannot become 2");
    assert_fails(RUN_MOLECULES("--steps=4", "--temperature=290", "--resume", "--out=out"), 1,
                 "--temperature was 280 when this run began, and cannot become 290");
}

/* To a provider, a barostat at 0 K is one at the thermostat's temperature. */
TEST(a_barostat_at_zero_kelvin_is_refused_beside_a_thermostat)
{
    write_ensemble(MEMBRANE ANDERSEN);
    assert_fails(RUN_MOLECULES("--steps=2", "--set=MembraneMonteCarloTemperature=0", "--out=out"),
                 1, "a barostat needs a temperature");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_membrane_resumes_with_the_same_bytes),
        IN_FOLDER(an_anisotropic_barostat_resumes_with_the_same_bytes),
        IN_FOLDER(the_andersen_thermostat_resumes_with_the_same_bytes),
        IN_FOLDER(format_3_opens_whole_and_resumes),
        IN_FOLDER(options_override_every_axis_and_both_temperatures),
        IN_FOLDER(a_resumed_run_cannot_even_out_its_pressures_or_temperatures),
        IN_FOLDER(a_barostat_at_zero_kelvin_is_refused_beside_a_thermostat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
