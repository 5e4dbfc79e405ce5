/* A barostat's trials: what they weigh, what they scale, and that they repeat. */
#include "tests/providers/md/custom_sample.h"

#define BAR 0.0602214076 /* kJ/mol/nm^3 */

typedef struct mode {
    cubridge_md_barostat barostat;
    uint32_t modes;
    bool scales[3];
} mode;

static const mode modes[] = {
    {CUBRIDGE_MD_ISOTROPIC, 0, {true, true, true}},
    {CUBRIDGE_MD_ANISOTROPIC, CUBRIDGE_MD_FIXED_Y, {true, false, true}},
    {CUBRIDGE_MD_MEMBRANE, 0, {true, true, true}},
    {CUBRIDGE_MD_MEMBRANE, CUBRIDGE_MD_XY_APART | CUBRIDGE_MD_FIXED_Z, {true, true, false}},
    {CUBRIDGE_MD_MEMBRANE, CUBRIDGE_MD_FIXED_VOLUME, {true, true, true}},
};

static cubridge_md_dynamics dynamics_of(const mode *how, double pressure, int32_t interval)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    dynamics.barostat = how->barostat;
    dynamics.barostat_modes = how->modes;
    dynamics.barostat_interval = interval;
    dynamics.pressure = dynamics.axis_pressures[0] = dynamics.axis_pressures[2] = pressure;
    return dynamics;
}

static double volume_of(const cubridge_md_state *state)
{
    return state->box[0][0] * state->box[1][1] * state->box[2][2];
}

static double potential_at(const sample *subject, const snapshot *at)
{
    cubridge_md_dynamics dynamics = usual_dynamics();
    cubridge_md md = resume(&subject->system, at, &dynamics);
    double potential = evaluate(&md, NULL, NULL).potential;
    cubridge_md_destroy(&md);
    return potential;
}

/* Makes one trial from `from`, when the atoms all but stand still and it is all but absolute zero.
 */
static snapshot *after_cold_trial(const cubridge_md *md, const snapshot *from, double pressure)
{
    cubridge_md_dynamics dynamics = dynamics_of(&modes[0], pressure, 1);
    dynamics.time_step = 1e-9;
    dynamics.temperature = 1e-9;
    assert_ok(cubridge_md_set_state(md, &from->state, report));
    assert_ok(cubridge_md_set_dynamics(md, &dynamics, report));
    assert_ok(cubridge_md_step(md, 1, report));
    return take_snapshot(md);
}

/* A pressure far either way makes the trial win, and shows its change of energy. Then it must win
 * just on one side of the pressure that balances that change, and lose just on the other. */
static void check_balance(sample *subject, const snapshot *from)
{
    cubridge_md md = start(subject);
    snapshot *won = after_cold_trial(&md, from, 1e8);
    if (volume_of(&won->state) == volume_of(&from->state)) {
        free(won);
        won = after_cold_trial(&md, from, -1e8);
    }
    double work_per_bar = BAR * (volume_of(&won->state) - volume_of(&from->state));
    double change = potential_at(subject, won) - potential_at(subject, from);
    for (int sign = -1; sign <= 1; sign += 2) {
        snapshot *tried = after_cold_trial(&md, from, (sign * 0.005 - change) / work_per_bar);
        assert_true(volume_of(&tried->state) == volume_of(sign < 0 ? &won->state : &from->state));
        free(tried);
    }
    cubridge_md_destroy(&md);
    free(won);
    free(subject);
}

TEST(a_trial_weighs_the_whole_change_of_energy)
{
    sample *subject = sample_that_changes();
    cubridge_md_dynamics dynamics = usual_dynamics();
    snapshot *from = finish(resume(&subject->system, warm_state(), &dynamics), 5);
    check_balance(subject, from);

    subject = sample_of_everything();
    from->state.step++;
    from->state.parameters = NULL;
    subject->nonbonded.switch_distance = 0;
    subject->nonbonded.ewald_tolerance = 5e-4;
    check_balance(subject, from);

    subject = sample_of_everything();
    subject->nonbonded.flags = CUBRIDGE_MD_FAST_PME;
    subject->nonbonded.ewald_tolerance = 5e-4;
    check_balance(subject, from);

    /* Anchors that are nearly too old for a step are too old for this trial. */
    subject = sample_of_everything();
    subject->nonbonded.method = CUBRIDGE_MD_CUTOFF_PERIODIC;
    from->state.volume_step = 0.1;
    for (int32_t atom = 0; atom < subject->system.atom_count; atom++)
        from->anchors[atom] =
            vec3_add(from->positions[atom], vec3_of(atom % 2 ? 0.0749 : -0.0749, 0, 0));
    check_balance(subject, from);
    free(from);
}

