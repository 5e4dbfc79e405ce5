#include "loader/load/load.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/explain/fixes.h"
#include "loader/inspect/compilers.h"
#include "loader/load/in_place.h"
#include "loader/load/room.h"
#include "loader/load/verify.h"
#include "loader/report/log.h"
#include "loader/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* RTLD_LOCAL is enough: a library loaded by path still answers later requests for its soname. */
static const int load_flags = RTLD_NOW | RTLD_LOCAL;

/* The first symbol version that `user` wants of a loaded system library and does not get. */
static const char *missing_version(cbr_arena *arena, const cbr_symbols *user, const char *soname,
                                   void *handle)
{
    struct link_map *object = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &object) != 0)
        return NULL;
    cbr_elf elf;
    cbr_symbols defined;
    bool readable = cbr_elf_open(arena, object->l_name, &elf) == CUBRIDGE_OK &&
                    cbr_symbols_read(&elf, &defined);
    cbr_elf_close(&elf);
    for (size_t i = 0; readable && i < user->version_count; i++) {
        const cbr_symbol_version *wanted = &user->versions[i];
        if (wanted->file && cbr_equal(wanted->file, soname) &&
            !cbr_symbols_define_version(&defined, wanted->name))
            return wanted->name;
    }
    return NULL;
}

/* Inspection has vouched for the CUDA side, so the cause is sought among the system's libraries.
 * dlerror()'s text is translated, and so is only quoted. */
static void find_system_cause(cbr_arena *arena, const cbr_elf *elf, cubridge_diagnostic *error)
{
    cbr_symbols symbols;
    cbr_symbols_read(elf, &symbols);
    CBR_FOR_EACH (const char, soname, elf->needed) {
        if (cbr_starts_with(soname, "libcu") || cbr_starts_with(soname, "libnv"))
            continue;
        void *handle = dlopen(soname, load_flags);
        const char *version = handle ? missing_version(arena, &symbols, soname, handle) : NULL;
        if (!handle) {
            error->code = CUBRIDGE_LIBRARY_MISSING;
            error->fix =
                cbr_format(arena, "install your distribution's package that provides %s", soname);
            return;
        }
        dlclose(handle);
        if (version) {
            error->code = CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD;
            error->fix =
                cbr_format(arena, "use a system or container whose %s has %s, or an older CUDA",
                           soname, version);
            return;
        }
    }
}

static cubridge_status explain_failed_load(cbr_lookup *lookup, cbr_candidate *candidate,
                                           const char *path)
{
    cbr_arena *arena = &lookup->arena;
    bool lacked_memory = false;
    const char *said = cbr_why_not_loaded(arena, path, &lacked_memory);
    cubridge_diagnostic error = {
        .code = CUBRIDGE_DAMAGED_FILE,
        .severity = CUBRIDGE_ERROR,
        .library = cbr_libraries[candidate->library].name,
        .path = path,
        .message = cbr_format(arena, "%s cannot be loaded\nld.so  %s", path, said),
        .fix = "check that its filesystem is not mounted noexec and that ulimit -v leaves room; "
               "otherwise reinstall it"};
    if (lacked_memory) {
        error.code = CUBRIDGE_OUT_OF_MEMORY;
        error.fix = CBR_FIX_NO_ROOM;
    } else {
        cbr_elf elf;
        if (cbr_elf_open(arena, path, &elf) == CUBRIDGE_OK)
            find_system_cause(arena, &elf, &error);
        cbr_elf_close(&elf);
    }
    if (!cbr_suits_ld_so(path, "")) {
        error.code = CUBRIDGE_NOT_ON_PATH;
        error.fix = cbr_format(arena,
                               "dlopen expands $ORIGIN, $LIB and $PLATFORM in a path; rename the "
                               "folder, or reach it through a link:\n%s",
                               cbr_fix_library_path(arena, cbr_folder_of(arena, path)));
    }
    candidate->flaw = (cbr_verdict){error.code, cbr_format(arena, "cannot be loaded: %s", said)};
    return cbr_report_add(lookup->report, error);
}

/* True if ld.so, asked for one of the driver's libraries by name, would look beside it first. */
static bool is_first_on_ld_path(const cbr_lookup *lookup, const cbr_candidate *driver)
{
    return driver->folder->on_ld_path && cbr_equal(cbr_base_name(driver->path), driver->soname) &&
           driver == lookup->inventory.candidates[CBR_DRIVER].items[0];
}

/* The driver opens its compilers by name, which fails or gives another release's unless ld.so would
 * have taken this driver too. They are only needed for PTX, so a failure is passed over. */
static void preload_compilers(cbr_lookup *lookup, const cbr_candidate *driver)
{
    if (driver->loaded || is_first_on_ld_path(lookup, driver))
        return;
    cbr_list compilers = cbr_driver_compilers(&lookup->arena, driver);
    CBR_FOR_EACH (const char, path, compilers)
        (void)dlopen(path, load_flags);
}

cubridge_status cbr_load_candidate(cbr_lookup *lookup, cbr_candidate *candidate)
{
    if (!candidate->loaded)
        cbr_log(lookup->settings.log, "load %s", candidate->path);
    errno = 0;
    /* A user that loaded the library itself has its own way to the parts, and may have used it. */
    CBR_FOR_EACH (const char, part, candidate->parts)
        if (!(candidate->loaded && dlopen(cbr_base_name(part), load_flags | RTLD_NOLOAD)) &&
            !dlopen(part, load_flags))
            return explain_failed_load(lookup, candidate, part);
    lookup->handles[candidate->library] = cbr_open_in_place(&lookup->arena, candidate, load_flags);
    if (!lookup->handles[candidate->library])
        return explain_failed_load(lookup, candidate, candidate->path);
    if (candidate->library == CBR_DRIVER)
        preload_compilers(lookup, candidate);
    return cbr_verify(lookup, candidate);
}

static void set_pointers(const cbr_lookup *lookup)
{
    CBR_FOR_EACH (const cbr_request, request, lookup->wants.requests) {
        for (size_t i = 0; i < request->symbol_count; i++) {
            const cubridge_symbol *symbol = &request->symbols[i];
            void *address = dlsym(lookup->handles[request->library], symbol->name);
            /* Not rewriting an equal value lets other threads go on calling through it. */
            if (symbol->pointer && memcmp(symbol->pointer, &address, sizeof address) != 0)
                memcpy(symbol->pointer, &address, sizeof address);
        }
    }
}

cubridge_status cbr_load_choice(cbr_lookup *lookup)
{
    for (size_t id = CBR_LIBRARY_COUNT; id-- > 0;) {
        cbr_candidate *candidate = lookup->choice.chosen[id];
        cubridge_status status = candidate ? cbr_load_candidate(lookup, candidate) : CUBRIDGE_OK;
        if (status != CUBRIDGE_OK)
            return status;
    }
    set_pointers(lookup);
    return CUBRIDGE_OK;
}
