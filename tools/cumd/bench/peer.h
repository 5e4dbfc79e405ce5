/* DeePMD-kit's own prod_force and prod_virial, from one of its shared libraries. */
#ifndef CUMD_BENCH_PEER_H
#define CUMD_BENCH_PEER_H

#include "loader/base/arena.h"
#include "tools/workloads/system.h"

typedef struct peer {
    void (*force)(void *force, const void *net_deriv, const void *in_deriv, const int *nlist,
                  int nloc, int nall, int nnei, int nframes);
    void (*virial)(void *virial, void *atom_virial, const void *net_deriv, const void *in_deriv,
                   const void *rij, const int *nlist, int nloc, int nall, int nnei);
} peer;

/* Finds the operators for the precision and variant of `system`, or prints why not. The library
 * stays loaded. */
bool peer_load(cbr_arena *arena, const char *path, cubridge_memory memory, const dp_system *system,
               peer *loaded);

/* Takes one frame, and needs all three outputs. */
void peer_run(const peer *loaded, const cubridge_assemble_args *args);

#endif
