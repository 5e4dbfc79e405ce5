/* The reader of GPU code, on what the installed nvcc writes. */
#include "tests/support/machine.h"

#include "probes/binary/binary.h"
#include "probes/binary/gpu_code.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_nvcc_embeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
