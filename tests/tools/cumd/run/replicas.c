/* Replicas are ordinary runs, however they are stopped, resumed or divided among ranks. */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"
#include "tools/cumd/simulation/replica.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define OFTEN "--log-interval=5", "--trajectory-interval=10"
#define THREE "--replicas=3", "--steps=20", OFTEN

/* Words for the environment come first. */
#define RUN_SHARE(...) RUN(__VA_ARGS__, CUMD_RUN, MOLECULES, THREE, "--out=ranks")
#define OPEN_MPI(rank, ranks)                            \
    cbr_format(&arena, "OMPI_COMM_WORLD_RANK=%d", rank), \
        cbr_format(&arena, "OMPI_COMM_WORLD_SIZE=%d", ranks)

static const char *folder_of(const char *set, int replica)
{
    return cbr_format(&arena, "%s/replica-%04d", set, replica);
}

static const char *seed_option(const char *set, int replica)
{
    return cbr_format(&arena, "--seed=%" PRIu64,
                      checkpoint_in(folder_of(set, replica)).settings.dynamics.seed);
}

static bool has_ended(const char *set, int replica)
{
    return cbr_exists(cbr_path(&arena, folder_of(set, replica), "state.xml"));
}

static void assert_same_replicas(const char *set, const char *other, int count)
{
    for (int replica = 0; replica < count; replica++)
        assert_same_run(folder_of(set, replica), folder_of(other, replica));
}

static void remove_folder(const char *path)
{
    succeeds(RUN("/bin/rm", "-r", path));
}

/* The first atom is pulled with the force `k`, and the barostat has parameters too. */
static void write_pulled_molecules(unsigned variant)
{
    write_molecules(variant);
    edit_file("system.xml", "</Forces>",
              "<Force version='1' type='CustomExternalForce' energy='k*x'><PerParticleParameters/>"
              "<GlobalParameters><Parameter name='k' default='1'/></GlobalParameters>"
              "<Particles><Particle index='0'/></Particles></Force></Forces>");
}

TEST(each_has_the_bytes_of_a_plain_run_with_its_seed)
{
    succeeds(
        RUN("CUBRIDGE_THREADS=2", "bin/cumd", "run", WATER, THREE, "--pressure=1", "--out=set"));
    succeeds(RUN_WATER("--steps=20", OFTEN, "--pressure=1", seed_option("set", 2), "--out=plain"));
    assert_same_run(folder_of("set", 2), "plain");
    assert_string_not_equal(text_of(folder_of("set", 1), "log.csv"), text_of("plain", "log.csv"));

    succeeds(RUN_WATER(THREE, "--replicas=1", "--pressure=1", "--out=fewer"));
    assert_same_replicas("fewer", "set", 1);
}

#define LARGER_WATER "--water=2", "--minimise-iterations=3", "--dt=.0005", "--steps=4"

/* This system is large enough for a replica to use its part of the threads. */
TEST(threads_that_are_divided_change_no_byte)
{
    succeeds(
        RUN("CUBRIDGE_THREADS=5", "bin/cumd", "run", LARGER_WATER, "--replicas=2", "--out=set"));
    succeeds(RUN(CUMD_RUN, LARGER_WATER, seed_option("set", 1), "--out=plain"));
    assert_same_run(folder_of("set", 1), "plain");
}

TEST(seeds_stay_as_they_are_and_neighbours_share_none)
{
    assert_true(replica_seed(1, 0) == 6753131800803418U &&
                replica_seed(1, 9999) == 366829328178231U);
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < i; j++)
            assert_true(replica_seed((uint64_t)i / 100, i % 100) !=
                        replica_seed((uint64_t)j / 100, j % 100));
}

TEST(set_gives_each_its_own_value)
{
    write_pulled_molecules(WITH_BAROSTAT);
    edit_file("state.xml", "<Positions>", "<Parameters s='.5'/><Positions>");
    edit_file("system.xml", "<GlobalParameters/><ParticleOffsets/>",
              "<GlobalParameters><Parameter default='0' name='s'/></GlobalParameters>"
              "<ParticleOffsets><Offset eps='1' parameter='s' particle='2' q='1' sig='.1'/>"
              "</ParticleOffsets>");
    succeeds(RUN_MOLECULES(THREE, "--set=k=0,5,-7", "--set=MonteCarloTemperature=200,300,400",
                           "--set=MonteCarloPressure=9", "--set=s=0,1,.25", "--out=set"));
    succeeds(RUN_MOLECULES("--steps=20", OFTEN, "--set=k=-7", "--set=MonteCarloTemperature=400",
                           "--set=MonteCarloPressure=9", "--set=s=.25", seed_option("set", 2),
                           "--out=plain"));
    assert_same_run(folder_of("set", 2), "plain");
    assert_contains(text_of(folder_of("set", 1), "run.json"), "\"k\": 5");

    succeeds(RUN_MOLECULES("--resume", "--steps=30", "--set=k=0,5,-7", "--out=set"));
    succeeds(RUN_MOLECULES("--resume", "--steps=30", "--out=plain"));
    assert_same_run(folder_of("set", 2), "plain");
    assert_fails(RUN_MOLECULES("--resume", "--set=k=1,2,3", "--out=set"), 1,
                 "cannot become k=1,2,3");
}

