#include "loader/load/in_place.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <dlfcn.h>

/* A new release may bring parts that the catalog lacks. Once they are loaded, another install on
 * the library path cannot answer in their place. The library may not need them, so a failure is
 * passed over. */
static void load_new_parts(cbr_arena *arena, const cbr_candidate *candidate, int flags)
{
    const char *pattern = cbr_format(arena, "lib%s_*.so.%d", cbr_libraries[candidate->library].name,
                                     candidate->version.part[0]);
    cbr_list names = cbr_list_folder(arena, candidate->real_folder, pattern, NULL);
    CBR_FOR_EACH (const char, name, names) {
        const char *path = cbr_path(arena, candidate->real_folder, name);
        cbr_elf elf;
        if (cbr_elf_open(arena, path, &elf) == CUBRIDGE_OK)
            (void)dlopen(path, flags);
        cbr_elf_close(&elf);
    }
}

/* ld.so takes $ORIGIN from the path as it is given, so a link from another folder would cut the
 * library off from its neighbours. */
static bool is_linked_from_afar(cbr_arena *arena, const cbr_candidate *candidate)
{
    const char *folder = cbr_folder_of(arena, candidate->path);
    return !cbr_equal(folder, candidate->real_folder) &&
           cbr_parse_any_library_name(cbr_base_name(candidate->real_path)).library ==
               candidate->library &&
           !cbr_equal(cbr_real_path(arena, folder), candidate->real_folder);
}

void *cbr_open_in_place(cbr_arena *arena, const cbr_candidate *candidate, int flags)
{
    if (candidate->loaded || candidate->library == CBR_DRIVER)
        return dlopen(candidate->path, flags);
    /* The other library with parts is NVRTC, whose builtins are named for its release. */
    if (candidate->library == CBR_CUDNN)
        load_new_parts(arena, candidate, flags);
    void *handle =
        is_linked_from_afar(arena, candidate) ? dlopen(candidate->real_path, flags) : NULL;
    return handle ? handle : dlopen(candidate->path, flags);
}
