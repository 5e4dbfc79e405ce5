/* What a run writes, and how its options and its files decide that. */
#include "tests/tools/cumd/run/runs.h"

#include "tools/cumd/common/provenance.h"

#include <math.h>

static void take_record(span *rest, void *content, size_t size)
{
    uint32_t before = 0, after = 0;
    take(rest, &before, sizeof before);
    take(rest, content, size);
    take(rest, &after, sizeof after);
    assert_int_equal(before, size);
    assert_int_equal(after, size);
}

/* Indices of the 21 words of a DCD's first record. */
enum { FRAMES = 1, FIRST_STEP, INTERVAL, LAST_STEP, TIME_STEP = 10, HAS_CELL, WORDS = 21 };

typedef struct trajectory {
    int32_t control[WORDS];
    char title[4 + 80 * 20];
    double last_cell[6];
    float last_frame[3][MOLECULE_ATOMS];
} trajectory;

static trajectory trajectory_in(const char *folder)
{
    trajectory read = {0};
    span rest = contents_of(folder, "trajectory.dcd");
    take_record(&rest, read.control, sizeof read.control);
    assert_memory_equal(read.control, "CORD", 4);

    uint32_t title[2] = {0}, atoms = 0;
    take(&(span){rest.bytes, rest.size}, title, sizeof title);
    assert_true(title[0] == 4 + 80 * title[1] && title[0] < sizeof read.title);
    take_record(&rest, read.title, title[0]);
    take_record(&rest, &atoms, sizeof atoms);
    assert_int_equal(atoms, MOLECULE_ATOMS);

    for (int32_t frame = 0; frame < read.control[FRAMES]; frame++) {
        if (read.control[HAS_CELL])
            take_record(&rest, read.last_cell, sizeof read.last_cell);
        for (size_t axis = 0; axis < 3; axis++)
            take_record(&rest, read.last_frame[axis], sizeof read.last_frame[axis]);
    }
    assert_int_equal(rest.size, 0);
    return read;
}

TEST(the_trajectory_has_every_frame_in_angstroms_with_its_cell)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=12", "--trajectory-interval=4", "--dt=0.001", "--out=out"));
    trajectory read = trajectory_in("out");
    assert_memory_equal(&read.control[FRAMES], ((int32_t[]){4, 1500, 4, 1512}), sizeof(int32_t[4]));
    float time_step = 0;
    memcpy(&time_step, &read.control[TIME_STEP], sizeof time_step);
    assert_near(time_step * 48.88821, 1, 1e-6);

    double b = sqrt(10), c = sqrt(18);
    double cell[6] = {30, 1 / b, 10 * b, -1 / c, 2 / (b * c), 10 * c};
    for (size_t i = 0; i < 6; i++)
        assert_near(read.last_cell[i], cell[i], 1e-12);

    const double *positions = checkpoint_in("out").state.positions;
    assert_true(positions[0] < 0); /* not wrapped */
    for (size_t i = 0; i < sizeof read.last_frame / sizeof(float); i++)
        assert_near(read.last_frame[i % 3][i / 3], 10 * positions[i], 1e-5);
    span array = contents_of("out", "positions.npy");
    size_t size = sizeof(double[MOLECULE_ATOMS][3]);
    assert_memory_equal((const char *)array.bytes + array.size - size, positions, size);
}

/* The time that MDAnalysis gives a frame, in ps. */
static double time_of_frame(const trajectory *read, int frame)
{
    float tick = 0;
    memcpy(&tick, &read->control[TIME_STEP], sizeof tick);
    return (read->control[FIRST_STEP] + (double)frame * read->control[INTERVAL]) * tick *
           0.04888821;
}

TEST(the_trajectory_has_the_times_of_the_log)
{
    static const char *const starts[] = {
        "stepCount='3' time='.003'",                  /* between two steps of this run */
        "stepCount='0' time='250'",                   /* as from OpenMM 7.6 */
        "stepCount='1' time='0.00123456789'",         /* on no grid */
        "stepCount='2147483640' time='4294967.28'",   /* passes 2^31 on the way */
        "stepCount='6000000000' time='12000000'",     /* began beyond it */
        "stepCount='5000' time='9.999999999999831'"}; /* as OpenMM's sum of steps gives it */
    for (size_t i = 0; i < CBR_COUNT(starts); i++) {
        write_molecules(PLAIN);
        edit_file("state.xml", "stepCount='7' time='1.5'", starts[i]);
        outcome ran = RUN_MOLECULES("--steps=20", "--trajectory-interval=5", "--log-interval=5",
                                    "--overwrite", "--out=out");
        assert_null(strstr(succeeds(ran).err, "DCD"));
        trajectory read = trajectory_in("out");
        double times[MAX_ROWS];
        assert_int_equal(log_column("out", "time", times), read.control[FRAMES]);
        for (int frame = 0; frame < read.control[FRAMES]; frame++)
            assert_near(time_of_frame(&read, frame), times[frame], 2e-7 * (times[frame] + 0.01));
        assert_near(time_of_frame(&read, 1) - time_of_frame(&read, 0), 0.01, 1e-8);
    }
}

