// What the MPI ranks must settle together. Every rank of the communicator makes each call.
#ifndef CUBRIDGE_LAMMPS_RANKS_H
#define CUBRIDGE_LAMMPS_RANKS_H

#include <mpi.h>

#include <string>
#include <vector>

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

// Gives rank 0 every rank's values, in order of their IDs. The other ranks get none.
std::vector<double> gather_by_id(MPI_Comm world, std::vector<long long> ids,
                                 std::vector<double> values);

} // namespace cubridge_lammps
#endif
