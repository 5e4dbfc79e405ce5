/* What CUDA libraries say of themselves, asked in a child process. */
#ifndef PROBES_MACHINE_LIBRARIES_H
#define PROBES_MACHINE_LIBRARIES_H

#include "probes/binary/binary.h"
#include "probes/machine/child.h"

/* Loads a list of binaries in order, and writes the version and the CUDA major that each of the
 * catalog's libraries states into its candidate, and NVRTC's architectures into its binary. Fails
 * only if one crashes or hangs. */
cubridge_status probe_libraries(const probe *parent, const cbr_list *files);

#endif
