/* What one libcuda says of itself and of the GPUs. It is started, but no context is made. */
#ifndef PROBES_MACHINE_DRIVER_H
#define PROBES_MACHINE_DRIVER_H

#include "loader/internal.h"
#include "probes/machine/child.h"

typedef struct driver_facts {
    int version;      /* 1000 * major + 10 * minor; 0 if it did not get that far */
    cbr_list devices; /* of cbr_device */
    cbr_gpu_range gpus;
} driver_facts;

/* Whatever was learned before a failure is in `facts` too. */
cubridge_status probe_driver(const probe *parent, const char *path, driver_facts *facts);

#endif
