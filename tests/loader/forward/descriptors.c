/* cuBLASLt's descriptors have other sizes in each major's header. This program has one major's
 * on its stack, and gives them to another's real library, which must stay within them. */
#include "tests/support/check.h"

#include <cubridge/link.h>

#include <cublasLt.h>
#include <stdio.h>
#include <stdlib.h>

/* Only CUDA 11's header has a preference 13, and its library assumes the room for that. */
enum { GUARD = 0xA5, ATTRIBUTES = 80, PREFERENCES = CUBLAS_VER_MAJOR == 11 ? ATTRIBUTES : 13 };

#define GUARDED(type)             \
    struct {                      \
        type descriptor;          \
        unsigned char guard[512]; \
    } held;                       \
    memset(&held, GUARD, sizeof held)

/* Sets each attribute that the library knows, at whichever size it takes, and reads it back. */
#define assert_holds_every_attribute(count, set, get)                                         \
    do {                                                                                      \
        int taken = 0;                                                                        \
        for (unsigned i = 0; i < 4 * (count); i++) {                                          \
            uint64_t value = 1, read = 0;                                                     \
            size_t size = (size_t)1 << i % 4, written = 0;                                    \
            if (set(&held.descriptor, i / 4, &value, size) == CUBLAS_STATUS_SUCCESS &&        \
                get(&held.descriptor, i / 4, &read, size, &written) == CUBLAS_STATUS_SUCCESS) \
                taken += read == value;                                                       \
        }                                                                                     \
        assert_true(taken >= 4);                                                              \
        for (size_t i = 0; i < sizeof held.guard; i++)                                        \
            assert_int_equal(held.guard[i], GUARD);                                           \
    } while (0)

TEST(the_library_is_of_the_major_that_was_asked_for)
{
    assert_null(cubridge_link_error("cublasLt"));
    char major[24];
    snprintf(major, sizeof major, "%zu", cublasLtGetVersion() / 10000);
    assert_string_equal(major, getenv("CUBRIDGE_CUDA"));
}

TEST(an_operation)
{
    GUARDED(cublasLtMatmulDescOpaque_t);
    assert_int_equal(cublasLtMatmulDescInit(&held.descriptor, CUBLAS_COMPUTE_32F, CUDA_R_32F), 0);
    assert_holds_every_attribute(ATTRIBUTES, cublasLtMatmulDescSetAttribute,
                                 cublasLtMatmulDescGetAttribute);
}

TEST(a_preference)
{
    GUARDED(cublasLtMatmulPreferenceOpaque_t);
    assert_int_equal(cublasLtMatmulPreferenceInit(&held.descriptor), 0);
    assert_holds_every_attribute(PREFERENCES, cublasLtMatmulPreferenceSetAttribute,
                                 cublasLtMatmulPreferenceGetAttribute);
}

TEST(a_layout)
{
    GUARDED(cublasLtMatrixLayoutOpaque_t);
    assert_int_equal(cublasLtMatrixLayoutInit(&held.descriptor, CUDA_R_32F, 4, 4, 4), 0);
    assert_holds_every_attribute(ATTRIBUTES, cublasLtMatrixLayoutSetAttribute,
                                 cublasLtMatrixLayoutGetAttribute);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_is_of_the_major_that_was_asked_for),
        cmocka_unit_test(an_operation),
        cmocka_unit_test(a_preference),
        cmocka_unit_test(a_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
