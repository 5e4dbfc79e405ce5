#include "probes/check/subjects/subjects.h"

#include "probes/check/subjects/wheels/wheels.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void add_subject_at(exam *state, const char *path, const char *operand, const char *site)
{
    binary *file = binary_at(&state->ldso.files, path);
    if (map_get(&state->subject_files, file->real_path))
        return;
    const char *inside = strstr(path, "-packages/") ? site_around(state, path) : NULL;
    site = inside ? inside : site;
    if (!cbr_equal(path, operand) && is_left_over(state->arena, site, path))
        return;
    const char *group = site ? package_folder(state->arena, site, path) : operand;
    subject *item = NEW(state->arena, subject);
    *item = (subject){.exam = state,
                      .path = path,
                      .file = file,
                      .operand = operand,
                      .site = site,
                      .group = group};
    cbr_list_add(state->arena, &state->subjects, item);
    map_put(state->arena, &state->subject_files, file->real_path, item);
}

/* Folders hold linker scripts and other processors' builds under such names, and those are fine. */
static bool is_notably_broken(const char *path, const binary *file)
{
    const char *name = cbr_base_name(path);
    if (file->status == CUBRIDGE_PERMISSION_DENIED || strstr(file->elf.problem, "truncated") ||
        strstr(file->elf.problem, "not aligned"))
        return true;
    return file->status == CUBRIDGE_DAMAGED_FILE && !file->error && !is_nvidia_library(name) &&
           (strstr(name, "cuda") || (file->elf.size == 0 && strstr(path, "-packages/")));
}

/* NVIDIA's own libraries are examined as part of whatever uses them. */
static bool is_supplier(const char *path, const char *operand)
{
    const char *below = path + strlen(operand);
    return is_nvidia_library(cbr_base_name(path)) || strstr(below, "/stubs/") ||
           (strstr(path, "-packages/nvidia/") && !strstr(operand, "-packages/nvidia"));
}

/* The subjects of a folder are the files that no other file in it links to. */
static void add_folder(exam *state, const char *folder, const char *operand)
{
    const char *site = site_around(state, folder);
    cbr_list files = index_folder(state, folder, !site);
    string_map needed = {0};
    CBR_FOR_EACH (const char, path, files)
        CBR_FOR_EACH (const char, name, binary_at(&state->ldso.files, path)->elf.needed)
            map_put(state->arena, &needed, name, path);

    size_t before = state->subjects.count;
    for (int suppliers = 0; suppliers <= !site && state->subjects.count == before; suppliers++) {
        CBR_FOR_EACH (const char, path, files) {
            const binary *file = binary_at(&state->ldso.files, path);
            bool linked_to =
                map_get(&needed, file->elf.soname ? file->elf.soname : cbr_base_name(path));
            bool loadable = file->status == CUBRIDGE_OK && file->elf.dynamic_count;
            if (!linked_to && (loadable || is_notably_broken(path, file)) &&
                is_supplier(path, folder) == suppliers && !strstr(path, "/stubs/"))
                add_subject_at(state, path, operand, site);
        }
    }
}

/* The Python that a script's first line names, or that would run a .py file; else NULL. */
static const char *python_of_script(cbr_arena *arena, const char *path)
{
    const char *text = cbr_read_file(arena, path, 1 << 20, NULL);
    if (text && cbr_starts_with(text, "#!")) {
        cbr_list words =
            cbr_split(arena, cbr_copy_part(arena, text + 2, strcspn(text + 2, "\r\n")), " \t");
        CBR_FOR_EACH (const char, word, words)
            if (is_python(word))
                return find_command_path(arena, word);
    }
    return cbr_ends_with(path, ".py") ? find_command_path(arena, "python3") : NULL;
}

static void add_file(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const binary *file = binary_at(&state->ldso.files, path);
    const char *python = is_python(path)                         ? path
                         : file->status == CUBRIDGE_DAMAGED_FILE ? python_of_script(arena, path)
                                                                 : NULL;
    cbr_list sites =
        python ? site_packages_of(arena, in_real_folder(arena, python)) : (cbr_list){0};
    CBR_FOR_EACH (const char, site, sites) {
        cbr_list_add(arena, &state->operands, site);
        add_folder(state, site, site);
    }
    if (sites.count)
        return;
    cbr_list_add(arena, &state->operands, path);
    add_subject_at(state, path, path, site_around(state, cbr_folder_of(arena, path)));
}

/* Some Python packages keep their CUDA code in a package beside them. */
static void add_back_end_packages(exam *state, const char *folder)
{
    static const char *const back_ends[][2] = {{"jax", "jax_cuda*_plugin"},
                                               {"jax", "jax_plugins*"},
                                               {"jaxlib", "jax_cuda*_plugin"},
                                               {"jaxlib", "jax_plugins*"},
                                               {"cupy", "cupy_backends*"}};
    for (size_t i = 0; i < CBR_COUNT(back_ends); i++) {
        if (!cbr_equal(cbr_base_name(folder), back_ends[i][0]))
            continue;
        cbr_list paths =
            cbr_expand(state->arena, cbr_folder_of(state->arena, folder), back_ends[i][1]);
        CBR_FOR_EACH (const char, path, paths)
            add_folder(state, path, folder);
    }
}

