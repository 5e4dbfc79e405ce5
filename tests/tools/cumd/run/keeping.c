/* A run destroys nothing that it did not write, or could not write again. */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTERVALS "--log-interval=3", "--trajectory-interval=5"

static const char *const journals[] = {"log.csv", "trajectory.dcd"};

static void put_in_out(const char *name, span content)
{
    write_file(cbr_path(&arena, "out", name), content.bytes, content.size);
}

static void assert_out_holds(const char *name, span expected)
{
    span found = contents_of("out", name);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, found.size);
}

static size_t files_like(const char *pattern)
{
    return cbr_list_folder(&arena, "out", pattern, NULL).count;
}

static void assert_as_if_never_stopped(const char *steps)
{
    succeeds(RUN_MOLECULES(INTERVALS, steps, "--out=whole"));
    assert_same_run("out", "whole");
}

/* Leaves the folder as a kill would: with records up to step 40, and an older checkpoint. */
static void run_past_a_checkpoint(const char *steps)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, steps, "--out=out"));
    span older = contents_of("out", "checkpoint.chk");
    succeeds(RUN_MOLECULES("--steps=40", "--resume", "--out=out"));
    put_in_out("checkpoint.chk", older);
}

static void forget_the_records(void)
{
    checkpoint saved = checkpoint_in("out");
    saved.log = (journal_mark){.next = saved.state.step > saved.first_step ? saved.log.next : 0};
    saved.trajectory = (journal_mark){.next = saved.log.next ? saved.trajectory.next : 0};
    write_checkpoint_in("out", &saved);
}

TEST(files_that_are_put_back_before_their_next_record_go_on)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=15", "--out=out"));
    for (size_t i = 0; i < CBR_COUNT(journals); i++)
        assert_int_equal(rename(cbr_path(&arena, "out", journals[i]), journals[i]), 0);
    assert_contains(succeeds(RUN_MOLECULES("--steps=17", "--resume", "--out=out")).err, "is gone");
    for (size_t i = 0; i < CBR_COUNT(journals); i++)
        assert_int_equal(rename(journals[i], cbr_path(&arena, "out", journals[i])), 0);
    succeeds(RUN_MOLECULES("--steps=30", "--resume", "--out=out"));
    assert_as_if_never_stopped("--steps=30");
}

/* Release 0.2.0 left such a mark when a file was away for one resume. */
TEST(a_mark_of_no_bytes_does_not_make_a_file_ours)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=15", "--out=out"));
    span log = contents_of("out", "log.csv"), frames = contents_of("out", "trajectory.dcd");
    forget_the_records();
    assert_contains(succeeds(RUN_MOLECULES("--steps=19", "--resume", "--out=out")).err,
                    "is now log.earlier-1.csv");
    assert_out_holds("log.earlier-1.csv", log);
    assert_out_holds("trajectory.earlier-1.dcd", frames);
    double steps[MAX_ROWS];
    assert_int_equal(log_column("out", "step", steps), 1);
}

TEST(records_that_are_computed_again_stay_in_place)
{
    run_past_a_checkpoint("--steps=0");
    forget_the_records();
    assert_int_equal(truncate("out/log.csv", (off_t)contents_of("out", "log.csv").size - 9), 0);
    succeeds(RUN_MOLECULES("--steps=45", "--resume", "--out=out"));
    assert_as_if_never_stopped("--steps=45");
    assert_int_equal(files_like("log*") + files_like("trajectory*"), 2);
}

TEST(records_past_the_new_end_are_kept_beside_the_file)
{
    run_past_a_checkpoint("--steps=11");
    span log = contents_of("out", "log.csv"), frames = contents_of("out", "trajectory.dcd");
    assert_contains(succeeds(RUN_MOLECULES("--steps=21", "--resume", "--out=out")).err,
                    "bytes are now trajectory.tail-1.dcd");
    assert_as_if_never_stopped("--steps=21");
    take(&log, cbr_alloc(&arena, 1, log.size), contents_of("out", "log.csv").size);
    take(&frames, cbr_alloc(&arena, 1, frames.size), contents_of("out", "trajectory.dcd").size);
    assert_out_holds("log.tail-1.csv", log);
    assert_out_holds("trajectory.tail-1.dcd", frames);
}

