#include "loader/search/search.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/elf/file.h"
#include "loader/elf/ldcache.h"
#include "loader/search/compat.h"
#include "loader/search/python.h"

#include <errno.h>
#include <unistd.h>

/* These lie below the root of a toolkit, or of a Spack, EasyBuild or Nix prefix. */
static const char *const toolkit_folders[] = {"targets/*/lib", "lib64", "lib"};

/* These lie below one release of the HPC SDK. */
static const char *const hpc_sdk_folders[] = {"cuda/1*/lib64", "math_libs/1*/lib64", "cuda/lib64",
                                              "math_libs/lib64"};

static const char *const toolkit_variables[] = {"CUDA_HOME",  "CUDA_PATH",       "CUDA_ROOT",
                                                "EBROOTCUDA", "NVHPC_CUDA_HOME", "CUDNN_PATH",
                                                "NCCL_HOME",  "EBROOTCUDNN",     "EBROOTNCCL"};

static const char *const default_folders[] = {"/usr/lib/" CBR_TRIPLET, "/usr/lib64", "/usr/lib"};

static const char *const system_toolkits[] = {"usr/local/cuda*", "opt/cuda*",
                                              "run/current-system/sw"};

/* Where platforms put the driver, often without telling ld.so. */
static const struct {
    const char *pattern, *platform;
} driver_folders[] = {
    {"usr/lib/wsl/lib", "WSL2"},
    {"usr/lib/wsl/drivers/*", "WSL2"},
    {"usr/local/nvidia/lib64", "GKE"},
    {"usr/local/nvidia/lib", "GKE"},
    {"run/nvidia/driver/usr/lib/" CBR_TRIPLET, "GPU Operator"},
    {"run/nvidia/driver/usr/lib64", "GPU Operator"},
    {"usr/lib64/nvidia", "RPM Fusion"},
    {".singularity.d/libs", "Apptainer"},
    {"run/opengl-driver/lib", "NixOS"},
    {"usr/lib/" CBR_TRIPLET "/nvidia/current", "Debian"},
    {"usr/lib/" CBR_TRIPLET "/nvidia", "Jetson"},
    {"usr/lib/" CBR_TRIPLET "/tegra", "Jetson"},
};

static const char *system_root(const cbr_search *search)
{
    return *search->machine->root ? search->machine->root : "/";
}

static void add_below(cbr_search *search, cbr_rule rule, const char *root,
                      const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cbr_list paths = cbr_search_expand(search, root, patterns[i]);
        CBR_FOR_EACH (const char, path, paths)
            cbr_search_add(search, rule, root, path);
    }
}

static void add_toolkit(cbr_search *search, cbr_rule rule, const char *root)
{
    add_below(search, rule, root, toolkit_folders, CBR_COUNT(toolkit_folders));
    cbr_search_places(search, rule, CBR_IN_TOOLKIT, root);
}

static void add_hpc_sdk(cbr_search *search, cbr_rule rule, const char *release)
{
    add_below(search, rule, release, hpc_sdk_folders, CBR_COUNT(hpc_sdk_folders));
    cbr_search_places(search, rule, CBR_IN_SDK, release);
}

static const char *absolute(cbr_arena *arena, const char *path)
{
    return path[0] == '/' ? path : cbr_real_path(arena, path);
}

/* Someone who names a folder may mean its libraries, a toolkit, an SDK or a Python environment. */
static void add_named(cbr_search *search, cbr_rule rule, const char *named)
{
    const char *root = absolute(search->arena, named);
    cbr_folder *folder = cbr_search_add(search, rule, root, root);
    if (folder && cbr_folder_names(search->arena, folder)->count)
        return;
    add_toolkit(search, rule, root);
    if (cbr_exists(cbr_path(search->arena, root, "math_libs")))
        add_hpc_sdk(search, rule, root);
    cbr_search_site_packages(search, rule, root);
    cbr_search_python_prefix(search, rule, root);
}

/* True also for a folder that is excluded or cannot be listed, since those get their own note. */
static bool may_hold_libraries(cbr_search *search, cbr_rule rule, cbr_folder *folder)
{
    if (rule.tier != CBR_PINNED && cbr_excluded_by(&search->settings->exclusions, folder->path))
        return true;
    CBR_FOR_EACH (const char, name, *cbr_folder_names(search->arena, folder))
        if (cbr_parse_library_name(name).library != CBR_DRIVER)
            return true;
    return folder->list_error == EACCES;
}

