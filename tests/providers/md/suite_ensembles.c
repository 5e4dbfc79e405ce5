/* Averages over long runs. The seeds are fixed, and the limits are several standard errors. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

typedef struct averages {
    double temperature, volume;
} averages;

static averages average(const cubridge_md *md, int samples, int steps_apart)
{
    averages mean = {0};
    double degrees = (double)facts_of(md).degrees_of_freedom;
    for (int i = 0; i < samples; i++) {
        cubridge_md_state state = {sizeof state};
        double kinetic = 0;
        assert_ok(cubridge_md_step(md, steps_apart, report));
        assert_ok(cubridge_md_measure(md, NULL, &kinetic, report));
        assert_ok(cubridge_md_get_state(md, &state, report));
        mean.temperature += 2 * kinetic / degrees / CUBRIDGE_MD_BOLTZMANN / samples;
        mean.volume += state.box[0][0] * state.box[1][1] * state.box[2][2] / samples;
    }
    return mean;
}

TEST(an_ideal_gas_of_molecules_obeys_its_law)
{
    enum { MOLECULES = 20 };
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, 4, 1);
    subject->system.nonbonded = NULL;
    subject->lists[CUBRIDGE_MD_BOND].periodic = true;
    for (int i = 0; i < MOLECULES; i++) {
        int32_t first = add_atom(subject, random_vector(subject, 2), 14, 0, 0, 0);
        constrain(subject, first,
                  add_atom(subject, vec3_add(subject->positions[first], vec3_of(0.11, 0, 0)), 16, 0,
                           0, 0));
    }
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = 10;
    dynamics.friction = 50;
    dynamics.barostat_interval = 1;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    average(&md, 1, 1000);
    averages mean = average(&md, 1000, 8);

    double pressure = 10 * 0.0602214076;
    double volume = (MOLECULES + 1) * CUBRIDGE_MD_BOLTZMANN * 300 / pressure;
    assert_near(mean.volume, volume, 0.03 * volume);
    assert_near(mean.temperature, 300, 6);
    cubridge_md_destroy(&md);
    free(subject);
}

TEST(water_has_its_temperature_and_density)
{
    sample *subject = sample_of_water(5, 1);
    subject->nonbonded.cutoff = 0.7;
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.time_step = 0.004;
    dynamics.barostat_interval = 5;
    dynamics.friction = 10;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    minimise(&md, 20);
    average(&md, 1, 700);
    averages mean = average(&md, 200, 10);
    assert_near(mean.temperature, 300, 8);
    assert_near(125 * 18.015 / 602.214 / mean.volume, 0.985, 0.035); /* TIP3P's, in g/mL */
    cubridge_md_destroy(&md);
    free(subject);
}

int run_ensemble_tests(void)
{
    const struct CMUnitTest ensembles[] = {
        cmocka_unit_test(an_ideal_gas_of_molecules_obeys_its_law),
        cmocka_unit_test(water_has_its_temperature_and_density),
    };
    return cmocka_run_group_tests(ensembles, NULL, NULL);
}