TEST(bad_options_are_refused_before_any_folder_is_made)
{
    write_pulled_molecules(PLAIN);
    assert_fails(RUN_MOLECULES(THREE, "--set=k=1,2", "--out=set"), 2,
                 "--set k has 2 values, but --replicas is 3");
    assert_fails(RUN_MOLECULES(THREE, "--set=k=1,,3", "--rank=0/3", "--out=set"), 2, "not 'k='");
    assert_fails(RUN_MOLECULES(THREE, "--set=q=1,2,3", "--out=set"), 1, "no such parameter");
    assert_fails(RUN_MOLECULES(THREE, "--replicas=10001", "--out=set"), 2, "from 1 to 10000");
    assert_fails(RUN_MOLECULES(THREE, "--rank=2/2", "--out=set"), 2, "--rank takes K/N");
    assert_fails(RUN_MOLECULES("--steps=1", "--rank=0/2", "--out=set"), 2, "give --replicas");
    assert_fails(RUN_MOLECULES(THREE, "--rank=0/2", "--seed=random", "--out=set"), 2, "its own");
    assert_fails(RUN_MOLECULES(THREE, "--resume", "--out=set"), 1, "holds no replicas");
    assert_false(cbr_exists("set"));
}

TEST(the_files_are_read_once)
{
    write_molecules(PLAIN);
    const char *script = "/bin/cat system.xml | \"$0\" run /dev/stdin state.xml \"$@\"";
    outcome ran =
        RUN("/bin/sh", "-c", script, built("bin/cumd"), THREE, "--integrator=verlet", "--out=set");
    assert_contains(succeeds(ran).err, "the replicas will be identical");
}

TEST(a_resume_takes_up_those_at_any_step_and_those_not_begun)
{
    write_molecules(AT_REST);
    succeeds(RUN_MOLECULES(THREE, "--dt=.001", "--seed=random", "--steps=10", "--out=set"));
    const char *seed =
        cbr_split(&arena, strstr(text_of("set", "replicas.cumd"), "--seed"), " \n").items[1];
    succeeds(RUN_MOLECULES(THREE, "--dt=.001", "--seed", seed, "--out=whole"));

    succeeds(RUN_MOLECULES("--resume", "--steps=17", "--out", folder_of("set", 0)));
    remove_folder(folder_of("set", 2));
    succeeds(RUN_MOLECULES("--resume", "--out=set"));
    assert_int_equal(checkpoint_in(folder_of("set", 0)).settings.steps, 17);
    assert_int_equal(checkpoint_in(folder_of("set", 2)).settings.steps, 10);
    succeeds(RUN_MOLECULES(THREE, "--seed=random", "--resume", "--out=set"));
    assert_same_replicas("set", "whole", 3);

    /* This is a kill before the first replica was ready. */
    succeeds(RUN("/bin/mkdir", "-p", folder_of("early", 0)));
    succeeds(RUN_MOLECULES(THREE, "--dt=.001", "--seed", seed, "--resume", "--out=early"));
    assert_same_replicas("early", "whole", 3);
}

static void stop_and_resume(int number)
{
    pid_t run = START_RUN(WATER, THREE, "--steps=1000000", "--checkpoint-interval=7", "--out=set");
    wait_for_size(run, "set/replica-0002/log.csv", 400);
    assert_fails(RUN_WATER("--resume", "--out=set"), 1, "another run is using");
    int status = signal_run(run, number);
    assert_true(number == SIGKILL ? WIFSIGNALED(status) : WEXITSTATUS(status) == 128 + number);

    const char *steps =
        cbr_format(&arena, "--steps=%" PRId64, checkpoint_in(folder_of("set", 0)).state.step + 20);
    succeeds(RUN_WATER("--resume", steps, "--out=set"));
    succeeds(RUN_WATER(THREE, steps, "--checkpoint-interval=7", "--out=whole"));
    assert_same_replicas("set", "whole", 3);
}