static bool leads_to_libraries(cbr_search *search, cbr_rule rule, const char *named)
{
    const char *root = absolute(search->arena, named);
    CBR_FOR_EACH (cbr_folder, folder, search->folders)
        if (cbr_path_within(folder->path, root) && may_hold_libraries(search, rule, folder))
            return true;
    return false;
}

/* An add-on's places are searched only on request, but the next call may ask for one. */
static bool leads_to_add_ons(const cbr_search *search, cbr_rule rule, const char *named)
{
    cbr_search wider = {search->arena, search->machine, search->settings, search->report,
                        CBR_TOOLKIT_LIBRARIES};
    add_named(&wider, rule, named);
    return leads_to_libraries(&wider, rule, named);
}

static void add_typed(cbr_search *search, cbr_rule rule, const cbr_list *items)
{
    CBR_FOR_EACH (const cbr_typed_path, typed, *items) {
        bool is_idle = typed->paths.count > 0;
        /* A folder that is not here may be on the other machine. */
        if (!typed->paths.count && cbr_is_elsewhere(search->settings->proxy) &&
            typed->item.value[0] == '/')
            add_named(search, rule, typed->item.value);
        CBR_FOR_EACH (const char, path, typed->paths) {
            add_named(search, rule, path);
            is_idle = is_idle && !leads_to_libraries(search, rule, path) &&
                      !leads_to_add_ons(search, rule, path);
        }
        if (is_idle)
            cbr_warn_of_idle_pin(typed->item,
                                 cbr_is_folder(typed->paths.items[0])
                                     ? "it holds none of the toolkit's libraries"
                                     : "it is not a folder",
                                 "name a folder of libraries, a toolkit or a Python environment; "
                                 "for a driver, set CUBRIDGE_DRIVER",
                                 search->report);
    }
}

/* The list is split first, since the program's own folder may have a separator in its name. */
static void add_path_list(cbr_search *search, const char *name, cbr_list paths, const char *origin)
{
    cbr_arena *arena = search->arena;
    CBR_FOR_EACH (const char, given, paths) {
        const char *path =
            origin ? cbr_replace(arena, cbr_replace(arena, given, "${ORIGIN}", "$ORIGIN"),
                                 "$ORIGIN", origin)
                   : given;
        cbr_search_add(search, (cbr_rule){name, CBR_ENVIRONMENT, true}, path, path);
    }
}

static void add_ld_environment(cbr_search *search)
{
    cbr_arena *arena = search->arena;
    const char *program = cbr_search_program(search);
    cbr_elf elf;
    cbr_elf_open(arena, program, &elf);
    cbr_elf_close(&elf);
    cbr_list own = cbr_split(arena, elf.runpath ? elf.runpath : elf.rpath, ":");
    /* A setuid program can be linked into any folder, which would then be its $ORIGIN. */
    const char *origin =
        getuid() == geteuid() && getgid() == getegid() ? cbr_folder_of(arena, program) : NULL;

    if (!elf.runpath)
        add_path_list(search, "RPATH", own, origin);
    add_path_list(search, "LD_LIBRARY_PATH",
                  cbr_split(arena, cbr_getenv("LD_LIBRARY_PATH"), CBR_LIBRARY_PATH_SEPARATORS),
                  NULL);
    add_path_list(search, "RUNPATH", own, origin);
}

static void add_ld_system(cbr_search *search, bool for_driver)
{
    cbr_arena *arena = search->arena;
    const cbr_proxy *proxy = search->settings->proxy;
    bool is_elsewhere = cbr_is_elsewhere(proxy);
    cbr_list cache =
        is_elsewhere
            ? proxy->cache
            : cbr_ldcache_read(arena, cbr_system_path(arena, search->machine, "/etc/ld.so.cache"));
    CBR_FOR_EACH (const cbr_cache_entry, entry, cache) {
        cbr_library_id library = cbr_parse_any_library_name(entry->name).library;
        if (library == CBR_NO_LIBRARY || (library >= CBR_DRIVER) != for_driver ||
            !(for_driver || search->libraries & CBR_BIT(library)))
            continue;
        const char *folder = cbr_folder_of(arena, entry->path);
        const char *path = is_elsewhere ? folder : cbr_system_path(arena, search->machine, folder);
        cbr_search_add(search, (cbr_rule){"ld.so.cache", CBR_SYSTEM, true}, path, path);
    }
    for (size_t i = 0; i < CBR_COUNT(default_folders); i++) {
        const char *path = cbr_system_path(arena, search->machine, default_folders[i]);
        cbr_search_add(search, (cbr_rule){"default folder", CBR_SYSTEM, true}, path, path);
        if (!for_driver)
            cbr_search_places(search, (cbr_rule){"system package", CBR_SYSTEM},
                              CBR_IN_SYSTEM_FOLDER, path);
    }
}