TEST(times_that_no_trajectory_can_hold_get_a_warning)
{
    write_molecules(PLAIN);
    edit_file("state.xml", "time='1.5'", "time='1e7'");
    assert_contains(
        succeeds(RUN_MOLECULES("--steps=2", "--trajectory-interval=1", "--out=out")).err,
        "add 10000000 ps to those of out/trajectory.dcd");
    trajectory read = trajectory_in("out");
    assert_near(time_of_frame(&read, 2), 0.004, 1e-9);
}

TEST(the_log_goes_on_from_the_state_and_verlet_conserves_its_total)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=105", "--log-interval=10", "--integrator=verlet", "--dt=0.0005",
                           "--out=out"));
    double steps[MAX_ROWS], times[MAX_ROWS], total[MAX_ROWS], kinetic[MAX_ROWS], other[MAX_ROWS];
    assert_int_equal(log_column("out", "step", steps), 11);
    log_column("out", "time", times);
    log_column("out", "total_energy", total);
    log_column("out", "kinetic_energy", kinetic);
    log_column("out", "temperature", other);
    assert_near(json_number(text_of("out", "run.json"), "degrees_of_freedom", 0), 12, 0);
    for (int row = 0; row < 11; row++) {
        assert_near(steps[row], 7 + 10 * row, 0);
        assert_near(times[row], 1.5 + 0.005 * row, 1e-12);
        assert_near(total[row], total[0], 2e-4);
        assert_near(other[row], kinetic[row] / (6 * CUBRIDGE_MD_BOLTZMANN), 1e-4);
    }
    assert_true(kinetic[10] - kinetic[0] > 0.5);
    log_column("out", "density", other);
    assert_near(other[0], 56 / 602.214 / 36, 1e-8);
}

TEST(a_system_without_a_box_has_no_cell_and_no_density)
{
    write_molecules(IN_VACUUM);
    succeeds(RUN_MOLECULES("--steps=2", "--out=out"));
    trajectory read = trajectory_in("out");
    assert_int_equal(read.control[FRAMES], 1);
    assert_false(read.control[HAS_CELL]);
    assert_null(strstr(text_of("out", "log.csv"), "density"));
    assert_fails(RUN_MOLECULES("--steps=2", "--pressure=1", "--out=more"), 1, "needs a periodic");
    assert_fails(RUN_WATER("--steps=1", "--temperature=0", "--pressure=1", "--out=cold"), 1,
                 "raise --temperature");
}

TEST(an_interval_of_zero_leaves_out_its_file)
{
    write_molecules(PLAIN);
    succeeds(
        RUN_MOLECULES("--steps=3", "--log-interval=0", "--trajectory-interval=0", "--out=out"));
    succeeds(RUN_MOLECULES("--steps=5", "--resume", "--out=out"));
    assert_false(cbr_exists("out/log.csv") || cbr_exists("out/trajectory.dcd"));
    assert_int_equal(checkpoint_in("out").state.step, 12);
}

TEST(outputs_record_what_made_them)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=1", "--seed=18446744073709551615", "--out=out"));
    checkpoint saved = checkpoint_in("out");
    trajectory read = trajectory_in("out");
    static const char *const keys[] = {"seed", "system_sha256", "state_sha256", "provider",
                                       "cubridge"};
    for (size_t i = 0; i < CBR_COUNT(keys); i++) {
        const char *value = provenance_get(&saved.provenance, keys[i]);
        assert_non_null(value);
        assert_contains(text_of("out", "run.json"), value);
        assert_contains(text_of("out", "state.xml"), value);
        assert_contains(read.title + 4, value);
    }
    assert_true(saved.settings.dynamics.seed == UINT64_MAX);
}

