#include "loader/inspect/compilers.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

enum { FIRST_BRANCH = 100 };

/* They are named, since the rest of a driver's release is for graphics and video, and is not to be
 * loaded into a process that has not asked for it. */
static const struct {
    const char *stem, *soname_suffix; /* the suffix is NULL where it is the release */
} compilers[] = {
    {"gpucomp", NULL}, {"ptxjitcompiler", "1"}, {"nvvm", "4"}, {"nvvm70", "4"}, {"tileiras", NULL}};

const char *cbr_release_in_name(const char *path)
{
    const char *dot = strstr(cbr_base_name(path), ".so.");
    const char *suffix = dot ? dot + strlen(".so.") : "";
    cbr_version version = cbr_version_parse(suffix, NULL);
    return version.count >= 2 && version.part[0] >= FIRST_BRANCH ? suffix : "";
}

static bool is_of_other_release(const char *real_path, const cbr_candidate *driver)
{
    const char *release = cbr_release_in_name(real_path);
    return *release && driver->release.count && !cbr_equal(release, cbr_driver_release(driver));
}

static bool add_if_sound(cbr_arena *arena, cbr_list *paths, const cbr_candidate *driver,
                         const char *stem, const char *suffix)
{
    if (!suffix || !*suffix)
        return false;
    const char *path =
        cbr_format(arena, "%s/libnvidia-%s.so.%s", driver->real_folder, stem, suffix);
    cbr_elf elf;
    bool sound = cbr_elf_open(arena, path, &elf) == CUBRIDGE_OK &&
                 !is_of_other_release(cbr_elf_real_path(&elf, path), driver);
    cbr_elf_close(&elf);
    if (sound)
        cbr_list_add(arena, paths, path);
    return sound;
}

cbr_list cbr_driver_compilers(cbr_arena *arena, const cbr_candidate *driver)
{
    cbr_list paths = {0};
    /* Where two releases share a folder, the soname may be a link to the other's. */
    for (size_t i = 0; i < CBR_COUNT(compilers); i++)
        if (!add_if_sound(arena, &paths, driver, compilers[i].stem, cbr_driver_release(driver)))
            add_if_sound(arena, &paths, driver, compilers[i].stem, compilers[i].soname_suffix);
    return paths;
}
