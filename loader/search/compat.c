#include "loader/search/compat.h"

#include "loader/base/files.h"

/* NGC's images keep the files in lib.real, and link lib to it once they have seen it start. */
static const char *const below_toolkit[] = {"compat", "compat/lib.real"};
static const char *const system_toolkits[] = {"usr/local/cuda*", "opt/cuda*"};
static const char *const toolkit_variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT",
                                                "NVHPC_CUDA_HOME"};

static void add_folder(cbr_search *search, const char *root, const char *name)
{
    if (root)
        cbr_search_add(search, (cbr_rule){.found_by = CBR_BY_COMPAT_FOLDER, .tier = CBR_SYSTEM},
                       root, cbr_path(search->arena, root, name));
}

static void add_toolkit(cbr_search *search, const char *root)
{
    for (size_t i = 0; i < CBR_COUNT(below_toolkit); i++)
        add_folder(search, root, below_toolkit[i]);
}

void cbr_search_for_compat_drivers(cbr_search *search)
{
    const char *system = cbr_system_path(search->arena, search->machine, "/");
    for (size_t i = 0; i < CBR_COUNT(system_toolkits); i++) {
        cbr_list roots = cbr_expand(search->arena, system, system_toolkits[i]);
        CBR_FOR_EACH (const char, root, roots)
            add_toolkit(search, root);
    }
    for (size_t i = 0; i < CBR_COUNT(toolkit_variables); i++)
        add_toolkit(search, cbr_getenv(toolkit_variables[i]));
    add_folder(search, cbr_getenv("CONDA_PREFIX"), "cuda-compat");
}