TEST(a_run_can_begin_from_the_state_of_another)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=5", "--out=first"));
    succeeds(RUN(CUMD_RUN, "system.xml", "first/state.xml", "--steps=0", "--out=second"));
    checkpoint first = checkpoint_in("first"), second = checkpoint_in("second");
    assert_int_equal(second.first_step, 12);
    assert_near(second.first_time, 1.51, 1e-12);
    assert_memory_equal(first.state.velocities, second.state.velocities,
                        sizeof(double[MOLECULE_ATOMS][3]));
    assert_same_file("first", "second", "positions.npy");
}

TEST(the_seed_decides_the_velocities_that_a_state_lacks)
{
    write_molecules(AT_REST);
    assert_contains(succeeds(RUN_MOLECULES("--steps=0", "--out=one")).err, "velocities for 300 K");
    succeeds(RUN_MOLECULES("--steps=0", "--seed=1", "--no-graph", "--out=same"));
    succeeds(RUN_MOLECULES("--steps=0", "--seed=random", "--out=other"));
    assert_same_run("one", "same");
    assert_true(checkpoint_in("one").state.velocities[0] !=
                checkpoint_in("other").state.velocities[0]);
}

TEST(the_systems_barostat_runs_unless_options_override_it)
{
    write_molecules(WITH_BAROSTAT);
    assert_contains(succeeds(RUN_MOLECULES("--steps=30", "--out=own")).err,
                    "250 K with friction 1/ps, steps of 0.002 ps, 2 bar");
    assert_true(checkpoint_in("own").state.box[0][0] != 3);

    succeeds(RUN_MOLECULES("--steps=30", "--barostat-interval=0", "--out=off"));
    assert_true(checkpoint_in("off").state.box[0][0] == 3);

    succeeds(RUN_MOLECULES("--steps=1", "--pressure=40", "--out=high"));
    outcome next = RUN(CUMD_RUN, "system.xml", "high/state.xml", "--steps=0", "--out=next");
    assert_contains(succeeds(next).err, "40 bar");
}

TEST(minimising_comes_before_the_first_row)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=0", "--out=raw"));
    assert_contains(succeeds(RUN_MOLECULES("--steps=0", "--minimise", "--out=low")).err,
                    "minimised from");
    double raw[MAX_ROWS], low[MAX_ROWS];
    log_column("raw", "potential_energy", raw);
    log_column("low", "potential_energy", low);
    assert_true(low[0] < raw[0] - 0.5);
}

TEST(bad_usage_is_named_and_creates_nothing)
{
    assert_fails(RUN_WATER("--out=out"), 2, "--steps N");
    assert_fails(RUN_WATER("--steps=1"), 2, "--out DIR");
    assert_fails(CUMD("run", "system.xml", "--steps=1", "--out=out"), 2, "give either SYSTEM.xml");
    assert_fails(RUN_WATER("--steps=-1", "--out=out"), 2, "--steps takes a whole number");
    assert_fails(RUN_WATER("--steps=1", "--dt=2", "--out=out"), 2, "--dt takes a number");
    assert_fails(RUN_WATER("--steps=1", "--temperature=nan", "--out=out"), 2, "not 'nan'");
    assert_fails(RUN_WATER("--steps=1", "--integrator=verlet", "--friction=1"), 2, "no thermostat");
    assert_fails(RUN_WATER("--resume", "--overwrite", "--out=out"), 2, "either --resume or");
    assert_fails(RUN_MOLECULES("--steps=1", "--out=out"), 1, "No such file");
    assert_false(cbr_exists("out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_trajectory_has_every_frame_in_angstroms_with_its_cell),
        IN_FOLDER(the_trajectory_has_the_times_of_the_log),
        IN_FOLDER(times_that_no_trajectory_can_hold_get_a_warning),
        IN_FOLDER(the_log_goes_on_from_the_state_and_verlet_conserves_its_total),
        IN_FOLDER(a_system_without_a_box_has_no_cell_and_no_density),
        IN_FOLDER(an_interval_of_zero_leaves_out_its_file),
        IN_FOLDER(outputs_record_what_made_them),
        IN_FOLDER(a_run_can_begin_from_the_state_of_another),
        IN_FOLDER(the_seed_decides_the_velocities_that_a_state_lacks),
        IN_FOLDER(the_systems_barostat_runs_unless_options_override_it),
        IN_FOLDER(minimising_comes_before_the_first_row),
        IN_FOLDER(bad_usage_is_named_and_creates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
