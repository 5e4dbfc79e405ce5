/* The commands of tools/quickstart, on this build in place of the one that it would make. */
#include "tests/tools/cumd/run/runs.h"

#include <sys/stat.h>

static void make_checkout(void)
{
    static const char setup[] = "require_build_tools() { :; }\n"
                                "build() { mkdir -p build && ln -s \"$BUILT\" build/default; }\n"
                                "say() { echo \"$@\"; }\n";
    span script = contents_of(built("tests/fixtures"), "quickstart");
    assert_int_equal(mkdir("tools", 0700), 0);
    assert_int_equal(mkdir("tools/dev", 0700), 0);
    write_file("tools/quickstart", script.bytes, script.size);
    write_file("tools/dev/setup.sh", setup, strlen(setup));
}

TEST(it_ends_with_forces_and_a_trajectory_of_liquid_water)
{
    make_checkout();
    outcome ran = RUN("PATH=/usr/bin:/bin", "CUBRIDGE_THREADS=1", "CUBRIDGE_PROVIDER=cpu",
                      cbr_format(&arena, "BUILT=%s", built("")), "/bin/bash", "tools/quickstart");
    assert_contains(succeeds(ran).out, "Done.");
    assert_true(cbr_exists("build/water/force.npy"));
    assert_int_equal(checkpoint_in("build/water-run").trajectory.records, 6);
    double temperatures[MAX_ROWS];
    assert_int_equal(log_column("build/water-run", "temperature", temperatures), 6);
    assert_near(temperatures[5], 300, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(it_ends_with_forces_and_a_trajectory_of_liquid_water),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