/* auditwheel moves a package's libraries into NAME.libs, and plugins may lie among them. */
static void add_bundled_libraries(exam *state, const char *folder)
{
    cbr_arena *arena = state->arena;
    const char *site = cbr_folder_of(arena, folder);
    const char *wanted = cbr_format(arena, "%s.libs", cbr_base_name(folder));
    cbr_list names = cbr_list_folder(arena, site, "*.libs", NULL);
    CBR_FOR_EACH (const char, name, names)
        if (cbr_equal_in_any_case(name, wanted))
            add_folder(state, cbr_path(arena, site, name), folder);
}

void add_top_level(exam *state, const char *path, const char *operand)
{
    if (looks_like_library(cbr_base_name(path)))
        add_subject_at(state, path, operand, site_around(state, path));
    else if (!cbr_ends_with(path, ".py") && !cbr_path_within(operand, path))
        add_folder(state, path, operand);
}

/* Importing a package fails with any package that it imports. */
static void add_imported_packages(exam *state, const char *operand)
{
    const imports *reached = imports_of(state, operand);
    for (size_t i = 0; reached && i < reached->packages.count; i++)
        add_top_level(state, reached->packages.items[i], operand);
}

static void add_files_of(exam *state, package *installed, const char *operand)
{
    cbr_arena *arena = state->arena;
    cbr_list files = package_libraries(arena, installed);
    cbr_list tops = {0};
    CBR_FOR_EACH (const recorded_file, file, files)
        if (!cbr_starts_with(file->path, "..") && !cbr_starts_with(file->path, "nvidia/"))
            cbr_list_add_once(arena, &tops,
                              package_folder(arena, installed->base,
                                             cbr_path(arena, installed->base, file->path)));
    CBR_FOR_EACH (const char, top, tops)
        if (cbr_exists(top))
            add_top_level(state, top, operand);
}

/* A distribution's extension may lie beside its folder, as flash-attn's does. What it requires may
 * be imported in a `try`, or by a name that is computed. */
static void add_distribution(exam *state, const char *folder)
{
    const char *site = site_around(state, folder);
    package *owner = site && cbr_equal(cbr_folder_of(state->arena, folder), site)
                         ? package_of(state, folder)
                         : NULL;
    if (!owner)
        return;
    add_files_of(state, owner, folder);
    size_t certain = state->subjects.count;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(state->arena, owner)) {
        package *required = wanted->extra || cbr_starts_with(wanted->name, "nvidia-")
                                ? NULL
                                : package_named(state, site, wanted->name);
        if (required)
            add_files_of(state, required, folder);
    }
    CBR_FOR_EACH (subject, item, state->subjects)
        item->is_in_doubt |= item_at >= certain;
}

static void add_named_folder(exam *state, const char *path)
{
    const char *folder = cbr_real_path(state->arena, path);
    cbr_list_add(state->arena, &state->operands, folder);
    add_folder(state, folder, folder);
    add_back_end_packages(state, folder);
    add_bundled_libraries(state, folder);
    add_imported_packages(state, folder);
    add_distribution(state, folder);
}

/* A module's source, unlike a script, stands only for what it imports. */
void add_module(exam *state, const char *path)
{
    if (cbr_is_folder(path)) {
        add_named_folder(state, path);
    } else if (cbr_ends_with(path, ".py")) {
        cbr_list_add(state->arena, &state->operands, path);
        add_imported_packages(state, path);
    } else {
        add_file(state, path);
    }
}

/* Wheels that lie among binaries or packages are leftovers, and are not what is asked about. */
static bool add_folder_of_wheels(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    if (!cbr_list_folder(arena, path, "*.whl", NULL).count)
        return false;
    cbr_list files = index_folder(state, cbr_real_path(arena, path), true);
    bool has_more = cbr_exists(cbr_path(arena, path, "__init__.py"));
    CBR_FOR_EACH (const char, file, files)
        has_more = has_more || binary_at(&state->ldso.files, file)->status == CUBRIDGE_OK;
    if (has_more)
        CBR_REPORT(state->report, .code = CUBRIDGE_EXCLUDED, .severity = CUBRIDGE_NOTE,
                   .path = path,
                   .message = cbr_format(
                       arena, "the wheels in %s were passed over, for what else it holds", path),
                   .fix = "name them, to check them too");
    return !has_more && add_wheels_in(state, path);
}

bool exam_add_operand(exam *state, const char *operand)
{
    cbr_arena *arena = state->arena;
    if (add_wheel(state, operand) || add_folder_of_wheels(state, operand))
        return true;
    struct stat status;
    bool exists = lstat(operand, &status) == 0 || errno == EACCES;
    const char *command = strchr(operand, '/') ? NULL : find_command_path(arena, operand);
    const char *module =
        exists ? NULL : find_importable(state, operand, !command || is_script(arena, command));
    if (module)
        add_module(state, module);
    else if (exists && cbr_is_folder(operand))
        add_named_folder(state, operand);
    else if (exists)
        add_file(state, in_real_folder(arena, operand));
    /* A bare name may mean a command too. A package's own script shows less than the package. */
    if (command && !(module && is_script(arena, command)) && (!exists || cbr_is_folder(operand)))
        add_file(state, in_real_folder(arena, command));
    return exists || command || module;
}
