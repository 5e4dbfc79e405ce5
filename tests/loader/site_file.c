/* Settings as people type them. Each does what is meant, or says where it stands and why not. */
#include "tests/support/machine.h"

#include "loader/base/text.h"

#include <stdlib.h>

/* An @ stands for the machine's root. */
static const char *rooted(const char *lines)
{
    static cbr_arena arena;
    return cbr_replace(&arena, lines, "@", at(""));
}

static cubridge_status find_with(const char *lines)
{
    put_text("/etc/cubridge.conf", rooted(lines));
    return find(NULL, "cufft");
}

static void assert_quiet_choice(const char *lines, const char *chosen)
{
    assert_ok(find_with(lines));
    const char *said = cubridge_report_text(report, CUBRIDGE_WARNING);
    if (*said || !strstr(selected_path("cufft"), chosen))
        fail_msg("\"%s\" chose %s\n%s", lines, selected_path("cufft"), said);
}

static void assert_warns(const char *origin, const char *cause)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(report, i)); i++)
        if (said->code == CUBRIDGE_INVALID_SETTING && said->severity == CUBRIDGE_WARNING &&
            strstr(said->message, origin) && strstr(said->message, cause))
            return;
    fail_msg("no warning of %s: %s\n%s", origin, cause,
             cubridge_report_text(report, CUBRIDGE_NOTE));
}

static void put_two_toolkits(void)
{
    put_driver("550.54.14", "api=12040");
    put_toolkit("12.1");
    put_toolkit("12.4");
    put_link("/sw/default", "../usr/local/cuda-12.4");
    put_text("/sw/empty/README", "");
}

MACHINE_TEST(an_exclusion_works_however_it_is_typed)
{
    static const char *const lines[] = {"exclude @/usr/local/cuda-12.4 # broken: see /var/log",
                                        "exclude\t@/usr/local/cuda-12.4/\t#broken\r\n",
                                        "exclude @/sw/empty:@/usr/local/cuda-12.4:",
                                        "exclude @/usr/local/cuda-12.4 // #12",
                                        "exclude @/sw/empty, @/usr/local/cuda-12.4",
                                        "exclude @/sw/empty @/usr/local/cuda-12.4",
                                        "exclude @/usr/local/cuda-*.4 # by a pattern",
                                        "exclude @/usr/local/cuda-12.[2-9]/",
                                        "exclude @/usr/local/cuda-{12.4,12.6}",
                                        "exclude \"@/usr/local/cuda-12.4\" # quoted",
                                        "exclude '@/sw/empty' '@/usr/local/cuda-12.4'",
                                        "exclude = @/usr/local/cuda-12.4",
                                        "exclude=@/usr/local/cuda-12.4",
                                        "Exclude: @/usr/local/cuda-12.4",
                                        "exclude @/usr//local/../local/./cuda-12.4",
                                        "exclude @/sw/default",
                                        "exclude @/usr/local/cuda-12.4/lib64"};
    put_two_toolkits();
    assert_quiet_choice("", "cuda-12.4");
    for (size_t i = 0; i < CBR_COUNT(lines); i++)
        assert_quiet_choice(lines[i], "cuda-12.1");
}

MACHINE_TEST(a_sign_that_is_in_a_folders_name_is_taken_as_it_is)
{
    static const char *const names[] = {"a #1", "a#1", "a:b", "a:/b", "a b", "a[1]", "a$B", "a*"};
    put_two_toolkits();
    put_package("/odd/a", "12.1", NULL);
    for (size_t i = 0; i < CBR_COUNT(names); i++) {
        const char *folder = text("/odd/%s", names[i]);
        put_package(folder, "12.4", NULL);
        assert_quiet_choice(text("search @%s", folder), text("%s/lib", folder));
        assert_quiet_choice(text("pin @%s # ours", folder), text("%s/lib", folder));
        assert_quiet_choice(text("search @%s\nsearch @/odd/a\nexclude @%s", folder, folder),
                            "/odd/a/lib");
    }
    assert_quiet_choice("search @/odd/a\\ b", "/odd/a b/");
    setenv("CUBRIDGE_CUDA_PATH", at("/odd/a:b"), 1);
    assert_quiet_choice("", "/odd/a:b/");
}

MACHINE_TEST(a_comment_may_follow_any_value)
{
    put_two_toolkits();
    put_toolkit("11.8");
    assert_quiet_choice("cuda = 11 # for the old code", "cuda-11.8");
    assert_ok(save(NULL, "cufft", "/saved"));
    assert_quiet_choice("selection @/saved # from May", "cuda-11.8");
}

MACHINE_TEST(a_line_without_effect_is_named_with_its_cause)
{
    static const char *const cases[][2] = {
        {"\nexclude @/usr/local/cuda-12", "it does not exist"},
        {"\nexclude @/usr/local/cuda-12.4#broken", "it does not exist"},
        {"\nexclude @/usr/local/cuda-12.4 broken", "it does not exist"},
        {"\nexclude @/usr/local/cuda-10*", "nothing matches"},
        {"\nsearch @/home/$USER/cuda", "a variable is not expanded"},
        {"\nsearch @/sw/default:~/cuda", "a ~ is not expanded"},
        {"\nsearch @/sw/empty", "holds none of"},
        {"\nsearch @/sw/empty/README", "is not a folder"},
        {"pin @/sw/default\npin @/sw/gone", "it does not exist"},
        {"pin @/sw/default\nsearch @/usr/local/cuda-12.1", "gives way to"},
        {"pin @/usr/local/cuda-12.4\nexclude @/sw/default", "gives way to"},
        {"\ncuda 11\ncuda 12", "gives way to"}};
    put_two_toolkits();
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        assert_ok(find_with(cases[i][0]));
        assert_selected("cufft", "/libcufft");
        assert_warns("cubridge.conf, line 2", cases[i][1]);
    }
}

