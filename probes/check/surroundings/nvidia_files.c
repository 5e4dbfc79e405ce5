/* NVIDIA brings out new libraries every year, so a list of names cannot say which are theirs. A
 * wheel of theirs or a toolkit's folder can, unlike conda's lib or /usr/lib, which hold anyone's.
 */
#include "probes/check/surroundings/surroundings.h"

#include "loader/base/c_locale.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const char *pattern, const char *text)
{
    return CBR_IN_C_LOCALE(fnmatch(pattern, text, FNM_CASEFOLD)) == 0;
}

static bool holds(cbr_arena *arena, const char *folder, const char *pattern)
{
    return cbr_expand(arena, folder, pattern).count > 0;
}

static bool is_toolkit(cbr_arena *arena, const char *root)
{
    const char *name = cbr_base_name(root);
    if (cbr_equal(name, "usr") || cbr_ends_with(root, "/usr/local") || !*name ||
        cbr_exists(cbr_path(arena, root, "conda-meta")))
        return false;
    return matches("cuda", name) || matches("cuda-[0-9]*", name) ||
           ((holds(arena, root, "bin/nvcc*") || holds(arena, root, "version.*")) &&
            holds(arena, root, "lib*/libcudart.so*"));
}

/* conda keeps a toolkit's files below targets too, and links to them from lib. */
static bool is_toolkit_folder(cbr_arena *arena, const char *folder)
{
    const char *root = cbr_folder_of(arena, folder);
    if (matches("*/targets/*-linux*/lib", folder))
        return true;
    if (matches("*/extras/*", root))
        root = cbr_folder_of(arena, cbr_folder_of(arena, root));
    else if (matches("*/nvvm", root))
        root = cbr_folder_of(arena, root);
    return matches("lib*", cbr_base_name(folder)) && is_toolkit(arena, root);
}

static package *nvidia_wheel_of(exam *state, const char *path)
{
    package *owner = package_of(state, path);
    return owner && cbr_starts_with(owner->name, "nvidia-") ? owner : NULL;
}

static bool is_in_wheel(exam *state, const char *path)
{
    const char *site = site_around(state, path);
    return (site && cbr_path_within(path, cbr_path(state->arena, site, "nvidia"))) ||
           nvidia_wheel_of(state, path);
}

bool is_nvidia_file(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *name = cbr_base_name(path);
    if (is_system_runtime(name))
        return false;
    return is_nvidia_library(name) || is_in_wheel(state, path) ||
           is_toolkit_folder(arena, cbr_folder_of(arena, cbr_real_path(arena, path)));
}

/* A plugin for DALI links to libdali.so, which `import nvidia.dali` has loaded by then. */
bool is_in_library_wheel(exam *state, const char *path)
{
    if (is_system_runtime(cbr_base_name(path)) || !is_in_wheel(state, path))
        return false;
    package *wheel = nvidia_wheel_of(state, path);
    cbr_list files = wheel ? package_libraries(state->arena, wheel) : (cbr_list){0};
    CBR_FOR_EACH (const recorded_file, file, files)
        if (is_python_module(cbr_path(state->arena, wheel->base, file->path)))
            return false;
    return true;
}
