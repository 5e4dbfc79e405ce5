/* Fixes for a file or a driver that is there and does not serve. */
#include "loader/explain/fixes.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/explain/places.h"
#include "loader/select/select.h"

#include <string.h>
#include <unistd.h>

/* The outermost folder on the way to a file that cannot be entered, or else the file. */
static const char *first_closed(cbr_arena *arena, const char *path)
{
    const char *closed = path;
    for (path = cbr_folder_of(arena, path); path[0] == '/' && path[1];
         path = cbr_folder_of(arena, path))
        if (access(path, X_OK) != 0)
            closed = path;
    return closed;
}

const char *cbr_fix_file(cbr_arena *arena, cubridge_status flaw, const char *path)
{
    const char *file = cbr_shell_word(arena, path);
    const char *of_place = cbr_fix_place(arena, flaw, path);
    if (of_place)
        return of_place;
    switch (flaw) {
    case CUBRIDGE_STUB_LIBRARY:
        if (!strstr(path, "stubs/"))
            return cbr_format(arena, "stubs are for linking only; remove this one:\nrm %s", file);
        return cbr_format(arena, "stubs are for linking only: take %s off the library path",
                          cbr_shell_word(arena, cbr_folder_of(arena, path)));
    case CUBRIDGE_SONAME_MISMATCH:
        return cbr_format(arena, "a link cannot turn one major into another; remove it:\nrm %s",
                          file);
    case CUBRIDGE_PERMISSION_DENIED:
        return cbr_format(arena, "have its owner run:\nchmod a+rX %s",
                          cbr_shell_word(arena, first_closed(arena, path)));
    case CUBRIDGE_WRONG_ARCHITECTURE:
        return "install the build for 64-bit " CBR_PROCESSOR;
    case CUBRIDGE_EXCLUDED:
        return "use a copy outside the excluded folder, or ask the site's administrator";
    default:
        return cbr_format(arena, "check for a full disk, then reinstall the package that owns %s",
                          file);
    }
}

const char *cbr_fix_library_file(cbr_arena *arena, const cbr_machine *machine,
                                 cbr_library_id library, cubridge_status flaw, const char *path)
{
    const char *fix = cbr_fix_file(arena, flaw, path);
    if (library < CBR_DRIVER || library == CBR_NO_LIBRARY || machine->kernel_module.count ||
        machine->wsl)
        return fix;
    if (flaw == CUBRIDGE_DAMAGED_FILE)
        fix = "an image built with GPU access keeps the driver's mount points as empty files: "
              "rebuild it without";
    return cbr_format(arena, "%s\n%s", fix, cbr_fix_no_driver(arena, machine));
}

const char *cbr_fix_driver_mismatch(cbr_arena *arena, const cbr_machine *machine)
{
    if (machine->wsl)
        return cbr_format(arena, "remove the Linux driver package, or put WSL's driver first:\n%s",
                          cbr_fix_library_path(arena, "/usr/lib/wsl/lib"));
    return "take any cuda compat folder off the library path and out of ld.so.conf.d\n"
           "if the driver was just upgraded, reboot to load its kernel module";
}

const char *cbr_fix_upgrade_driver(cbr_arena *arena, const cbr_list *drivers, int cuda_major)
{
    const char *fix = cbr_format(arena, CBR_FIX_OLD_DRIVER " to %s or newer",
                                 cbr_major_numbered(cuda_major)->driver_floor);
    CBR_FOR_EACH (const cbr_candidate, driver, *drivers)
        if (!driver->flaw.code && cbr_is_compat_driver(driver) &&
            driver->version.part[0] >= cuda_major)
            return cbr_format(arena, "%s\nor, on a data-centre GPU, use the compat driver:\n%s",
                              fix, cbr_fix_library_path(arena, driver->folder->path));
    return fix;
}

const char *cbr_fix_drawback(cbr_arena *arena, const cbr_question *question,
                             const cbr_machine *machine, const cbr_candidate *library,
                             cubridge_status drawback)
{
    cbr_version own = {.count = library->version.count > 0, .part = {library->version.part[0]}};
    const cbr_edition *edition =
        cbr_edition_within(library->library, library->cuda_major, own, own);
    cbr_order order = {.machine = machine,
                       .driver_version = question->driver_version,
                       .gpus = question->gpus,
                       .candidates = question->candidates};
    if (edition)
        cbr_list_add(arena, &order.editions, edition);
    if (!edition || cbr_order_misfit(&order) ||
        cbr_window_holds(cbr_order_versions(&order, edition), library->version))
        return drawback == CUBRIDGE_PTX_TOO_NEW ? CBR_FIX_NEW_PTX
                                                : "install a CUDA release that supports the GPU";
    return cbr_format(arena, "%s%s", cbr_fix_install(arena, &order),
                      drawback == CUBRIDGE_PTX_TOO_NEW ? "\nor " CBR_FIX_NEW_PTX : "");
}