TEST(what_someone_added_is_kept_each_time)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=0", "--out=out"));
    for (int turn = 1; turn <= 2; turn++) {
        const char *remark = cbr_format(&arena, "# remark %d\n", turn);
        const char *log = cbr_format(&arena, "%s%s", text_of("out", "log.csv"), remark);
        put_in_out("log.csv", (span){log, strlen(log)});
        succeeds(RUN_MOLECULES(turn == 1 ? "--steps=6" : "--steps=12", "--resume", "--out=out"));
        assert_string_equal(text_of("out", cbr_format(&arena, "log.tail-%d.csv", turn)), remark);
    }
    assert_as_if_never_stopped("--steps=12");
}

/* Returns a run that is paused, with some records written. */
static pid_t paused_run(void)
{
    write_molecules(PLAIN);
    pid_t run = START_RUN(MOLECULES, INTERVALS, "--steps=1000000000", "--out=out");
    wait_for_size(run, "out/log.csv", 1000);
    assert_int_equal(kill(run, SIGSTOP), 0);
    assert_int_equal(waitpid(run, NULL, WUNTRACED), run);
    return run;
}

TEST(files_that_are_removed_or_replaced_during_a_run_begin_anew)
{
    pid_t run = paused_run();
    write_file("mine", "mine", 4);
    assert_int_equal(rename("mine", "out/log.csv"), 0);
    assert_int_equal(unlink("out/trajectory.dcd"), 0);
    assert_int_equal(kill(run, SIGCONT), 0);
    wait_for_size(run, "out/trajectory.dcd", 3000);
    signal_run(run, SIGTERM);
    assert_string_equal(text_of("out", "log.earlier-1.csv"), "mine");
    assert_true(cbr_starts_with(text_of("out", "log.csv"), "step,"));
    assert_memory_equal(text_of("out", "trajectory.dcd") + 4, "CORD", 4);
    assert_int_equal(checkpoint_in("out").log.bytes, contents_of("out", "log.csv").size);
}

TEST(a_run_whose_folder_is_renamed_leaves_its_successor_alone)
{
    pid_t run = paused_run();
    assert_int_equal(rename("out", "moved"), 0);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=4", "--out=out"));
    assert_int_equal(WEXITSTATUS(signal_run(run, SIGCONT)), 1);
    assert_contains(read_file("background", NULL), "was moved or removed");
    assert_as_if_never_stopped("--steps=4");
    succeeds(RUN_MOLECULES("--steps=4", "--resume", "--out=moved"));
}

TEST(a_file_is_not_cut_through_a_hard_link_nor_forgotten_behind_a_dead_one)
{
    run_past_a_checkpoint("--steps=11");
    span log = contents_of("out", "log.csv");
    assert_int_equal(link("out/log.csv", "backup.csv"), 0);
    assert_fails(RUN_MOLECULES("--resume", "--out=out"), 1, "hard links");
    assert_out_holds("log.csv", log);
    assert_int_equal(unlink("out/log.csv"), 0);
    assert_int_equal(symlink("unmounted/log.csv", "out/log.csv"), 0);
    assert_fails(RUN_MOLECULES("--resume", "--out=out"), 1, "cannot open out/log.csv");
}

TEST(a_later_stage_still_resumes_after_its_parent_is_made_longer)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=2", "--out=out"));
    succeeds(RUN(CUMD_RUN, "system.xml", "out/state.xml", "--steps=2", "--out=next"));
    succeeds(RUN_MOLECULES("--steps=4", "--resume", "--out=out"));
    assert_fails(RUN(CUMD_RUN, "system.xml", "out/state.xml", "--resume", "--out=next"), 1,
                 "earlier ends are out/state.earlier-1.xml");
    succeeds(RUN(CUMD_RUN, "system.xml", "out/state.earlier-1.xml", "--resume", "--out=next"));
    assert_contains(succeeds(RUN_MOLECULES("--steps=1", "--overwrite", "--out=out")).err,
                    "no part of the new run");
}

