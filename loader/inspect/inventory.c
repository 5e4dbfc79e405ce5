#include "loader/inspect/inventory.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/report/log.h"
#include "loader/search/process.h"
#include "loader/search/search.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

cbr_pin cbr_inventory_pin(const cbr_inventory *inventory)
{
    return inventory->saved ? inventory->settings->selection : inventory->settings->cuda_path;
}

/* A link may lead into an excluded folder, and another out of it again. */
static const char *exclusion_of(cbr_inventory *inventory, const cbr_candidate *candidate)
{
    cbr_arena *arena = inventory->arena;
    if (candidate->folder->tier <= CBR_LOADED || inventory->exclusions.folders.count == 0)
        return NULL;
    const char *const names[] = {candidate->real_path, candidate->path,
                                 cbr_real_path(arena, candidate->folder->path)};
    const char *excluded = NULL;
    for (size_t i = 0; i < CBR_COUNT(names) && !excluded; i++) {
        inventory->exclusions =
            cbr_exclusions_after(arena, inventory->exclusions, names[i], inventory->report);
        excluded = cbr_excluded_by(&inventory->exclusions, names[i]);
    }
    return excluded;
}

/* One file is often reached by several paths. A misnamed link to it is a case of its own. */
static cbr_candidate *same_file(const cbr_inventory *inventory, cbr_library_id library,
                                const char *path, const struct stat *file)
{
    const char *name = cbr_base_name(path);
    cbr_version major = cbr_version_of_name(cbr_parse_any_library_name(name));
    CBR_FOR_EACH (cbr_candidate, known, inventory->candidates[library]) {
        if (known->inode != file->st_ino || known->device != file->st_dev)
            continue;
        if (known->flaw.code == CUBRIDGE_SONAME_MISMATCH
                ? cbr_equal(name, cbr_base_name(known->path))
                : cbr_version_compare(major, known->version) == 0)
            return known;
    }
    return NULL;
}

static cbr_candidate *add_file(cbr_inventory *inventory, cbr_folder *folder, cbr_library_id library,
                               const char *path, const cbr_remembered *remembered)
{
    const cbr_proxy *proxy = inventory->settings->proxy;
    if (cbr_is_elsewhere(proxy) && !(path = proxy->locate(proxy->context, path)))
        return NULL;
    struct stat file;
    bool exists = stat(path, &file) == 0;
    /* A folder that cannot be entered says nothing of what is in it. */
    if (!folder || (!exists && !folder->names.count && lstat(path, &file) != 0))
        return NULL;
    cbr_candidate *candidate = exists ? same_file(inventory, library, path, &file) : NULL;
    if (candidate ||
        !(candidate = cbr_inspect(inventory->arena, folder, library, path, remembered)))
        return candidate;

    const char *excluded = exclusion_of(inventory, candidate);
    if (excluded)
        candidate->flaw = (cbr_verdict){
            CUBRIDGE_EXCLUDED, cbr_format(inventory->arena, "lies in %s, which %s excludes",
                                          excluded, inventory->settings->site_file)};
    cbr_list_add(inventory->arena, &inventory->candidates[library], candidate);
    cbr_log(inventory->settings->log, "found %s (%s)", path, folder->found_by);
    return candidate;
}

static cbr_folder *folder_of_file(cbr_arena *arena, const char *path, const char *found_by,
                                  cbr_tier tier)
{
    cbr_folder *folder = cbr_alloc(arena, 1, sizeof *folder);
    const char *parent = cbr_folder_of(arena, path);
    if (folder)
        *folder =
            (cbr_folder){.path = parent, .found_by = found_by, .tier = tier, .install = parent};
    return folder;
}

static const cbr_list *loaded_objects(cbr_inventory *inventory)
{
    if (!inventory->listed_objects)
        inventory->objects = cbr_loaded_objects(inventory->arena);
    inventory->listed_objects = true;
    return &inventory->objects;
}

static cbr_set majors_in_process(cbr_inventory *inventory, bool real_only)
{
    cbr_set majors = 0;
    CBR_FOR_EACH (const char, path, *loaded_objects(inventory)) {
        int major =
            cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(cbr_base_name(path))));
        if (major && !(real_only && cbr_is_stand_in(inventory->arena, path)))
            majors |= CBR_BIT(major);
    }
    return majors;
}

/* A stand-in brings a newer major with it, so the files are read only where the names show two. */
cbr_set cbr_inventory_loaded_majors(cbr_inventory *inventory)
{
    cbr_set named = majors_in_process(inventory, false);
    return cbr_count_members(named) > 1 ? majors_in_process(inventory, true) : named;
}

