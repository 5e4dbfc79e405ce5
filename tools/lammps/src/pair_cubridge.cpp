#include "pair_cubridge.h"

#include "cubridge_deviation.h"
#include "cubridge_deviation_file.h"
#include "cubridge_potential.h"

#include "atom.h"
#include "comm.h"
#include "error.h"
#include "force.h"
#include "memory.h"
#include "modify.h"
#include "neigh_list.h"
#include "neighbor.h"
#include "update.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

using namespace cubridge_lammps;

namespace LAMMPS_NS
{
namespace
{

// LAMMPS orders a tensor xx yy zz xy xz yz yx zx zy, with the displacement's axis first. These
// are the same elements in cubridge's, which has the force's axis first.
constexpr int ELEMENT[9] = {0, 4, 8, 3, 6, 7, 1, 2, 5};
constexpr int MIRRORED[6] = {0, 4, 8, 1, 2, 5};

void add_symmetric_part(double *six, const double *nine, double factor)
{
    for (int k = 0; k < 6; k++)
        six[k] += factor * 0.5 * (nine[ELEMENT[k]] + nine[MIRRORED[k]]);
}

double *room_if(int wanted, std::vector<double> &array, size_t count)
{
    array.resize(wanted ? count : 0);
    return wanted ? array.data() : nullptr;
}

} // namespace

PairCubridge::PairCubridge(LAMMPS *lammps) : Pair(lammps)
{
    manybody_flag = one_coeff = 1;
    single_enable = restartinfo = 0;
    no_virial_fdotr_compute = 1;
    centroidstressflag = CENTROID_AVAIL;
    ewaldflag = pppmflag = 1; // a model may be trained to stand for the real-space part
}

PairCubridge::~PairCubridge()
{
    if (!allocated)
        return;
    memory->destroy(setflag);
    memory->destroy(cutsq);
    memory->destroy(scale);
}

// A failure on one rank becomes an error on all, so that none waits for it or has to be killed.
template <typename Work> void PairCubridge::on_all_ranks(Work work)
{
    Messages mine;
    try {
        work();
        mine.warning = potential->take_warnings();
    } catch (const std::exception &failure) {
        mine.error = failure.what();
    }
    const Messages first = first_messages(world, mine);
    if (!first.error.empty())
        error->all(FLERR, "Pair style cubridge: " + first.error);
    if (first.warning.empty() || has_warned)
        return;
    has_warned = true; // other ranks will meet the same cause at later steps
    if (comm->me == 0)
        error->warning(FLERR, "Pair style cubridge: " + first.warning);
}

void PairCubridge::settings(int count, char **words)
{
    const Share share = share_machine(world);
    has_warned = false;
    Settings given;
    on_all_ranks([&] {
        given = parse_settings({words, words + count});
        potential.reset(new Potential(given, share));
        set_units();
    });
    prepare_deviation(given); // last, so that a command that fails leaves the file as it was
    has_warned = false;       // one about the provider must not hide one about the run
    if (comm->me == 0)
        introduce();
}

void PairCubridge::introduce()
{
    utils::logmesg(lmp, "Pair style cubridge: " + potential->summary() + "\n");
    for (const std::string &warning : potential->file_warnings())
        error->warning(FLERR, "Pair style cubridge: " + warning);
}

void PairCubridge::prepare_deviation(const Settings &given)
{
    deviation.reset();
    comm_reverse = restartinfo = 0;
    if (!given.reports_deviation())
        return;
    on_all_ranks([&] {
        if (comm->me == 0 && !(deviation_file && deviation_file->is_at(given.deviation.file)))
            deviation_file.reset(new DeviationFile(given, is_restarted));
    });
    deviation.reset(new Deviation(given));
    comm_reverse = deviation->values_per_atom();
    restartinfo = 1;
}

// A restart file holds only the style's name, which is how a later run knows to append. Such a
// file cannot be read without the plugin, so the name is left out if there is nothing to append to.
void PairCubridge::write_restart(FILE *)
{
}

void PairCubridge::read_restart(FILE *)
{
    is_restarted = true;
}

// LAMMPS has no constant for the electronvolt, but has Boltzmann's in every system of units.
void PairCubridge::set_units()
{
    constexpr double BOLTZMANN_IN_METAL_UNITS = 8.617343e-5;
    if (!potential)
        throw std::runtime_error("no model is loaded; after read_restart, give pair_style again");
    if (std::string(update->unit_style) == "lj")
        throw std::runtime_error("'units lj' is not supported: a model is in eV and angstrom");
    electronvolt = force->boltz / BOLTZMANN_IN_METAL_UNITS;
    angstrom = force->angstrom;
    cutoff = potential->model().rcut * angstrom;
}

void PairCubridge::allocate()
{
    const int side = atom->ntypes + 1;
    memory->create(setflag, side, side, "pair:setflag");
    memory->create(cutsq, side, side, "pair:cutsq");
    memory->create(scale, side, side, "pair:scale");
    std::fill_n(scale[0], side * side, 1.0);
    allocated = 1;
}

void PairCubridge::coeff(int count, char **words)
{
    if (!allocated)
        allocate();
    names.assign(words + std::min(count, 2), words + count);
    on_all_ranks([&] { map_types(); });
    claim_pairs();

    const int given =
        names.empty() ? std::min(potential->model().type_count, atom->ntypes) : count - 2;
    if (given != atom->ntypes && comm->me == 0)
        error->warning(FLERR, "Pair style cubridge: " + std::to_string(given) +
                                  " types are mapped and the system has " +
                                  std::to_string(atom->ntypes) + "; the rest are left out");
}

void PairCubridge::map_types()
{
    set_units();
    model_types.assign(1, -1); // LAMMPS counts from 1
    for (const std::string &name : names)
        model_types.push_back(name == "NULL" ? -1 : potential->type_named(name));
    for (int32_t type = 0; names.empty() && type < potential->model().type_count; type++)
        model_types.push_back(type);
    model_types.resize(atom->ntypes + 1, -1);
}

// Inputs for DeePMD-kit may give a NULL type no other style, so take such pairs if they are free.
void PairCubridge::claim_pairs()
{
    for (int i = 1; i <= atom->ntypes; i++)
        for (int j = i; j <= atom->ntypes; j++)
            setflag[i][j] = (model_types[i] >= 0 && model_types[j] >= 0) || force->pair == this ||
                            !force->pair->setflag[i][j];
}

void PairCubridge::init_style()
{
    if (!force->newton_pair)
        error->all(FLERR, "Pair style cubridge: needs 'newton on', for the forces on ghosts");
    if (deviation && deviation->lists_atoms() && (!atom->tag_enable || atom->natoms > MAXSMALLINT))
        error->all(FLERR, "Pair style cubridge: 'atomic' needs atom IDs, and under 2^31 atoms");
    on_all_ranks([&] { map_types(); }); // a later pair_style may have changed the model
    std::fill_n(cutsq[0], (atom->ntypes + 1) * (atom->ntypes + 1), 0.0);

    // LAMMPS builds its list on one core, so ask for it only if it may lack some pairs.
    // These two fixes add their exclusions after this call.
    has_list = force->pair != this || bonds_hide_pairs() || neighbor->includegroup ||
               neighbor->nex_type || neighbor->nex_group || neighbor->nex_mol ||
               !modify->get_fix_by_style("^gcmc").empty() ||
               !modify->get_fix_by_style("^charge/regulation").empty();
    if (has_list)
        neighbor->add_request(this, NeighConst::REQ_FULL);
}

double PairCubridge::init_one(int, int)
{
    return potential->largest_cutoff() * angstrom;
}

void *PairCubridge::extract(const char *name, int &dimensions)
{
    const std::string wanted = name;
    dimensions = wanted == "scale" ? 2 : 0;
    if (wanted == "scale")
        return scale;
    return wanted == "cut_coul" ? &cutoff : nullptr;
}

bool PairCubridge::bonds_hide_pairs() const
{
    for (int k = 1; k <= 3; k++)
        if (force->special_lj[k] == 0 && force->special_coul[k] == 0)
            return atom->molecular != Atom::ATOMIC && atom->nbondtypes > 0;
    return false;
}

// init_style() clears cutsq, and LAMMPS then fills it for the pairs that it leaves to this style.
bool PairCubridge::hybrid_hides_pairs() const
{
    for (int i = 1; i <= atom->ntypes; i++)
        for (int j = i; j <= atom->ntypes; j++)
            if (model_types[i] >= 0 && model_types[j] >= 0 && cutsq[i][j] == 0)
                return true;
    return has_list && list->molskip;
}

bool PairCubridge::list_matters() const
{
    return neighbor->exclude || neighbor->includegroup || bonds_hide_pairs() ||
           hybrid_hides_pairs();
}

// Returns the coordinates in angstrom. LAMMPS keeps each array of vectors in one block.
const double *PairCubridge::gather_atoms()
{
    types.resize(static_cast<size_t>(atom->nlocal) + atom->nghost);
    for (size_t i = 0; i < types.size(); i++)
        types[i] = model_types[atom->type[i]];
    if (angstrom == 1)
        return atom->x[0];
    coordinates.assign(atom->x[0], atom->x[0] + 3 * types.size());
    for (double &coordinate : coordinates)
        coordinate /= angstrom;
    return coordinates.data();
}

// LAMMPS may list its rows in any order, and leave some out.
void PairCubridge::gather_list()
{
    if (!has_list)
        throw std::runtime_error("exclusions were added after the set-up; do 'run 0' before them");
    neighbour_starts.assign(atom->nlocal + 1, 0);
    for (int row = 0; row < list->inum; row++)
        neighbour_starts[list->ilist[row] + 1] = list->numneigh[list->ilist[row]];
    std::partial_sum(neighbour_starts.begin(), neighbour_starts.end(), neighbour_starts.begin());
    neighbours.resize(neighbour_starts.back() + 1); // so that an empty list is not NULL
    for (int row = 0; row < list->inum; row++) {
        const int i = list->ilist[row];
        for (int k = 0; k < list->numneigh[i]; k++)
            neighbours[neighbour_starts[i] + k] = list->firstneigh[i][k] & NEIGHMASK;
    }
}

void PairCubridge::evaluate(bool all_models)
{
    cubridge_infer_args args = {};
    args.size = sizeof args;
    args.nframes = 1;
    args.nloc = atom->nlocal;
    args.nall = atom->nlocal + atom->nghost;
    args.coordinates = gather_atoms();
    args.types = types.data();
    if (list_matters()) {
        gather_list();
        args.neighbour_starts = neighbour_starts.data();
        args.neighbours = neighbours.data();
    }
    args.force = room_if(true, forces, 3 * types.size());
    args.energy = eflag_global ? &total_energy : nullptr;
    args.virial = vflag_global ? total_virial : nullptr;
    args.atom_energy = room_if(eflag_atom, atom_energies, args.nloc);
    args.atom_virial = room_if(vflag_atom || cvflag_atom, atom_virials, 9 * types.size());
    if (all_models)
        deviation->ask_for_results(args);
    potential->infer(args);
}

void PairCubridge::add_forces_and_energies(double factor)
{
    const double force_factor = factor / angstrom;
    double *sums = atom->f[0];
    for (size_t i = 0; i < forces.size(); i++)
        sums[i] += force_factor * forces[i];
    if (eflag_global)
        eng_vdwl += factor * total_energy;
    for (size_t i = 0; i < atom_energies.size(); i++)
        eatom[i] += factor * atom_energies[i];
}

void PairCubridge::add_virials(double factor)
{
    if (vflag_global)
        add_symmetric_part(virial, total_virial, factor);
    for (size_t i = 0; vflag_atom && i < types.size(); i++)
        add_symmetric_part(vatom[i], &atom_virials[9 * i], factor);
    for (size_t i = 0; cvflag_atom && i < types.size(); i++)
        for (int k = 0; k < 9; k++)
            cvatom[i][k] += factor * atom_virials[9 * i + ELEMENT[k]];
}

int PairCubridge::pack_reverse_comm(int count, int first, double *buffer)
{
    deviation->pack_ghosts(count, first, buffer);
    return count * comm_reverse;
}

void PairCubridge::unpack_reverse_comm(int count, int *owners, double *buffer)
{
    deviation->add_to_owners(count, owners, buffer);
}

void PairCubridge::report_deviation()
{
    comm->reverse_comm(this);
    const std::vector<long long> ids(atom->tag, atom->tag + atom->nlocal);
    const std::vector<double> columns =
        deviation->columns(world, ids, atom->natoms, {electronvolt, angstrom});
    on_all_ranks([&] {
        if (comm->me == 0)
            deviation_file->write(update->ntimestep, columns);
    });
}

void PairCubridge::compute(int eflag, int vflag)
{
    ev_init(eflag, vflag);
    const bool reports = deviation && deviation->is_due(update->ntimestep);
    on_all_ranks([&] {
        if (reports)
            deviation->clear(static_cast<size_t>(atom->nlocal) + atom->nghost);
        if (atom->nlocal > 0)
            evaluate(reports);
    });
    if (reports)
        report_deviation();
    if (atom->nlocal == 0)
        return;
    // A many-body energy has no share for each pair of types, so one entry scales it all.
    const double factor = scale[1][1] * electronvolt;
    add_forces_and_energies(factor);
    add_virials(factor);
}

} // namespace LAMMPS_NS