static void add_variable(cbr_search *search, const char *variable)
{
    const char *root = cbr_getenv(variable);
    if (root)
        add_toolkit(search, (cbr_rule){variable, CBR_ENVIRONMENT}, root);
}

/* A module or a shell's profile often names a toolkit's lib64, and nothing else of it. */
static void add_toolkits_on_ld_path(cbr_search *search)
{
    cbr_list folders = search->folders;
    CBR_FOR_EACH (const cbr_folder, folder, folders)
        if (folder->on_ld_path && cbr_ends_with(folder->path, "/lib64"))
            cbr_search_places(search, (cbr_rule){"toolkit on the library path", CBR_ENVIRONMENT},
                              CBR_IN_TOOLKIT, cbr_folder_of(search->arena, folder->path));
}

static void add_environment(cbr_search *search)
{
    add_ld_environment(search);
    add_toolkits_on_ld_path(search);
    cbr_search_active_python(search);
    cbr_list own_variables = cbr_search_patterns(search, CBR_IN_VARIABLE);
    CBR_FOR_EACH (const char, variable, own_variables)
        add_variable(search, variable);
    for (size_t i = 0; i < CBR_COUNT(toolkit_variables); i++)
        add_variable(search, toolkit_variables[i]);
    const char *sdk = cbr_getenv("NVHPC_ROOT");
    if (sdk)
        add_hpc_sdk(search, (cbr_rule){"NVHPC_ROOT", CBR_ENVIRONMENT}, sdk);
    const char *compiler = cbr_prefix_of_command(search->arena, "nvcc");
    if (compiler && !cbr_equal(compiler, "/usr") && !cbr_equal(compiler, "/"))
        add_toolkit(search, (cbr_rule){"nvcc on PATH", CBR_ENVIRONMENT}, compiler);
}

static void add_system(cbr_search *search)
{
    add_typed(search, (cbr_rule){"site file", CBR_SYSTEM}, &search->settings->site_folders);
    add_ld_system(search, false);
    for (size_t i = 0; i < CBR_COUNT(system_toolkits); i++) {
        cbr_list roots = cbr_search_expand(search, system_root(search), system_toolkits[i]);
        CBR_FOR_EACH (const char, root, roots)
            add_toolkit(search, (cbr_rule){"toolkit folder", CBR_SYSTEM}, root);
    }
    cbr_list releases = cbr_search_expand(search, system_root(search),
                                          "opt/nvidia/hpc_sdk/Linux_" CBR_PROCESSOR "/*");
    CBR_FOR_EACH (const char, release, releases)
        add_hpc_sdk(search, (cbr_rule){"HPC SDK", CBR_SYSTEM}, release);
    cbr_search_system_python(search);
}

void cbr_search_for_libraries(cbr_search *search)
{
    const cbr_pin *pin = &search->settings->cuda_path;
    add_typed(search, (cbr_rule){pin->origin, CBR_PINNED}, &search->settings->pinned_folders);
    if (pin->value)
        return;
    CBR_FOR_EACH (const char, path, search->settings->first_folders)
        add_named(search, (cbr_rule){"near the program", CBR_ENVIRONMENT}, path);
    add_environment(search);
    add_system(search);
    CBR_FOR_EACH (const char, path, search->settings->last_folders)
        add_named(search, (cbr_rule){"a wider search", CBR_SYSTEM}, path);
}

void cbr_search_for_driver(cbr_search *search)
{
    add_ld_environment(search);
    add_ld_system(search, true);
    for (size_t i = 0; i < CBR_COUNT(driver_folders); i++) {
        cbr_list paths = cbr_expand(search->arena, system_root(search), driver_folders[i].pattern);
        CBR_FOR_EACH (const char, path, paths)
            cbr_search_add(search, (cbr_rule){driver_folders[i].platform, CBR_SYSTEM}, path, path);
    }
    cbr_search_for_compat_drivers(search);
}
