/* However a run is stopped, resuming it gives the bytes of one that never was. */
#include "tests/tools/cumd/run/runs.h"

#include "tools/cumd/common/provenance.h"
#include "tools/workloads/random.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Coprime with each other, and with the intervals of the barostat and the checkpoints below. */
#define INTERVALS "--log-interval=3", "--trajectory-interval=5"
#define ENDLESS "--steps=1000000000"

/* Lets files grow to that many blocks of 512 bytes, which is a full disk without privileges. */
#define RUN_WITH_ROOM(blocks, ...)                                                    \
    RUN("CUBRIDGE_THREADS=1", "/bin/sh", "-c", "ulimit -f $0 && exec \"$@\"", blocks, \
        built("bin/cumd"), "run", __VA_ARGS__)

static int64_t steps_saved(const char *folder)
{
    checkpoint saved = checkpoint_in(folder);
    return saved.state.step - saved.first_step;
}

static const char *steps_option(int64_t steps)
{
    return cbr_format(&arena, "--steps=%" PRId64, steps);
}

/* Takes the run in "out" a little further, and compares it with one that is never stopped. */
static void finish_and_compare(void)
{
    const char *steps = steps_option(steps_saved("out") + 4);
    succeeds(RUN_MOLECULES(steps, "--resume", "--checkpoint-interval=0", "--out=out"));
    succeeds(RUN_MOLECULES(steps, INTERVALS, "--out=whole"));
    assert_same_run("out", "whole");
}

TEST(water_resumed_at_odd_steps_matches_one_run_on_other_threads)
{
    succeeds(RUN("CUBRIDGE_THREADS=2", "bin/cumd", "run", WATER, INTERVALS, "--barostat-interval=2",
                 "--steps=32", "--out=whole"));
    succeeds(RUN_WATER(INTERVALS, "--barostat-interval=2", "--steps=7", "--out=out"));
    succeeds(RUN_WATER(INTERVALS, "--steps=15", "--resume", "--out=out"));
    outcome last = succeeds(RUN_WATER("--steps=32", "--resume", "--no-graph", "--out=out"));
    assert_contains(last.err, "resuming after 15 of 32 steps");
    assert_contains(last.err, "ns/day");
    assert_null(strstr(last.err, "bits"));
    assert_same_run("out", "whole");
}

TEST(the_fast_mode_is_remembered_and_cannot_begin_halfway)
{
    succeeds(RUN_WATER(INTERVALS, "--fast-pme", "--steps=4", "--out=whole"));
    succeeds(RUN_WATER(INTERVALS, "--fast-pme", "--steps=1", "--out=out"));
    assert_null(strstr(succeeds(RUN_WATER("--steps=4", "--resume", "--out=out")).err, "bits"));
    assert_same_run("out", "whole");
    assert_contains(read_file("out/run.json", NULL), "\"pme_grid\": [10, 10, 10]");
    assert_contains(read_file("out/run.json", NULL), "\"pme\": \"fast\"");

    succeeds(RUN_WATER("--steps=1", "--out=usual"));
    assert_fails(RUN_WATER("--steps=2", "--fast-pme", "--resume", "--out=usual"), 1,
                 "--fast-pme was false when this run began");
}

TEST(signals_save_a_checkpoint_and_stop)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    write_molecules(PLAIN);
    for (size_t i = 0; i < CBR_COUNT(signals); i++) {
        off_t size = i ? (off_t)contents_of("out", "log.csv").size : 0;
        pid_t run = START_RUN(MOLECULES, INTERVALS, ENDLESS, "--out=out", i ? "--resume" : "--");
        wait_for_size(run, "out/log.csv", size + 400);
        int status = signal_run(run, signals[i]);
        assert_true(WIFEXITED(status));
        assert_int_equal(WEXITSTATUS(status), 128 + signals[i]);
        assert_contains(read_file("background", NULL), "--resume goes on from there");
        assert_int_equal(checkpoint_in("out").log.bytes, contents_of("out", "log.csv").size);
    }
    finish_and_compare();
}

