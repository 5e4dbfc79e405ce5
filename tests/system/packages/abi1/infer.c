/* Inference, as a program that was built against release 0.2.0 calls it. */
#include "abi1_infer.h"
#include "harness.h"

static const abi1_infer_table *table;

/* Both nets pass their one number on. */
static int create(void *session, void **potential)
{
    static const double ones[] = {1, 1, 1, 1}, zeros[4], bias = -3;
    static const int32_t sel = 1;
    static const abi1_dp_layer layer = {1, 1, ABI1_LINEAR, .weights = ones};
    static const abi1_dp_net net = {1, &layer};
    const abi1_dp_model *model = SIZED(
        abi1_dp_model, .type_count = 1, .axis_neuron = 1, .rcut = 3, .rcut_smth = 2, .sel = &sel,
        .davg = zeros, .dstd = ones, .embeddings = &net, .fittings = &net, .energy_biases = &bias);
    return table->create(session, model, SIZED(abi1_infer_config, ABI1_F64), potential, report);
}

/* At a distance r, each of the two atoms has the energy 2 / r^4 and the bias. */
static int use(void *potential)
{
    const double coordinates[6] = {0, 0, 0, 1, 0, 0};
    const int32_t types[2] = {0, 0};
    double energy = 0, force[6], atom_virial[18];
    TRY(table->run(potential,
                   SIZED(abi1_infer_args, .nframes = 1, .nloc = 2, .nall = 2,
                         .coordinates = coordinates, .types = types, .energy = &energy,
                         .force = force, .atom_virial = atom_virial),
                   report));
    assert_float_equal(energy, -2, 1e-5);
    assert_float_equal(force[3], 16, 1e-4);
    assert_float_equal(atom_virial[0], 8, 1e-4);

    abi1_infer_facts *facts = SIZED(abi1_infer_facts, .table_intervals = -1);
    TRY(table->describe(potential, facts, report));
    assert_true(facts->memory_bytes > 0 && facts->table_intervals > 0);
    return ABI1_OK;
}

static int infer(const abi1_binding *binding)
{
    void *potential = NULL;
    table = binding->table;
    TRY(create(binding->session, &potential));
    int status = use(potential);
    table->destroy(potential);

    /* The old inline functions pass on the NULL that destroying leaves. */
    assert_int_equal(table->run(NULL, NULL, NULL), ABI1_INVALID_ARGUMENT);
    assert_int_equal(table->describe(NULL, NULL, NULL), ABI1_INVALID_ARGUMENT);
    return status;
}

TEST(an_old_application_infers)
{
    try_every_size("infer", infer);
}

int run_infer_tests(void)
{
    const struct CMUnitTest tests[] = {WITH_REPORT(an_old_application_infers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
