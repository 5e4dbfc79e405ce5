/* cumd assemble on good input: its options, nall, its provider, and its output files. */
#include "tests/tools/cumd/sample.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ASSEMBLE(...) CUMD("assemble", "case", "--out", "out", __VA_ARGS__)

static sample saved_sample(void)
{
    sample inputs = make_sample(FRAMES, 4);
    save_sample(inputs);
    return inputs;
}

static void save_forces_of(size_t nall)
{
    save_array("case/force.npy", zeros(3, (size_t[]){FRAMES, nall, 3}), "<f8", (encoding){0});
}

TEST(computes_both_variants_in_both_precisions)
{
    for (size_t width = 1; width <= 4; width += 3) {
        sample inputs = make_sample(FRAMES, width);
        save_sample(inputs);
        succeeds(ASSEMBLE("--precision", "f32"));
        assert_results(inputs, LISTED_ATOMS, 4, false);
        succeeds(ASSEMBLE("--precision=f64"));
        assert_results(inputs, LISTED_ATOMS, 8, false);
    }
}

TEST(skips_empty_slots_on_request)
{
    sample inputs = saved_sample();
    succeeds(ASSEMBLE("--skip-empty"));
    assert_results(inputs, LISTED_ATOMS, 4, true);
}

TEST(leaves_out_the_atom_virial_on_request)
{
    sample inputs = saved_sample();
    succeeds(ASSEMBLE("--no-atom-virial"));
    assert_int_equal(cbr_list_folder(&arena, "out", "*", NULL).count, 2);
    assert_false(cbr_exists("out/atom_virial.npy"));

    succeeds(ASSEMBLE(NULL));
    assert_contains(succeeds(ASSEMBLE("--no-atom-virial")).err, "left from an earlier run");
    assert_results(inputs, LISTED_ATOMS, 4, false);
}

TEST(takes_nall_from_the_option_then_the_forces_then_the_list)
{
    sample inputs = saved_sample();
    assert_contains(succeeds(ASSEMBLE(NULL)).err, "nall 5 (the least that the list allows)");

    save_forces_of(8);
    assert_contains(succeeds(ASSEMBLE(NULL)).err, "nall 8 (from the shape of force.npy)");
    assert_results(inputs, 8, 4, false);

    assert_contains(succeeds(ASSEMBLE("--nall", "11")).err, "nall 11 (from --nall)");
    assert_results(inputs, 11, 4, false);

    save_forces_of(NLOC - 1);
    assert_contains(succeeds(ASSEMBLE(NULL)).err, "not taking nall from case/force.npy");
    assert_results(inputs, LISTED_ATOMS, 4, false);
}

TEST(refuses_an_nall_that_is_too_small_or_absurd)
{
    sample inputs = saved_sample();
    assert_fails(ASSEMBLE("--nall", "2"), 1, "less than the 3 atoms");
    assert_fails(ASSEMBLE("--nall", "4"), 1, "index-out-of-range");
    inputs.nlist.values[9] = 2e9;
    save_sample(inputs);
    assert_fails(ASSEMBLE(NULL), 1, "case/nlist.npy: index 2000000000 is out of range");
    assert_false(cbr_exists("out"));
}

TEST(a_fault_in_the_data_keeps_the_earlier_results)
{
    sample good = saved_sample(), bad = make_sample(FRAMES, 4);
    succeeds(ASSEMBLE(NULL));
    bad.net_deriv.values[0] = NAN;
    save_sample(bad);
    assert_fails(ASSEMBLE(NULL), 1, "not-finite");
    assert_results(good, LISTED_ATOMS, 4, false);
}

TEST(a_failed_write_leaves_nothing)
{
    /* The limit is 8 KiB, so only the last of the three files does not fit. */
    const char *script = "ulimit -f 16 && exec \"$0\" assemble --water 1 --out out";
    assert_fails(RUN("/bin/sh", "-c", script, built("bin/cumd")), 1, "cannot write out/");
    assert_int_equal(rmdir("out"), 0);
}

TEST(never_overwrites_the_case)
{
    saved_sample();
    save_forces_of(8);
    assert_fails(CUMD("assemble", "case", "--out", "./case/"), 1, "overwrite case/force.npy");

    assert_int_equal(mkdir("out", 0700), 0);
    assert_int_equal(rename("case/rij.npy", "out/virial.npy"), 0);
    assert_int_equal(symlink("../out/virial.npy", "case/rij.npy"), 0);
    assert_fails(ASSEMBLE(NULL), 1, "overwrite case/rij.npy");
}