TEST(a_run_survives_kills_at_any_moment)
{
    uint64_t seed = 5;
    write_molecules(PLAIN);
    for (int kills = 0; kills < 8; kills++) {
        /* Most of the time goes to writing checkpoints, so that is where most kills land. */
        off_t size = kills ? (off_t)contents_of("out", "log.csv").size : 0;
        pid_t run = START_RUN(MOLECULES, INTERVALS, ENDLESS, "--checkpoint-interval=7", "--out=out",
                              kills ? "--resume" : "--");
        wait_for_size(run, "out/log.csv", size + 1 + (off_t)(random_bits(&seed) % 500));
        assert_true(WIFSIGNALED(signal_run(run, SIGKILL)));
    }
    finish_and_compare();
    assert_int_equal(cbr_list_folder(&arena, "out", ".cumd-*", NULL).count, 0);
}

TEST(a_run_that_saved_nothing_begins_again)
{
    write_molecules(PLAIN);
    assert_fails(RUN_MOLECULES("--steps=4", "--resume", "--out=out"), 1, "holds no checkpoint");
    assert_false(cbr_exists("out"));
    assert_fails(RUN_MOLECULES("--steps=4", "--provider=cuda", "--out=out"), 1, "error");
    assert_contains(succeeds(RUN_MOLECULES(INTERVALS, "--steps=4", "--resume", "--out=out")).err,
                    "begins again");
    finish_and_compare();
}

TEST(a_full_disk_is_an_error_that_loses_nothing)
{
    write_molecules(PLAIN);
    outcome full = RUN_WITH_ROOM("8", MOLECULES, INTERVALS, ENDLESS, "--out=out");
    assert_fails(full, 1, "cannot write out/");
    assert_contains(full.err, "File too large");
    int64_t reached = steps_saved("out");
    assert_true(reached > 50);
    assert_int_equal(checkpoint_in("out").trajectory.bytes,
                     contents_of("out", "trajectory.dcd").size);
    assert_int_equal(checkpoint_in("out").log.bytes, contents_of("out", "log.csv").size);

    assert_fails(RUN_WITH_ROOM("2", MOLECULES, "--resume", "--out=out"), 1,
                 "cannot write out/checkpoint.chk");
    assert_int_equal(steps_saved("out"), reached);
    finish_and_compare();
}

TEST(a_blow_up_names_its_step_and_atom_and_keeps_a_good_checkpoint)
{
    write_molecules(IN_VACUUM);
    outcome blown = RUN_MOLECULES("--steps=1000", "--integrator=verlet", "--dt=0.06",
                                  "--checkpoint-interval=2", "--out=out");
    assert_fails(blown, 1, "at step ");
    assert_contains(blown.err, ", atom ");
    assert_contains(blown.err, "the last good checkpoint");
    assert_false(cbr_exists("out/positions.npy"));
    assert_in_range(steps_saved("out"), 2, 100);
    succeeds(RUN_MOLECULES(steps_option(steps_saved("out")), "--resume", "--out=out"));
    assert_true(cbr_exists("out/state.xml"));
}

TEST(another_provider_resumes_with_a_warning_that_is_kept)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=3", "--out=out"));
    checkpoint saved = checkpoint_in("out");
    provenance_set(&arena, &saved.provenance, "provider", "cuda13");
    provenance_set(&arena, &saved.provenance, "cufft_version", "12.0.0");
    write_checkpoint_in("out", &saved);

    assert_contains(succeeds(RUN_MOLECULES("--steps=5", "--resume", "--out=out")).err,
                    "may not match those of an uninterrupted run: provider was cuda13, "
                    "cufft_version was 12.0.0");
    assert_null(strstr(succeeds(RUN_MOLECULES("--steps=6", "--resume", "--out=out")).err, "bits"));
    assert_contains(text_of("out", "run.json"), "up to step 10, provider was cuda13");
}

