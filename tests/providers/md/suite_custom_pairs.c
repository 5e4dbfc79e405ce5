/* Custom nonbonded forces, against sums over all pairs. */
#include "providers/md/common/box.h"
#include "tests/providers/md/custom_sample.h"

enum { COUNT = 216 };

typedef double pair_law(double r, double first, double second);

/* Atoms on a jiggled lattice, whose charges are 1, 2 or 3. The standard force has no energy. */
static sample *lattice(cubridge_md_method method)
{
    sample *subject = sample_begin(method, 1.8, 2);
    subject->nonbonded.charges = subject->nonbonded.epsilons = subject->epsilons;
    subject->system.box[2][0] = 0.6;
    for (int i = 0; i < COUNT; i++) {
        int x = i % 6, y = i / 6 % 6, z = i / 36;
        add_atom(subject, vec3_add_scaled(random_vector(subject, 0.04), vec3_of(x, y, z), 0.3), 10,
                 1 + i * 7 % 11 % 3, 0, 0);
        if (i % 3)
            exclude(subject, i - 1, i);
    }
    return subject;
}

static bool holds(const cubridge_md_atom_set *set, int32_t atom)
{
    for (int32_t i = 0; i < set->count; i++)
        if (set->atoms[i] == atom)
            return true;
    return false;
}

static int times_counted(const cubridge_md_custom *force, int32_t first, int32_t second)
{
    for (const int32_t *pair = force->exclusions;
         pair < force->exclusions + 2 * (size_t)force->exclusion_count; pair += 2)
        if ((pair[0] == first && pair[1] == second) || (pair[1] == first && pair[0] == second))
            return 0;
    int times = !force->set_count && first < second;
    for (const cubridge_md_atom_set *set = force->sets;
         force->sets && set < force->sets + force->set_count; set += 2)
        times += first != second && holds(set, first) && holds(set + 1, second) &&
                 !(first > second && holds(set, second) && holds(set + 1, first));
    return times;
}

static double switched(const cubridge_md_custom *force, pair_law *law, double r, double first,
                       double second)
{
    double start = force->switch_distance,
           s = start > 0 ? fmax(0, r - start) / (force->cutoff - start) : 0;
    return law(r, first, second) * (1 - s * s * s * (10 - 15 * s + 6 * s * s));
}

static void check_sum(const sample *subject, pair_law *law, int32_t tuned)
{
    static outcome expected;
    const cubridge_md_custom *force = subject->customs;
    const double(*rows)[3] = subject->system.box, step = 1e-7;
    md_box box = box_of(vec3_of(rows[0][0], 0, 0), vec3_of(rows[1][0], rows[1][1], 0),
                        vec3_of(rows[2][0], rows[2][1], rows[2][2]));
    double size = 0;
    memset(&expected, 0, sizeof expected);
    for (int32_t both = 0; both < COUNT * COUNT; both++) {
        int32_t i = both / COUNT, j = both % COUNT;
        vec3 apart = vec3_sub(subject->positions[i], subject->positions[j]);
        apart = force->periodic ? nearest_image(&box, apart) : apart;
        double r = sqrt(vec3_dot(apart, apart)), a = subject->charges[i], b = subject->charges[j];
        int times = force->cutoff == 0 || r < force->cutoff ? times_counted(force, i, j) : 0;
        if (!times)
            continue;
        double slope =
            (switched(force, law, r + step, a, b) - switched(force, law, r - step, a, b)) /
            (2 * step);
        expected.potential += times * switched(force, law, r, a, b);
        size += fabs(law(r, a, b));
        expected.forces[i] = vec3_add_scaled(expected.forces[i], apart, -times * slope / r);
        expected.forces[j] = vec3_add_scaled(expected.forces[j], apart, times * slope / r);
    }
    cubridge_md md = start(subject);
    const outcome *found = outcome_of(&md, 0);
    assert_int_equal(facts_of(&md).tuned_customs, tuned);
    assert_near(found->customs[0], expected.potential, 1e-6 * size);
    assert_near(found->potential, found->customs[0], 0);
    assert_near(relative_error(found->forces, expected.forces, COUNT), 0, 3e-6);
    cubridge_md_destroy(&md);
}

