/* The real stand-ins, in front of a make-believe newer library. */
#include "loader/base/arena.h"
#include "loader/base/files.h"
#include "tests/loader/forward/changed_library.h"
#include "tests/loader/forward/racing.h"
#include "tests/support/machine.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static void *open_stand_in(const char *newer, const char *stand_in)
{
    assert_non_null(dlopen(built(text("tests/fixtures/newer/%s", newer)), RTLD_NOW));
    void *library = dlopen(built(text("lib/cubridge/shim/%s", stand_in)), RTLD_NOW);
    if (!library)
        fail_msg("%s", dlerror());
    return library;
}

static void *open_cublas(void)
{
    return open_stand_in("libcublas.so.13", "11-on-13/libcublas.so.11");
}

#define OWN(library, function) ((__typeof__(function) *)dlsym(library, #function))

MACHINE_TEST(every_argument_survives_the_first_call_on_any_thread)
{
    __typeof__(cublasDdot) *forwarded = dlvsym(open_cublas(), "cublasDdot", "libcublas.so.11");
    assert_non_null(forwarded);
    assert_all_threads_get(RIGHT_SUM, forwarded);
    assert_true(forwarded(MANY_ARGUMENTS) == RIGHT_SUM);
}

/* Decodes the instructions before a function's one jump, and returns where that leads. */
static void *destination_of(const void *function)
{
    uint32_t code[4];
    memcpy(code, function, sizeof code);
#ifdef __x86_64__
    const char *bytes = function;
    int32_t distance = 0;
    memcpy(&distance, bytes + 3, sizeof distance);
    assert_memory_equal(bytes, "\x4c\x8d\x1d", 3);     /* lea distance(%rip), %r11 */
    assert_memory_equal(bytes + 7, "\x41\xff\x23", 3); /* jmp *(%r11) */
    return *(void *const *)(bytes + 7 + distance);
#else
    assert_int_equal(code[2], 0xf9400211); /* ldr x17, [x16] */
    assert_int_equal(code[3], 0xd61f0220); /* br x17 */
    size_t pages = (code[0] >> 5 & 0x7ffff) << 2 | (code[0] >> 29 & 3);
    const char *page = (const char *)function - (uintptr_t)function % 4096 + 4096 * pages;
    return *(void *const *)(page + (code[1] >> 10 & 0xfff));
#endif
}

MACHINE_TEST(a_later_call_is_one_indirect_jump)
{
    void *library = open_cublas();
    void *real = dlsym(dlopen("libcublas.so.13", RTLD_NOW | RTLD_NOLOAD), "cublasDdot");
    assert_ptr_not_equal(destination_of(dlsym(library, "cublasDdot")), real);
    OWN(library, cublasDdot)(MANY_ARGUMENTS);
    assert_ptr_equal(destination_of(dlsym(library, "cublasDdot")), real);
}

MACHINE_TEST(what_cannot_be_served_says_so_once)
{
    void *library = open_cublas();
    int (*refused)(void) = dlsym(library, "cublasSetBackdoor");
    int (*absent)(void) = dlsym(library, "cublasSgemm_v2");
    float (*absent_number)(float) = dlsym(library, "cublasSasum");
    const char *(*absent_text)(void) = dlsym(library, "cublasGetStatusString");
    put_text("/said", "");
    int terminal = dup(STDERR_FILENO);
    dup2(open(at("/said"), O_WRONLY), STDERR_FILENO);
    int sum = refused() + refused() + absent() + absent();
    float number = absent_number(3);
    const char *words = absent_text();
    dup2(terminal, STDERR_FILENO);

    assert_int_equal(sum, 4 * 15);
    assert_true(number == 0);
    assert_string_equal(words, "not supported");
    cbr_arena arena = {0};
    const char *said = cbr_read_file(&arena, at("/said"), 4096, NULL);
    assert_contains(said, "cubridge: cublasSetBackdoor of libcublas.so.11 is not supported on "
                          "libcublas.so.13\ncubridge: cublasSgemm_v2 of");
    assert_null(strstr(strstr(said, "cublasSgemm_v2") + 1, "cublasSgemm_v2"));
    cbr_arena_free(&arena);
}

MACHINE_TEST(version_calls_give_the_old_release)
{
    int number = 0;
    assert_int_equal(OWN(open_cublas(), cublasGetProperty)(0, &number), 0);
    assert_int_equal(number, 11);
    assert_int_equal(OWN(open_cublas(), cublasGetProperty)(3, &number), 7);

    void *library = open_stand_in("libcublasLt.so.13", "12-on-13/libcublasLt.so.12");
    assert_int_equal(((size_t(*)(void))dlsym(library, "cublasLtGetVersion"))(), 120902);
    library = open_stand_in("libcudnn.so.9", "cudnn-8-on-9/libcudnn.so.8");
    assert_int_equal(((size_t(*)(void))dlsym(library, "cudnnGetVersion"))(), 8906);
}

