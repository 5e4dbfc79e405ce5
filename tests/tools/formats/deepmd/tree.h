/* A generated model, which a test edits and then saves in either format.
 *
 * It has the types O and H, two embedding nets 1 -> 2 -> 4, axis_neuron 2, and two fitting nets
 * 8 -> 3 -> 1. bias_atom_e is (-1, -2), and out_bias is (-10, -20). */
#ifndef TESTS_MODEL_TREE_H
#define TESTS_MODEL_TREE_H

#include "tests/tools/cumd/harness.h"

#include <cubridge/model_file.h>
#include <jansson.h>

enum { SEL_O = 6, SEL_H = 10, DESCRIPTOR_WIDTH = 8, HIDDEN_WIDTH = 3 };

#define FIRST_FITTING_LAYER "model.fitting.nets.networks.0.layers.0"

/* A test in an empty folder, with a fresh tree. */
#define WITH_TREE(test) cmocka_unit_test_setup_teardown(test, make_tree, free_tree)
int make_tree(void **state);
int free_tree(void **state);
void reset_tree(void);

/* A path has keys and indices between dots. */
json_t *entry_at(const char *path);
void put(const char *path, json_t *value); /* takes the value; NULL removes the entry */
void set(const char *path, const char *json);

/* With no rows, a vector. Its values lie between 0 and 0.25, and differ from call to call. */
json_t *new_array(int rows, int columns);

void save_yaml(const char *path);
void save_dp(const char *path);

/* Each is valid until the next call of either, or the end of the test. */
const cubridge_model_file *opened(const char *path);
const char *error_of(const char *path, cubridge_status expected);

#endif
