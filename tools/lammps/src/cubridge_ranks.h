// What the MPI ranks must settle together. Every rank of the communicator makes each call.
#ifndef CUBRIDGE_LAMMPS_RANKS_H
#define CUBRIDGE_LAMMPS_RANKS_H

#include <mpi.h>

#include <string>

namespace cubridge_lammps
{

// A rank's part of its machine.
struct Share {
    int local_rank;
    int processors;
};

Share share_machine(MPI_Comm world);

// Empty where there is nothing to say.
struct Messages {
    std::string error, warning;
};

// Gives all ranks the error, and the warning, of the lowest rank that has one.
Messages first_messages(MPI_Comm world, const Messages &mine);

} // namespace cubridge_lammps
#endif
