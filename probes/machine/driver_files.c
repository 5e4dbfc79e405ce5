#include "probes/machine/driver_files.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

/* A driver has under 100 MiB. */
enum { LARGEST_DRIVER = 256 << 20 };

/* The driver names the C library and OpenSSL too, which may share its folder. */
static bool may_be_drivers_own(const char *name)
{
    return cbr_starts_with(name, "libnv") || cbr_starts_with(name, "libcuda") ||
           cbr_starts_with(name, "libdxcore.");
}

static void add_needed(cbr_arena *arena, const char *path, const cbr_list *unplaced,
                       cbr_list *paths)
{
    cbr_elf elf;
    cbr_elf_open(arena, path, &elf);
    cbr_elf_close(&elf);
    CBR_FOR_EACH (const char, other, *unplaced)
        if (cbr_list_has(&elf.needed, cbr_base_name(other)))
            cbr_list_add_once(arena, paths, other);
}

static void add_asked_for(cbr_arena *arena, const cbr_candidate *driver, const cbr_list *unplaced,
                          cbr_list *paths)
{
    cbr_arena scratch = {0};
    size_t size = 0;
    const char *bytes = cbr_read_file(&scratch, driver->real_path, LARGEST_DRIVER, &size);
    CBR_FOR_EACH (const char, path, *unplaced)
        if (bytes && memmem(bytes, size, cbr_base_name(path), strlen(cbr_base_name(path)) + 1))
            cbr_list_add(arena, paths, path);
    cbr_arena_free(&scratch);
    CBR_FOR_EACH (const char, path, *paths)
        add_needed(arena, path, unplaced, paths);
}

cbr_list driver_companions(cbr_arena *arena, const cbr_candidate *driver)
{
    const char *release = cbr_driver_release(driver);
    cbr_list names = cbr_list_folder(arena, driver->real_folder, "lib*.so*", NULL);
    cbr_list of_release = {0};
    cbr_list unplaced = {0};
    cbr_list paths = {0};
    CBR_FOR_EACH (const char, name, names) {
        const char *path = cbr_path(arena, driver->real_folder, name);
        if (cbr_parse_library_name(name).library != CBR_NO_LIBRARY)
            continue;
        if (*release && cbr_equal(cbr_release_in_name(name), release))
            cbr_list_add(arena, &of_release, path);
        else if (may_be_drivers_own(name) &&
                 !(*release && *cbr_release_in_name(cbr_real_path(arena, path))))
            cbr_list_add(arena, cbr_starts_with(name, "libnvidia-") ? &paths : &unplaced, path);
    }
    if (unplaced.count)
        add_asked_for(arena, driver, &unplaced, &paths);
    CBR_FOR_EACH (const char, path, of_release)
        cbr_list_add(arena, &paths, path);
    return paths;
}
