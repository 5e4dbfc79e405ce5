/* Which Custom forces are recognised, and what they become. */
#include "tests/tools/formats/openmm/sample.h"

#include <math.h>

/* A force with one term, whose parameters a and b are 2 and 3. The global g is 5. */
static const char *one_term(const char *kind, const char *energy)
{
    bool external = strcmp(kind, "External") == 0;
    const char *item = external ? "Particle" : kind;
    return system_of(cbr_format(
        &arena,
        "<Force energy='%s' type='Custom%sForce' version='1'><Per%sParameters>"
        "<Parameter name='a'/><Parameter name='b'/></Per%sParameters><GlobalParameters>"
        "<Parameter default='5' name='g'/></GlobalParameters><%ss>"
        "<%s index='4' p1='0' p2='1' p3='2' p4='3' param1='2' param2='3'/></%ss></Force>",
        energy, kind, item, item, item, item, item));
}

static const double *term_of(const char *kind, const char *energy, cubridge_md_term_kind expected)
{
    const cubridge_md_system *md = &inputs_of(one_term(kind, energy), sample_state())->system.md;
    assert_int_equal(md->term_list_count, 1);
    assert_int_equal(md->term_lists->kind, expected);
    assert_int_equal(md->term_lists->count, 1);
    return md->term_lists->parameters;
}

TEST(spelling_does_not_matter)
{
    static const char *const spellings[] = {
        "0.5*b*(r-a)^2",     " (r - a) ^ 2.0 * b / 2 ;",
        "(b/2)*((r-(a)))^2", "h*d^2; d=r-a; h=b/two; two=2",
        "b*(r-a)^2*g/10",    "-b*(r-sqrt(a^2))^2*-.5",
    };
    for (size_t i = 0; i < CBR_COUNT(spellings); i++)
        ASSERT_NUMBERS(term_of("Bond", spellings[i], CUBRIDGE_MD_BOND), 2, 3);
    ASSERT_NUMBERS(term_of("Angle", "g*(theta-b)^2", CUBRIDGE_MD_ANGLE), 3, 10);
}

TEST(operators_bind_as_in_openmm)
{
    ASSERT_NUMBERS(term_of("Bond", "(r-(-a^2))^2*a^b^2/(g-a-a)/a/a", CUBRIDGE_MD_BOND), -4, 256);
}

TEST(recognises_one_four_pairs)
{
    ASSERT_NUMBERS(term_of("Bond", "2*b*((a/r)^12-(a/r)^6)", CUBRIDGE_MD_PAIR), 0, 2, 1.5);
    ASSERT_NUMBERS(term_of("Bond", "-a/r^6+b/r^12", CUBRIDGE_MD_PAIR), 0, pow(1.5, 1.0 / 6),
                   1.0 / 3);
    assert_refused(one_term("Bond", "-0/r^6+b/r^12"), "does not both repel and attract");
}

TEST(recognises_impropers_and_torsions)
{
    static const char *const impropers[] = {
        "a*(theta-b)^2",
        "a*min(dtheta, 2*pi-dtheta)^2; dtheta = abs(theta-b);pi = 3.141593;",
        "a*min(dtheta, 2*3.141592653589793-dtheta)^2; dtheta = abs(theta-b)",
        ("0.5*4*(thetap-b)^2; thetap = step(-(theta-b+pi))*2*pi+theta+step(theta-b-pi)*(-2*pi); "
         "pi = 3.14159265358979"),
    };
    for (size_t i = 0; i < CBR_COUNT(impropers); i++)
        ASSERT_NUMBERS(term_of("Torsion", impropers[i], CUBRIDGE_MD_IMPROPER), 3, 4);
    ASSERT_NUMBERS(term_of("Torsion", "g*(1+cos(a*theta-b))", CUBRIDGE_MD_TORSION), 2, 3, 5);
    assert_refused(one_term("Torsion", "min(d, 3.14-d)^2; d=abs(theta-b)"), "a period of 2 pi");
    assert_refused(one_term("Torsion", "1+cos(1.5*theta-b)"), "a whole periodicity");
}

