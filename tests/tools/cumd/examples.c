/* The programs in examples/, and the discovery benchmark. */
#include "tests/tools/cumd/harness.h"

#include <math.h>
#include <stdlib.h>

static const char *with_cublaslt(void)
{
    return cbr_format(&arena, "LD_LIBRARY_PATH=%s", built("tests/fixtures/tiny_cublaslt"));
}

/* The springs of the 3-4-5 triangle push with 1, rest, and pull with 1. */
TEST(forces_obeys_hookes_law)
{
    outcome ran = succeeds(RUN("examples/forces"));
    assert_string_equal(ran.out, "forces from provider cpu:\n"
                                 " -1.00   0.00   0.00\n"
                                 "  0.40   0.80   0.00\n"
                                 "  0.60  -0.80   0.00\n");
    assert_contains(ran.err, "warning[driver-missing]");
}

TEST(forces_explains_a_failure)
{
    assert_fails(RUN("CUBRIDGE_PROVIDER=cuda", "examples/forces"), 1, "error[driver-missing]");
}

TEST(dynamics_conserves_energy)
{
    const char *line = succeeds(RUN("examples/dynamics")).out;
    double totals[3];
    for (int i = 0; i < 3; i++) {
        line = strstr(line, "total ");
        assert_non_null(line);
        totals[i] = strtod(line += strlen("total "), NULL);
        assert_true(totals[i] < -50 && fabs(totals[i] - totals[0]) < 0.02);
    }
}

TEST(cublas_version_calls_the_library_that_is_there)
{
    outcome ran = succeeds(RUN(with_cublaslt(), "examples/cublas_version"));
    assert_contains(ran.out, "cuBLASLt 120405");
    assert_contains(ran.out, "found by LD_LIBRARY_PATH");
    assert_fails(RUN("examples/cublas_version"), 1, "error[library-missing]");
}

TEST(discovery_is_timed_and_maps_nothing)
{
    outcome ran = RUN(with_cublaslt(), "bin/bench_discovery", "find", "cublasLt", "--repeats=3");
    assert_contains(succeeds(ran).out, "median of 3 calls");
    assert_contains(ran.out, "libraries mapped by the look-ups: 0");
    assert_fails(RUN("bin/bench_discovery"), 1, "error[library-missing]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(forces_obeys_hookes_law),
        IN_FOLDER(forces_explains_a_failure),
        IN_FOLDER(dynamics_conserves_energy),
        IN_FOLDER(cublas_version_calls_the_library_that_is_there),
        IN_FOLDER(discovery_is_timed_and_maps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
