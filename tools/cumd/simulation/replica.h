/* What cumd run and cumd speed both know of --replicas. */
#ifndef CUMD_SIMULATION_REPLICA_H
#define CUMD_SIMULATION_REPLICA_H

#include <cubridge/md.h>

enum { MAX_REPLICAS = 10000 };

/* A set that is resumed derives its seeds again, so this function never changes. */
uint64_t replica_seed(uint64_t base, int index);

/* Calls cubridge_md_step_together(). A set of one needs no provider that has it. */
void replicas_step(cubridge_md_member *members, size_t count);

#endif
