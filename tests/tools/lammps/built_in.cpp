// A LAMMPS with the style built in. A tree includes each style's header twice, as this does: once
// for the class, and once with PAIR_CLASS defined, for a line in its table of styles.
#include "pair_cubridge.h"

#include "force.h"
#include "library.h"

using namespace LAMMPS_NS;

template <typename Style> static Pair *make(LAMMPS *lammps)
{
    return new Style(lammps);
}

static void add_styles(Force::PairCreatorMap &styles)
{
#define PAIR_CLASS
#define PairStyle(name, Style) styles[#name] = make<Style>
#include "pair_cubridge.h"
}

int main(int argc, char **argv)
{
    void *lammps = lammps_open_no_mpi(argc, argv, nullptr);
    add_styles(*static_cast<LAMMPS *>(lammps)->force->pair_map);
    lammps_file(lammps, "in");
    const int failed = lammps_has_error(lammps);
    lammps_close(lammps);
    lammps_mpi_finalize();
    return failed;
}
