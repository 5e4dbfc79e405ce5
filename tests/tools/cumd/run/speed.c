/* What cumd speed reports, other than how fast this machine is. */
#include "tests/tools/cumd/run/runs.h"

#include "loader/base/text.h"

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

static double energy_of_copies(const char *tile)
{
    outcome ran =
        SPEED(MOLECULES, "--integrator=verlet", "--steps=2", "--blocks=1", "--json", tile);
    return json_number(succeeds(ran).out, "potential_energy", 0);
}

/* Returns the energy of one copy, which must differ from `without`. */
static double assert_copies_multiply(double without)
{
    double one = energy_of_copies("--tile=1,1,1");
    assert_true(fabs(one - without) > 0.05);
    assert_near(energy_of_copies("--tile=2,3,2") / 12, one, 1e-3);
    return one;
}

TEST(copies_have_their_own_custom_terms)
{
    static const char *const forces[] = {
        "type='CustomBondForce' energy='k*r^4'><PerBondParameters><Parameter name='k'/>"
        "</PerBondParameters><Bonds><Bond p1='0' p2='1' param1='900'/>"
        "<Bond p1='2' p2='3' param1='2000'/></Bonds>",

        "type='CustomExternalForce' energy='x*y+(z-z0)^2;'><PerParticleParameters>"
        "<Parameter name='z0'/></PerParticleParameters><Particles>"
        "<Particle index='3' param1='2'/><Particle index='1' param1='0'/></Particles>",

        "type='CustomCompoundBondForce' particles='2' energy='k*distance(p1,p2)+x1*z2'>"
        "<PerBondParameters><Parameter name='k'/></PerBondParameters>"
        "<Bonds><Bond p1='2' p2='3' param1='5'/></Bonds>",

        "type='CustomCentroidBondForce' groups='2' energy='distance(g1,g2)+y2^2'>"
        "<PerBondParameters/><Groups><Group><Particle p='0'/><Particle p='1'/></Group><Group>"
        "<Particle p='2' weight='1'/><Particle p='3' weight='3'/></Group></Groups>"
        "<Bonds><Bond g1='0' g2='1'/></Bonds>",

        "type='CustomNonbondedForce' cutoff='.9' method='2' energy='a1*a2*(.9-r)^2'>"
        "<PerParticleParameters><Parameter name='a'/></PerParticleParameters><Particles>"
        "<Particle param1='1'/><Particle param1='2'/><Particle param1='3'/><Particle param1='4'/>"
        "</Particles><Exclusions><Exclusion p1='0' p2='1'/></Exclusions><InteractionGroups>"
        "<InteractionGroup><Set1><Particle index='0'/></Set1><Set2><Particle index='1'/>"
        "<Particle index='3'/></Set2></InteractionGroup></InteractionGroups>",
    };
    write_molecules(PLAIN);
    double plain = energy_of_copies("--tile=1,1,1");
    for (size_t i = 0; i < CBR_COUNT(forces); i++) {
        write_molecules(PLAIN);
        edit_file("system.xml", "</Forces>",
                  cbr_format(&arena, "<Force version='1' %s</Force></Forces>", forces[i]));
        assert_copies_multiply(plain);
    }
}

TEST(copies_have_their_own_offsets)
{
    write_molecules(PLAIN);
    double energy = energy_of_copies("--tile=1,1,1");
    edit_file("state.xml", "<Positions>", "<Parameters s='.5'/><Positions>");
    edit_file("system.xml", "<GlobalParameters/><ParticleOffsets/>",
              "<GlobalParameters><Parameter default='0' name='s'/></GlobalParameters>"
              "<ParticleOffsets><Offset eps='1' parameter='s' particle='2' q='1' sig='.1'/>"
              "</ParticleOffsets>");
    energy = assert_copies_multiply(energy);
    edit_file("system.xml", "<ExceptionOffsets/>",
              "<ExceptionOffsets><Offset eps='0' exception='1' parameter='s' q='.01' sig='0'/>"
              "</ExceptionOffsets>");
    assert_copies_multiply(energy);
}

TEST(water_needs_no_files_and_gets_a_table)
{
    const char *table = succeeds(SPEED("--water=1", "--seconds=0.01")).out;
    assert_contains(table, "ns/day");
    assert_contains(table, "|      192 | no    |");
}

TEST(replicas_add_their_totals)
{
    const char *json = succeeds(SPEED("--water=1", "--steps=2", "--replicas=3", "--json")).out;
    assert_near(json_number(json, "replicas", 0), 3, 0);
    assert_near(json_number(json, "steps", 0), 10, 0);
    assert_near(json_number(json, "total_ns_per_day", 0) / json_number(json, "ns_per_day", 0), 3,
                1e-4);
    assert_near(json_number(json, "us_per_step", 0) / json_number(json, "us_per_replica_step", 0),
                3, 1e-4);
    assert_contains(succeeds(SPEED("--water=1", "--steps=1", "--replicas=2")).out,
                    "| replicas | us/replica-step | total ns/day |");
    assert_fails(SPEED("--water=1", "--replicas=0"), 2, "from 1 to 10000");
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
        IN_FOLDER(copies_have_their_own_custom_terms),
        IN_FOLDER(copies_have_their_own_offsets),
        IN_FOLDER(water_needs_no_files_and_gets_a_table),
        IN_FOLDER(replicas_add_their_totals),
        IN_FOLDER(a_row_that_fails_does_not_stop_the_next),
        IN_FOLDER(what_cannot_be_timed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
