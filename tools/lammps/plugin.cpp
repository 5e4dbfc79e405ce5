// What `plugin load` calls. A build inside a LAMMPS tree leaves this file out.
#include "host.h"
#include "pair_cubridge.h"

#include "library.h"

#include <cstdio>

namespace
{

// The record by which a plugin offers a style. LAMMPS does not install the header that has it.
struct Offer {
    const char *lammps_version, *kind, *name, *description, *author;
    void *(*create)(void *lammps);
    void *module;
};

void *create_pair(void *lammps)
{
    return new LAMMPS_NS::PairCubridge(static_cast<LAMMPS_NS::LAMMPS *>(lammps));
}

} // namespace

extern "C" __attribute__((visibility("default"))) void lammpsplugin_init(void *lammps, void *module,
                                                                         void *registrar)
{
    // LAMMPS goes on, since it opens all of LAMMPS_PLUGIN_PATH, even for inputs with other styles.
    const std::string misfit = cubridge_lammps::misfit_with_host(lammps);
    if (!misfit.empty()) {
        if (lammps_extract_setting(lammps, "world_rank") <= 0)
            std::fprintf(stderr, "cubridge: the plugin is not loaded. %s\n", misfit.c_str());
        return;
    }
    Offer offer = {static_cast<LAMMPS_NS::LAMMPS *>(lammps)->version,
                   "pair",
                   "cubridge",
                   "Deep Potential models through cubridge",
                   "the cubridge project",
                   create_pair,
                   module};
    reinterpret_cast<void (*)(Offer *, void *)>(registrar)(&offer, lammps);
}
