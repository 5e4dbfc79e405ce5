/* The packages that the wheels need and that were not given. Most have nothing to do with CUDA. One
 * that has, such as PyTorch, is taken from the shell's python3 if that has it. */
#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

static int python_of_sites(cbr_arena *arena, const cbr_list *sites)
{
    CBR_FOR_EACH (const char, site, *sites)
        if (python_version_of(arena, site))
            return cbr_version_parse(python_version_of(arena, site), NULL).part[1];
    return 0;
}

/* Behind a pyenv shim, only the interpreter knows where it lies. Its standard library shows that.
 */
static const cbr_list *sites_of_shell(exam *state)
{
    cbr_arena *arena = state->arena;
    cbr_list *sites = map_get(&state->sites, "python3");
    if (sites)
        return sites;
    map_put(arena, &state->sites, "python3", sites = NEW(arena, cbr_list));
    const char *python = find_command_path(arena, "python3");
    *sites = site_packages_of(arena, python ? python : "/usr/bin/python3");
    const char *module =
        python_of_sites(arena, sites) ? NULL : find_importable(state, "json", true);
    if (module)
        cbr_list_add(arena, sites, cbr_path(arena, cbr_folder_of(arena, module), "site-packages"));
    return sites;
}

int python_of_shell(exam *state)
{
    return python_of_sites(state->arena, sites_of_shell(state));
}

/* "cupy" of cupy-cuda12x, and "rmm" of both librmm-cu12 and librmm.so. */
static const char *first_word(cbr_arena *arena, const char *name)
{
    name += cbr_starts_with(name, "lib") ? strlen("lib") : 0;
    return canonical_name(arena, cbr_copy_part(arena, name, strcspn(name, "-_.")));
}

/* PyTorch's libc10 is the one that is not named for it. Bindings often add "py" to a name. */
bool may_hold(cbr_arena *arena, const absent_package *other, const char *soname)
{
    const char *library = first_word(arena, soname);
    const char *project = first_word(arena, other->name);
    cbr_library_id id = cbr_parse_any_library_name(soname).library;
    if (id < CBR_DRIVER && cbr_equal(cbr_libraries[id].wheel, project))
        return true;
    if (is_nvidia_library(soname) && !cbr_starts_with(other->name, "lib"))
        return false;
    return cbr_equal(library, project) || cbr_equal(cbr_format(arena, "py%s", library), project) ||
           (cbr_equal(project, "torch") && cbr_equal(library, "c10"));
}

bool is_for_cuda_by_name(const absent_package *other)
{
    for (const char *const *name = gpu_frameworks; *name; name++)
        if (cbr_equal(other->name, *name))
            return true;
    return strstr(other->name, "cuda1") || strstr(other->name, "-cu1") ||
           cbr_ends_with(other->name, "-gpu") || cbr_ends_with(other->name, "-cuda");
}

/* What one wheel takes from outside its environment. */
typedef struct wants {
    cbr_distinct sonames;
    cbr_list imports; /* of string_map, by top-level name */
} wants;

static wants wants_of(exam *state, const placed_wheel *wheel, const string_map *at_hand)
{
    cbr_arena *arena = state->arena;
    wants found = {0};
    cbr_list paths = binaries_of(state, wheel);
    CBR_FOR_EACH (const char, path, paths)
        CBR_FOR_EACH (const char, name, binary_at(&state->ldso.files, path)->elf.needed)
            if (!map_get(at_hand, name))
                cbr_distinct_add(arena, &found.sonames, name);
    cbr_list tops = top_levels_of(arena, wheel);
    CBR_FOR_EACH (const char, top, tops) {
        const imports *reached = imports_of(state, top);
        if (reached)
            cbr_list_add(arena, &found.imports, &reached->absent);
    }
    return found;
}

static void weigh(cbr_arena *arena, absent_package *other, const wants *wanted)
{
    CBR_FOR_EACH (const char, soname, wanted->sonames.list)
        other->is_linked |= may_hold(arena, other, soname);
    /* A build is imported under its project's name, and a plugin such as jax-cuda12-pjrt is not. */
    const char *last = strrchr(other->name, '-');
    const char *project = last && is_for_cuda_by_name(other)
                              ? cbr_copy_part(arena, other->name, (size_t)(last - other->name))
                              : other->name;
    CBR_FOR_EACH (const string_map, absent, wanted->imports)
        other->is_imported |= map_get(absent, cbr_replace(arena, project, "-", "_")) != NULL;
}

static bool is_mentioned(cbr_arena *arena, const placed_wheel *wheel, const char *framework)
{
    CBR_FOR_EACH (const absent_package, other, wheel->home->absent)
        if (cbr_starts_with(other->name, framework) && (other->is_linked || other->is_imported) &&
            is_for_cuda_by_name(other))
            return true;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(arena, wheel->record))
        if (cbr_equal(wanted->name, framework))
            return true;
    return false;
}

/* An extension often leaves out its framework, so that pip does not replace the user's build. */
static void add_unstated_frameworks(cbr_arena *arena, const placed_wheel *wheel,
                                    const wants *wanted)
{
    for (const char *const *name = gpu_frameworks; *name; name++) {
        absent_package other = {.name = *name, .versions = "", .by = wheel};
        weigh(arena, &other, wanted);
        if ((other.is_linked || other.is_imported) && !wheel_named(wheel->home, *name) &&
            !is_mentioned(arena, wheel, *name))
            cbr_list_add(arena, &wheel->home->absent,
                         memcpy(NEW(arena, absent_package), &other, sizeof other));
    }
}

static const package *find_in(exam *state, const cbr_list *sites, const absent_package *other)
{
    CBR_FOR_EACH (const char, site, *sites)
        CBR_FOR_EACH (const package, installed, *installed_packages(state, site))
            if (!installed->conda && cbr_equal(installed->name, other->name))
                return version_satisfies(state->arena, installed->version, other->versions)
                           ? installed
                           : NULL;
    return NULL;
}

/* The shell's packages are not seen otherwise. A build machine's NVIDIA wheels would make up for
 * those that the wheel forgets to require. */
static void borrow_from_shell(exam *state, const wheel_home *home)
{
    cbr_arena *arena = state->arena;
    cbr_list sites =
        python_of_shell(state) == home->python ? *sites_of_shell(state) : (cbr_list){0};
    bool any = false;
    CBR_FOR_EACH (absent_package, other, home->absent) {
        if (other->is_linked || is_for_cuda_by_name(other))
            other->borrowed = find_in(state, &sites, other);
        any |= other->borrowed != NULL;
    }
    if (!any)
        return;
    CBR_FOR_EACH (const char, site, sites)
        cbr_list_add(arena, map_get(&state->sites, home->site), site);
    state->imports = (string_map){0};
}

void weigh_absent_packages(exam *state, wheel_home *home)
{
    const string_map *at_hand = library_index(state, home->site);
    CBR_FOR_EACH (const placed_wheel, wheel, home->wheels) {
        wants wanted = wants_of(state, wheel, at_hand);
        CBR_FOR_EACH (absent_package, other, home->absent)
            weigh(state->arena, other, &wanted);
        if (!wheel->required_by)
            add_unstated_frameworks(state->arena, wheel, &wanted);
    }
    borrow_from_shell(state, home);
}
