/* The expression language: its functions and their slopes, its tables, its limits and its faults.
 */
#include "tests/providers/md/custom_sample.h"

#include <stdio.h>

static const double R = 0.7;

/* One bond of length R, with a = 2 and b = 3. The global g is 5. */
static sample *one_bond(const char *energy)
{
    static const int32_t atoms[] = {0, 1};
    static const char *const names[] = {"a", "b"};
    static const double parameters[] = {2, 3};
    sample *subject = sample_begin(CUBRIDGE_MD_NO_CUTOFF, 3, 1);
    subject->system.nonbonded = NULL;
    add_atom(subject, vec3_of(0, 0, 0), 1, 0, 0, 0);
    add_atom(subject, vec3_of(0.2, 0.3, 0.6), 1, 0, 0, 0);
    add_global(subject, "g", 5);
    add_custom(subject, (cubridge_md_custom){.name = "the bond",
                                             .energy = energy,
                                             .count = 1,
                                             .points = atoms,
                                             .parameter_count = 2,
                                             .parameter_names = names,
                                             .parameters = parameters});
    return subject;
}

static void check_and_release(sample *subject, double energy)
{
    double found = outcome_of_sample(subject)->customs[0];
    if (!(fabs(found - energy) <= 1e-12 * (1 + fabs(energy))))
        fail_msg("%.60s is %.17g, not %.17g", subject->customs->energy, found, energy);
    assert_forces_are_slopes(subject, 1);
    free(subject);
}

typedef struct formula {
    const char *text;
    double value;
} formula;

