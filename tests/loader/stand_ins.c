/* The loader never takes one of cubridge's stand-ins for a real library, wherever it meets one. */
#include "tests/support/machine.h"

#include <dlfcn.h>
#include <stdlib.h>

static const cubridge_options only_11 = {sizeof only_11, .cuda_major = 11};

static void put_links(void)
{
    put_driver("580.65.06", "api=13000");
    put_sonames("/links", "11-on-13", NULL);
}

static void assert_rejected(const char *library, const char *path_part)
{
    const cubridge_candidate *stand_in = candidate_in(library, path_part);
    assert_false(stand_in->selected);
    assert_int_equal(stand_in->code, CUBRIDGE_WRONG_MAJOR);
    assert_contains(stand_in->reason, "stand-in");
}

MACHINE_TEST(on_the_library_path)
{
    put_links();
    put_sonames("/links", "cudnn-8-on-9", NULL);
    set_path("LD_LIBRARY_PATH", "/links");
    put_toolkit("13.0");
    assert_ok(find(NULL, "cublas cufft"));
    assert_selected("cublas", "cuda-13.0");
    assert_rejected("cublas", "/links/");
    assert_null(strstr(cubridge_report_text(report, CUBRIDGE_NOTE), "stand-in"));

    assert_fails(find(NULL, "cudnn"), CUBRIDGE_WRONG_MAJOR);
    assert_rejected("cudnn", "/links/");
    assert_fails(load(&only_11, "cufft"), CUBRIDGE_WRONG_MAJOR);
    assert_says("libcufft.so.10, which is cubridge's stand-in");
    assert_false(is_loaded("libcufft"));

    put_toolkit("11.8");
    assert_ok(load(&only_11, "cublas"));
    assert_selected("cublasLt", "cuda-11.8");
}

MACHINE_TEST(under_a_pin)
{
    put_links();
    put_toolkit("13.0");
    set_path("CUBRIDGE_CUDA_PATH", "/links");
    assert_fails(load(NULL, "cublasLt"), CUBRIDGE_WRONG_MAJOR);
    assert_rejected("cublasLt", "/links/");
}

MACHINE_TEST(in_a_saved_selection)
{
    put_links();
    put_sonames("/saved", "11.8", "cufft");
    set_path("LD_LIBRARY_PATH", "/saved");
    assert_ok(save(NULL, "cufft", "/selection"));
    put_sonames("/saved", "11-on-13", "cufft");
    set_path("CUBRIDGE_SELECTION", "/selection");
    assert_fails(load(NULL, "cufft"), CUBRIDGE_WRONG_MAJOR);
    assert_rejected("cufft", "/saved/");
}

/* A real CUDA 11 lies nearer, and would win if the stand-in made that the major in use. */
MACHINE_TEST(already_loaded)
{
    put_links();
    const char *toolkit = put_toolkit("13.0");
    put_sonames("/near", "11.8", NULL);
    set_path("LD_LIBRARY_PATH", "/near");
    assert_non_null(dlopen(at(text("%s/libcublasLt.so.13", toolkit)), RTLD_NOW));
    assert_non_null(dlopen(at("/links/libcublasLt.so.11"), RTLD_NOW));

    assert_ok(load(NULL, "cufft"));
    assert_selected("cufft", "libcufft.so.12");
    assert_ok(load(NULL, "cublas"));
    assert_selected("cublasLt", "libcublasLt.so.13");
    assert_rejected("cublasLt", "/links/");
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
    assert_fails(load(&only_11, "cublasLt"), CUBRIDGE_MIXED_INSTALLS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_library_path),
        cmocka_unit_test(under_a_pin),
        cmocka_unit_test(in_a_saved_selection),
        cmocka_unit_test(already_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
