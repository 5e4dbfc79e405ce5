/* Choosing the driver by trying the candidates in order. The loader and all of cuprobe's commands
 * choose here, and so agree. */
#ifndef LOADER_DRIVER_CHOICE_H
#define LOADER_DRIVER_CHOICE_H

#include "loader/state.h"

/* The first driver that starts. If none does and the fault is the machine's, it is the first that
 * suits the machine, with its `failure` set; otherwise NULL.
 *
 * A look-up with a starter starts each driver that it considers. One that `will_load` the driver
 * starts only those whose files leave a doubt, and any other look-up starts none. */
cbr_candidate *cbr_choose_driver(cbr_lookup *lookup, bool will_load);

/* The newest driver that starts and supports a later CUDA than `driver_version`, or NULL. The
 * look-up must have a starter. */
cbr_candidate *cbr_choose_newer_driver(cbr_lookup *lookup, int driver_version);

#endif
