/* States that would give wrong science if they were taken without a word. */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"

#include <sys/stat.h>

#define FORCES(...) CUMD("forces", MOLECULES, __VA_ARGS__)
#define SPEED(...) CUMD("speed", MOLECULES, "--steps=1", "--blocks=1", "--json", __VA_ARGS__)

/* An umbrella window at 1 nm, whose State comes from the window at 0.5 nm. */
static void write_umbrella(void)
{
    write_molecules(WITH_BAROSTAT);
    edit_file("system.xml", "</Forces>",
              "<Force energy='0.5*k*(r-r0)^2' type='CustomBondForce' usesPeriodic='1' version='3'>"
              "<PerBondParameters/><GlobalParameters><Parameter default='100' name='k'/>"
              "<Parameter default='1' name='r0'/></GlobalParameters><EnergyParameterDerivatives/>"
              "<Bonds><Bond p1='0' p2='2'/></Bonds></Force></Forces>");
    edit_file("state.xml", "<Positions>", "<Parameters k='100' r0='.5' spare='2'/><Positions>");
}

static double value_in(const char *folder, const char *file, const char *key)
{
    return json_number(text_of(folder, file), key, 0);
}

TEST(a_parameter_from_the_state_is_announced_and_recorded)
{
    write_umbrella();
    const outcome ran[] = {RUN_MOLECULES("--steps=1", "--out=run"), FORCES("--out=forces"),
                           SPEED("--")};
    for (size_t i = 0; i < CBR_COUNT(ran); i++) {
        assert_contains(succeeds(ran[i]).err,
                        "r0 is 0.5, as the State says, and not the System's 1");
        assert_contains(ran[i].err, "no use for the State's spare");
        assert_null(strstr(ran[i].err, "k is"));
    }
    assert_near(value_in("run", "run.json", "r0"), 0.5, 0);
    assert_near(value_in("run", "run.json", "MonteCarloPressure"), 2, 0);
    assert_near(value_in("forces", "energies.json", "r0"), 0.5, 0);
}

TEST(set_gives_what_editing_the_state_would)
{
    write_umbrella();
    succeeds(
        RUN_MOLECULES("--steps=9", "--set", "r0=0.7", "--set=MonteCarloPressure=9", "--out=a"));
    succeeds(FORCES("--set=r0 = 0.7", "--out=a"));
    double timed = json_number(succeeds(SPEED("--set=r0=0.7")).out, "potential_energy", 0);
    edit_file("state.xml", "r0='.5'", "r0='.7'");
    succeeds(RUN_MOLECULES("--steps=9", "--pressure=9", "--out=b"));
    succeeds(FORCES("--out=b"));
    assert_near(json_number(succeeds(SPEED("--")).out, "potential_energy", 0), timed, 0);
    assert_same_file("a", "b", "positions.npy");
    assert_same_file("a", "b", "forces.npy");
    assert_near(value_in("a", "run.json", "r0"), 0.7, 0);
    assert_contains(text_of("a", "state.xml"), "r0=\"0.69999");
}

TEST(a_resumed_run_keeps_what_was_set)
{
    write_umbrella();
    succeeds(RUN_MOLECULES("--steps=9", "--set=r0=0.1234567890123456", "--out=whole"));
    succeeds(RUN_MOLECULES("--steps=3", "--set=r0=0.1234567890123456", "--out=out"));
    succeeds(RUN_MOLECULES("--steps=5", "--resume", "--out=out"));
    assert_fails(RUN_MOLECULES("--resume", "--set=r0=1", "--out=out"), 1, "--set r0 cannot change");
    assert_fails(RUN_MOLECULES("--resume", "--set=k=1", "--out=out"), 1, "--set k cannot change");
    succeeds(RUN_MOLECULES("--steps=9", "--resume", "--set=r0=0.1234567890123456", "--out=out"));
    assert_same_run("out", "whole");

    assert_true(cbr_starts_with(text_of("out", "checkpoint.chk"), "cumd checkpoint 2\n"));
    succeeds(RUN_MOLECULES("--steps=1", "--temperature=310", "--out=plain"));
    assert_fails(RUN_MOLECULES("--resume", "--set=MonteCarloTemperature=250", "--out=plain"), 1,
                 "MonteCarloTemperature=310");
    assert_true(cbr_starts_with(text_of("plain", "checkpoint.chk"), "cumd checkpoint 1\n"));
}

/* The fixture is the checkpoint of this run after three steps. */
TEST(format_2_resumes_with_its_parameters)
{
    write_umbrella();
    succeeds(RUN_MOLECULES("--steps=9", "--set=r0=0.7", "--set=k=250", "--out=whole"));
    span stored = contents_of(built("tests/fixtures"), "format-2.chk");
    assert_int_equal(mkdir("out", 0700), 0);
    write_file("out/checkpoint.chk", stored.bytes, stored.size);
    succeeds(RUN_MOLECULES("--steps=9", "--resume", "--out=out"));
    assert_near(value_in("out", "run.json", "k"), 250, 0);
    assert_near(checkpoint_in("out").state.positions[0], checkpoint_in("whole").state.positions[0],
                1e-7);
}

