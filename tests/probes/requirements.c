/* Requirements as PEP 440 and PEP 508 read them, and as tools really write them. */
#include "probes/packages/requirements.h"

#include "loader/base/text.h"
#include "probes/packages/imports.h"
#include "probes/packages/nvidia_wheels.h"
#include "probes/packages/packages.h"
#include "tests/support/machine.h"

static cbr_arena arena;

TEST(versions_are_compared_as_pip_does)
{
    static const struct {
        const char *version, *versions;
        bool met;
    } rows[] = {{"2.5.1+cu124", "==2.5.1", true},
                {"2.5", "==2.5.0", true},
                {"2.5.1", "==2.5", false},
                {"2.5.1", "==2.5.*", true},
                {"2.50", "==2.5.*", false},
                {"9.10.2.21", ">=9.3,<10", true},
                {"9.1.0.70", ">=9.1.0.71", false},
                {"10.0", "<10", false},
                {"12.9", "~=12.0", true},
                {"12.9.1", "~=12.0.1", false},
                {"1.2", "!=1.2.*", false},
                {"2.7.0a0+git1", ">=2.6", true},
                {"1.0", "", true},
                {"1.0", "<=1.0,>0.9", true}};
    for (size_t i = 0; i < CBR_COUNT(rows); i++)
        if (version_satisfies(&arena, rows[i].version, rows[i].versions) != rows[i].met)
            fail_msg("%s against %s", rows[i].version, rows[i].versions);
}

TEST(markers_are_evaluated_for_linux)
{
    static const struct {
        const char *marker;
        bool holds;
    } rows[] = {
        {"sys_platform == 'linux'", true},
        {"platform_system!=\"Linux\"", false},
        {"python_version < '3.9' or os_name == 'posix' and python_version >= '3.11'", true},
        {"(python_version < '3.9' or os_name == 'posix') and python_version > '3.11'", false},
        {"'linux' in sys_platform and 'win' not in sys_platform", true},
        {"extra == 'With_CUDA'", true},
        {"unknown == '1'", false},
        {"((((", false},
        {"", false}};
    for (size_t i = 0; i < CBR_COUNT(rows); i++)
        if (marker_holds(&arena, rows[i].marker, "3.11", "with-cuda", NULL) != rows[i].holds)
            fail_msg("%s", rows[i].marker);
}

static const char *requirements_in(const char *metadata)
{
    cbr_list texts = {0};
    put_text("/site/a-1.dist-info/METADATA", metadata);
    package *installed = pip_packages(&arena, at("/site")).items[0];
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(&arena, installed))
        cbr_list_add(
            &arena, &texts,
            text("%s/%s", requirement_text(&arena, wanted), wanted->extra ? wanted->extra : ""));
    return cbr_join(&arena, &texts, " ");
}

MACHINE_TEST(every_spelling_of_metadata_reads_alike)
{
    static const char *const spellings[] = {
        "Name: a\rRequires-Dist: --index-url=x\nRequires-Dist: b-c[x,y]>=1,<2\nRequires-Dist: d; "
        "extra == 'e' or extra == 'f'\n",
        "Name: a\r\nRequires-Dist: B_C [x, y] (>=1, <2)\r\nrequires-dist: d ; extra==\"e\" or "
        "extra==\"f\"",
        "License: one\n        \n  two\nRequires-Dist: b.c[x,y] >= 1, < 2\nRequires-Dist: w; "
        "os_name == 'nt'\n"
        "Requires-Dist: d @ file:///d.whl ; extra == 'e' or extra == 'f'\n\nRequires-Dist: "
        "prose\n",
        "Requires-Dist: b-c[x,y]\r\n\t>=1,<2\r\nRequires-Dist: d;\n extra == 'e'\n or extra == "
        "'f'\n"};
    for (size_t i = 0; i < CBR_COUNT(spellings); i++)
        assert_string_equal(requirements_in(spellings[i]), "b-c[x,y]>=1,<2/ d/e d/f");
}

TEST(the_version_that_pip_takes_is_told_as_far_as_it_is_known)
{
    static const struct {
        cbr_library_id library;
        const char *versions, *taken;
    } rows[] = {{CBR_CUBLAS, "", "12"},
                {CBR_CUBLAS, ">=12.1.3.1", "12"},
                {CBR_CUBLAS, "~=12.1", "12"},
                {CBR_CUBLAS, "==12.*", "12"},
                {CBR_CUBLAS, "==12.4.5.8", "12.4.5.8"},
                {CBR_CUBLAS, ">=12.1,==12.4.*", "12.4"},
                {CBR_CUBLAS, "~=12.4.5", "12.4"},
                {CBR_CUBLAS, ">=12.4.5.8,<12.5", "12.4"},
                {CBR_CUBLAS, "<=12.6.4.1", "12.6.4.1"},
                {CBR_CUBLAS, "==11.*", "none"},
                {CBR_CUBLAS, "==12.4.5.8,==12.1.3.1", "none"},
                {CBR_NVRTC, ">=12.1.55", "12.9"},
                {CBR_NVRTC, "<12.8", "12.6"},
                {CBR_NVRTC, "!=12.9.*", "12.8"},
                {CBR_NVRTC, "==12.1.105", "12.1.105"},
                {CBR_CUDNN, ">=9.1,<10.0", "9.11"},
                {CBR_CUDNN, ">=9.20", "9.20"},
                {CBR_CUDNN, "<9.11", "9.10"},
                {CBR_CUDNN, "<9", "none"}};
    for (size_t i = 0; i < CBR_COUNT(rows); i++) {
        const char *taken =
            version_pip_takes(&arena, cbr_edition_of(rows[i].library, 12), rows[i].versions);
        if (!cbr_equal(taken ? taken : "none", rows[i].taken))
            fail_msg("%s gives %s", rows[i].versions, taken);
    }
}

MACHINE_TEST(every_spelling_of_an_import_is_followed)
{
    static const char *const spellings[] = {
        "import a.b.native",
        "import os, a.b.native as n\r\n",
        "\357\273\277from .b import native\n",
        "x = '#'\nfrom a.b import (  # a comment\n    other as o,\n    native,\n)\n",
        "\"\"\"It's long.\"\"\"\nfrom .b \\\n  import native\n",
        "from .b.relay import *\n"};
    cbr_list folders = {0};
    cbr_list_add(&arena, &folders, at("/site"));
    put_text("/site/a/b/native.cpython-311.so", "");
    put_text("/site/a/b/relay.py",
             "from ..b import native\nfrom .... import beyond\nfrom\nimport \n'''");
    for (size_t i = 0; i < CBR_COUNT(spellings); i++) {
        put_text("/site/a/__init__.py", spellings[i]);
        imports reached = follow_imports(&arena, &folders, "a");
        if (!map_get(&reached.files, at("/site/a/b/native.cpython-311.so")))
            fail_msg("%s", spellings[i]);
    }
}

TEST(what_is_known_of_a_folder_outlasts_the_callers_text)
{
    string_map listed = {0};
    char path[] = "/nowhere/lib";
    assert_null(site_packages_around(&arena, &listed, path));
    path[1] = 'x';
    assert_non_null(map_get(&listed, "/nowhere/lib"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_are_compared_as_pip_does),
        cmocka_unit_test(markers_are_evaluated_for_linux),
        cmocka_unit_test(every_spelling_of_metadata_reads_alike),
        cmocka_unit_test(the_version_that_pip_takes_is_told_as_far_as_it_is_known),
        cmocka_unit_test(every_spelling_of_an_import_is_followed),
        cmocka_unit_test(what_is_known_of_a_folder_outlasts_the_callers_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