#define SOFT "q1*q2*exp(-3*r)"

static double soft(double r, double first, double second)
{
    return first * second * exp(-3 * r);
}

TEST(a_custom_force_has_its_own_cutoff_exclusions_and_periodicity)
{
    static const cubridge_md_method methods[] = {CUBRIDGE_MD_NO_CUTOFF, CUBRIDGE_MD_CUTOFF,
                                                 CUBRIDGE_MD_CUTOFF_PERIODIC};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        sample *subject = lattice(methods[i]);
        cubridge_md_custom *force = add_custom_pairs(subject, SOFT);
        check_sum(subject, soft, 0);
        force->cutoff = 0.8;
        force->switch_distance = 0.5;
        force->exclusions += 10;
        force->exclusion_count -= 5;
        subject->nonbonded.exclusion_count -= 7;
        check_sum(subject, soft, 0);
        force->cutoff = 0.55;
        force->periodic = !force->periodic;
        check_sum(subject, soft, 0);
        subject->system.nonbonded = NULL;
        check_sum(subject, soft, 0);
        free(subject);
    }
}

static double lopsided(double r, double first, double second)
{
    return (first + 10 * second) / (1 + r);
}

TEST(each_interaction_group_counts_with_its_first_set_first)
{
    sample *subject = lattice(CUBRIDGE_MD_CUTOFF_PERIODIC);
    int32_t all[COUNT];
    for (int32_t i = 0; i < COUNT; i++)
        all[i] = i;
    cubridge_md_atom_set sets[] = {{9, all + 20}, {30, all + 15}, {25, all + 17}, {4, all + 21},
                                   {0},           {3, all}};
    cubridge_md_custom *force = add_custom_pairs(subject, "(q1 + ten2)/(1 + r)");
    force->computed_value_count = 1;
    force->computed_values = &(cubridge_md_computed_value){"ten", "n*q; n = 10"};
    assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT, "depends on which is first");
    force->set_count = COUNT_OF(sets);
    force->sets = sets;
    check_sum(subject, lopsided, 0);
    /* These are so many that they come from the pair list. */
    sets[0].count = 40;
    sets[1].count = COUNT - 15;
    check_sum(subject, lopsided, 0);
    free(subject);
}

static double lennard_jones(double r, double first, double second)
{
    return 4 * sqrt(first * second) *
           (pow((first + second + 10) / 50 / r, 12) - pow((first + second + 10) / 50 / r, 6));
}

static double force_switched_power(double r, int n)
{
    const double on = 0.45, off = 0.6;
    return r < on ? pow(r, -2 * n) - pow(on * off, -n)
                  : pow(pow(r, -n) - pow(off, -n), 2) / (1 - pow(on / off, n));
}

static double force_switched(double r, double first, double second)
{
    return (first + second) * 1e-7 * force_switched_power(r, 6) -
           first * second * 1e-3 * force_switched_power(r, 3);
}

static double by_table(double r, double first, double second)
{
    return (first + second) * 1e-7 / pow(r, 12) - first * second * 1e-3 / pow(r, 6);
}

static double with_a_step(double r, double first, double second)
{
    return by_table(r, first, second) + (r > 0.3 && r < 0.301 && first * second == 6);
}

static double for_one_pair_of_types(double r, double first, double second)
{
    return first * second == 6 ? -1 / pow(r, 4) : 0;
}

#define MIXED "; e = sqrt(q1*q2); s = (q1 + q2 + 10)/50"
#define TABLED "; a = (q1 + q2)*1e-7; b = q1*q2*1e-3; on = 0.45; off = 0.6"

