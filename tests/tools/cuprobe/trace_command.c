/* What a traced command sees, and what its caller gets back. */
#include "subjects.h"

#include <signal.h>

#define TRACE "$BIN/cuprobe trace --output $ROOT/report "

static void assert_report(const char *part)
{
    assert_exits(0, "cat $ROOT/report");
    assert_prints(part);
}

static void put_c_program(const char *path, const char *source, const char *flags)
{
    put_text("/source.c", source);
    assert_exits(0, "cd $ROOT && cc -w source.c -o .%s %s -ldl -lpthread", path, flags);
}

MACHINE_TEST(the_exit_status_is_kept)
{
    put_system();
    put_text("/plain", "");
    assert_exits(0, TRACE "--json -- true");
    assert_report("\"verdict\": \"loads\", \"exit_status\": 0, \"signal\": null");
    assert_exits(42, TRACE "--json -- sh -c 'exit 42'");
    assert_report("\"verdict\": \"loads\", \"exit_status\": 42");
    assert_exits(127, TRACE "-- no-such-command");
    assert_exits(126, TRACE "-- $ROOT/plain");
    assert_exits(128 + SIGTERM, TRACE "--json -- sh -c 'kill $$'; exit $?");
    assert_report("\"exit_status\": 143, \"signal\": 15");
    assert_exits(1, "$BIN/cuprobe trace --output $ROOT/no/file -- touch $ROOT/ran");
    assert_exits(1, "test -e $ROOT/ran");
}

MACHINE_TEST(a_signal_to_cuprobe_reaches_the_command)
{
    put_system();
    assert_exits(
        7, "mkfifo $ROOT/ready; " TRACE "-- sh -c 'trap \"exit 7\" USR1; echo >$ROOT/ready; "
           "while :; do sleep 0.02; done' & read -r line <$ROOT/ready; kill -USR1 $!; wait $!");
}

MACHINE_TEST(only_ld_audit_changes)
{
    put_system();
    put_text("/state.sh", "env | grep -v ^LD_AUDIT= | sort; ls /proc/self/fd; umask; cat\n"
                          "grep -E 'Sig(Blk|Ign)' /proc/self/status\n");
    assert_exits(0, "cd $ROOT; trap '' HUP; echo in | sh state.sh >a 2>&1; echo in | " TRACE
                    "-- sh state.sh >b 2>&1; diff a b");
    assert_exits(0, "LD_AUDIT=: " TRACE "-- printenv LD_AUDIT");
    assert_prints("::/");
}

MACHINE_TEST(the_report_leaves_standard_output_to_the_command)
{
    put_system();
    assert_exits(0, "$BIN/cuprobe trace --list -- printf mine 2>$ROOT/report");
    assert_string_equal(output, "mine");
    assert_report("libc.so.6 => ");
    assert_exits(0, "$BIN/cuprobe trace --json -- printf mine");
    assert_prints("mine\n{\"schema\": 1,");
}

MACHINE_TEST(threads_forks_and_children_are_followed)
{
    put_system();
    put_c_program("/app",
                  "#include <dlfcn.h>\n#include <pthread.h>\n#include <sys/wait.h>\n"
                  "#include <unistd.h>\n"
                  "void *load(void *name) { return dlopen(name, RTLD_NOW); }\n"
                  "int main(void) { pthread_t t; pthread_create(&t, 0, load, \"libthread.so\");\n"
                  "pthread_join(t, 0); if (!fork()) _exit(!load(\"libfork.so\")); wait(0); }\n",
                  "");
    assert_exits(0, TRACE "--json -- sh -c '$ROOT/app; true'");
    assert_report("\"name\": \"libthread.so\"");
    assert_prints("\"name\": \"libfork.so\"");
    assert_exits(
        0, "grep -E '\"name\": \"lib(thread|fork)' $ROOT/report | cut -d, -f1 | uniq | wc -l");
    assert_string_equal(output, "2\n");
}

MACHINE_TEST(nothing_is_left_behind_unless_a_child_lives_on)
{
    put_system();
    assert_exits(0, "mkdir $ROOT/t && TMPDIR=$ROOT/t " TRACE "-- true && ls $ROOT/t");
    assert_string_equal(output, "");
    assert_exits(0, "cd $ROOT; mkfifo go late; TMPDIR=$ROOT/t " TRACE
                    "--json -- sh -c '(read -r line <go; ls / >/dev/null 2>late) &'; "
                    "echo >go; cat late");
    assert_string_equal(output, text("cuprobe: note: replacing the earlier %s\n", at("/report")));
    assert_report("\"verdict\": \"cannot-tell\"");
}

MACHINE_TEST(what_cannot_be_watched_is_a_doubt)
{
    put_system();
    put_c_program("/app", "int main(void) { return 0; }\n", "");
    assert_exits(0, TRACE "--json -- env $ROOT/app");
    assert_report("\"verdict\": \"loads\"");
    assert_exits(0, TRACE "--json -- env -i $ROOT/app");
    assert_report("app was not watched");
    assert_exits(0, TRACE "--json -- sh -c 'ulimit -f 0; $ROOT/app'");
    assert_report("a part of the trace is lost");
    assert_exits(0, "cd $ROOT && cc -w -static -nostdlib -Wl,-e,main source.c -o static");
    assert_exits(0, TRACE "--json -- sh -c \"false && $ROOT/static; true\"");
    assert_report("it is linked statically");
    assert_prints("\"verdict\": \"cannot-tell\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exit_status_is_kept),
        cmocka_unit_test(a_signal_to_cuprobe_reaches_the_command),
        cmocka_unit_test(only_ld_audit_changes),
        cmocka_unit_test(the_report_leaves_standard_output_to_the_command),
        cmocka_unit_test(threads_forks_and_children_are_followed),
        cmocka_unit_test(nothing_is_left_behind_unless_a_child_lives_on),
        cmocka_unit_test(what_cannot_be_watched_is_a_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
