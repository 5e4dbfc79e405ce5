/* The libraries that came with a driver. They only work with the driver of their own release. */
#ifndef PROBES_MACHINE_DRIVER_FILES_H
#define PROBES_MACHINE_DRIVER_FILES_H

#include "loader/internal.h"

/* The paths of its neighbours that are of its release. Where a neighbour's name has no release, as
 * on WSL2 and Jetson and under Apptainer, it counts if it is named as a driver's library, or if the
 * driver or one of the others asks for it. */
cbr_list driver_companions(cbr_arena *arena, const cbr_candidate *driver);

#endif
