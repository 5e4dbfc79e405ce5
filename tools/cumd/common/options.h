/* The options that several commands read in the same way. */
#ifndef CUMD_OPTIONS_H
#define CUMD_OPTIONS_H

#include "tools/cli/cli.h"

#include <cubridge/cubridge.h>

/* Returns the choice of --precision, or zero. */
cubridge_precision options_precision(const cli_call *call);

enum { MAX_TILES = 1290 }; /* its cube just fits an int32_t */

/* Adds an int to `sizes` for each item of --tiles. Returns the first bad item, or NULL. */
const char *options_tiles(cli_call *call, cbr_list *sizes);

#endif
