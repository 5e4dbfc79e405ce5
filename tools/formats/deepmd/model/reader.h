/* The state of one reading, and the steps that it goes through: bytes, a tree or a graph, a model.
 * A function that returns false or NULL has recorded why. Only the first failure is kept. */
#ifndef MODEL_READER_H
#define MODEL_READER_H

#include "loader/base/arena.h"

#include <cubridge/model_file.h>
#include <jansson.h>

enum { MODEL_MAX_RANK = 4 };

typedef struct model_array {
    int rank;
    bool is_double; /* in the file */
    size_t extent[MODEL_MAX_RANK], count;
    const double *values;
} model_array;

typedef struct model_reader {
    cbr_arena arena; /* holds the results */
    cubridge_status status;
    const char *error, *warning;

    /* How many more numbers the file may give. Aliases and sparse datasets let a small file
     * describe a huge model, so the allowance follows the file's size. */
    size_t allowance;

    json_t *tree;
    json_t *dataset_places; /* in a .dp file: from a dataset's path to its index in `datasets` */
    cbr_list datasets;      /* of model_array */

    cubridge_dp_model model;
    bool has_double_weights;
} model_reader;

/* Takes a zeroed reader. `name` only words the advice. Free the arena even after a failure. */
bool model_read(model_reader *reader, const char *name, const char *bytes, size_t size);

bool model_parse_yaml(model_reader *reader, const char *bytes, size_t size);
bool model_parse_json(model_reader *reader, char *text); /* it overwrites the text */
bool model_parse_dp(model_reader *reader, const char *bytes, size_t size);
bool model_from_tree(model_reader *reader);

bool model_from_frozen(model_reader *reader, const char *bytes, size_t size);

void model_record(model_reader *reader, cubridge_status status, const char *format, ...)
    CBR_PRINTF(3, 4);

#define MODEL_NO_MEMORY "not enough memory\n  fix  free some memory, or raise the process's limit"
#define MODEL_UNSUPPORTED_FIX "\n  fix  run this model with DeePMD-kit, or train one without that"

/* Each records a failure, and is false. */
#define model_damaged(reader, ...) (model_record(reader, CUBRIDGE_DAMAGED_FILE, __VA_ARGS__), false)
#define model_refused(reader, ...) (model_record(reader, CUBRIDGE_UNSUPPORTED, __VA_ARGS__), false)
#define model_no_memory(reader) \
    (model_record(reader, CUBRIDGE_OUT_OF_MEMORY, MODEL_NO_MEMORY), false)

/* Returns zeroed memory in the arena. */
void *model_alloc(model_reader *reader, size_t count, size_t size);

/* Takes `count` numbers from the allowance. */
bool model_spend(model_reader *reader, size_t count);

/* vacuum.c. A net's inputs after the first are zero, and in the last function that one too. */
double model_activate(cubridge_activation activation, double z);
const double *model_run_net(model_reader *reader, const cubridge_dp_net *net, double first_input);
bool model_net_at_zero(model_reader *reader, const cubridge_dp_net *net, double *output);

#endif