TEST(each_mode_scales_its_own_axes_and_repeats)
{
    const cubridge_md_system *system = &warm_sample()->system;
    const cubridge_md_state *first = &warm_state()->state;
    for (const mode *how = modes + 1; how < modes + COUNT_OF(modes); how++) {
        cubridge_md_dynamics dynamics = dynamics_of(how, -9000, 2);
        dynamics.surface_tension = 50;
        dynamics.collision_frequency = 20;
        snapshot *whole =
            finish(resume(system, warm_state(), &dynamics), repeat_steps > 30 ? 60 : 30);
        const cubridge_md_state *last = &whole->state;
        dynamics.flags = CUBRIDGE_MD_NO_GRAPH;
        snapshot *part = finish(resume(system, warm_state(), &dynamics), 14);
        snapshot *rest = finish(resume(system, part, &dynamics), last->step - 14);
        assert_same_state(rest, whole);

        double scales[3];
        for (int axis = 0; axis < 3; axis++) {
            scales[axis] = last->box[axis][axis] / first->box[axis][axis];
            assert_int_equal(scales[axis] != 1, how->scales[axis]);
        }
        assert_near(last->box[2][1], first->box[2][1] * scales[1], 1e-12);
        if (how->barostat == CUBRIDGE_MD_MEMBRANE)
            assert_int_equal(scales[0] != scales[1], (how->modes & CUBRIDGE_MD_XY_APART) != 0);
        if (how->modes & CUBRIDGE_MD_FIXED_VOLUME)
            assert_near(volume_of(last), volume_of(first), 1e-12);
        free(whole);
        free(part);
        free(rest);
    }
}

static sample *gas(double edge, int32_t capacity)
{
    sample *subject = sample_begin(CUBRIDGE_MD_CUTOFF_PERIODIC, edge, 6);
    subject->system.neighbour_capacity = capacity;
    for (int i = 0; i < 100; i++)
        add_atom(subject, random_vector(subject, edge), 1000, i % 2 ? 0.01 : -0.01, 0, 0);
    return subject;
}

static snapshot *squeeze(double edge, int32_t capacity, double pressure, int steps_at_a_time,
                         int64_t *growths)
{
    sample *subject = gas(edge, capacity);
    snapshot *now = finish(start(subject), 0);
    cubridge_md_dynamics dynamics = dynamics_of(&modes[0], pressure, 1);
    now->state.volume_step = (pressure > 0 ? 0.1 : 0.25) * volume_of(&now->state);
    for (*growths = 0; now->state.step < 60;) {
        cubridge_md md = resume(&subject->system, now, &dynamics);
        *growths -= facts_of(&md).list_growths;
        assert_ok(cubridge_md_step(&md, steps_at_a_time, report));
        *growths += facts_of(&md).list_growths;
        free(now);
        now = finish(md, 0);
    }
    free(subject);
    return now;
}

TEST(a_list_that_overflows_or_a_grid_that_turns_coarse_changes_nothing)
{
    int64_t growths = 0;
    snapshot *roomy = squeeze(3.3, 1000, 500, 60, &growths);
    assert_int_equal(growths, 0);
    snapshot *cramped = squeeze(3.3, 1, 500, 60, &growths);
    assert_true(growths > 0);
    assert_same_state(cramped, roomy);

    snapshot *grown = squeeze(2.5, 0, -100, 60, &growths),
             *restarted = squeeze(2.5, 0, -100, 20, &growths);
    assert_true(grown->state.box[0][0] > 3.3);
    assert_same_state(grown, restarted);
    free(roomy);
    free(cramped);
    free(grown);
    free(restarted);
}

TEST(modes_that_do_not_suit_the_barostat_are_refused)
{
    static const mode wrong[] = {
        {CUBRIDGE_MD_ISOTROPIC, CUBRIDGE_MD_FIXED_Z},
        {CUBRIDGE_MD_ANISOTROPIC, CUBRIDGE_MD_FIXED_X | CUBRIDGE_MD_FIXED_Y | CUBRIDGE_MD_FIXED_Z},
        {CUBRIDGE_MD_MEMBRANE, CUBRIDGE_MD_FIXED_X},
        {CUBRIDGE_MD_MEMBRANE, CUBRIDGE_MD_FIXED_Z | CUBRIDGE_MD_FIXED_VOLUME},
    };
    cubridge_md md = start(warm_sample());
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        cubridge_md_dynamics dynamics = dynamics_of(&wrong[i], 1, 25);
        assert_fails(cubridge_md_set_dynamics(&md, &dynamics, report), CUBRIDGE_INVALID_ARGUMENT,
                     "a barostat needs");
    }
    cubridge_md_destroy(&md);
}

int run_barostat_tests(void)
{
    const struct CMUnitTest barostats[] = {
        cmocka_unit_test(a_trial_weighs_the_whole_change_of_energy),
        cmocka_unit_test(each_mode_scales_its_own_axes_and_repeats),
        cmocka_unit_test(a_list_that_overflows_or_a_grid_that_turns_coarse_changes_nothing),
        cmocka_unit_test(modes_that_do_not_suit_the_barostat_are_refused),
    };
    return cmocka_run_group_tests(barostats, NULL, NULL);
}