/* Under a pin this runs second, so a loaded file that is new here lies outside the pin. */
static void take_from_process(cbr_inventory *inventory, cbr_library_id library, cbr_pin pin)
{
    cbr_arena *arena = inventory->arena;
    if (inventory->taken_from_process & CBR_BIT(library))
        return;
    inventory->taken_from_process |= CBR_BIT(library);
    CBR_FOR_EACH (const char, path, *loaded_objects(inventory)) {
        if (cbr_parse_any_library_name(cbr_base_name(path)).library != library)
            continue;
        cbr_folder *folder = folder_of_file(arena, path, "already loaded", CBR_LOADED);
        cbr_candidate *candidate = add_file(inventory, folder, library, path, NULL);
        if (!candidate)
            continue;
        candidate->loaded = true;
        if (pin.value && candidate->folder == folder && !candidate->stand_in)
            candidate->flaw = (cbr_verdict){
                CUBRIDGE_EXCLUDED, cbr_format(arena, "is loaded, but %s pins others", pin.origin)};
    }
}

static void skip_folder(cbr_inventory *inventory, const cbr_folder *folder, cubridge_status code,
                        const char *why)
{
    cubridge_diagnostic *note = cbr_list_new(inventory->arena, &inventory->skipped, sizeof *note);
    if (note)
        *note = (cubridge_diagnostic){.code = code,
                                      .severity = CUBRIDGE_NOTE,
                                      .path = folder->path,
                                      .message = cbr_format(inventory->arena, "%s (%s) %s",
                                                            folder->path, folder->found_by, why)};
}

/* An excluded folder is not even listed: the reason may be that its filesystem hangs. */
static cbr_list search(cbr_inventory *inventory, void (*fill)(cbr_search *))
{
    cbr_search search = {inventory->arena, inventory->machine, inventory->settings,
                         inventory->report, inventory->sought};
    cbr_list folders = {0};
    fill(&search);
    CBR_FOR_EACH (cbr_folder, folder, search.folders) {
        if (folder->tier != CBR_PINNED && cbr_excluded_by(&inventory->exclusions, folder->path))
            skip_folder(
                inventory, folder, CUBRIDGE_EXCLUDED,
                cbr_format(inventory->arena, "is excluded by %s", inventory->settings->site_file));
        else
            cbr_list_add(inventory->arena, &folders, folder);
    }
    return folders;
}

static bool is_soname_of(const char *name, cbr_library_id library)
{
    cbr_library_name parsed = cbr_parse_any_library_name(name);
    return parsed.library == library && cbr_version_parse(parsed.suffix, NULL).count < 3 &&
           cbr_majors_of_name(parsed);
}

/* Of libfoo.so, libfoo.so.12 and libfoo.so.12.4.5, the soname stands for all three. */
static bool has_better_name(const cbr_list *names, const char *name, cbr_library_id library)
{
    bool unlike_soname =
        cbr_libraries[library].numbering != CBR_NUMBERED_BY_MAJOR &&
        cbr_version_parse(cbr_parse_any_library_name(name).suffix, NULL).count == 3;
    bool development = cbr_ends_with(name, ".so");
    CBR_FOR_EACH (const char, other, *names) {
        bool versioned = !cbr_ends_with(other, ".so");
        if (unlike_soname && is_soname_of(other, library))
            return true;
        if (other != name && versioned && development && cbr_starts_with(other, name))
            return true;
        if (other != name && versioned && cbr_starts_with(name, other) &&
            name[strlen(other)] == '.')
            return true;
    }
    return false;
}

static void scan_folder(cbr_inventory *inventory, cbr_folder *folder, cbr_library_id library)
{
    cbr_arena *arena = inventory->arena;
    bool first_visit = !folder->listed;
    const cbr_list *names = cbr_folder_names(arena, folder);
    CBR_FOR_EACH (const char, name, *names)
        if (cbr_parse_any_library_name(name).library == library &&
            !has_better_name(names, name, library))
            add_file(inventory, folder, library, cbr_path(arena, folder->path, name), NULL);
    if (folder->list_error != EACCES)
        return;

    /* ld.so can use a folder that may be entered but not listed, and so can we. */
    if (first_visit)
        skip_folder(inventory, folder, CUBRIDGE_PERMISSION_DENIED, "cannot be listed");
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == library)
            add_file(inventory, folder, library,
                     cbr_path(arena, folder->path, cbr_edition_soname(arena, edition)), NULL);
}

static cbr_candidate *add_saved(cbr_inventory *inventory, cbr_library_id library)
{
    const cbr_saved_selection *saved = inventory->saved;
    const char *path = saved ? saved->paths[library] : NULL;
    if (!path)
        return NULL;
    cbr_folder *folder = folder_of_file(inventory->arena, path, "saved selection",
                                        library >= CBR_DRIVER ? CBR_ENVIRONMENT : CBR_PINNED);
    return add_file(inventory, folder, library, path,
                    &(cbr_remembered){saved->cuda_major, saved->versions[library]});
}

