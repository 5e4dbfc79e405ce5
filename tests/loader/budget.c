/* What a look-up costs a shared filesystem, and what it does when memory runs out. The linker
 * routes the loader's calls through the wrappers below. */
#include "tests/support/machine.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static size_t path_calls, listings;
static long allocations_left = -1;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define COUNTED(type, name, parameters, arguments, counter) \
    type __real_##name parameters;                          \
    type __wrap_##name parameters;                          \
    type __wrap_##name parameters                           \
    {                                                       \
        counter++;                                          \
        return __real_##name arguments;                     \
    }

COUNTED(int, open, (const char *path, int flags, int mode), (path, flags, mode), path_calls)
COUNTED(int, stat, (const char *path, struct stat *out), (path, out), path_calls)
COUNTED(int, lstat, (const char *path, struct stat *out), (path, out), path_calls)
COUNTED(int, access, (const char *path, int mode), (path, mode), path_calls)
COUNTED(char *, realpath, (const char *path, char *out), (path, out), path_calls)
COUNTED(DIR *, opendir, (const char *path), (path), listings)

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

static void put_cluster(void)
{
    const char *path = "/sw/0";
    for (int i = 1; i < 50; i++)
        path = text("%s:/sw/%d", path, i);
    set_path("LD_LIBRARY_PATH", path);
    set_path("VIRTUAL_ENV", "/venv");
    put_wheels("/venv/lib/python3.11/site-packages", "12.4", NULL);
    put_toolkit("11.8");
    put_toolkit("12.1");
    put_toolkit("13.0");
    put_driver("550.54.14", "api=12040");
    path_calls = listings = 0;
}

MACHINE_TEST(a_scan_visits_each_folder_once)
{
    put_cluster();
    assert_ok(find(NULL, "cublas cufft"));
    assert_in_range(listings, 50, 100);
    assert_in_range(path_calls, 50, 250);
}

MACHINE_TEST(a_replay_lists_no_folder)
{
    put_cluster();
    assert_ok(save(NULL, "cublas cufft", "/saved"));
    set_path("CUBRIDGE_SELECTION", "/saved");
    path_calls = listings = 0;
    assert_ok(load(NULL, "cublas cufft"));
    assert_int_equal(listings, 0);
    /* A stat and an open for each of six libraries, the driver's compilers, a few settings, and
     * the program itself. */
    assert_in_range(path_calls, 12, 26);
}

MACHINE_TEST(asking_again_lists_no_folder)
{
    put_cluster();
    assert_ok(load(NULL, "cublas"));
    listings = 0;
    assert_ok(load(NULL, "cublas"));
    assert_int_equal(listings, 0);
}

MACHINE_TEST(running_out_of_memory_never_changes_the_choice)
{
    put_toolkit("12.1");
    put_toolkit("12.4");
    put_driver("550.54.14", "api=12040");
    cubridge_request request = {sizeof request, "cublas"};
    long failures = 0;
    for (long first = 0; allocations_left < 0; first += 1 + first / 64) {
        cubridge_report_clear(report);
        allocations_left = first;
        cubridge_status status = cubridge_find(NULL, &request, 1, report);
        long left = allocations_left;
        allocations_left = -1;
        failures += status != CUBRIDGE_OK;
        if (status != CUBRIDGE_OK)
            assert_int_equal(status, CUBRIDGE_OUT_OF_MEMORY);
        else if (!cubridge_report_error(report))
            assert_selected("cublas", "cuda-12.4");
        allocations_left = left;
    }
    allocations_left = -1;
    assert_true(failures > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_visits_each_folder_once),
        cmocka_unit_test(a_replay_lists_no_folder),
        cmocka_unit_test(asking_again_lists_no_folder),
        cmocka_unit_test(running_out_of_memory_never_changes_the_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
