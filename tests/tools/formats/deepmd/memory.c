/* A reading that lacks memory says so, and one that succeeds all the same has the right numbers. */
#include "tests/support/scarce_memory.h"
#include "tests/tools/formats/deepmd/tree.h"

#include <hdf5.h>

/* Each reading of a .dp file costs a process, and makes thousands of allocations. */
enum { STRIDE = 23 };

static void assert_same_model(const cubridge_dp_model *actual, const cubridge_dp_model *expected)
{
    const cubridge_dp_layer *layer = expected->fittings[0].layers;
    assert_true(actual->rcut == expected->rcut);
    assert_memory_equal(actual->energy_biases, expected->energy_biases, sizeof(double));
    assert_memory_equal(actual->fittings[0].layers->weights, layer->weights,
                        (size_t)layer->inputs * (size_t)layer->outputs * sizeof(double));
}

/* Returns whether the shortage struck. */
static bool read_in_shortage(const char *path, shortage plan, const cubridge_dp_model *expected)
{
    cubridge_model_file *file = NULL;
    begin_shortage(plan);
    cubridge_status status = cubridge_model_file_open(path, &file);
    bool struck = end_shortage();
    if (status == CUBRIDGE_OK)
        assert_same_model(cubridge_model_file_model(file), expected);
    else if (status == CUBRIDGE_OUT_OF_MEMORY && struck)
        assert_contains(cubridge_model_file_error(file), "not enough memory\n  fix ");
    else
        fail_msg("allocation %ld: %s", plan.first, cubridge_model_file_error(file));
    cubridge_model_file_close(file);
    return struck;
}

/* Fails every `stride`th allocation in turn: first that one alone, and then all from it on. */
static void fail_allocations(const char *path, bool in_children, long stride)
{
    const cubridge_dp_model *expected = cubridge_model_file_model(opened(path));
    for (int lasts = 0; lasts < 2; lasts++) {
        shortage plan = {lasts * stride / 2, lasts, in_children};
        while (read_in_shortage(path, plan, expected))
            plan.first += stride;
        assert_true(plan.first > 100);
    }
}

/* With the library closed, the child has to start it, as in an application that has no HDF5. */
static void save_for_a_fresh_child(const char *path)
{
    save_dp(path);
    H5close();
}

TEST(yaml_with_anchors)
{
    fail_allocations(built("tests/fixtures/tiny.yaml"), false, 1);
}

TEST(a_frozen_graph)
{
#ifndef HAS_FROZEN_READER
    skip();
#endif
    const char *path = built("tests/fixtures/compressed.pb");
    const cubridge_dp_model *expected = cubridge_model_file_model(opened(path));
    shortage plan = {0};
    while (read_in_shortage(path, plan, expected))
        plan.first++;
    assert_true(plan.first > 5);
}

TEST(the_tree_of_a_dp_file)
{
    save_dp("model.dp");
    fail_allocations("model.dp", false, STRIDE);
}

TEST(the_child_that_reads_a_dp_file)
{
    save_for_a_fresh_child("model.dp");
    fail_allocations("model.dp", true, STRIDE);
}

TEST(a_child_that_the_kernel_kills)
{
    save_dp("model.dp");
    begin_shortage((shortage){20, .in_children = true, .kills = true});
    const char *error = error_of("model.dp", CUBRIDGE_OUT_OF_MEMORY);
    assert_true(end_shortage());
    assert_contains(error, "not enough memory");
}

/* The attribute is a length of four bytes, and then the address of the heap that holds its text.
 * Here the length is nearly 2 GiB. */
TEST(a_file_that_asks_for_too_much_is_damaged)
{
    size_t size;
    save_dp("model.dp");
    const char *bytes = read_file("model.dp", &size), *heap = memmem(bytes, size, "GCOL", 4);
    uint64_t address = (uint64_t)(heap - bytes);
    const char *name = memmem(bytes, size, "json", sizeof "json");
    assert_non_null(name);
    char *reference = memmem(name, size - (size_t)(name - bytes), &address, sizeof address);
    assert_non_null(reference);
    reference[-1] = 0x7f;
    write_file("model.dp", bytes, size);
    assert_contains(error_of("model.dp", CUBRIDGE_DAMAGED_FILE), "`json` cannot be read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TREE(yaml_with_anchors),
        WITH_TREE(a_frozen_graph),
        WITH_TREE(the_tree_of_a_dp_file),
        WITH_TREE(the_child_that_reads_a_dp_file),
        WITH_TREE(a_child_that_the_kernel_kills),
        WITH_TREE(a_file_that_asks_for_too_much_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
