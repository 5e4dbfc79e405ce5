/* What cumd speed reports, other than how fast this machine is. */
#include "tests/tools/cumd/run/runs.h"

#include <math.h>

#define SPEED(...) RUN("CUBRIDGE_THREADS=1", "bin/cumd", "speed", __VA_ARGS__)

TEST(copies_of_a_system_have_its_energy_each)
{
    write_molecules(PLAIN);
    const char *json = succeeds(SPEED(MOLECULES, "--integrator=verlet", "--steps=4", "--blocks=3",
                                      "--tile=1,1,1", "--tile=1,3,2", "--json"))
                           .out;
    assert_near(json_number(json, "atoms", 1), 6 * MOLECULE_ATOMS, 0);
    assert_near(json_number(json, "steps", 1), 12, 0);
    double one = json_number(json, "potential_energy", 0);
    assert_true(fabs(one) > 0.01);
    assert_near(json_number(json, "potential_energy", 1) / 6, one, 1e-4);
    assert_near(json_number(json, "ns_per_day", 0) * json_number(json, "us_per_step", 0), 172800,
                5);
    assert_contains(json, "system_sha256");
}

TEST(water_needs_no_files_and_gets_a_table)
{
    const char *table = succeeds(SPEED("--water=1", "--seconds=0.01")).out;
    assert_contains(table, "ns/day");
    assert_contains(table, "|      192 | no    |");
}

TEST(a_row_that_fails_does_not_stop_the_next)
{
    write_molecules(PLAIN);
    outcome ran = SPEED(MOLECULES, "--steps=1", "--tile=1000,1000,1000", "--tile=2,1,1");
    assert_fails(ran, 1, "more than the limit");
    assert_contains(ran.out, "|        8 | no    |");
}

TEST(what_cannot_be_timed_is_refused)
{
    write_molecules(IN_VACUUM);
    assert_fails(SPEED(MOLECULES, "--tile=2,2,2"), 1, "needs a periodic System");
    assert_fails(SPEED(MOLECULES, "--tile=2,2"), 2, "three whole numbers");
    assert_fails(SPEED(MOLECULES, "--seconds=0"), 2, "--seconds takes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(copies_of_a_system_have_its_energy_each),
        IN_FOLDER(water_needs_no_files_and_gets_a_table),
        IN_FOLDER(a_row_that_fails_does_not_stop_the_next),
        IN_FOLDER(what_cannot_be_timed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