TEST(makes_the_output_folder_or_says_what_is_in_the_way)
{
    saved_sample();
    succeeds(CUMD("assemble", "case", "--out", "a b/c/"));
    assert_true(cbr_exists("a b/c/force.npy"));
    assert_fails(CUMD("assemble", "case", "--out", "case/rij.npy"), 1, "is not a folder");
    assert_int_equal(mkdir("out", 0700), 0);
    assert_int_equal(mkfifo("out/virial.npy", 0600), 0);
    assert_fails(ASSEMBLE(NULL), 1, "out/virial.npy: it is in the way");
    assert_false(cbr_exists("out/force.npy"));
}

TEST(says_why_it_runs_on_the_cpu)
{
    saved_sample();
    outcome asked = succeeds(ASSEMBLE("--provider", "cpu"));
    assert_contains(asked.err, "running on provider cpu");
    assert_contains(asked.err, "as --provider asks");
    assert_null(strstr(asked.err, "warning"));

    outcome fell_back = succeeds(ASSEMBLE(NULL));
    assert_contains(fell_back.err, "running on provider cpu");
    assert_contains(fell_back.err, "because CUDA cannot be used");
    assert_contains(fell_back.err, "warning[driver-missing]");
}

TEST(asking_for_cuda_never_falls_back)
{
    saved_sample();
    assert_fails(ASSEMBLE("--provider", "cuda"), 1, "error[driver-missing]");
    assert_fails(ASSEMBLE("--device", "0"), 1, "error[driver-missing]");
    assert_false(cbr_exists("out"));
}

/* The fake driver finds no GPU, and the error then quotes the variable that it was started with. */
TEST(exposes_a_mig_instance_unless_the_user_has_chosen)
{
    size_t size = 0;
    const char *fake_driver = read_file(built("tests/fixtures/cuda/libcuda.so.1"), &size);
    write_file("libcuda.so.1", fake_driver, size);
    write_file("libcuda.so.1.fake", "init=100", strlen("init=100"));
    const char *driver =
        cbr_format(&arena, "CUBRIDGE_DRIVER=%s", cbr_real_path(&arena, "libcuda.so.1"));
    const char *modules =
        cbr_format(&arena, "CUBRIDGE_PROVIDER_PATH=%s", built("tests/fixtures/providers"));
    const char *mig = "MIG-01234567-89ab-cdef-0123-456789abcdef";

    assert_fails(RUN(driver, modules, "bin/cumd", "bench", "--device", mig), 1,
                 "CUDA_VISIBLE_DEVICES=MIG-01234567");
    assert_fails(
        RUN(driver, modules, "CUDA_VISIBLE_DEVICES=7", "bin/cumd", "bench", "--device", mig), 1,
        "CUDA_VISIBLE_DEVICES=7");
}

TEST(water_has_the_same_bits_at_any_thread_count)
{
    succeeds(RUN("OMP_NUM_THREADS=1", "bin/cumd", "assemble", "--water", "2", "--out", "one"));
    outcome three = RUN("OMP_NUM_THREADS=3", "bin/cumd", "assemble", "--water=2", "--out=three");
    assert_contains(succeeds(three).err, "3 threads");
    assert_contains(three.out, "wrote three/force.npy (1, 1536, 3)");
    size_t size = 0;
    const char *expected = read_file("one/atom_virial.npy", &size);
    assert_memory_equal(read_file("three/atom_virial.npy", NULL), expected, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(computes_both_variants_in_both_precisions),
        IN_FOLDER(skips_empty_slots_on_request),
        IN_FOLDER(leaves_out_the_atom_virial_on_request),
        IN_FOLDER(takes_nall_from_the_option_then_the_forces_then_the_list),
        IN_FOLDER(refuses_an_nall_that_is_too_small_or_absurd),
        IN_FOLDER(a_fault_in_the_data_keeps_the_earlier_results),
        IN_FOLDER(a_failed_write_leaves_nothing),
        IN_FOLDER(never_overwrites_the_case),
        IN_FOLDER(makes_the_output_folder_or_says_what_is_in_the_way),
        IN_FOLDER(says_why_it_runs_on_the_cpu),
        IN_FOLDER(asking_for_cuda_never_falls_back),
        IN_FOLDER(exposes_a_mig_instance_unless_the_user_has_chosen),
        IN_FOLDER(water_has_the_same_bits_at_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
