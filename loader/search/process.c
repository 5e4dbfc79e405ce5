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

const char *cbr_own_path(cbr_arena *arena)
{
    static const char landmark = 0;
    Dl_info info;
    struct link_map *object = NULL;
    /* dladdr() names the main program by argv[0], which says nothing; its link map has no name. */
    if (dladdr1(&landmark, &info, (void **)&object, RTLD_DL_LINKMAP) && object && *object->l_name)
        return cbr_real_path(arena, cbr_copy(arena, object->l_name));
    return cbr_program_path(arena);
}
