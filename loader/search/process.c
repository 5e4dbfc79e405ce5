#include "loader/search/process.h"

#include "loader/base/files.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

typedef struct collector {
    cbr_arena *arena;
    cbr_list paths;
} collector;

static int collect(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    collector *found = data;
    if (object->dlpi_name && strchr(object->dlpi_name, '/'))
        cbr_list_add(found->arena, &found->paths, cbr_copy(found->arena, object->dlpi_name));
    return 0;
}

cbr_list cbr_loaded_objects(cbr_arena *arena)
{
    collector found = {.arena = arena};
    dl_iterate_phdr(collect, &found);
    return found.paths;
}

const char *cbr_program_path(cbr_arena *arena)
{
    char path[PATH_MAX] = {0};
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? cbr_copy(arena, path) : "";
}

static struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* dladdr() names the main program by argv[0], which says nothing; its link map has no name. */
const char *cbr_path_of_object_at(cbr_arena *arena, const void *address)
{
    const struct link_map *object = object_at(address);
    return object && *object->l_name ? cbr_real_path(arena, cbr_copy(arena, object->l_name))
                                     : cbr_program_path(arena);
}

/* In glibc, an object's link map is its handle. */
cbr_list cbr_run_path_of_object_at(cbr_arena *arena, const void *address)
{
    struct link_map *object = object_at(address);
    cbr_list folders = {0};
    Dl_serinfo sizes;
    if (!object || dlinfo(object, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return folders;
    Dl_serinfo *search = cbr_alloc(arena, 1, sizeof sizes + sizes.dls_size);
    if (!search)
        return folders;
    *search = sizes;
    if (dlinfo(object, RTLD_DI_SERINFO, search) != 0)
        return folders;
    const Dl_serpath *entries = search->dls_serpath;
    for (unsigned i = 0; i < search->dls_cnt && entries[i].dls_name; i++)
        cbr_list_add(arena, &folders, entries[i].dls_name);
    return folders;
}

const char *cbr_own_path(cbr_arena *arena)
{
    static const char landmark = 0;
    return cbr_path_of_object_at(arena, &landmark);
}
