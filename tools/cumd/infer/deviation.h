/* model_devi.out: the deviation of several models in each frame, in the columns of dp model-devi.
 */
#ifndef CUMD_INFER_DEVIATION_H
#define CUMD_INFER_DEVIATION_H

#include "tools/cli/cli.h"
#include "tools/cumd/common/outputs.h"
#include "tools/formats/deepmd/system/system.h"

#include <cubridge/deviation.h>

typedef struct deviation_table {
    const deepmd_system *system;
    cubridge_deviation_args first_frame; /* the arrays go on for the others */
    double force_level, virial_level;
} deviation_table;

/* Returns the first option that is given of those that only several models can use, or NULL. */
const char *deviation_option_given(const cli_call *call);

/* Reads --relative and --relative-v. Says why and returns false if one is not a level. */
bool deviation_read_levels(cli_call *call, deviation_table *table);

output deviation_output(const deviation_table *table);

#endif
