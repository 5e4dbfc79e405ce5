/* Starting a driver in a child process, to learn whether it is the one to load.
 *
 * The caller's own process gets one chance: the first libcuda.so.1 answers for that soname, and
 * even a cuInit that fails leaves a thread running and the library pinned against dlclose(). */
#ifndef LOADER_LOAD_REHEARSAL_H
#define LOADER_LOAD_REHEARSAL_H

#include "loader/search/machine.h"

#include <cubridge/report.h>

/* Reports why the driver does not start or shows no GPU. If no child can be made or the file cannot
 * be loaded, nothing is learned, and that is no failure. `*version` is 0 if it was not told. */
cubridge_status cbr_rehearse_driver(const cbr_machine *machine, const char *path, int *version,
                                    cubridge_report *report);

#endif