MACHINE_TEST(a_path_in_a_remark_is_not_excluded)
{
    static const char *const lines[] = {"exclude @/sw/empty / @/sw/other",
                                        "exclude @/sw/empty -- broken, see /",
                                        "exclude @/sw/empty ; broken, use @/usr/local/cuda-12.4",
                                        "exclude @/sw/empty# use @/usr/local/cuda-12.4"};
    put_two_toolkits();
    for (size_t i = 0; i < CBR_COUNT(lines); i++) {
        assert_ok(find_with(lines[i]));
        assert_selected("cufft", "cuda-12.4");
        assert_warns("cubridge.conf, line 1", "it does not exist");
    }
    assert_ok(find_with("pin @/gone for now:@/usr/local/cuda-12.1"));
    assert_selected("cufft", "cuda-12.1");
}

MACHINE_TEST(a_remote_path_does_not_hold_back_the_rest_of_its_line)
{
    put_two_toolkits();
    put_text("/proc/self/mounts", rooted("server:/x @/far nfs4 rw 0 0\n"));
    assert_quiet_choice("exclude @/usr/local/cuda-*.4:@/far/cuda", "cuda-12.1");
}

MACHINE_TEST(a_line_that_suits_no_machine_is_refused)
{
    static const char *const cases[][2] = {{"search ~/cuda", "a ~ is not expanded"},
                                           {"search $CUDA_HOME", "a variable is not expanded"},
                                           {"exclude cuda-12.4", "not an absolute path"},
                                           {"exclude # later", "not an absolute path"},
                                           {"exclude", "not an absolute path"},
                                           {"exclude \"/a b\"/lib", "around a whole path"},
                                           {"cuda 11 12", "is not valid"}};
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        assert_fails(find_with(cases[i][0]), CUBRIDGE_INVALID_SETTING);
        assert_says("cubridge.conf, line 1");
        assert_says(cases[i][1]);
    }
}

MACHINE_TEST(a_server_is_not_asked_until_it_has_answered)
{
    put_two_toolkits();
    put_text("/proc/self/mounts", rooted("filer:/export @/nfs nfs4 rw 0 0\n"));
    put_package("/nfs/cuda-12.4", "12.4", NULL);
    const char *lines = "exclude @/nfs/gone\nexclude @/nfs/cuda-*";
    assert_quiet_choice(lines, "/usr/local/");
    set_path("LD_LIBRARY_PATH", "/nfs/cuda-12.4");
    assert_ok(find_with(lines));
    assert_selected("cufft", "/usr/local/");
    assert_warns("line 1", "it does not exist");
}

MACHINE_TEST(a_variable_without_effect_is_named)
{
    static const char *const cases[][3] = {
        {"CUBRIDGE_CUDA_PATH", "@/sw/gone:@/sw/default", "it does not exist"},
        {"CUBRIDGE_CUDA_PATH", "@/sw/default:~/cuda", "a ~ is not expanded"},
        {"CUBRIDGE_CUDA_PATH", "@/sw/empty:@/sw/def*", "holds none of"},
        {"CUBRIDGE_CUDAPATH", "@/sw/default", "no such setting"},
        {"CUBRIDGE_THREAD", "4", "no such setting"},
        {"cubridge_cuda", "11", "no such setting"}};
    put_two_toolkits();
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        setenv(cases[i][0], rooted(cases[i][1]), 1);
        assert_ok(find(NULL, "cufft"));
        assert_warns(cases[i][0], cases[i][2]);
        unsetenv(cases[i][0]);
    }
    setenv("CUBRIDGE_ROOT", "/opt/cubridge", 1);
    assert_quiet_choice("", "cuda-12.4");

    assert_ok(save(NULL, "cufft", "/saved"));
    set_path("CUBRIDGE_SELECTION", "/saved");
    set_path("CUBRIDGE_CUDA_PATH", "/sw/default");
    setenv("CUBRIDGE_SYSROOT", "gone", 1);
    assert_ok(find(NULL, "cufft"));
    assert_warns("CUBRIDGE_CUDA_PATH", "gives way to CUBRIDGE_SELECTION");
    assert_warns("CUBRIDGE_SYSROOT", "not an absolute path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exclusion_works_however_it_is_typed),
        cmocka_unit_test(a_sign_that_is_in_a_folders_name_is_taken_as_it_is),
        cmocka_unit_test(a_comment_may_follow_any_value),
        cmocka_unit_test(a_line_without_effect_is_named_with_its_cause),
        cmocka_unit_test(a_path_in_a_remark_is_not_excluded),
        cmocka_unit_test(a_remote_path_does_not_hold_back_the_rest_of_its_line),
        cmocka_unit_test(a_line_that_suits_no_machine_is_refused),
        cmocka_unit_test(a_server_is_not_asked_until_it_has_answered),
        cmocka_unit_test(a_variable_without_effect_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