TEST(recognises_restraints)
{
    const cubridge_md_term_kind kind = CUBRIDGE_MD_RESTRAINT;
    ASSERT_NUMBERS(term_of("External", "g*((x-a)^2+(y-b)^2+(z-1)^2)", kind), 2, 3, 1, 10, 10, 10);
    ASSERT_NUMBERS(term_of("External", "a*(x-1)^2+b*(y-2)^2+g*(z-3)^2", kind), 1, 2, 3, 4, 6, 10);
    ASSERT_NUMBERS(term_of("External", "g*((x-a)^2+(y-b)^2)", kind), 2, 3, 0, 10, 10, 0);
    ASSERT_NUMBERS(term_of("External", "g*(z-a)^2", kind), 0, 0, 2, 0, 0, 10);
    const cubridge_md_term_list *lists =
        inputs_of(sample_system(), sample_state())->system.md.term_lists;
    ASSERT_INTEGERS(lists[RESTRAINTS].atoms, 2);
    ASSERT_NUMBERS(lists[RESTRAINTS].parameters, 0.75, 1, 2, 0.5, 0.5, 0.5);
}

TEST(a_near_miss_is_refused_with_its_expression)
{
    static const char *const misses[] = {
        "b*(r-a)^4",   "b*(r+a)^2",        "r*(r-a)^2",      "b/(r-a)^2",
        "b*(r-a)^2+1", "(a/r)^12-(b/r)^6", "b*(r-r)^2",      "c*(r-a)^2",
        "b*(r-a)^2)",  "b*(r-a^2",         "b*(r-a)^2;r",    "exp(a)*(r-a)^2",
        "(theta-a)^2", "d^2; d=d-a",       "(r-a)^2; r=2*r", "",
    };
    for (size_t i = 0; i < CBR_COUNT(misses); i++)
        assert_refused(one_term("Bond", misses[i]),
                       cbr_format(&arena, "CustomBondForce is not supported with the energy \"%s\"",
                                  misses[i]));
    assert_refused(one_term("External", "(y-a)^2+(x-b)^2"), "CustomExternalForce is not supported");
    assert_refused(one_term("Bond", "(r-a)^2/(b-3)"), "not finite");
}

TEST(definitions_and_brackets_cannot_exhaust_the_reader)
{
    const char *doubling = "v0*(r-a)^2", *nested = "a";
    for (int i = 0; i < 100; i++) {
        doubling = cbr_format(&arena, "%s; v%d=v%d+v%d", doubling, i, i + 1, i + 1);
        nested = cbr_format(&arena, "((((((%s))))))", nested);
    }
    assert_refused(one_term("Bond", cbr_format(&arena, "%s; v100=1", doubling)), "not supported");
    assert_refused(one_term("Bond", cbr_format(&arena, "(r-%s)^2", nested)), "not supported");
}

TEST(an_empty_force_may_have_any_expression)
{
    const char *system = spliced(one_term("Bond", "erf(r)"), "<Bond ", "/>", "");
    const openmm_system *read = &inputs_of(system, sample_state())->system;
    assert_int_equal(read->md.term_list_count, 0);
    assert_int_equal(read->parameters.count, 1);
}

static const cubridge_md_nonbonded *pairs_of(const char *energy)
{
    const char *system = spliced(sample_system(), "acoef(type1", ";", energy);
    return inputs_of(system, sample_state())->system.md.nonbonded;
}

TEST(a_table_of_pairs_joins_the_nonbonded_force)
{
    const cubridge_md_nonbonded *md =
        inputs_of(sample_system(), sample_state())->system.md.nonbonded;
    assert_int_equal(md->method, CUBRIDGE_MD_PME);
    assert_int_equal(md->mixing, CUBRIDGE_MD_TYPE_TABLE);
    assert_int_equal(md->type_count, 2);
    ASSERT_INTEGERS(md->types, 0, 0, 1, 0, 1, 1);
    ASSERT_NUMBERS(md->c12, 4e-14, 7e-14, 7e-14, 1e-14);
    ASSERT_NUMBERS(md->c6, 4e-7, 2e-7, 2e-7, 1e-7);
    ASSERT_NUMBERS(&md->switch_distance, 0.7);
    assert_false(md->dispersion_correction);

    md = pairs_of("(a/r6)^2-b/r6; r6=r^6;a=acoef(type1, type2);b=bcoef(type1, type2)");
    ASSERT_NUMBERS(md->c12, 16e-28, 49e-28, 49e-28, 1e-28);
}

