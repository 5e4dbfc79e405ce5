// Whether the LAMMPS that opened the plugin lays out its classes as the plugin's headers did.
#ifndef CUBRIDGE_LAMMPS_HOST_H
#define CUBRIDGE_LAMMPS_HOST_H

#include <string>

namespace cubridge_lammps
{

// Empty if it does, and otherwise the cause and the fix. This uses only LAMMPS's C interface, since
// nothing else is safe before it has passed.
std::string misfit_with_host(void *lammps);

} // namespace cubridge_lammps
#endif
