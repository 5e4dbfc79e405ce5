/* Which releases suit a driver and its GPUs, and that the loader chooses by the same knowledge. */
#include "tests/support/machine.h"

#include "loader/catalog/releases.h"

static cbr_arena arena;

static const char *window_text(cbr_window window)
{
    return window.empty ? "none"
                        : cbr_format(&arena, "%s..%s", cbr_version_text(&arena, window.from),
                                     cbr_version_text(&arena, window.below));
}

TEST(windows_of_versions)
{
    static const struct {
        cbr_library_id library;
        int major, driver, oldest, newest;
        const char *expected;
    } cases[] = {
        {CBR_NVRTC, 12, 12020, 80, 80, "..12.3"},
        {CBR_NVRTC, 12, 13000, 80, 80, ".."},
        {CBR_NVRTC, 12, 12090, 120, 120, "12.8..12.10"},
        {CBR_NVRTC, 12, 0, 103, 120, "12.9.."},
        {CBR_NVRTC, 12, 0, 110, 110, "none"},
        {CBR_NVRTC, 13, 0, 101, 101, "none"},
        {CBR_NVRTC, 13, 0, 107, 107, "13.4.."},
        {CBR_CUDNN, 12, 0, 70, 90, "..9.11"},
        {CBR_CUDNN, 12, 0, 70, 120, "9.7..9.11"},
        {CBR_CUDNN, 12, 0, 75, 75, ".."},
        {CBR_CUDNN, 13, 0, 70, 70, "none"},
        {CBR_CUFFT, 11, 0, 89, 89, "10.9.."},
        {CBR_CUFFT, 11, 0, 86, 86, ".."},
        {CBR_CUBLAS, 11, 0, 89, 89, ".."},
        {CBR_CUBLAS, 12, 0, 121, 121, "12.8.."},
        {CBR_CUBLAS, 13, 12040, 80, 80, "none"},
        {CBR_CUBLAS, 13, 14000, 130, 130, ".."},
        {CBR_CUDART, 11, 0, 120, 120, ".."},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_string_equal(
            window_text(cbr_versions_that_suit(cases[i].library, cases[i].major, cases[i].driver,
                                               cases[i].oldest, cases[i].newest)),
            cases[i].expected);
    assert_string_equal(window_text(cbr_releases_that_suit(CBR_CUFFT, 11, 0, 89, 89)), "11.8..");
    cbr_arena_free(&arena);
}

TEST(a_version_that_is_partly_known_is_given_the_benefit)
{
    cbr_window window = cbr_versions_that_suit(CBR_CUDNN, 12, 0, 70, 70);
    assert_true(cbr_window_holds(window, cbr_version_parse("9", NULL)));
    assert_true(cbr_window_holds(window, cbr_version_parse("9.10.2", NULL)));
    assert_false(cbr_window_holds(window, cbr_version_parse("9.11.0", NULL)));
    assert_false(cbr_window_holds(window, cbr_version_parse("10", NULL)));
}

TEST(releases_of_ptx_and_of_drivers)
{
    assert_int_equal(cbr_cuda_of_ptx(6, 0), 9000);
    assert_int_equal(cbr_cuda_of_ptx(6, 5), 10020);
    assert_int_equal(cbr_cuda_of_ptx(8, 5), 12050);
    assert_int_equal(cbr_cuda_of_ptx(8, 7), 12080);
    assert_int_equal(cbr_cuda_of_ptx(9, 5), 13050);
    assert_int_equal(cbr_cuda_of_ptx(10, 0), 14000);
    assert_int_equal(cbr_cuda_of_driver_branch(440), 10020);
    assert_int_equal(cbr_cuda_of_driver_branch(620), 13050);
    assert_int_equal(cbr_cuda_of_driver_branch(700), 0);
}

static void put_cufft_as(const char *folder, const char *version)
{
    put_fixture(text("%s/libcufft.so.%s", folder, version), "cuda/11.8/libcufft.so.10.9.0");
    put_link(text("%s/libcufft.so.10", folder), text("libcufft.so.%s", version));
}

MACHINE_TEST(cufft_of_11_8_is_preferred_on_ada)
{
    put_toolkit("11.8");
    put_cufft_as("/old", "10.7.2.124");
    set_path("LD_LIBRARY_PATH", "/old");
    cubridge_options options = {sizeof options, .architectures = "86"};
    assert_ok(find(&options, "cufft"));
    assert_selected("cufft", "/old/");
    options.architectures = "89";
    assert_ok(find(&options, "cufft"));
    assert_selected("cufft", "cuda-11.8");
}

MACHINE_TEST(cufft_of_cuda_10_does_not_pass_for_11)
{
    put_toolkit("11.8");
    put_cufft_as("/old", "10.1.2.89");
    set_path("LD_LIBRARY_PATH", "/old");
    assert_ok(find(NULL, "cufft"));
    assert_selected("cufft", "cuda-11.8");
    assert_contains(candidate_in("cufft", "/old/")->reason, "CUDA 10, not 11");
}

MACHINE_TEST(a_driver_and_a_gpu_from_after_the_tables)
{
    put_toolkit("12.4");
    put_toolkit("13.0");
    put_driver("700.10.01", "api=14000\ngpus=130");
    cubridge_options options = {sizeof options, .architectures = "130"};
    assert_ok(load(&options, "cuda cublas"));
    assert_selected("cublas", "cuda-13.0");
    assert_string_equal(cubridge_report_text(report, CUBRIDGE_WARNING), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_of_versions),
        cmocka_unit_test(a_version_that_is_partly_known_is_given_the_benefit),
        cmocka_unit_test(releases_of_ptx_and_of_drivers),
        cmocka_unit_test(cufft_of_11_8_is_preferred_on_ada),
        cmocka_unit_test(cufft_of_cuda_10_does_not_pass_for_11),
        cmocka_unit_test(a_driver_and_a_gpu_from_after_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