TEST(a_killed_extension_leaves_no_stale_state)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=6", "--out=out"));
    span end = contents_of("out", "state.xml"), positions = contents_of("out", "positions.npy");
    pid_t run = START_RUN(MOLECULES, "--resume", "--steps=1000000000", "--out=out");
    wait_for_size(run, "out/log.csv", 2000);
    signal_run(run, SIGKILL);
    assert_contains(read_file("background", NULL), "is now state.earlier-1.xml");
    assert_out_holds("state.earlier-1.xml", end);
    assert_out_holds("positions.earlier-1.npy", positions);
    assert_false(cbr_exists("out/positions.npy"));
    assert_fails(RUN(CUMD_RUN, "system.xml", "out/state.xml", "--steps=1", "--out=next"), 1,
                 "has not finished");
}

/* Release 0.2.0 left the old state.xml in place. */
TEST(a_state_that_is_behind_its_checkpoint_gets_a_warning)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=2", "--out=out"));
    span old = contents_of("out", "state.xml");
    succeeds(RUN_MOLECULES("--steps=5", "--resume", "--out=out"));
    assert_null(strstr(succeeds(CUMD("forces", "system.xml", "out/state.xml", "--out=a")).err,
                       "is at step"));
    put_in_out("state.xml", old);
    assert_contains(succeeds(CUMD("forces", "system.xml", "out/state.xml", "--out=b")).err,
                    "is at step 9, but the checkpoint beside it is at step 12");
}

TEST(resuming_a_finished_run_keeps_only_results_that_were_edited)
{
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES("--steps=2", "--out=out"));
    succeeds(RUN_MOLECULES("--resume", "--out=out"));
    assert_int_equal(files_like("*earlier*"), 0);
    put_in_out("state.xml", (span){"mine", 4});
    succeeds(RUN_MOLECULES("--resume", "--out=out"));
    assert_int_equal(files_like("*earlier*"), 1);
    assert_string_equal(text_of("out", "state.earlier-1.xml"), "mine");
}

TEST(replacing_results_is_announced)
{
    write_molecules(PLAIN);
    for (int turn = 0; turn < 2; turn++) {
        const outcome ran[] = {
            RUN_MOLECULES("--steps=1", "--overwrite", "--out=run"),
            CUMD("forces", MOLECULES, "--out=forces"),
            CUMD("assemble", "--water=1", "--out=assemble"),
        };
        for (size_t i = 0; i < CBR_COUNT(ran); i++)
            assert_int_equal(strstr(succeeds(ran[i]).err, "replacing earlier") != NULL, turn);
    }
}

TEST(closed_standard_descriptors_change_no_file)
{
    static const char *const closings[] = {"<&- 2>&-", ">&- 2>&-", "<&- >&- 2>&-", "<&- >&-"};
    write_molecules(PLAIN);
    succeeds(RUN_MOLECULES(INTERVALS, "--steps=9", "--out=whole"));
    for (size_t i = 0; i < CBR_COUNT(closings); i++) {
        outcome ran = RUN("/bin/sh", "-c", cbr_format(&arena, "exec \"$@\" %s", closings[i]), "sh",
                          built("bin/cumd"), "run", MOLECULES, INTERVALS, "--steps=9",
                          "--overwrite", "--out=out");
        assert_int_equal(ran.status, i > 0); /* the list of files was lost */
        assert_same_run("out", "whole");
        assert_int_equal(contents_of("out", ".run.lock").size, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(files_that_are_put_back_before_their_next_record_go_on),
        IN_FOLDER(a_mark_of_no_bytes_does_not_make_a_file_ours),
        IN_FOLDER(records_that_are_computed_again_stay_in_place),
        IN_FOLDER(records_past_the_new_end_are_kept_beside_the_file),
        IN_FOLDER(what_someone_added_is_kept_each_time),
        IN_FOLDER(files_that_are_removed_or_replaced_during_a_run_begin_anew),
        IN_FOLDER(a_run_whose_folder_is_renamed_leaves_its_successor_alone),
        IN_FOLDER(a_file_is_not_cut_through_a_hard_link_nor_forgotten_behind_a_dead_one),
        IN_FOLDER(a_later_stage_still_resumes_after_its_parent_is_made_longer),
        IN_FOLDER(a_killed_extension_leaves_no_stale_state),
        IN_FOLDER(a_state_that_is_behind_its_checkpoint_gets_a_warning),
        IN_FOLDER(resuming_a_finished_run_keeps_only_results_that_were_edited),
        IN_FOLDER(replacing_results_is_announced),
        IN_FOLDER(closed_standard_descriptors_change_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
