// pair_style cubridge: a Deep Potential model. docs/lammps.md describes it.
#ifdef PAIR_CLASS
// clang-format off
PairStyle(cubridge,PairCubridge);
// clang-format on
#else
#ifndef LMP_PAIR_CUBRIDGE_H
#define LMP_PAIR_CUBRIDGE_H

#include "pair.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cubridge_lammps
{
class Deviation;
class DeviationFile;
class Potential;
struct Settings;
} // namespace cubridge_lammps

namespace LAMMPS_NS
{

class PairCubridge : public Pair
{
  public:
    explicit PairCubridge(LAMMPS *lammps);
    ~PairCubridge() override;

    void settings(int count, char **words) override;
    void coeff(int count, char **words) override;
    void init_style() override;
    double init_one(int, int) override;
    void compute(int eflag, int vflag) override;
    void *extract(const char *name, int &dimensions) override;
    int pack_reverse_comm(int count, int first, double *buffer) override;
    void unpack_reverse_comm(int count, int *owners, double *buffer) override;
    void write_restart(FILE *) override;
    void read_restart(FILE *) override;

  private:
    template <typename Work> void on_all_ranks(Work work);
    void introduce();
    void prepare_deviation(const cubridge_lammps::Settings &given);
    void set_units();
    void allocate();
    void map_types();
    void claim_pairs();
    bool bonds_hide_pairs() const;
    bool hybrid_hides_pairs() const;
    bool list_matters() const;
    const double *gather_atoms();
    void gather_list();
    void evaluate(bool all_models);
    void add_forces_and_energies(double factor);
    void add_virials(double factor);
    void report_deviation();

    std::unique_ptr<cubridge_lammps::Potential> potential;
    std::unique_ptr<cubridge_lammps::Deviation> deviation;          // null if none is reported
    std::unique_ptr<cubridge_lammps::DeviationFile> deviation_file; // on rank 0 only
    std::vector<std::string> names;                                 // as pair_coeff gave them
    std::vector<int32_t> model_types; // by LAMMPS's type; -1 for one that is left out
    double **scale = nullptr;         // for fix adapt
    double electronvolt = 1, angstrom = 1, cutoff = 0; // in LAMMPS's units
    bool has_list = false, has_warned = false, is_restarted = false;

    // A step's arrays, in the model's units. They are members so that their memory is reused.
    std::vector<double> coordinates, forces, atom_energies, atom_virials;
    std::vector<int32_t> types, neighbours;
    std::vector<int64_t> neighbour_starts;
    double total_energy = 0, total_virial[9] = {};
};

} // namespace LAMMPS_NS
#endif
#endif