TEST(a_wrong_set_is_named_and_creates_nothing)
{
    static const char *const malformed[] = {"r0", "r0=", "=1", "r0=nan", "r0=1,k=2", "r0=1 nm"};
    write_umbrella();
    for (size_t i = 0; i < CBR_COUNT(malformed); i++)
        assert_fails(FORCES("--set", malformed[i], "--out=out"), 2, "takes NAME=VALUE");
    assert_fails(FORCES("--set=k=1", "--set=k=2", "--out=out"), 2, "gives k two values");
    assert_fails(RUN_MOLECULES("--steps=1", "--set=R0=1", "--out=out"), 1, "k=100 r0=1");
    assert_fails(
        RUN_MOLECULES("--steps=1", "--set=MonteCarloPressure=1", "--pressure=2", "--out=out"), 2,
        "--pressure mean the same");
    assert_fails(RUN_WATER("--steps=1", "--set=k=1", "--out=out"), 1, "it has none");
    assert_false(cbr_exists("out"));
}

TEST(an_option_cannot_leave_an_energy_with_the_old_value_of_its_control)
{
    write_molecules(WITH_BAROSTAT);
    edit_file("system.xml", "</Forces>",
              "<Force energy='MonteCarloPressure*r' type='CustomBondForce' usesPeriodic='1' "
              "version='3'><PerBondParameters/><GlobalParameters>"
              "<Parameter default='2' name='MonteCarloPressure'/></GlobalParameters>"
              "<EnergyParameterDerivatives/><Bonds><Bond p1='0' p2='2'/></Bonds></Force></Forces>");
    assert_fails(RUN_MOLECULES("--steps=1", "--pressure=2", "--out=out"), 1,
                 "give --set MonteCarloPressure=VALUE");
    succeeds(
        RUN_MOLECULES("--steps=1", "--temperature=310", "--set=MonteCarloPressure=3", "--out=out"));
}

TEST(a_split_molecule_is_joined_for_steps_and_kept_for_forces)
{
    write_molecules(PLAIN);
    assert_null(strstr(succeeds(RUN_MOLECULES("--steps=9", "--out=whole")).err, "split"));
    edit_file("state.xml", "x='.11' y='1' z='1'", "x='-.89' y='2' z='5'");
    assert_contains(succeeds(RUN_MOLECULES("--steps=9", "--out=out")).err, "1 atom was moved");
    for (size_t i = 0; i < sizeof(double[MOLECULE_ATOMS][3]) / sizeof(double); i++)
        assert_near(checkpoint_in("out").state.positions[i],
                    checkpoint_in("whole").state.positions[i], 1e-9);
    outcome tiled = succeeds(SPEED("--tile=2,1,2"));
    assert_contains(tiled.err, "make them whole");
    assert_near(json_number(tiled.out, "potential_energy", 0), 0, 100);

    assert_contains(succeeds(FORCES("--out=forces")).err, "warning[split-molecule]");
    assert_true(value_in("forces", "energies.json", "potential_energy") > 5e4);
}

TEST(velocities_far_from_the_temperature_get_a_warning)
{
    static const struct {
        const char *speed, *option, *warning;
    } cases[] = {{"0", "--", "velocities are those of 0 K, and not of 300 K"},
                 {"4", "--", "and not of 300 K"},
                 {".4", "--", NULL},
                 {"0", "--temperature=0", NULL},
                 {"0", "--new-velocities", NULL}};
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        const char *one = cbr_format(&arena, "<Velocity x='%s' y='0' z='0'/>", cases[i].speed);
        write_molecules(AT_REST);
        edit_file(
            "state.xml", "</State>",
            cbr_format(&arena, "<Velocities>%s%s%s%s</Velocities></State>", one, one, one, one));
        outcome ran = RUN_MOLECULES("--steps=0", "--overwrite", "--out=out", cases[i].option);
        if (cases[i].warning)
            assert_contains(succeeds(ran).err, cases[i].warning);
        else
            assert_null(strstr(succeeds(ran).err, "those of"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_parameter_from_the_state_is_announced_and_recorded),
        IN_FOLDER(set_gives_what_editing_the_state_would),
        IN_FOLDER(a_resumed_run_keeps_what_was_set),
        IN_FOLDER(format_2_resumes_with_its_parameters),
        IN_FOLDER(a_wrong_set_is_named_and_creates_nothing),
        IN_FOLDER(an_option_cannot_leave_an_energy_with_the_old_value_of_its_control),
        IN_FOLDER(a_split_molecule_is_joined_for_steps_and_kept_for_forces),
        IN_FOLDER(velocities_far_from_the_temperature_get_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
