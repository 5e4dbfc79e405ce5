/* Names that mean something to ld.so, a shell or a terminal, and settings that name nothing. */
#include "subjects.h"

#include "loader/base/arena.h"

#include <stdlib.h>

/* Runs the lines of a printed fix from the first that has `words` to its export, then a program. */
static int follow_fix(const char *program, const char *words)
{
    return shell("$BIN/cuprobe check $ROOT%s | sed -n '/%s/,/:+:/p' | "
                 "sed -n '/mkdir\\|links=\\|export/,$p' >$ROOT/fix && . $ROOT/fix && $ROOT%s",
                 program, words, program);
}

static void put_toolkit_in(const char *name)
{
    put_package(text("/sw/%s/lib", name), "12.4", NULL);
    setenv("CUDA_HOME", at(text("/sw/%s", name)), 1);
}

MACHINE_TEST(the_export_works_whatever_the_folders_name)
{
    static const char *const names[] = {"a:b",       "a;b", "$ORIGIN", "${ORIGIN}", "$LIB",
                                        "$PLATFORM", "a b", "it's",    "a\nb",      "a:\x1b[2J"};
    put_gpu_system("550.54.14", "api=12040");
    put_program("/project/bin/app", "12.4", "cublas", "", "");
    put_text("/home/me/.profile", "");
    set_path("HOME", "/home/me");
    for (size_t i = 0; i < CBR_COUNT(names); i++) {
        put_toolkit_in(names[i]);
        if (follow_fix("/project/bin/app", "on the library path") != 0)
            fail_msg("the fix for %s does not work:\n%s", names[i], output);
        assert_errors("/project/bin/app", "not-on-path");
        assert_repaired("/project/bin/app");
    }
    set_path("HOME", "/home/a:b");
    assert_int_equal(follow_fix("/project/bin/app", "on the library path"), 0);
}

MACHINE_TEST(a_library_is_preloaded_from_a_folder_with_a_space)
{
    put_system();
    put_library("/my lib/libshy.so", NULL, "", "", "-Wl,-z,nodlopen");
    put_library(SITE "/shy/m.abi3.so", NULL, "", "",
                "-Wl,--no-as-needed 'my lib/libshy.so' -Wl,-rpath,\"$ROOT/my lib\"");
    put_text("/home/me/.profile", "");
    set_path("HOME", "/home/me");
    assert_exits(0, "$BIN/cuprobe check --no-gpu $ROOT" SITE "/shy/m.abi3.so | "
                    "sed -n '/mkdir/,/:+:/p' >$ROOT/fix && . $ROOT/fix && cat /proc/self/maps");
    assert_prints("/my lib/libshy.so");
}

MACHINE_TEST(a_name_cannot_write_lines_of_its_own)
{
    static const char *const commands[] = {"check $ROOT/project/bin/app", "check $ROOT/project",
                                           "doctor", "trace --list -- $ROOT/project/bin/app"};
    put_gpu_system("550.54.14", "api=12040");
    put_library("/gone/libx.so", NULL, "", "", "-Wl,-soname,\"$(printf 'libx\\nSTRAY\\033.so')\"");
    put_program("/project/bin/app", "12.4", "cublas", "", "-Wl,--no-as-needed gone/libx.so");
    put_toolkit_in("a\nnote   FORGED\r\x1b[2J\xe2\x80\xae");
    for (size_t i = 0; i < CBR_COUNT(commands); i++) {
        shell("$BIN/cuprobe %s 2>&1 | grep -v 'error while loading\\|cannot open shared'",
              commands[i]);
        assert_prints("\\x0anote");
        assert_null(strpbrk(output, "\r\x1b\xe2"));
        assert_null(strstr(output, "  note   FORGED"));
        assert_null(strstr(output, " STRAY"));
    }
}

MACHINE_TEST(every_command_tells_of_a_setting_without_effect)
{
    static const char *const commands[] = {"find cublas", "doctor", "check $ROOT/app",
                                           "env $ROOT/app", "run -- $ROOT/app"};
    put_gpu_system("550.54.14", "api=12040");
    set_path("LD_LIBRARY_PATH", put_toolkit("12.4"));
    put_program("/app", "12.4", "cublas", "", "");
    put_text("/etc/cubridge.conf", "exclude /gone\n");
    for (size_t i = 0; i < CBR_COUNT(commands); i++) {
        assert_exits(0, "$BIN/cuprobe %s", commands[i]);
        assert_prints("[invalid-setting]");
        assert_prints("cubridge.conf,");
    }
    assert_exits(0, "$BIN/cuprobe check --strict $ROOT/app");
    assert_exits(0, "CUBRIDGE_PROVIDER_PATH=/gone:$BIN/../lib/cubridge $BIN/cuprobe doctor");
    assert_prints("CUBRIDGE_PROVIDER_PATH: \"/gone\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_export_works_whatever_the_folders_name),
        cmocka_unit_test(a_library_is_preloaded_from_a_folder_with_a_space),
        cmocka_unit_test(a_name_cannot_write_lines_of_its_own),
        cmocka_unit_test(every_command_tells_of_a_setting_without_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
