/* This process's place among those that mpiexec or srun started. It is read from their environment
 * variables, so no MPI is linked and the processes exchange nothing. */
#ifndef CUMD_RUN_RANK_H
#define CUMD_RUN_RANK_H

#include "tools/cli/cli.h"

typedef struct process_rank {
    int index, count;
    int local;            /* its index on this machine, or -1 if that is not known */
    const char *launcher; /* the variable that gave `count`; NULL if --rank did, or nothing */
} process_rank;

/* Reads --rank, or else the environment. Says why, and returns false, for bad usage. */
bool rank_find(cli_call *call, process_rank *self);

/* Adds --device to the call for this rank's GPU, unless the user has chosen a device or the CPU. */
void rank_choose_gpu(cli_call *call, const process_rank *self);

#endif
