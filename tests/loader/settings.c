/* Pins, the site file, saved selections and the trace. */
#include "tests/support/machine.h"

#include "loader/base/files.h"

#include <dlfcn.h>
#include <stdlib.h>

MACHINE_TEST(a_pinned_major_is_strict)
{
    put_toolkit("12.4");
    put_toolkit("13.0");
    setenv("CUBRIDGE_CUDA", "12", 1);
    assert_ok(find(NULL, "cublasLt"));
    assert_selected("cublasLt", "cuda-12.4");
    cubridge_options options = {sizeof options, .cuda_major = 11};
    assert_fails(find(&options, "cublasLt"), CUBRIDGE_WRONG_MAJOR);
    assert_says("needs  libcublasLt.so.11");
    assert_says("nvidia-cublas-cu11");
    put_driver("550.54.14", "");
    options.cuda_major = 13;
    assert_fails(find(&options, "cublasLt"), CUBRIDGE_DRIVER_TOO_OLD);
}

MACHINE_TEST(a_pinned_folder_is_strict)
{
    put_toolkit("13.0");
    put_package("/sw/cuda/lib64", "11.8", "cufft");
    put_wheels("/venv/lib/python3.12/site-packages", "12.4", "cufft");
    set_path("CUBRIDGE_CUDA_PATH", "/sw/cuda");
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "/sw/cuda/lib64/");
    assert_fails(find(NULL, "cublas"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("CUBRIDGE_CUDA_PATH");
    cubridge_options options = {sizeof options, .cuda_path = at("/venv")};
    assert_ok(find(&options, "cufft"));
    assert_selected("cufft", "/venv/");
}

MACHINE_TEST(a_pin_that_comes_too_late)
{
    put_toolkit("12.4");
    assert_non_null(dlopen(at(text("%s/libcufft.so.11", put_toolkit("12.1"))), RTLD_NOW));
    set_path("CUBRIDGE_CUDA_PATH", "/usr/local/cuda-12.4");
    assert_fails(load(NULL, "cufft"), CUBRIDGE_MIXED_INSTALLS);
    set_path("CUBRIDGE_CUDA_PATH", "/usr/local/cuda-12.1");
    assert_ok(load(NULL, "cufft"));
}

MACHINE_TEST(a_pinned_driver_is_strict)
{
    put_driver("550.54.14", "");
    put_toolkit("12.4");
    set_path("CUBRIDGE_DRIVER", "/mine/libcuda.so.1");
    assert_fails(find(NULL, "cufft"), CUBRIDGE_DRIVER_MISSING);
    put_driver_library("/mine", "570.26", "api=12080");
    assert_ok(load(NULL, "cuda:12.8"));
    assert_selected("cuda", "/mine/");
    assert_fails(load(NULL, "cuda:13"), CUBRIDGE_DRIVER_TOO_OLD);
}

MACHINE_TEST(bad_settings_are_named)
{
    static const char *const cases[][2] = {
        {"CUBRIDGE_CUDA", "12.4"},          {"CUBRIDGE_CUDA", "99999999999"},
        {"CUBRIDGE_ARCH", "hopper"},        {"CUBRIDGE_THREADS", "0"},
        {"CUBRIDGE_THREADS", "-1"},         {"CUBRIDGE_SITE_FILE", "/absent"},
        {"CUBRIDGE_SELECTION", "/dev/null"}};
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        assert_fails(find(NULL, "cufft"), CUBRIDGE_INVALID_SETTING);
        assert_says(cases[i][0]);
        unsetenv(cases[i][0]);
    }
    assert_fails(find(&(cubridge_options){sizeof(cubridge_options), .cuda_major = 10}, "cufft"),
                 CUBRIDGE_INVALID_ARGUMENT);
    assert_fails(find(&(cubridge_options){0}, "cufft"), CUBRIDGE_INVALID_ARGUMENT);
}

MACHINE_TEST(structs_from_a_later_release)
{
    put_toolkit("12.4");
    struct {
        cubridge_request known;
        size_t added;
    } requests[] = {{{sizeof *requests, "cufft"}}, {{sizeof *requests, "curand"}}};
    assert_ok(cubridge_find(NULL, &requests->known, 2, report));
    assert_selected("curand", "cuda-12.4");
    requests[1].added = 1;
    assert_fails(cubridge_find(NULL, &requests->known, 2, report), CUBRIDGE_INVALID_ARGUMENT);
}