TEST(a_signal_stops_them_all_with_checkpoints)
{
    stop_and_resume(SIGTERM);
    assert_contains(read_file("background", NULL), "replica 2: stopped; the checkpoint in");
}

TEST(a_kill_loses_nothing)
{
    stop_and_resume(SIGKILL);
}

TEST(nothing_is_replaced_unasked)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(THREE, "--out=set"));
    succeeds(RUN_MOLECULES(THREE, "--out=copy"));
    assert_fails(RUN_MOLECULES(THREE, "--out=set"), 1, "holds an earlier run");
    assert_fails(RUN_MOLECULES(THREE, "--seed=2", "--out=set"), 1, "holds earlier replicas");
    assert_fails(RUN_MOLECULES("--steps=1", "--overwrite", "--out=set"), 1, "set holds replicas");
    assert_fails(RUN_MOLECULES(THREE, "--overwrite", "--out", folder_of("set", 0)), 1,
                 "a single run");
    assert_fails(RUN_MOLECULES("--replicas=4", "--resume", "--out=set"), 1, "--replicas was 3");
    assert_fails(RUN_MOLECULES("--dt=.001", "--resume", "--out=set"), 1, "--dt was not given");
    assert_fails(
        RUN_MOLECULES(THREE, "--pressure=1", "--temperature=0", "--overwrite", "--out=set"), 1,
        "3 of 3 failed");
    write_molecules(AT_REST);
    assert_fails(RUN_MOLECULES("--resume", "--out=set"), 1, "began with other inputs");
    assert_same_replicas("set", "copy", 3);
    assert_same_file("set", "copy", "replicas.cumd");

    outcome ran = RUN_MOLECULES(THREE, "--replicas=2", "--overwrite", "--out=set");
    assert_contains(succeeds(ran).err, "replica-0002 and any after it stay");
    assert_same_run(folder_of("set", 2), folder_of("copy", 2));
    edit_file("set/replicas.cumd", "replicas 1\n", "replicas 2\n");
    assert_fails(RUN_MOLECULES("--resume", "--out=set"), 1, "from a later release");
}

TEST(a_replica_that_an_overwrite_missed_is_not_taken_for_a_new_one)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(THREE, "--temperature=350", "--out=set"));
    succeeds(RUN_MOLECULES(THREE, "--overwrite", "--rank=0/2", "--out=set"));
    assert_fails(RUN_MOLECULES("--resume", "--out=set"), 1,
                 "replica-0001 is from an earlier set, which began with '--temperature 350'");
    remove_folder(folder_of("set", 1));
    succeeds(RUN_MOLECULES("--resume", "--out=set"));
    succeeds(RUN_MOLECULES(THREE, "--out=whole"));
    assert_same_replicas("set", "whole", 3);
}

TEST(an_extension_that_reached_only_some_is_completed)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(THREE, "--steps=10", "--out=set"));
    succeeds(RUN_MOLECULES("--resume", "--steps=20", "--rank=0/3", "--out=set"));
    edit_file("set/replicas.cumd", "\n", " \r\n");
    succeeds(RUN_MOLECULES("--resume", "--out=set"));
    succeeds(RUN_MOLECULES(THREE, "--out=whole"));
    assert_same_replicas("set", "whole", 3);
    assert_int_equal(unlink("set/replicas.cumd"), 0);
    assert_fails(RUN_MOLECULES("--resume", "--out=set"), 1, "repeat --replicas");
}

TEST(one_that_blows_up_stops_only_itself)
{
    write_pulled_molecules(PLAIN);
    outcome ran = RUN_MOLECULES(THREE, "--set=k=1e12,1e6,2", "--out=set");
    assert_fails(ran, 1, "2 of 3 failed: replica 0 (blew up), replica 1 (blew up)\n");
    assert_contains(ran.err, "replica 1: the last good checkpoint");
    succeeds(RUN_MOLECULES("--steps=20", OFTEN, "--set=k=2", seed_option("set", 2), "--out=plain"));
    assert_same_run(folder_of("set", 2), "plain");
}

