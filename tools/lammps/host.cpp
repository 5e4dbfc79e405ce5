// A member can move with no change to a class's size or to lammps_version(), so no probe of a few
// members would do. The host must be the very LAMMPS that identify.cmake found with the headers.
#include "host.h"

#include "library.h"
#include "lmptype.h"
#include "utils.h"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>

#include <algorithm>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace cubridge_lammps
{
namespace
{

// The mapped parts of the library or program that has LAMMPS's code.
struct Binary {
    std::string path;
    std::vector<std::string_view> constants, notes;
};

int take_if_lammps(dl_phdr_info *info, size_t, void *result)
{
    const uintptr_t code = reinterpret_cast<uintptr_t>(&lammps_version);
    Binary binary = {*info->dlpi_name ? info->dlpi_name : "the program", {}, {}};
    bool has_code = false;
    for (const auto *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        const uintptr_t start = info->dlpi_addr + part->p_vaddr;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses so.
        const std::string_view bytes(reinterpret_cast<const char *>(start), part->p_filesz);
        if (part->p_type == PT_NOTE)
            binary.notes.push_back(bytes);
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R)
            binary.constants.push_back(bytes);
        has_code |= part->p_type == PT_LOAD && code - start < part->p_memsz;
    }
    if (has_code)
        *static_cast<Binary *>(result) = binary;
    return has_code;
}

// No function gives the update, as in "22 Jul 2025 - Update 4", but the title of `lmp -help` has
// it. Text comes after code, so going backwards spares reading most of the file.
std::string release_of(const Binary &binary)
{
    constexpr std::string_view TITLE = "Massively Parallel Simulator - ";
    for (auto part = binary.constants.rbegin(); part != binary.constants.rend(); ++part) {
        const size_t at = part->find(TITLE);
        if (at == std::string_view::npos)
            continue;
        const std::string_view rest = part->substr(at + TITLE.size());
        return std::string(rest.substr(0, std::min(rest.find('\n'), rest.find('\0'))));
    }
    return "";
}

bool has_build_id(const Binary &binary, std::string_view id)
{
    std::string hex;
    for (std::string_view notes : binary.notes)
        for (unsigned char byte : notes)
            hex.append({"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]});
    return hex.find(id) != std::string::npos;
}

std::string misfit_of_binary()
{
    Binary binary;
    dl_iterate_phdr(take_if_lammps, &binary);
    const std::string release = release_of(binary);
    const bool is_same_release = release == BUILT_FOR_RELEASE;
    if (is_same_release && has_build_id(binary, BUILT_FOR_ID))
        return "";
    return "It was built for LAMMPS " BUILT_FOR_RELEASE ", and " + binary.path + " is " +
           (is_same_release ? "another build of it" : "LAMMPS " + release) +
           ", whose classes may differ. Build the plugin again, with this one's LAMMPS_HEADERS, "
           "and its LAMMPS_BINARY if that is not beside them.";
}

// The mangled name of LAMMPS's constructor spells the type of a communicator.
bool has_same_mpi()
{
    const std::string name = std::string("_ZN9LAMMPS_NS6LAMMPSC1EiPPc") + typeid(MPI_Comm).name();
#ifdef MPI_STUBS
    const bool is_parallel = false;
#else
    const bool is_parallel = true;
#endif
    return (lammps_config_has_mpi_support() != 0) == is_parallel &&
           dlsym(RTLD_DEFAULT, name.c_str());
}

// The reference is weak, so it is null if LAMMPS's function takes another kind of std::string.
bool has_same_strings()
{
    void (*volatile function)(LAMMPS_NS::LAMMPS *, const std::string &) = LAMMPS_NS::utils::logmesg;
    return function != nullptr;
}

// These depend on how the plugin was compiled, so even the right LAMMPS may fail them.
std::string misfit_of_options(void *lammps)
{
    const int id_bytes = lammps_extract_setting(lammps, "tagint");
    if (id_bytes != sizeof(LAMMPS_NS::tagint) ||
        lammps_extract_setting(lammps, "bigint") != sizeof(LAMMPS_NS::bigint))
        return "Its integers are not those of this LAMMPS, which has " + std::to_string(id_bytes) +
               "-byte atom IDs. Build the plugin again, with this one's LAMMPS_SIZES.";
    if (!has_same_mpi())
        return "It was built with another MPI than this LAMMPS. Build the plugin again in a new "
               "folder, with this one's MPI_CXX_COMPILER. If it has no MPI, build the style in.";
    if (!has_same_strings())
        return "It has another std::string than this LAMMPS. Build the plugin again, with this "
               "one's LAMMPS_BINARY and C++ library.";
    return "";
}

} // namespace

std::string misfit_with_host(void *lammps)
{
    const std::string misfit = misfit_of_binary();
    return misfit.empty() ? misfit_of_options(lammps) : misfit;
}

} // namespace cubridge_lammps
