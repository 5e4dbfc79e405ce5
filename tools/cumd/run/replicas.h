/* cumd run --replicas: ordinary runs in the folders below --out, which share their inputs and their
 * provider, and take their steps together. */
#ifndef CUMD_RUN_REPLICAS_H
#define CUMD_RUN_REPLICAS_H

#include "tools/cli/cli.h"

/* Runs this rank's share, and returns the exit status. */
int replicas_run(cli_call *call);

#endif