TEST(no_result_depends_on_the_ranks)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(THREE, "--out=one"));
    succeeds(RUN_SHARE("PMI_RANK=1", "PMI_SIZE=2", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=1"));
    assert_true(has_ended("ranks", 1) && !has_ended("ranks", 0) && !has_ended("ranks", 2));
    succeeds(RUN_SHARE("SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=2", "PMIX_RANK=0"));
    assert_same_replicas("ranks", "one", 3);
    assert_same_file("ranks", "one", "replicas.cumd");

    succeeds(RUN_MOLECULES("--resume", "--steps=33", "--out=one"));
    for (int rank = 4; rank >= 0; rank--)
        succeeds(
            RUN(OPEN_MPI(rank, 5), CUMD_RUN, MOLECULES, "--resume", "--steps=33", "--out=ranks"));
    assert_same_replicas("ranks", "one", 3);
}

TEST(only_a_launcher_of_several_processes_divides_the_replicas)
{
    write_molecules(PLAIN);
    assert_fails(RUN_SHARE("PMIX_RANK=1"), 2, "does not say how many ranks");
    assert_fails(RUN_SHARE(OPEN_MPI(2, 2)), 2, "which is no rank");
    succeeds(RUN_SHARE("SLURM_PROCID=0", "SLURM_LOCALID=0", "SLURM_NTASKS=4"));
    assert_true(has_ended("ranks", 1));
    succeeds(RUN(OPEN_MPI(0, 4), CUMD_RUN, MOLECULES, THREE, "--rank=0/1", "--out=told"));
    assert_true(has_ended("told", 1));
}

TEST(a_rank_that_fails_outlasts_the_others)
{
    write_pulled_molecules(PLAIN);
    outcome ran = RUN(OPEN_MPI(1, 2), CUMD_RUN, MOLECULES, THREE, "--set=k=1,1e6,1", "--out=ranks");
    assert_fails(ran, 1, "waiting for the other ranks");
}

TEST(the_limit_on_open_files_is_raised_or_named)
{
    write_molecules(PLAIN);
    const char *script =
        "ulimit $1 40; shift; exec \"$0\" run system.xml state.xml --steps=1 --replicas=12 \"$@\"";
    assert_fails(RUN("/bin/sh", "-c", script, built("bin/cumd"), "-n", "--out=set"), 1,
                 "12 replicas need");
    succeeds(RUN("/bin/sh", "-c", script, built("bin/cumd"), "-Sn", "--out=set"));
}

/* The emulator has two GPUs. */
TEST(a_rank_takes_its_local_gpu)
{
    const char *emulator = built("tests/fixtures/emulator");
    if (!cbr_exists(cbr_path(&arena, emulator, "libcuda.so.1")))
        skip();
    const char *gpus = cbr_format(&arena, "LD_LIBRARY_PATH=%s", emulator);
    write_molecules(PLAIN);
    outcome ran = RUN_SHARE(gpus, "PMI_RANK=0", "PMI_SIZE=2", "SLURM_LOCALID=3");
    assert_contains(succeeds(ran).err, "(device 1,");
    ran = RUN_SHARE(gpus, OPEN_MPI(1, 2), "OMPI_COMM_WORLD_LOCAL_RANK=1", "CUBRIDGE_DEVICE=0");
    assert_contains(succeeds(ran).err, "(device 0,");

    succeeds(RUN(gpus, CUMD_RUN, WATER, "--replicas=2", "--steps=2", "--out=set"));
    succeeds(RUN(gpus, CUMD_RUN, WATER, seed_option("set", 1), "--steps=2", "--out=plain"));
    assert_same_run(folder_of("set", 1), "plain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(each_has_the_bytes_of_a_plain_run_with_its_seed),
        IN_FOLDER(threads_that_are_divided_change_no_byte),
        IN_FOLDER(seeds_stay_as_they_are_and_neighbours_share_none),
        IN_FOLDER(set_gives_each_its_own_value),
        IN_FOLDER(bad_options_are_refused_before_any_folder_is_made),
        IN_FOLDER(the_files_are_read_once),
        IN_FOLDER(a_resume_takes_up_those_at_any_step_and_those_not_begun),
        IN_FOLDER(a_signal_stops_them_all_with_checkpoints),
        IN_FOLDER(a_kill_loses_nothing),
        IN_FOLDER(nothing_is_replaced_unasked),
        IN_FOLDER(a_replica_that_an_overwrite_missed_is_not_taken_for_a_new_one),
        IN_FOLDER(an_extension_that_reached_only_some_is_completed),
        IN_FOLDER(one_that_blows_up_stops_only_itself),
        IN_FOLDER(no_result_depends_on_the_ranks),
        IN_FOLDER(only_a_launcher_of_several_processes_divides_the_replicas),
        IN_FOLDER(a_rank_that_fails_outlasts_the_others),
        IN_FOLDER(the_limit_on_open_files_is_raised_or_named),
        IN_FOLDER(a_rank_takes_its_local_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