MACHINE_TEST(only_the_dropped_preferences_that_change_no_result_are_accepted)
{
    void *library = open_stand_in("libcublasLt.so.13", "11-on-13/libcublasLt.so.11");
    for (int attribute = 1; attribute < 15; attribute++)
        assert_int_equal(
            OWN(library, cublasLtMatmulPreferenceSetAttribute)(NULL, attribute, NULL, 0),
            attribute == 1 || attribute == 10 || attribute == 11 || attribute == 13 ? 0 : 7);
}

MACHINE_TEST(cusparse_11_keeps_its_version_and_its_second_transposition)
{
    int number = 0;
    void *library = open_stand_in("libcusparse.so.12", "11-on-13/libcusparse.so.11");
    int (*get_version)(void *, int *) = dlvsym(library, "cusparseGetVersion", "libcusparse.so.11");
    assert_true(get_version(NULL, &number) == 0 && number == 11705);
    assert_int_equal(TRANSPOSE(OWN(library, cusparseCsr2cscEx2), 2), 1);
    assert_int_equal(TRANSPOSE(OWN(library, cusparseCsr2cscEx2_bufferSize), 2), 1);
    assert_int_equal(OWN(library, cusparseCreateCsr)(), REACHED_PLAIN_NAME);
    assert_int_equal(((int (*)(void))dlsym(library, "cusparseScsrsv2_solve"))(), 10);
}

MACHINE_TEST(cusolver_has_one_soname_for_two_releases)
{
    int minor = 0;
    void *older = open_stand_in("libcusolver.so.12", "11-on-13/libcusolver.so.11");
    void *newer = open_stand_in("libcusolver.so.12", "12-on-13/libcusolver.so.11");
    assert_true(OWN(older, cusolverGetProperty)(1, &minor) == 0 && minor == 4);
    assert_true(OWN(newer, cusolverGetProperty)(1, &minor) == 0 && minor == 7);
    assert_int_equal(((int (*)(void))dlsym(newer, "cusolverDnPotrf"))(), 9);
}

MACHINE_TEST(cufft_12s_callbacks_go_to_their_newer_name)
{
    void *library = open_stand_in("libcufft.so.12", "12-on-13/libcufft.so.11");
    assert_int_equal(OWN(library, __cufftXtSetJITCallback_12_7)(), REACHED_PLAIN_NAME);
}

MACHINE_TEST(cudnn_gives_its_old_statuses)
{
    static const int pairs[][2] = {{0, 0},    {1001, 1}, {2002, 3}, {2001, 5}, {3010, 9},
                                   {3007, 6}, {4004, 2}, {4001, 4}, {5003, 8}, {1004, 4}};
    void *library = open_stand_in("libcudnn.so.9", "cudnn-8-on-9/libcudnn.so.8");
    for (size_t i = 0; i < CBR_COUNT(pairs); i++) {
        assert_int_equal(OWN(library, cudnnDestroy)(&pairs[i][0]), pairs[i][1]);
        assert_int_equal(OWN(library, cudnnSetActivationDescriptor)(&pairs[i][0], 1, 2, 0.25),
                         pairs[i][1]);
    }
    const char *(*name_of)(int) = dlsym(library, "cudnnGetErrorString");
    assert_string_equal(name_of(9), "CUDNN_STATUS_NOT_SUPPORTED");
    assert_int_equal(((int (*)(void))dlsym(library, "cudnnRNNForwardInference"))(), 9);

    performance results[3];
    int count = 0;
    assert_int_equal(OWN(library, cudnnFindConvolutionForwardAlgorithmEx)(
                         &(int){0}, 2, 3, 4, 5, 6, 7, 8, 3, &count, results, &count, 77),
                     0);
    assert_true(results[0].status == 0 && results[1].status == 9 && results[1].memory == 77);
    assert_int_equal(results[2].status, 3001); /* past the count, so not touched */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_argument_survives_the_first_call_on_any_thread),
        cmocka_unit_test(a_later_call_is_one_indirect_jump),
        cmocka_unit_test(what_cannot_be_served_says_so_once),
        cmocka_unit_test(version_calls_give_the_old_release),
        cmocka_unit_test(only_the_dropped_preferences_that_change_no_result_are_accepted),
        cmocka_unit_test(cusparse_11_keeps_its_version_and_its_second_transposition),
        cmocka_unit_test(cusolver_has_one_soname_for_two_releases),
        cmocka_unit_test(cufft_12s_callbacks_go_to_their_newer_name),
        cmocka_unit_test(cudnn_gives_its_old_statuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
