/* A Python package often loads libraries itself before ld.so has to find them. Its code is not
 * run to find out: this goes by its metadata, and by what its first files mention. */
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

enum { MAX_SOURCE_BYTES = 4 << 20 };

typedef struct habits {
    bool preloads_wheels;  /* from nvidia/NAME/lib, the layout of CUDA 11 and 12 */
    cbr_set knows_folders; /* the majors whose shared folder, such as nvidia/cu13, it knows too */
    bool searches;         /* through cuda-pathfinder, which also looks in conda and CUDA_HOME */
    bool opt_in;           /* only if the application calls preload_dlls(), as in ONNX Runtime */
    bool imports_torch;    /* which loads its own libraries first */
    bool has_global_deps;
    package *owner;
} habits;

static cbr_set folders_named_in(cbr_arena *arena, const char *text)
{
    bool by_pattern = strstr(text, "cu{") || strstr(text, "cu*") || strstr(text, "\"*\"");
    cbr_set majors = 0;
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (by_pattern || strstr(text, cbr_format(arena, "cu%d", major->number)))
            majors |= CBR_BIT(major->number);
    return majors;
}

static void read_source(const char *path, habits *found)
{
    cbr_arena scratch = {0};
    const char *text = cbr_read_file(&scratch, path, MAX_SOURCE_BYTES, NULL);
    bool loads =
        text && (strstr(text, "CDLL") || strstr(text, "LoadLibrary")) && strstr(text, "nvidia");
    if (text && strstr(text, "def preload_dlls")) {
        found->opt_in = true;
    } else if (text) {
        found->imports_torch |= strstr(text, "\nimport torch") || strstr(text, "\nfrom torch");
        found->preloads_wheels |= loads;
        found->knows_folders |= loads ? folders_named_in(&scratch, text) : 0;
        found->searches |= strstr(text, "pathfinder") || strstr(text, "cubridge.preload");
    }
    cbr_arena_free(&scratch);
}

static void read_sources(cbr_arena *arena, const char *folder, habits *found)
{
    cbr_list names = cbr_list_folder(arena, folder, "*.py", NULL);
    CBR_FOR_EACH (const char, name, names)
        read_source(cbr_path(arena, folder, name), found);
}

cbr_list global_deps_in(cbr_arena *arena, const char *folder)
{
    return cbr_expand(arena, folder, "lib/*global_deps*.so");
}

bool package_mentions(const subject *item, const char *name)
{
    cbr_arena scratch = {0};
    cbr_list paths = cbr_expand(&scratch, item->group, "*.py");
    bool found = false;
    CBR_FOR_EACH (const char, path, paths) {
        const char *text = found ? NULL : cbr_read_file(&scratch, path, MAX_SOURCE_BYTES, NULL);
        found |= text && (strstr(text, cbr_format(&scratch, "import %s", name)) ||
                          strstr(text, cbr_format(&scratch, "from %s", name)));
    }
    cbr_arena_free(&scratch);
    return found;
}

static bool always_requires(exam *state, package *installed, const char *name_start)
{
    if (installed)
        CBR_FOR_EACH (const requirement, wanted, *all_requirements(state, installed))
            if (!wanted->extra && cbr_starts_with(wanted->name, name_start))
                return true;
    return false;
}

/* One distribution can have several top-level packages, as cupy has cupy_backends. */
static const habits *habits_of(const subject *item)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    habits *found = map_get(&state->habits, item->group);
    if (found)
        return found;
    map_put(arena, &state->habits, item->group, found = NEW(arena, habits));
    const char *top = cbr_base_name(item->group);
    const char *stem = cbr_copy_part(arena, top, strcspn(top, "_."));
    read_sources(arena, item->group, found);
    if (!cbr_equal(stem, top))
        read_sources(arena, cbr_path(arena, item->site, stem), found);
    if (cbr_starts_with(top, "cupy"))
        read_sources(arena, cbr_path(arena, item->site, "cupy"), found);
    found->has_global_deps = global_deps_in(state->arena, item->group).count > 0;
    found->searches |= cbr_exists(cbr_path(arena, item->group, "pathfinder"));

    found->owner = package_of(state, item->group);
    found->imports_torch |= always_requires(state, found->owner, "torch");
    found->searches |= always_requires(state, found->owner, "cuda-pathfinder");
    return found;
}

bool preloading_is_opt_in(const subject *item)
{
    return item->site && habits_of(item)->opt_in;
}

bool package_searches(const subject *item)
{
    return item->site && habits_of(item)->searches;
}

/* A Python that is no environment, as Nix's and EESSI's are, has
 * PREFIX/lib/python3.N/site-packages. */
binary *python_of(const subject *item)
{
    cbr_arena *arena = item->exam->arena;
    if (!item->site)
        return NULL;
    const char *environment = environment_around(arena, item->site);
    const char *version = python_version_of(arena, item->site);
    const char *path = environment ? cbr_path(arena, environment, "bin/python3")
                                   : cbr_format(arena, "%s/../../../bin/python%s", item->site,
                                                version ? version : "3");
    binary *python = binary_at(&item->exam->ldso.files, path);
    return python->status == CUBRIDGE_OK ? python : NULL;
}