MACHINE_TEST(the_site_file_excludes_adds_and_pins)
{
    put_toolkit("13.0");
    put_toolkit("11.8");
    put_link("/usr/local/cuda", "cuda-13.0");
    put_package("/sw/my cuda/lib", "12.4", NULL);
    put_text("/etc/cubridge.conf", text("\xef\xbb\xbf# ours\r\nexclude\t%s/\r\n\r\n  search %s  ",
                                        at("/usr/local/cuda-13.0"), at("/sw/my cuda")));
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "/sw/my cuda/");
    assert_int_equal(candidate_in("cufft", "/usr/local/cuda/")->code, CUBRIDGE_EXCLUDED);

    put_text("/etc/cubridge.conf", text("pin %s\ncuda 11\n", at("/usr/local/cuda-11.8")));
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-11.8");
    set_path("CUBRIDGE_CUDA_PATH", "/sw/my cuda");
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "/sw/my cuda/");

    put_text("/etc/cubridge.conf", "\npin relative/path\n");
    assert_fails(find(NULL, "cufft"), CUBRIDGE_INVALID_SETTING);
    assert_says("cubridge.conf, line 2");
    put_text("/etc/cubridge.conf", "pins /a\n");
    assert_fails(find(NULL, "cufft"), CUBRIDGE_INVALID_SETTING);
}

MACHINE_TEST(a_saved_selection_is_replayed)
{
    put_driver("550.54.14", "api=12040");
    put_wheels("/a venv/lib/python3.11/site-packages", "12.1", NULL);
    set_path("VIRTUAL_ENV", "/a venv");
    assert_ok(save(NULL, "cusolver nvrtc nccl", "/saved"));
    unsetenv("VIRTUAL_ENV");
    put_toolkit("12.4");
    set_path("CUBRIDGE_SELECTION", "/saved");
    assert_fails(find(NULL, "cufft"), CUBRIDGE_LIBRARY_MISSING);
    assert_says("--save");

    /* Another node, with its driver elsewhere. */
    remove_file("/usr/lib64/libcuda.so.1");
    put_driver_library("/usr/local/nvidia/lib64", "550.54.14", "api=12040");
    assert_ok(load(NULL, "cuda cusolver nvrtc nccl"));
    assert_selected("cublasLt", "/a venv/");
    assert_string_equal(cubridge_report_selected(report, "nccl")->found_by, "saved selection");
}

MACHINE_TEST(a_saved_selection_is_still_checked)
{
    const char *folder = put_toolkit("13.0");
    assert_ok(save(NULL, "cublas", "/saved"));
    assert_fails(save(NULL, "cublas", "/absent/saved"), CUBRIDGE_IO_ERROR);
    assert_fails(save(NULL, "cudnn", "/saved"), CUBRIDGE_LIBRARY_MISSING);
    set_path("CUBRIDGE_SELECTION", "/saved");
    put_text(text("%s/libcublasLt.so.13.1.0", folder), "");
    assert_fails(load(NULL, "cublas"), CUBRIDGE_DAMAGED_FILE);
    put_driver("550.54.14", "");
    assert_fails(find(NULL, "cublas"), CUBRIDGE_DRIVER_TOO_OLD);
    put_text("/saved", "cubridge-selection 1\ncublas 13.1.0\n");
    assert_fails(find(NULL, "cublas"), CUBRIDGE_INVALID_SETTING);
    assert_says("line 2");
}

MACHINE_TEST(the_log_traces_the_search)
{
    cbr_arena arena = {0};
    put_toolkit("11.8");
    put_toolkit("12.4");
    set_path("CUBRIDGE_LOG", "/trace");
    cubridge_request request = {sizeof request, "curand"};
    assert_int_equal(cubridge_load(NULL, &request, 1, NULL), CUBRIDGE_OK);
    const char *trace = cbr_read_file(&arena, at("/trace"), 1 << 20, NULL);
    assert_contains(trace, text("search %s (default folder)", at("/usr/lib64")));
    assert_contains(trace, "libcurand.so.10: 10.3.5");
    assert_contains(trace, "libcurand.so.10 belongs to CUDA 11, not 12");
    cbr_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pinned_major_is_strict),
        cmocka_unit_test(a_pinned_folder_is_strict),
        cmocka_unit_test(a_pin_that_comes_too_late),
        cmocka_unit_test(a_pinned_driver_is_strict),
        cmocka_unit_test(bad_settings_are_named),
        cmocka_unit_test(structs_from_a_later_release),
        cmocka_unit_test(the_site_file_excludes_adds_and_pins),
        cmocka_unit_test(a_saved_selection_is_replayed),
        cmocka_unit_test(a_saved_selection_is_still_checked),
        cmocka_unit_test(the_log_traces_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
