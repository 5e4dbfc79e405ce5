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
    bool has_looked_for_means, has_means; /* has_means_to_load() keeps these */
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
static habits *habits_of(const subject *item)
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

bool package_preloads_wheels(const subject *item)
{
    return package_searches(item) || (item->site && habits_of(item)->preloads_wheels);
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

enum { CALLS_DLOPEN = 1, NAMES_CUDA = 2, MAY_LOAD_CUDA = CALLS_DLOPEN | NAMES_CUDA };

/* ctypes alone is how many a package loads its own library. RAPIDS has a load_library() for all
 * that a package needs. */
static unsigned signs_in_source(const char *path)
{
    static const struct {
        const char *text;
        unsigned means;
    } signs[] = {{"ctypes", CALLS_DLOPEN},
                 {"dlopen", CALLS_DLOPEN},
                 {"LD_LIBRARY_PATH", CALLS_DLOPEN},
                 {"nvidia", NAMES_CUDA},
                 {"libcu", NAMES_CUDA},
                 {"libnv", NAMES_CUDA},
                 {"load_library()", MAY_LOAD_CUDA},
                 {"preload", MAY_LOAD_CUDA}};
    cbr_arena scratch = {0};
    const char *text = cbr_read_file(&scratch, path, MAX_SOURCE_BYTES, NULL);
    unsigned found = 0;
    for (size_t i = 0; text && i < CBR_COUNT(signs); i++)
        found |= strstr(text, signs[i].text) ? signs[i].means : 0;
    cbr_arena_free(&scratch);
    return found;
}

/* Another package that it imports may load the wheels, as TensorFlow does. */
static bool imports_a_cuda_package(const subject *item, const package *owner)
{
    const imports *reached = imports_of(item->exam, item->group);
    for (size_t i = 0; reached && i < reached->packages.count; i++) {
        package *other = package_of(item->exam, reached->packages.items[i]);
        if (other && other != owner)
            CBR_FOR_EACH (const requirement, wanted, *all_requirements(item->exam, other))
                if (cbr_starts_with(wanted->name, "nvidia-"))
                    return true;
    }
    return false;
}

/* Without any of these, a file has only its run path to reach a wheel by. */
static bool has_means_to_load(const subject *item)
{
    cbr_arena *arena = item->exam->arena;
    habits *found = habits_of(item);
    if (found->has_looked_for_means)
        return found->has_means;
    found->has_looked_for_means = true;
    cbr_list files = package_files(arena, found->owner);
    unsigned signs = 0;
    for (size_t i = 0; signs != MAY_LOAD_CUDA && i < files.count; i++)
        if (cbr_ends_with(files.items[i], ".py"))
            signs |= signs_in_source(cbr_path(arena, item->site, files.items[i]));
    found->has_means = signs == MAY_LOAD_CUDA || imports_a_cuda_package(item, found->owner);
    return found->has_means;
}

static bool leads_to(const subject *item, const char *path, const char *run_path,
                     const char *folder)
{
    cbr_arena *arena = item->exam->arena;
    const char *origin = cbr_folder_of(arena, path);
    cbr_list entries =
        cbr_split(arena, run_path && strstr(run_path, "nvidia") ? run_path : "", ":");
    CBR_FOR_EACH (const char, entry, entries) {
        const char *plain = cbr_replace(arena, entry, "${ORIGIN}", "$ORIGIN");
        if (cbr_equal(cbr_real_path(arena, cbr_replace(arena, plain, "$ORIGIN", origin)), folder))
            return true;
    }
    return false;
}

/* A sister library with a run path to it may have been loaded first. */
static bool sister_reaches(const subject *item, const char *name, const char *path)
{
    exam *state = item->exam;
    const char *folder = cbr_real_path(state->arena, cbr_folder_of(state->arena, path));
    CBR_FOR_EACH (const char, sister, *libraries_below(state, item->group)) {
        const cbr_elf *elf = &binary_at(&state->ldso.files, sister)->elf;
        if (!cbr_equal(sister, item->path) && cbr_list_has(&elf->needed, name) &&
            leads_to(item, sister, elf->runpath ? elf->runpath : elf->rpath, folder))
            return true;
    }
    return false;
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
    /* A package that always brings the wheel along is taken to use any means that it has. */
    const char *wheel = cbr_format(
        arena, "nvidia-%s",
        library < CBR_DRIVER ? cbr_replace(arena, cbr_libraries[library].wheel, "_", "-") : "");
    return !found->preloads_wheels && !found->opt_in &&
           always_requires(item->exam, found->owner, wheel) &&
           (has_means_to_load(item) || sister_reaches(item, name, path));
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
