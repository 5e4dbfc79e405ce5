/* The command line that the tools share, as cumd shows it. */
#include "tests/tools/cumd/harness.h"

#include <cubridge/version.h>

TEST(answers_help_and_version)
{
    assert_string_equal(succeeds(CUMD("--version")).out, "cumd " CUBRIDGE_VERSION "\n");
    assert_contains(succeeds(CUMD("--help")).out, "bench [CASE]");
    const char *help = succeeds(CUMD("assemble", "--help")).out;
    assert_contains(help, "--skip-empty");
    assert_contains(help, "--provider");
}

TEST(takes_options_anywhere_and_the_last_one_wins)
{
    succeeds(CUMD("--provider=cpu", "assemble", "--out", "first", "--water", "1", "--out=last"));
    assert_true(cbr_exists("last/force.npy"));
    assert_false(cbr_exists("first"));
}

TEST(posixly_correct_does_not_end_the_options_at_an_operand)
{
    assert_fails(RUN("POSIXLY_CORRECT=1", "bin/cumd", "assemble", "case", "--out", "out"), 1,
                 "case: No such file");
}

/* A later option would make one ambiguous, and break the scripts that use it. */
TEST(abbreviations_are_refused)
{
    assert_fails(CUMD("assemble", "--wat", "1"), 2, "unknown option '--wat'");
    assert_fails(CUMD("assemble", "--wat=1"), 2, "unknown option '--wat'");
    assert_fails(CUMD("assemble", "--skip"), 2, "unknown option '--skip'");
    assert_fails(CUMD("assemble", "--n", "1"), 2, "unknown option '--n'");
    assert_fails(CUMD("--vers"), 2, "unknown option '--vers'");
}

TEST(the_only_short_option_is_h)
{
    assert_contains(succeeds(CUMD("assemble", "-h")).out, "--skip-empty");
    assert_fails(CUMD("assemble", "-hx"), 2, "unknown option '-hx'");
    assert_fails(CUMD("assemble", "-water", "1"), 2, "unknown option '-water'");
    assert_fails(CUMD("assemble", "-"), 2, "unknown option '-'");
}

TEST(a_value_may_begin_with_a_dash_or_after_an_equals_sign_with_two)
{
    assert_fails(CUMD("assemble", "--water", "-h"), 2, "not '-h'");
    assert_fails(CUMD("assemble", "--water=--help"), 2, "not '--help'");
    assert_fails(CUMD("assemble", "--water", "--", "1"), 2, "--water needs a value");
    assert_fails(CUMD("assemble", "--water=", "1"), 2, "--water needs a value");
}

TEST(a_commands_own_options_come_after_it)
{
    assert_fails(CUMD("--water=1", "assemble"), 2, "unknown option '--water'");
}

TEST(two_dashes_end_the_options)
{
    assert_fails(CUMD("assemble", "--out", "out", "--", "--help"), 1, "--help: No such file");
    assert_fails(CUMD("assemble", "--out", "out", "--", "--"), 1, "--: No such file");
    assert_fails(CUMD("--", "assemble"), 2, "either a CASE folder or --water");
}

TEST(bad_usage_is_named_and_exits_with_2)
{
    assert_fails(RUN("bin/cumd"), 2, "no command");
    assert_fails(CUMD("dance"), 2, "unknown command 'dance'");
    assert_fails(CUMD("assemble", "--fast"), 2, "unknown option '--fast'");
    assert_fails(CUMD("assemble", "case"), 2, "--out DIR");
    assert_fails(CUMD("assemble", "case", "--out"), 2, "--out needs a value");
    assert_fails(CUMD("assemble", "case", "--out", "--skip-empty"), 2, "--out needs a value");
    assert_fails(CUMD("assemble", "case", "--skip-empty=no"), 2, "takes no value");
    assert_fails(CUMD("assemble", "case", "more"), 2, "unexpected argument 'more'");
    assert_fails(CUMD("assemble", "--out", "out"), 2, "either a CASE folder or --water");
    assert_fails(CUMD("assemble", "--precision", "f16"), 2, "one of f32, f64, not 'f16'");
    assert_fails(CUMD("assemble", "--nall", "99999999999"), 2, "whole number");
    assert_fails(CUMD("assemble", "--water", "0"), 2, "whole number");
    assert_fails(CUMD("bench", "--tiles", "2,x"), 2, "not 'x'");
}

TEST(control_characters_do_not_reach_the_terminal)
{
    assert_fails(CUMD("\033[2J\n"), 2, "'\\x1b[2J\\x0a'");
}

TEST(output_that_is_lost_is_an_error)
{
    assert_fails(RUN("/bin/sh", "-c", "\"$0\" --help >/dev/full", built("bin/cumd")), 1,
                 "cannot write to standard output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(answers_help_and_version),
        IN_FOLDER(takes_options_anywhere_and_the_last_one_wins),
        IN_FOLDER(posixly_correct_does_not_end_the_options_at_an_operand),
        IN_FOLDER(abbreviations_are_refused),
        IN_FOLDER(the_only_short_option_is_h),
        IN_FOLDER(a_value_may_begin_with_a_dash_or_after_an_equals_sign_with_two),
        IN_FOLDER(a_commands_own_options_come_after_it),
        IN_FOLDER(two_dashes_end_the_options),
        IN_FOLDER(bad_usage_is_named_and_exits_with_2),
        IN_FOLDER(control_characters_do_not_reach_the_terminal),
        IN_FOLDER(output_that_is_lost_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
