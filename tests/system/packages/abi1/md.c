/* Molecular dynamics, as a program that was built against release 0.2.0 calls it. */
#include "abi1_md.h"
#include "harness.h"

/* Two atoms are 0.2 nm apart, on a bond of 0.1 nm with k = 1000. Only the bond has an energy. */
static const double bond_energy = 5, bond_force = 100;
static double start[6] = {0, 0, 0, 0.2, 0, 0};

static const abi1_md_table *table;

static int create(void *session, void **md)
{
    static const double masses[] = {10, 10}, zeros[2], parameters[] = {0.1, 1000};
    static const int32_t atoms[] = {0, 1};
    static const abi1_md_term_list bond = {ABI1_MD_BOND, 1, atoms, parameters};
    abi1_md_nonbonded nonbonded = {sizeof nonbonded, ABI1_MD_NO_CUTOFF, .charges = zeros,
                                   .sigmas = masses, .epsilons = zeros};
    /* Release 0.2.0 let the nonbonded part end before its flags. */
    const void *part = sized_copy(&nonbonded, sizeof nonbonded, offsetof(abi1_md_nonbonded, flags));
    return table->create(session,
                         SIZED(abi1_md_system, .atom_count = 2, .term_list_count = 1,
                               .masses = masses, .nonbonded = part, .term_lists = &bond),
                         md, report);
}

static int evaluate(void *md)
{
    double forces[6], term = 0, kinetic = -1;
    abi1_md_energies *energies = SIZED(abi1_md_energies, .terms = &term);
    TRY(table->evaluate(md, SIZED(abi1_md_evaluation, .forces = forces, .energies = energies),
                        report));
    assert_float_equal(energies->potential, bond_energy, 1e-4);
    assert_float_equal(term, bond_energy, 1e-4);
    assert_float_equal(forces[0], bond_force, 1e-3);

    energies = SIZED(abi1_md_energies, .terms = NULL);
    TRY(table->measure(md, energies, &kinetic, report));
    assert_float_equal(energies->potential, bond_energy, 1e-4);
    assert_true(kinetic == 0);
    return ABI1_OK;
}

static int take_steps(void *md)
{
    double positions[6];
    TRY(table->set_dynamics(
        md,
        SIZED(abi1_md_dynamics, ABI1_MD_VERLET, .time_step = 0.001, .centre_of_mass_interval = 1),
        report));
    TRY(table->draw_velocities(md, 0, 1, report));
    TRY(table->step(md, 3, report));
    abi1_md_state *reached = SIZED(abi1_md_state, .positions = positions);
    TRY(table->get_state(md, reached, report));
    assert_int_equal(reached->step, 10);
    assert_int_equal(reached->volume_accepted, 1);
    assert_true(positions[0] > 0 && positions[3] < start[3]);

    abi1_md_facts *facts = SIZED(abi1_md_facts, .graph_builds = -1);
    TRY(table->describe(md, facts, report));
    assert_int_equal(facts->step, 10);
    assert_int_equal(facts->degrees_of_freedom, 3);
    assert_int_equal(facts->graph_builds, 0);
    return ABI1_OK;
}

/* The callback is shown the caller's own struct, with the results so far. */
static bool stop_at_once(void *user, const abi1_md_minimisation *so_far)
{
    assert_ptr_equal(so_far, *(abi1_md_minimisation **)user);
    assert_int_equal(so_far->iterations, 1);
    return false;
}

static int minimise(void *md)
{
    abi1_md_minimisation *job = SIZED(abi1_md_minimisation, .proceed = stop_at_once, .user = &job);
    TRY(table->minimise(md, job, report));
    assert_int_equal(job->iterations, 1);
    assert_true(job->final_energy < job->initial_energy);
    return ABI1_OK;
}

static int use(void *md)
{
    TRY(table->set_state(md,
                         SIZED(abi1_md_state, .step = 7, .positions = start, .volume_trials = 2,
                               .volume_accepted = 1),
                         report));
    TRY(evaluate(md));
    TRY(take_steps(md));
    return minimise(md);
}

static int simulate(const abi1_binding *binding)
{
    void *md = NULL;
    table = binding->table;
    TRY(create(binding->session, &md));
    int status = use(md);
    table->destroy(md);
    return status;
}

TEST(an_old_application_simulates)
{
    try_every_size("md", simulate);
}

/* The old inline functions pass on the NULL that a failed creation leaves. */
TEST(an_old_application_goes_on_without_a_simulation)
{
    abi1_options options = {sizeof options, .provider = "cpu"};
    abi1_binding binding;
    abi1_context *context = open_and_bind(&options, "md", &binding);
    table = binding.table;
    const int statuses[] = {
        table->set_state(NULL, &(abi1_md_state){sizeof(abi1_md_state)}, report),
        table->get_state(NULL, NULL, report),
        table->set_dynamics(NULL, NULL, report),
        table->evaluate(NULL, NULL, report),
        table->step(NULL, 1, report),
        table->measure(NULL, NULL, NULL, report),
        table->minimise(NULL, NULL, report),
        table->draw_velocities(NULL, 300, 1, report),
        table->describe(NULL, NULL, report),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_int_equal(statuses[i], ABI1_INVALID_ARGUMENT);
    cubridge_close(context);
}

int run_md_tests(void)
{
    const struct CMUnitTest tests[] = {
        WITH_REPORT(an_old_application_simulates),
        WITH_REPORT(an_old_application_goes_on_without_a_simulation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
