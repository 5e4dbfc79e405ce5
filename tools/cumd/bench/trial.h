/* Times one way of computing a workload, by cubridge and by the peer, and checks the results. */
#ifndef CUMD_BENCH_TRIAL_H
#define CUMD_BENCH_TRIAL_H

#include "tools/cumd/bench/peer.h"
#include "tools/cumd/bench/workload.h"

enum { MAX_REPEATS = 10000 };

typedef struct bench_mode {
    const char *name;
    tile_order order;
    bool total_only; /* no atom_virial, and empty slots are skipped */
} bench_mode;

typedef struct stopwatch {
    device *on;
    int warm_ups, repeats;
} stopwatch;

typedef struct outcome {
    double seconds, peer_seconds; /* medians; the second is 0 without a peer */
    double bytes;                 /* of input that must be read */
    double difference;            /* from the peer: the worst relative 2-norm among the outputs */
    bool repeatable;
} outcome;

/* `deepmd` may be NULL. Returns false, having said why, if something could not be run. */
bool trial_run(const provider *opened, const stopwatch *watch, const peer *deepmd,
               const workload *load, const bench_mode *mode, outcome *measured);

/* Returns the bytes read and written in a second by a copy much larger than the caches. */
double trial_copy_bandwidth(const stopwatch *watch);

#endif