TEST(the_common_laws_are_tuned_in_any_spelling_and_a_near_miss_is_not)
{
    static const struct {
        const char *energy;
        pair_law *law;
        bool is_tuned;
    } cases[] = {
        {"4*e*((s/r)^12 - (s/r)^6)" MIXED, lennard_jones, true},
        {"4*e*x*(x - 1); x = (s/w)^6; w = s*(0.5*(1 - l) + (r/s)^6)^(1/6); l = 1" MIXED,
         lennard_jones, true},
        {"(sqrt(a)/r6)^2 - b/r6; r6 = r2*r2*r2; r2 = r^2" TABLED, by_table, true},
        {"step(off - r)*(a - b*r^6)/abs(-r)^12" TABLED, by_table, true},
        {"select(step(r - on), a*(r^-6 - off^-6)^2/(1 - (on/off)^6) - b*(r^-3 - off^-3)^2/(1 - "
         "(on/off)^3),"
         "a*(r^-12 - (on*off)^-6) - b*(r^-6 - (on*off)^-3))" TABLED,
         force_switched, true},
        {"step(on - r)*(a*u^4 - b*u*u + b/(on*off)^3 - a/(on*off)^6) + step(r - on)*step(off - r)*v"
         " - step(r - on)*step(on - r)*v; v = a*off^6/(off^6 - on^6)*(u*u - 1/off^6)^2"
         " - b*off^3/(off^3 - on^3)*(u - 1/off^3)^2; u = sqrt(1/(r*r))/(r*r)" TABLED,
         force_switched, true},
        {"a/r^12 - b/r^6 + step(r - 0.3)*step(0.301 - r)*delta(q1*q2 - 6)" TABLED, with_a_step},
        {"a*exp(-12*log(r)) - b/r^6" TABLED, by_table},
        {"-delta(q1*q2 - 6)/r^4", for_one_pair_of_types},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample *subject = lattice(CUBRIDGE_MD_CUTOFF_PERIODIC);
        cubridge_md_custom *force = add_custom_pairs(subject, cases[i].energy);
        force->switch_distance = i == 1 || i == 2 ? 0.5 : 0;
        subject->system.nonbonded = i % 2 ? NULL : subject->system.nonbonded;
        check_sum(subject, cases[i].law, cases[i].is_tuned);
        free(subject);
    }
}

TEST(a_law_is_tuned_only_if_its_global_parameters_are_fixed)
{
    sample *subject = lattice(CUBRIDGE_MD_CUTOFF_PERIODIC);
    add_global(subject, "g", 1);
    add_custom_pairs(subject, "g*a/r^12 - b/r^6" TABLED);
    check_sum(subject, by_table, 0);
    subject->globals->fixed = true;
    check_sum(subject, by_table, 1);
    free(subject);
}

TEST(a_long_range_correction_is_that_of_the_standard_force)
{
    sample *subject = lattice(CUBRIDGE_MD_CUTOFF_PERIODIC);
    cubridge_md_custom *force = add_custom_pairs(subject, "4*e*((s/r)^12 - (s/r)^6)" MIXED);
    force->switch_distance = 0.5;
    double without = outcome_of_sample(subject)->potential;
    force->long_range_correction = true;
    double closed_form = outcome_of_sample(subject)->potential - without;
    assert_true(closed_form < -10);

    force->energy = "4*e*((s/r)^12 - (s/r)^6)*(sin(r)^2 + cos(r)^2)" MIXED;
    double with = outcome_of_sample(subject)->potential;
    force->long_range_correction = false;
    assert_near(with - outcome_of_sample(subject)->potential, closed_form,
                1e-8 * fabs(closed_form));

    force->long_range_correction = true;
    force->energy = "1/r^3";
    assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT,
                          "long-range correction does not converge");
    free(subject);
}

int run_custom_pair_tests(void)
{
    const struct CMUnitTest custom_pairs[] = {
        cmocka_unit_test(a_custom_force_has_its_own_cutoff_exclusions_and_periodicity),
        cmocka_unit_test(each_interaction_group_counts_with_its_first_set_first),
        cmocka_unit_test(the_common_laws_are_tuned_in_any_spelling_and_a_near_miss_is_not),
        cmocka_unit_test(a_law_is_tuned_only_if_its_global_parameters_are_fixed),
        cmocka_unit_test(a_long_range_correction_is_that_of_the_standard_force),
    };
    return cmocka_run_group_tests(custom_pairs, NULL, NULL);
}
