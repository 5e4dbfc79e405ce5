/* The readers of GPU code and of static runtimes, on what the installed nvcc writes. */
#include "tests/support/machine.h"

#include "loader/base/text.h"
#include "probes/binary/binary.h"
#include "probes/binary/gpu_code.h"
#include "probes/binary/static_runtime.h"

TEST(what_nvcc_embeds)
{
    cbr_arena arena = {0};
    binaries files = {&arena};
    binary *file = binary_at(&files, built("tests/fixtures/kernel.so"));
    if (file->status == CUBRIDGE_LIBRARY_MISSING)
        skip();
    const cbr_list *code = binary_gpu_code(file);
    assert_contains(gpu_code_text(&arena, code), "sm_75, sm_86, PTX for sm_86 (CUDA 1");
    assert_int_equal(gpu_code_fit(code, 70, 0), GPU_NO_CODE);
    assert_int_equal(gpu_code_fit(code, 80, 0), GPU_NO_CODE);
    assert_int_equal(gpu_code_fit(code, 89, 11000), GPU_NATIVE);
    assert_int_equal(gpu_code_fit(code, 90, 11000), GPU_PTX_TOO_NEW);
    assert_int_equal(gpu_code_fit(code, 90, 99000), GPU_NEEDS_JIT);
    cbr_arena_free(&arena);
}

MACHINE_TEST(what_nvcc_links_without_a_kernel)
{
    cbr_arena arena = {0};
    binaries files = {&arena};
    int count = 0;
    for (;; count++) {
        const char *path = built(text("tests/fixtures/no_kernel_%d", count));
        binary *file = binary_at(&files, path);
        if (file->status == CUBRIDGE_LIBRARY_MISSING)
            break;
        assert_exits(0, "%s", cbr_shell_word(&arena, path));
        assert_string_equal(text("%d", binary_static_runtime(file) / 1000), output);
        assert_int_equal(binary_gpu_code(file)->count, 0);
    }
    cbr_arena_free(&arena);
    if (count == 0)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_nvcc_embeds),
        cmocka_unit_test(what_nvcc_links_without_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
