// Some LAMMPS, such as 22 Jul 2025 update 2, install an atom.h that includes a file of this name,
// but not the file. A compiler looks beside atom.h first, so it comes here only in that case.
#ifndef CUBRIDGE_LAMMPS_JSON_FWD_H
#define CUBRIDGE_LAMMPS_JSON_FWD_H

namespace LAMMPS_NS
{
class json; // Only a reference to it appears, in a function that the plugin does not call.
}

#endif
