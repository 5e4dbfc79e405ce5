/* A check's work grows with the folder, and no faster. The linker routes the calls that stand for
 * work through the counters below, so nothing is timed. */
#include "subjects.h"

#include "probes/check/check.h"

#include <dirent.h>
#include <stdlib.h>

static size_t work;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define COUNTED(type, name, parameters, arguments) \
    type __real_##name parameters;                 \
    type __wrap_##name parameters;                 \
    type __wrap_##name parameters                  \
    {                                              \
        work++;                                    \
        return __real_##name arguments;            \
    }

COUNTED(bool, cbr_equal, (const char *a, const char *b), (a, b))
COUNTED(const cbr_symbols *, binary_symbols, (binary * file), (file))
COUNTED(struct dirent *, readdir, (DIR * stream), (stream))
COUNTED(int, vasprintf, (char **out, const char *format, va_list values), (out, format, values))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

typedef struct shape {
    const char *name;
    int per_folder;
    int period; /* every library needs the one before it, unless its number is a multiple of this */
} shape;

static void rename_in(char *bytes, size_t size, const char *placeholder, int number)
{
    char *place = memmem(bytes, size, placeholder, strlen(placeholder));
    if (place)
        memcpy(place, text("%06d", number), strlen(placeholder));
}

static const char *put_copies(const shape *form, int count)
{
    const char *folder = text("/%s%d", form->name, count);
    for (int i = 0; i < count; i++) {
        cbr_arena arena = {0};
        size_t size = 0;
        const char *model = at(i % form->period ? "/needs/libmAAAAAA.so" : "/alone/libmAAAAAA.so");
        char *bytes = (char *)cbr_read_file(&arena, model, 1 << 20, &size);
        rename_in(bytes, size, "AAAAAA", i);
        rename_in(bytes, size, "BBBBBB", i - 1);
        put_bytes(text("%s/%d/libm%06d.so", folder, i / form->per_folder, i), bytes, size);
        cbr_arena_free(&arena);
    }
    return at(folder);
}

static size_t work_of_check(const char *folder, outcome expected)
{
    cbr_arena arena = {0};
    exam state;
    cubridge_report_clear(report);
    work = 0;
    assert_true(exam_begin(&state, &(probe){&arena, report, PROBE_DEFAULT_SECONDS}, ASK_NO_DRIVER));
    assert_true(exam_add_operand(&state, folder));
    exam_diagnose(&state);
    exam_end(&state);
    cbr_arena_free(&arena);
    assert_int_equal(outcome_of(report), expected);
    return work;
}

static void assert_linear(const char *few, const char *many, outcome expected)
{
    size_t little = work_of_check(few, expected);
    size_t much = work_of_check(many, expected);
    if (much > 5 * little)
        fail_msg("the work on %s is %zu, and on a quarter of it %zu", many, much, little);
}

static void assert_linear_for(shape form)
{
    put_system();
    put_package("/sw/cuda/lib", "12.4", NULL);
    put_library("/libmBBBBBB.so", NULL, "", "", "");
    put_library("/alone/libmAAAAAA.so", "12.4", "cufft", "", "-s");
    put_library("/needs/libmAAAAAA.so", "12.4", "cufft", "", "-s -Wl,--no-as-needed libmBBBBBB.so");
    const char *few = put_copies(&form, 200);
    const char *many = put_copies(&form, 800);
    assert_linear(few, many, WILL_NOT_LOAD);
    set_path("CUDA_HOME", "/sw/cuda");
    assert_linear(few, many, WILL_NOT_LOAD);
    set_path("LD_LIBRARY_PATH", "/sw/cuda/lib");
    assert_linear(few, many, LOADS);
}

MACHINE_TEST(a_flat_folder)
{
    assert_linear_for((shape){.name = "flat", .per_folder = 1000, .period = 1});
}

MACHINE_TEST(a_folder_for_each_pair)
{
    assert_linear_for((shape){.name = "pairs", .per_folder = 2, .period = 2});
}

MACHINE_TEST(one_chain_of_libraries)
{
    assert_linear_for((shape){.name = "chain", .per_folder = 1000, .period = 1000});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_folder),
        cmocka_unit_test(a_folder_for_each_pair),
        cmocka_unit_test(one_chain_of_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