TEST(a_mixing_rule_is_found)
{
    const cubridge_md_nonbonded *md =
        pairs_of("A1*A2/r^12-C1*C2/r^6; A1=16*type1; A2=16*type2; C1=2*type1; C2=2*type2");
    assert_int_equal(md->mixing, CUBRIDGE_MD_GEOMETRIC);
    ASSERT_NUMBERS(md->sigmas, 2, 2, 0);
    ASSERT_NUMBERS(md->epsilons, 1.0 / 64, 1.0 / 64, 0);

    md = pairs_of("4*e*((s/r)^12-(s/r)^6); s=0.1+0.1*(type1+type2); e=sqrt((1+type1)*(1+type2))");
    assert_int_equal(md->mixing, CUBRIDGE_MD_LORENTZ_BERTHELOT);
    ASSERT_NUMBERS(md->sigmas, 0.3, 0.3, 0.1);
    ASSERT_NUMBERS(md->epsilons, 2, 2, 1);

    /* No sigma and epsilon give repulsion alone. */
    assert_int_equal(pairs_of("1/r^12-type1*type2/r^6")->mixing, CUBRIDGE_MD_TYPE_TABLE);
}

TEST(custom_pairs_may_stand_alone)
{
    const char *system = spliced(sample_system(), "<Force alpha", "</Force>", "");
    const cubridge_md_nonbonded *md = inputs_of(system, sample_state())->system.md.nonbonded;
    assert_int_equal(md->method, CUBRIDGE_MD_CUTOFF_PERIODIC);
    assert_int_equal(md->exclusion_count, 2);
    ASSERT_NUMBERS(md->charges, 0, 0, 0, 0, 0, 0);
}

TEST(pairs_that_cannot_be_joined_are_refused)
{
    static const char *const cases[][3] = {
        {"<Force cutoff=\".9\"", "<Force cutoff=\"1\"",
         "\"LennardJones\" is not supported unless its method and cutoff"},
        {"method=\"2\"", "method=\"1\"", "unless its method and cutoff"},
        {"<Exclusion p1=\"0\" p2=\"3\"/>", "", "they differ on particles 0 and 3"},
        {"eps=\"0\" q=\".5\"", "eps=\"1\" q=\".5\"", "Lennard-Jones too, as for particle 2"},
        {"<InteractionGroups/>", "<InteractionGroups><G/></InteractionGroups>",
         "interaction groups"},
        {"<ComputedValues/>", "<ComputedValues><Value/></ComputedValues>", "computed values"},
        {"Discrete2D", "Continuous2D", "with a Continuous2DFunction"},
        {"xsize=\"2\"", "xsize=\"3\"", "a table of 3 by 2 cannot have 4 values"},
        {"<Particle param1=\"0\"/>\n", "<Particle param1=\"2\"/>", "outside its table"},
        {"acoef(type1, type2)", "acoef(type1, 0)", "depends on which particle is first"},
    };
    for (size_t i = 0; i < CBR_COUNT(cases); i++)
        assert_refused(edited(sample_system(), cases[i][0], cases[i][1]), cases[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(spelling_does_not_matter),
        IN_FOLDER(operators_bind_as_in_openmm),
        IN_FOLDER(recognises_one_four_pairs),
        IN_FOLDER(recognises_impropers_and_torsions),
        IN_FOLDER(recognises_restraints),
        IN_FOLDER(a_near_miss_is_refused_with_its_expression),
        IN_FOLDER(definitions_and_brackets_cannot_exhaust_the_reader),
        IN_FOLDER(an_empty_force_may_have_any_expression),
        IN_FOLDER(a_table_of_pairs_joins_the_nonbonded_force),
        IN_FOLDER(a_mixing_rule_is_found),
        IN_FOLDER(custom_pairs_may_stand_alone),
        IN_FOLDER(pairs_that_cannot_be_joined_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
