/* The GPUs, as a loaded driver describes them. `driver` is libcuda's dlopen() handle. */
#ifndef LOADER_LOAD_DEVICES_H
#define LOADER_LOAD_DEVICES_H

#include "loader/search/settings.h"

enum { CBR_MODE_PROHIBITED = 2, CBR_MODE_EXCLUSIVE = 3 };

typedef struct cbr_device {
    int ordinal;
    int sm;
    const char *name;
    const char *uuid;        /* "GPU-...", or "MIG-..." for a MIG instance */
    const char *parent_uuid; /* of the whole GPU */
    int compute_mode;
} cbr_device;

/* Calls cuInit, and lists the visible devices: at least one, unless it fails. */
cubridge_status cbr_start_driver(cbr_arena *arena, const cbr_machine *machine, void *driver,
                                 cbr_list *devices, cubridge_report *report);

/* The same, for the driver's result code alone. */
int cbr_start_result(cbr_arena *arena, void *driver);

/* The device that an ordinal or the start of a UUID names; the first if `pin` is not set. */
cubridge_status cbr_choose_device(cbr_arena *arena, const cbr_list *devices, cbr_pin pin,
                                  const cbr_device **chosen, cubridge_report *report);

/* Neither of these starts the driver. The range is of the pinned device, or else of all. */
bool cbr_driver_is_started(void *driver);
cbr_gpu_range cbr_gpus_if_started(cbr_arena *arena, void *driver, cbr_pin device);

#endif