TEST(a_resumed_run_must_be_the_same_run)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=9", "--out=out"));
    assert_fails(RUN_MOLECULES("--resume", "--dt=0.001", "--out=out"), 1, "--dt was 0.002");
    assert_fails(RUN_MOLECULES("--resume", "--steps=8", "--out=out"), 1, "already taken 9");
    assert_fails(RUN_WATER("--resume", "--out=out"), 1, "--water was none");
    write_molecules(IN_VACUUM);
    assert_fails(RUN_MOLECULES("--resume", "--out=out"), 1, "the System's SHA-256 was");
    write_molecules(AT_REST);
    assert_fails(RUN_MOLECULES("--resume", "--out=out"), 1, "the State's SHA-256 was");
    write_molecules(PLAIN);
    finish_and_compare();
}

TEST(a_changed_trajectory_is_refused_and_a_missing_one_begins_anew)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=12", "--out=out"));
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=20", "--seed=2", "--out=other"));
    span foreign = contents_of("other", "trajectory.dcd");
    write_file("out/trajectory.dcd", foreign.bytes, foreign.size);
    assert_fails(RUN_MOLECULES("--resume", "--out=out"), 1, "cut short or changed");
    assert_same_file("out", "other", "trajectory.dcd");

    assert_int_equal(unlink("out/trajectory.dcd"), 0);
    assert_contains(succeeds(RUN_MOLECULES("--steps=21", "--resume", "--out=out")).err, "is gone");
    assert_memory_equal(text_of("out", "trajectory.dcd") + 8, ((int32_t[]){2, 765, 5, 770}),
                        sizeof(int32_t[4]));
}

TEST(earlier_results_and_inputs_are_never_overwritten_silently)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=2", "--out=out"));
    succeeds(RUN_MOLECULES("--steps=2", "--out=copy"));
    assert_fails(RUN_MOLECULES("--steps=3", "--out=out"), 1, "holds an earlier run");
    assert_fails(RUN_MOLECULES("--steps=3", "--overwrite", "--provider=cuda", "--out=out"), 1,
                 "error");
    assert_fails(
        RUN(CUMD_RUN, "system.xml", "out/state.xml", "--steps=3", "--overwrite", "--out=out"), 1,
        "would overwrite the input out/state.xml");
    assert_same_run("out", "copy");

    assert_int_equal(unlink("out/checkpoint.chk"), 0);
    assert_fails(RUN_MOLECULES("--steps=3", "--resume", "--out=out"), 1, "holds log.csv");
    succeeds(RUN_MOLECULES("--steps=3", "--overwrite", "--log-interval=0", "--out=out"));
    assert_false(cbr_exists("out/log.csv"));
}

TEST(two_runs_cannot_share_a_folder)
{
    write_molecules(PLAIN);
    pid_t first = START_RUN(MOLECULES, ENDLESS, "--log-interval=1000000", "--trajectory-interval=0",
                            "--out=out");
    wait_for_size(first, "out/log.csv", 1);
    outcome resumed = RUN_MOLECULES("--resume", "--out=out");
    outcome replaced = RUN_MOLECULES("--steps=1", "--overwrite", "--out=out");
    signal_run(first, SIGKILL);
    assert_fails(resumed, 1, "another run is using out");
    assert_fails(replaced, 1, "another run is using out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(water_resumed_at_odd_steps_matches_one_run_on_other_threads),
        IN_FOLDER(the_fast_mode_is_remembered_and_cannot_begin_halfway),
        IN_FOLDER(signals_save_a_checkpoint_and_stop),
        IN_FOLDER(a_run_survives_kills_at_any_moment),
        IN_FOLDER(a_run_that_saved_nothing_begins_again),
        IN_FOLDER(a_full_disk_is_an_error_that_loses_nothing),
        IN_FOLDER(a_blow_up_names_its_step_and_atom_and_keeps_a_good_checkpoint),
        IN_FOLDER(another_provider_resumes_with_a_warning_that_is_kept),
        IN_FOLDER(a_resumed_run_must_be_the_same_run),
        IN_FOLDER(a_changed_trajectory_is_refused_and_a_missing_one_begins_anew),
        IN_FOLDER(earlier_results_and_inputs_are_never_overwritten_silently),
        IN_FOLDER(two_runs_cannot_share_a_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