static void scan(cbr_inventory *inventory, cbr_library_id library)
{
    if (inventory->scanned & CBR_BIT(library))
        return;
    inventory->scanned |= CBR_BIT(library);
    if (inventory->saved) {
        add_saved(inventory, library);
        return;
    }
    /* An add-on that another one links to comes in the same package, and so needs no search. */
    if (inventory->searched_for != inventory->sought) {
        inventory->folders = search(inventory, cbr_search_for_libraries);
        inventory->searched_for = inventory->sought;
    }
    CBR_FOR_EACH (cbr_folder, folder, inventory->folders)
        scan_folder(inventory, folder, library);
}

static void add_libraries(cbr_inventory *inventory, cbr_set libraries, bool on_disk)
{
    cbr_pin pin = cbr_inventory_pin(inventory);
    inventory->sought |= CBR_CORE_LIBRARIES | libraries;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        if (!(libraries & CBR_BIT(id)))
            continue;
        if (pin.value)
            scan(inventory, id);
        take_from_process(inventory, id, pin);
        if (on_disk)
            scan(inventory, id);
        libraries |= cbr_libraries[id].companions;
        /* Advice on an add-on that is absent must know what else it would lack. */
        if (on_disk && CBR_ADD_ONS & CBR_BIT(id) && !inventory->candidates[id].count)
            libraries |= cbr_libraries[id].links;
        CBR_FOR_EACH (const cbr_candidate, candidate, inventory->candidates[id])
            libraries |= cbr_needs_of(candidate);
    }
}

void cbr_inventory_add_loaded(cbr_inventory *inventory, cbr_set libraries)
{
    add_libraries(inventory, libraries, false);
}

void cbr_inventory_add_all(cbr_inventory *inventory, cbr_set libraries)
{
    add_libraries(inventory, libraries, true);
}

/* A saved driver is only a short cut. Drivers belong to nodes, and nodes differ. */
static void add_saved_driver(cbr_inventory *inventory, cbr_library_id library)
{
    const cbr_candidate *driver = add_saved(inventory, library);
    if (driver && (driver->flaw.code || inventory->machine->wsl ||
                   cbr_version_compare(driver->release, inventory->machine->kernel_module) != 0))
        inventory->candidates[library] = (cbr_list){0};
}

/* The pin names libcuda. The driver's other libraries may lie beside that, or anywhere else. */
static void add_given_driver(cbr_inventory *inventory, cbr_library_id library, bool thorough)
{
    cbr_arena *arena = inventory->arena;
    cbr_pin pin = inventory->settings->driver;
    if (pin.value) {
        const char *path = pin.value[0] == '/' ? pin.value : cbr_real_path(arena, pin.value);
        cbr_folder *folder = folder_of_file(arena, path, pin.origin, CBR_PINNED);
        if (library == CBR_DRIVER)
            add_file(inventory, folder, library, path, NULL);
        else if (folder)
            scan_folder(inventory, folder, library);
    }
    take_from_process(inventory, library, library == CBR_DRIVER ? pin : (cbr_pin){0});
    if (!pin.value && !thorough && !inventory->candidates[library].count)
        add_saved_driver(inventory, library);
}

static void add_drivers_by_soname(cbr_inventory *inventory, cbr_library_id library)
{
    const char *soname = cbr_driver_soname(inventory->arena, library);
    if (!inventory->sought_by_soname)
        inventory->driver_folders = search(inventory, cbr_search_for_driver);
    inventory->sought_by_soname |= CBR_BIT(library);
    CBR_FOR_EACH (cbr_folder, folder, inventory->driver_folders)
        add_file(inventory, folder, library, cbr_path(inventory->arena, folder->path, soname),
                 NULL);
}

void cbr_inventory_add_of_driver(cbr_inventory *inventory, cbr_library_id library, bool thorough)
{
    if (!(inventory->taken_from_process & CBR_BIT(library)))
        add_given_driver(inventory, library, thorough);
    if ((library == CBR_DRIVER && inventory->settings->driver.value) ||
        (!thorough && inventory->candidates[library].count))
        return;
    if (!(inventory->sought_by_soname & CBR_BIT(library)))
        add_drivers_by_soname(inventory, library);
    if (!thorough || inventory->scanned & CBR_BIT(library))
        return;
    inventory->scanned |= CBR_BIT(library);
    CBR_FOR_EACH (cbr_folder, folder, inventory->driver_folders)
        scan_folder(inventory, folder, library);
}
