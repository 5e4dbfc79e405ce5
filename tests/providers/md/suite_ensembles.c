/* Averages over long runs. The seeds are fixed, and the limits are several standard errors. */
#include "tests/providers/md/suite.h"

#include <stdlib.h>

typedef struct averages {
    double temperature, volume, area;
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
        mean.area += state.box[0][0] * state.box[1][1] / samples;
    }
    return mean;
}

enum { MOLECULES = 20 };

#define BAR 0.0602214076
#define GAS_ENERGY ((MOLECULES + 1) * CUBRIDGE_MD_BOLTZMANN * 300)

/* Atoms with a cutoff, but no forces, make each trial heed the pair list. */
static averages average_of_gas(cubridge_md_dynamics dynamics, bool has_list)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, 4, 1);
    subject->system.nonbonded = has_list ? subject->system.nonbonded : NULL;
    subject->lists[CUBRIDGE_MD_BOND].periodic = true;
    for (int i = 0; i < MOLECULES; i++) {
        int32_t first = add_atom(subject, random_vector(subject, 2), 14, 0, 0, 0);
        constrain(subject, first,
                  add_atom(subject, vec3_add(subject->positions[first], vec3_of(0.11, 0, 0)), 16, 0,
                           0, 0));
    }
    cubridge_md md = start(subject);
    dynamics.friction = 50;
    dynamics.barostat_interval = 1;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    average(&md, 1, 1000);
    averages mean = average(&md, 1000, 16);
    cubridge_md_destroy(&md);
    free(subject);
    return mean;
}

TEST(an_ideal_gas_of_molecules_obeys_its_law)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.pressure = 10;
    averages mean = average_of_gas(dynamics, false);
    assert_near(mean.volume * 10 * BAR / GAS_ENERGY, 1, 0.03);
    assert_near(mean.temperature, 300, 6);

    dynamics.barostat = CUBRIDGE_MD_ANISOTROPIC;
    dynamics.barostat_modes = CUBRIDGE_MD_FIXED_X | CUBRIDGE_MD_FIXED_Z;
    dynamics.axis_pressures[1] = 4;
    dynamics.barostat_temperature = 600;
    mean = average_of_gas(dynamics, true);
    assert_near(mean.volume * 4 * BAR / GAS_ENERGY, 2, 0.06);
    assert_near(mean.area, mean.volume / 4, 1e-9);
}

/* At a fixed height h, the gas is pressed by P h - tension. */
TEST(a_surface_tension_widens_the_area)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.barostat = CUBRIDGE_MD_MEMBRANE;
    dynamics.barostat_modes = CUBRIDGE_MD_FIXED_Z;
    dynamics.pressure = 10;
    dynamics.surface_tension = 15;
    assert_near(average_of_gas(dynamics, true).area * (10 * 4 - 15) * BAR / GAS_ENERGY, 1, 0.03);
}

TEST(collisions_hold_the_temperature)
{
    sample *subject = sample_of_water(5, 1);
    cubridge_md md = start(subject);
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.integrator = CUBRIDGE_MD_VERLET;
    dynamics.temperature = 350;
    dynamics.collision_frequency = 30;
    assert_ok(cubridge_md_set_dynamics(&md, &dynamics, report));
    minimise(&md, 20);
    average(&md, 1, 500);
    assert_near(average(&md, 100, 10).temperature, 350, 12);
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
        cmocka_unit_test(a_surface_tension_widens_the_area),
        cmocka_unit_test(collisions_hold_the_temperature),
        cmocka_unit_test(water_has_its_temperature_and_density),
    };
    return cmocka_run_group_tests(ensembles, NULL, NULL);
}
