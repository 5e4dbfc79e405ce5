// The models' deviation over all ranks, from each rank's part of their forces and virials.
#ifndef CUBRIDGE_LAMMPS_DEVIATION_H
#define CUBRIDGE_LAMMPS_DEVIATION_H

#include "cubridge_settings.h"

#include <cubridge/deviation.h>
#include <cubridge/infer.h>

#include <mpi.h>

#include <vector>

namespace cubridge_lammps
{

// The model's units, in LAMMPS's.
struct Units {
    double electronvolt, angstrom;
};

class Deviation
{
  public:
    explicit Deviation(const Settings &given);

    bool is_due(int64_t step) const;
    bool lists_atoms() const;
    int values_per_atom() const;

    // A step that is due makes these calls in order. A rank that owns no atoms asks for no results,
    // but still passes on the forces of other ranks' ghosts.
    void clear(size_t atoms_and_ghosts);
    void ask_for_results(cubridge_infer_args &args);
    void pack_ghosts(int count, int first, double *buffer) const;
    void add_to_owners(int count, const int *owners, const double *buffer);

    // Gives rank 0 what follows the step in a line of the file. Every rank makes the call, with
    // the IDs of its own atoms.
    std::vector<double> columns(MPI_Comm world, const std::vector<long long> &ids,
                                int64_t all_atoms, Units units);

  private:
    std::vector<double> of_own_atoms(size_t count, Units units) const;
    cubridge_deviation of_virial(MPI_Comm world, double all_atoms, Units units);

    DeviationSettings settings;
    int32_t models;
    size_t stride = 0;           // from one model's forces to the next's
    std::vector<double> forces;  // [models][atoms and ghosts][3]
    std::vector<double> virials; // [models][9]
};

} // namespace cubridge_lammps
#endif
