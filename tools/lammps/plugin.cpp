// What `plugin load` calls. A build inside a LAMMPS tree leaves this file out.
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

// The classes differ between builds, so until this has passed only the C interface is safe.
bool fits(void *lammps)
{
    const int release = lammps_version(lammps), id_bytes = lammps_extract_setting(lammps, "tagint");
    if (release == BUILT_FOR_LAMMPS && id_bytes == sizeof(LAMMPS_NS::tagint))
        return true;
    std::fprintf(
        stderr,
        "cubridge: the plugin is for LAMMPS %d with %zu-byte atom IDs, and this is %d with "
        "%d-byte ones. Build it again, with this one's headers and LAMMPS_SIZES.\n",
        BUILT_FOR_LAMMPS, sizeof(LAMMPS_NS::tagint), release, id_bytes);
    return false;
}

} // namespace

extern "C" __attribute__((visibility("default"))) void lammpsplugin_init(void *lammps, void *module,
                                                                         void *registrar)
{
    if (!fits(lammps))
        return;
    Offer offer = {static_cast<LAMMPS_NS::LAMMPS *>(lammps)->version,
                   "pair",
                   "cubridge",
                   "Deep Potential models through cubridge",
                   "the cubridge project",
                   create_pair,
                   module};
    reinterpret_cast<void (*)(Offer *, void *)>(registrar)(&offer, lammps);
}
