/* The application's locale changes nothing. Turkish has other capitals and a decimal comma. */
#include "tests/support/machine.h"

#include "loader/base/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static char locales[] = "/tmp/cubridge-locale-XXXXXX";

static void speak_turkish(void)
{
    setenv("LOCPATH", locales, 1);
    assert_non_null(setlocale(LC_ALL, "tr_TR.ISO-8859-9"));
    volatile int capital = 'I';
    assert_int_not_equal(tolower(capital), 'i');
}

MACHINE_TEST(a_library_is_named_in_any_case)
{
    speak_turkish();
    put_toolkit("12.4");
    assert_ok(find(NULL, "NVJITLINK"));
    assert_selected("NVJITLINK", "cuda-12.4");
    assert_non_null(cbr_find_in_any_case("OpenMPI", "mpi"));
    assert_true(cbr_starts_with_in_any_case("mig-0a", "MIG-"));
}

MACHINE_TEST(a_number_keeps_its_point_and_the_caller_its_locale)
{
    speak_turkish();
    assert_string_equal(text("%g", 0.5), "0.5");
    char own[8];
    assert_int_equal(snprintf(own, sizeof own, "%g", 0.5), 3);
    assert_string_equal(own, "0,5");
}

static bool succeeds(const char *command)
{
    return system(command) == 0; // NOLINT(cert-env33-c): the folder's name is our own
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_is_named_in_any_case),
        cmocka_unit_test(a_number_keeps_its_point_and_the_caller_its_locale),
    };
    if (!mkdtemp(locales))
        return 1;
    bool made = succeeds(text("localedef -i tr_TR -f ISO-8859-9 %s/tr_TR.ISO-8859-9", locales));
    int status = made ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
    return succeeds(text("rm -r %s", locales)) ? status : 1;
}
