#include "cubridge_deviation.h"

#include "cubridge_ranks.h"

#include <algorithm>

namespace cubridge_lammps
{
namespace
{

double reduce(MPI_Comm world, double mine, MPI_Op operation)
{
    double all = 0;
    MPI_Reduce(&mine, &all, 1, MPI_DOUBLE, operation, 0, world);
    return all;
}

// An atom of a NULL type counts, with a deviation of zero, as it does in DeePMD-kit.
void summarise_forces(MPI_Comm world, const std::vector<double> &own, double all_atoms,
                      cubridge_deviation &deviation)
{
    double least = INFINITY, most = 0, sum = 0;
    for (double value : own) {
        cubridge_widen_range(value, &least, &most);
        sum += value;
    }
    deviation.max_force = reduce(world, most, MPI_MAX);
    deviation.min_force = std::min(reduce(world, least, MPI_MIN), deviation.max_force);
    deviation.mean_force = reduce(world, sum, MPI_SUM) / all_atoms;
}

} // namespace

Deviation::Deviation(const Settings &given)
    : settings(given.deviation), models(static_cast<int32_t>(given.models.size()))
{
}

bool Deviation::is_due(int64_t step) const
{
    return step % settings.interval == 0;
}

bool Deviation::lists_atoms() const
{
    return settings.each_atom;
}

int Deviation::values_per_atom() const
{
    return 3 * models;
}

void Deviation::clear(size_t atoms_and_ghosts)
{
    stride = 3 * atoms_and_ghosts;
    forces.assign(stride * models, 0.0);
    virials.assign(size_t{9} * models, 0.0);
}

void Deviation::ask_for_results(cubridge_infer_args &args)
{
    args.model_force = forces.data();
    args.model_virial = virials.data();
}

void Deviation::pack_ghosts(int count, int first, double *buffer) const
{
    for (int ghost = first; ghost < first + count; ghost++)
        for (int32_t model = 0; model < models; model++)
            buffer = std::copy_n(&forces[stride * model + size_t{3} * ghost], 3, buffer);
}

void Deviation::add_to_owners(int count, const int *owners, const double *buffer)
{
    for (const int *owner = owners; owner < owners + count; owner++)
        for (int32_t model = 0; model < models; model++)
            for (int k = 0; k < 3; k++)
                forces[stride * model + size_t{3} * *owner + k] += *buffer++;
}

// DeePMD-kit converts the level as an energy, and the result as a force even if it is a ratio.
// Users' thresholds are tuned to its numbers, so this does the same.
std::vector<double> Deviation::of_own_atoms(size_t count, Units units) const
{
    const double level = settings.force_level.value / units.electronvolt;
    std::vector<double> own(count);
    for (size_t i = 0; i < count; i++)
        own[i] = units.electronvolt / units.angstrom *
                 cubridge_vector_deviation(&forces[3 * i], 3, models, stride,
                                           settings.force_level.is_given ? &level : nullptr);
    return own;
}

cubridge_deviation Deviation::of_virial(MPI_Comm world, double all_atoms, Units units)
{
    std::vector<double> sums(virials.size());
    MPI_Reduce(virials.data(), sums.data(), 9 * models, MPI_DOUBLE, MPI_SUM, 0, world);
    const double level = settings.virial_level.value / units.electronvolt;
    cubridge_deviation deviation = {};
    cubridge_virial_deviation(sums.data(), models, all_atoms,
                              settings.virial_level.is_given ? &level : nullptr, &deviation);
    for (double *figure : {&deviation.max_virial, &deviation.min_virial, &deviation.rms_virial})
        *figure *= units.electronvolt;
    return deviation;
}

std::vector<double> Deviation::columns(MPI_Comm world, const std::vector<long long> &ids,
                                       int64_t all_atoms, Units units)
{
    const double divisor = std::max(1.0, static_cast<double>(all_atoms)); // an empty box gets zeros
    const std::vector<double> own = of_own_atoms(ids.size(), units);
    cubridge_deviation whole = of_virial(world, divisor, units);
    summarise_forces(world, own, divisor, whole);
    std::vector<double> line = {whole.max_virial, whole.min_virial, whole.rms_virial,
                                whole.max_force,  whole.min_force,  whole.mean_force};
    if (settings.each_atom) {
        const std::vector<double> each = gather_by_id(world, ids, own);
        line.insert(line.end(), each.begin(), each.end());
    }
    return line;
}

} // namespace cubridge_lammps