TEST(each_function_has_its_value_and_its_slope)
{
    const formula cases[] = {
        {"sqrt(r) + 2*exp(r) + 3*log(r)", sqrt(R) + 2 * exp(R) + 3 * log(R)},
        {"sin(r) + 2*cos(r) + 3*tan(r)", sin(R) + 2 * cos(R) + 3 * tan(R)},
        {"sec(r) + 2*csc(r) + 3*cot(r)", 1 / cos(R) + 2 / sin(R) + 3 / tan(R)},
        {"asin(r) + 2*acos(r) + 3*atan(r) + atan2(r, -r^2)",
         asin(R) + 2 * acos(R) + 3 * atan(R) + atan2(1, -R)},
        {"sinh(r) + 2*cosh(r) + 3*tanh(r)", sinh(R) + 2 * cosh(R) + 3 * tanh(R)},
        {"erf(r) + 3*erfc(a*r)", erf(R) + 3 * erfc(2 * R)},
        {"square(r) + 2*cube(r) + 3*recip(r)", R * R + 2 * pow(R, 3) + 3 / R},
        {"min(r, a) + 2*min(a, r^2) + 4*max(r, a) + 8*max(r^3, r)", R + 2 * R * R + 8 + 8 * R},
        {"abs(r - a) + 3*abs(r)", 2 + 2 * R},
        {"r*(floor(g*r) + 10*ceil(g*r) + 100*step(r - a) + 200*step(a - 2))", 243 * R},
        {"r*(delta(a - 2) + 2*delta(r)) + select(a - 2, r, r^2) + select(r, r^3, 9)",
         R + R * R + pow(R, 3)},
        {"r^a + a^r + r^r + r^-g + (r - a)^3 + r^2.5 + r^70",
         R * R + pow(2, R) + pow(R, R) + pow(R, -5) + pow(R - 2, 3) + pow(R, 2.5) + pow(R, 70)},
        {"exp(g/10)*r/(b + r)", exp(0.5) * R / (3 + R)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_and_release(one_bond(cases[i].text), cases[i].value);
}

TEST(text_is_read_as_openmm_reads_it)
{
    const formula cases[] = {
        {"-a^2 + a^b^2 - g - a - a/b/a*b", -4 + 512 - 5 - 2 - 1},
        {"a^-b*g - -r", 0.625 + R},
        {"1e-1 + .5E+1*r + 2.", 2.1 + 5 * R},
        {"\t h * d ^ 2 ;\r\n d = r - a ; ; h = b/two ; two = 2 ; ", 1.5 * 1.3 * 1.3},
        {"r; r = 2*r", 2 * R},
        {"a*g; a = 7; g = a; a = 11", 77},
        {"r; unused = not_known*2", R},
        {"λ*r; λ = g", 5 * R},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_and_release(one_bond(cases[i].text), cases[i].value);
}

TEST(a_branch_that_is_not_taken_needs_no_value)
{
    check_and_release(one_bond("select(step(r - a), sqrt(r - a), r) + sqrt(max(0, r - a))"), R);
    check_and_release(one_bond("select(a - 2, r/(a - 2), r)"), R);
    check_and_release(one_bond("select(step(r - a), r/sqrt(r - a), r)"), R);
    check_and_release(one_bond("r + step(r - a)*atan2(r, log(r - a))"), R);
}

TEST(a_fault_is_told_with_its_place)
{
    static const char *const cases[][2] = {
        {"b*(r - c)^2", "the bond: the energy has an unknown name \"c\", at character 8"},
        {"λ*d; λ = 1; d = theta", "an unknown name \"theta\", at character 17"},
        {"d; e = 1; d = e", "an unknown name \"e\", at character 15"},
        {"0*r1", "an unknown name \"r1\""},
        {"a*gamma(r)", "an unknown function \"gamma\", at character 3"},
        {"min(r)", "the wrong number of arguments for \"min\", at character 1"},
        {"distance(a, b)", "names none of the term's points"},
        {"b*(r - a", "no \")\" before the end, at character 9"},
        {"b*(r - a))", "an unexpected \")\", at character 10"},
        {"b r", "an unexpected \"r\", at character 3"},
        {"r**2", "no value before \"*\", at character 3"},
        {"", "no value before the end, at character 1"},
        {"2r", "a bad number \"2r\""},
        {"0x10*r", "a bad number \"0x10\""},
        {"1e999*r", "a bad number \"1e999\""},
        {"r; r", "no \"=\" before the end, at character 5"},
        {"r; 2 = r", "a definition that has no name, at \"2\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample *subject = one_bond(cases[i][0]);
        assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT, cases[i][1]);
        free(subject);
    }
}

TEST(an_energy_that_is_not_finite_is_an_error)
{
    sample *subject = one_bond("log(r - a)");
    cubridge_md md = start(subject);
    cubridge_md_energies energies = {sizeof energies};
    assert_fails(cubridge_md_measure(&md, &energies, NULL, report), CUBRIDGE_BLOWN_UP,
                 "atom 0 is in a custom force whose energy is not finite");
    cubridge_md_destroy(&md);
    free(subject);
}

/* Returns `first`, then `part` `count` times, and then `last`. In `part`, # counts from 0 and @
 * from 1. */
static const char *repeated(const char *first, const char *part, int count, const char *last)
{
    static char text[200000];
    char *end = stpcpy(text, first);
    for (int i = 0; i < count; i++)
        for (const char *at = part; *at; at++)
            end += *at == '#' || *at == '@' ? sprintf(end, "%d", i + (*at == '@'))
                                            : sprintf(end, "%c", *at);
    (void)stpcpy(end, last);
    return text;
}

TEST(a_long_expression_is_computed_and_one_past_a_limit_is_refused)
{
    double hills = 0;
    for (int i = 0; i < 500; i++)
        hills += exp(-pow(R - i / 200.0, 2));
    check_and_release(one_bond(repeated("", "exp(-(r - #/200)^2) + ", 500, "0")), hills);
    check_and_release(one_bond(repeated("v0/2^1000", "; v# = v@ + v@", 1000, "; v1000 = r")), R);
    static const struct {
        const char *part;
        int count;
        cubridge_status status;
        const char *message;
    } cases[] = {
        {"(", 501, CUBRIDGE_INVALID_ARGUMENT, "more than 500 levels of nesting"},
        {"-", 90000, CUBRIDGE_INVALID_ARGUMENT, "more than 500 levels of nesting"},
        {"r;v#=", 4001, CUBRIDGE_INVALID_ARGUMENT, "more than 4,000 definitions"},
        {"r+", 50000, CUBRIDGE_UNSUPPORTED, "too long"},
        {"#^r+", 9000, CUBRIDGE_UNSUPPORTED, "too long"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample *subject = one_bond(repeated("", cases[i].part, cases[i].count, "r"));
        assert_creation_fails(subject, cases[i].status, cases[i].message);
        free(subject);
    }
}

static sample *with_function(const char *energy, const cubridge_md_function *function)
{
    sample *subject = one_bond(energy);
    subject->customs->function_count = 1;
    subject->customs->functions = function;
    return subject;
}

TEST(each_of_thousands_of_names_is_told_from_the_others)
{
    check_and_release(one_bond(repeated("v0", "; v# = v@ + 1", 3999, "; v3999 = r")), 3999 + R);
    check_and_release(one_bond(repeated("r", "; r = r + 1", 4000, "")), 4000 + R);
    cubridge_md_function table = {"a", CUBRIDGE_MD_DISCRETE, 1, {3}, .values = NUMBERS(4, 5, 6)};
    check_and_release(with_function("r*a(a)", &table), 6 * R);
}

TEST(a_discrete_table_takes_its_nearest_entry)
{
    const double values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    cubridge_md_function table = {"f", CUBRIDGE_MD_DISCRETE, 3, {2, 3, 2}, .values = values};
    check_and_release(with_function("r*f(r, a, 0.4) + 100*f(-b, 1, g)", &table), 6 * R + 900);
    table = (cubridge_md_function){"sin", CUBRIDGE_MD_DISCRETE, 1, {12}, .values = values};
    check_and_release(with_function("r*sin(b)", &table), 4 * R);
}

TEST(a_spline_has_its_known_values)
{
    /* Through 0, 1 and 0, the natural spline begins as (3 t - t^3) / 2, and the periodic one as
     * 3 t^2 - 2 t^3. */
    cubridge_md_function table = {"f", CUBRIDGE_MD_SPLINE, 1, {3}, {0}, {2}, NUMBERS(0, 1, 0)};
    double natural = (3 * R - pow(R, 3)) / 2, periodic = 3 * R * R - 2 * pow(R, 3);
    check_and_release(with_function("f(r) + f(r + a) + f(-r)", &table), natural);
    table.interpolation = CUBRIDGE_MD_PERIODIC_SPLINE;
    check_and_release(with_function("f(r) + f(r + a) + f(r - 8)", &table), 3 * periodic);

    /* A table that is a product has the product of the splines. */
    double values[2][3][3] = {{{0}}};
    values[0][1][1] = 1;
    values[1][1][1] = 3;
    table = (cubridge_md_function){"f",       CUBRIDGE_MD_SPLINE, 3,           {3, 3, 2},
                                   {0, 1, 0}, {2, 5, 1},          values[0][0]};
    check_and_release(with_function("f(r, 1 + 2*r, r)", &table), natural * natural * (1 + 2 * R));
    table.arguments = 2;
    table.interpolation = CUBRIDGE_MD_PERIODIC_SPLINE;
    check_and_release(with_function("f(r, 9 + 2*r)", &table), periodic * periodic);

    values[0][0][2] = 1;
    sample *subject = with_function("f(r, r)", &table);
    assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT, "its last value is not its first");
    table.most[1] = 1;
    assert_creation_fails(subject, CUBRIDGE_INVALID_ARGUMENT, "the bond: f runs from 1 to 1");
    free(subject);
}

int run_expression_tests(void)
{
    const struct CMUnitTest expressions[] = {
        cmocka_unit_test(each_function_has_its_value_and_its_slope),
        cmocka_unit_test(text_is_read_as_openmm_reads_it),
        cmocka_unit_test(a_branch_that_is_not_taken_needs_no_value),
        cmocka_unit_test(a_fault_is_told_with_its_place),
        cmocka_unit_test(an_energy_that_is_not_finite_is_an_error),
        cmocka_unit_test(a_long_expression_is_computed_and_one_past_a_limit_is_refused),
        cmocka_unit_test(each_of_thousands_of_names_is_told_from_the_others),
        cmocka_unit_test(a_discrete_table_takes_its_nearest_entry),
        cmocka_unit_test(a_spline_has_its_known_values),
    };
    return cmocka_run_group_tests(expressions, NULL, NULL);
}