static const char *found_by_global_deps(const subject *item, const char *name)
{
    exam *state = item->exam;
    cbr_list paths = global_deps_in(state->arena, item->group);
    CBR_FOR_EACH (const char, path, paths) {
        ldso_process process = {&state->ldso};
        binary *file = binary_at(&state->ldso.files, path);
        if (file->status == CUBRIDGE_OK)
            ldso_start(&process, file, path, python_of(item));
        const loaded *object = map_get(&process.by_name, name);
        if (object)
            return object->path;
    }
    return NULL;
}

static bool takes_from_wheel(const subject *item, const char *name, const char *path)
{
    cbr_arena *arena = item->exam->arena;
    const habits *found = habits_of(item);
    cbr_library_id library = owner_of(name);
    int shared = cbr_major_of_wheel_folder(path);
    if (found->searches ||
        (found->preloads_wheels && (!shared || found->knows_folders & CBR_BIT(shared))))
        return true;
    /* A package that always brings the wheel along has some way to reach it. */
    const char *wheel = cbr_format(
        arena, "nvidia-%s",
        library < CBR_DRIVER ? cbr_replace(arena, cbr_libraries[library].wheel, "_", "-") : "");
    return !found->preloads_wheels && !found->opt_in &&
           always_requires(item->exam, found->owner, wheel);
}

static const char *preloaded_by_package(const subject *item, const char *name, const char *path)
{
    const habits *found = habits_of(item);
    if (path && strstr(path, "/nvidia/") && takes_from_wheel(item, name, path))
        return path;
    if (path && cbr_path_within(path, item->group) && found->preloads_wheels)
        return path;
    return !path && found->searches ? find_spare_file(item, name)
                                    : found_by_global_deps(item, name);
}

static const char *preloaded_by_its_imports(subject importer, const char *name, const char *path)
{
    const char *preloaded = preloaded_by_package(&importer, name, path);
    if (preloaded || !habits_of(&importer)->imports_torch)
        return preloaded;
    const cbr_list *sites = sites_around(importer.exam, importer.site);
    CBR_FOR_EACH (const char, site, *sites) {
        importer.site = site;
        importer.group = cbr_path(importer.exam->arena, site, "torch");
        if (cbr_exists(importer.group))
            return preloaded_by_package(&importer, name, path);
    }
    return NULL;
}

/* Most packages that preload do so before ld.so has a say. PyTorch lets ld.so try first. */
const char *package_preloads(void *the_subject, const loaded *user, const char *name)
{
    const subject *item = the_subject;
    if (!item->site || owner_of(name) >= CBR_DRIVER)
        return NULL;
    const habits *found = habits_of(item);
    if (!found->searches && !found->preloads_wheels)
        return NULL;
    const char *path = found->has_global_deps ? NULL : package_supplies(the_subject, user, name);
    return path && cbr_path_within(path, item->site) ? path : NULL;
}

static bool is_program_that_loads(const subject *item, const char *name)
{
    return binary_is_program(item->file) && map_get(&item->now.process.by_name, name);
}

static const char *loaded_by_a_program_nearby(const subject *item, const char *name)
{
    const cbr_list *hosts = subjects_that(item->exam, item->group, is_program_that_loads, name);
    const subject *host = hosts->count ? hosts->items[0] : NULL;
    const loaded *object = host ? map_get(&host->now.process.by_name, name) : NULL;
    return object ? object->path : NULL;
}

static const char *in_any_site(const subject *item, const char *name)
{
    CBR_FOR_EACH (const char, site, *sites_around(item->exam, item->site)) {
        const char *path = map_get(library_index(item->exam, site), name);
        if (path)
            return path;
    }
    return NULL;
}

const char *package_supplies(void *the_subject, const loaded *user, const char *name)
{
    const subject *item = the_subject;
    cbr_library_name parsed = cbr_parse_library_name(name);
    bool is_plugin_in_folder =
        !cbr_equal(item->path, item->operand) && !binary_is_program(item->file);
    if (owner_of(name) == CBR_DRIVER || strchr(name, '/') || !(item->site || is_plugin_in_folder))
        return NULL;
    if (!item->site && is_nvidia_library(name))
        return loaded_by_a_program_nearby(item, name);

    /* A plugin's sister libraries are loaded by then: torchvision's libtorch, by `import torch`. */
    const char *path = item->site ? in_any_site(item, name)
                                  : map_get(library_index(item->exam, item->operand), name);
    bool serves_preloaded = is_nvidia_object(user) && cbr_equal(user->found_by, "its package");
    bool is_nvidias =
        is_nvidia_library(name) || (path && item->site && !cbr_path_within(path, item->group) &&
                                    is_in_library_wheel(item->exam, path));
    if (!is_nvidias || parsed.renamed || (path && serves_preloaded))
        return path;

    /* So every package on the way from the subject to this name has had its turn. */
    for (; user; user = user->loader) {
        subject importer = *item;
        if (cbr_path_within(user->path, item->site) && !is_nvidia_object(user))
            importer.group = package_folder(item->exam->arena, item->site, user->path);
        const char *preloaded = preloaded_by_its_imports(importer, name, path);
        if (preloaded)
            return preloaded;
    }
    return NULL;
}
