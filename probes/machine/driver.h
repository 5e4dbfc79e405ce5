/* What one libcuda says of itself and of the GPUs. It is started, but no context is made. */
#ifndef PROBES_MACHINE_DRIVER_H
#define PROBES_MACHINE_DRIVER_H

#include "loader/internal.h"
#include "probes/base/map.h"
#include "probes/machine/child.h"

typedef struct driver_facts {
    int version;      /* 1000 * major + 10 * minor; 0 if it did not get that far */
    cbr_list devices; /* of cbr_device */
    cbr_gpu_range gpus;
} driver_facts;

void driver_facts_add(cbr_arena *arena, driver_facts *facts, cbr_device device);

/* What a driver said when it was started. */
typedef struct driver_answer {
    driver_facts facts;          /* whatever was learned, before a failure too */
    cubridge_diagnostic failure; /* its code is CUBRIDGE_OK if it started */
} driver_answer;

/* Starts each driver at most once, in a child process. */
typedef struct driver_probe {
    cbr_arena *arena;
    int seconds;
    string_map answers;  /* by real path and CUDA_VISIBLE_DEVICES */
    cbr_starter starter; /* with which the loader asks through this */
    bool supposes;       /* it answers for another machine, and starts nothing */
} driver_probe;

driver_probe *new_driver_probe(cbr_arena *arena, int seconds);
const driver_answer *ask_driver(driver_probe *asker, const char *real_path);

/* Gives a driver its answer. While `supposes` is set, one that has none does not fit the machine.
 */
void suppose_answer(driver_probe *asker, const char *real_path, const driver_answer *answer);

/* NULL if that driver has not been asked. */
const driver_answer *known_answer(const driver_probe *asker, const char *real_path);

#endif
