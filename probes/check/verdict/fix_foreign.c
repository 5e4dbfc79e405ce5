/* Libraries outside the core: the catalog's add-ons, NVIDIA's other wheels, and the system's. */
#include "probes/check/verdict/cause.h"

#include <string.h>

enum { MAX_LIST_BYTES = 256 << 20 };

/* A wheel, without its "-cu12", and where it puts its libraries. */
typedef struct wheel {
    const char *name, *folder;
    const char *bound; /* later versions, and later majors, lack the library */
} wheel;

/* A run path that has nvidia/NAME/lib expects the wheel nvidia-NAME, and libNAME in it. */
static wheel wheel_for(const subject *item, const char *soname)
{
    cbr_arena *arena = item->exam->arena;
    if (cbr_starts_with(soname, "libnvToolsExt."))
        return (wheel){"nvidia-nvtx", "nvidia/nvtx/lib", .bound = "<12.9"};
    cbr_list run_paths = run_paths_of(item);
    CBR_FOR_EACH (const char, path, run_paths) {
        const char *name = cbr_base_name(cbr_folder_of(arena, path));
        const char *folder = cbr_format(arena, "nvidia/%s/lib", name);
        const char *stem = cbr_format(arena, "lib%s", cbr_replace(arena, name, "cuda_", ""));
        if (cbr_ends_with(path, folder) && cbr_find_in_any_case(soname, stem) == soname)
            return (wheel){.name =
                               cbr_format(arena, "nvidia-%s", cbr_replace(arena, name, "_", "-")),
                           .folder = folder};
    }
    return (wheel){0};
}

/* Returns NULL if the major is not known. */
static const char *pin_of(const subject *item, wheel known)
{
    const cbr_major *major = cbr_major_numbered(item->now.cuda_major);
    if (!known.name || !major)
        return NULL;
    return cbr_format(item->exam->arena, "%s-cu%d%s", known.name,
                      major->number - (known.bound && major->shares_wheel_folder),
                      known.bound ? known.bound : "");
}

/* A wheel that is installed, under any major's name, and lacks the soname would be displaced. */
static bool is_taken(const subject *item, const char *pin)
{
    cbr_arena *arena = item->exam->arena;
    const char *name = cbr_copy_part(arena, pin, strcspn(pin, "<>=!~["));
    const char *component = parse_wheel_name(arena, name).component;
    CBR_FOR_EACH (const package, installed, *installed_packages(item->exam, item->site)) {
        const char *other = parse_wheel_name(arena, installed->name).component;
        if (cbr_equal(installed->name, name) || (component && other && cbr_equal(component, other)))
            return true;
    }
    return false;
}

typedef struct plan {
    cbr_list own_pins; /* for the subject's own environment, where it finds them */
    cause add_ons;     /* with only their names and editions */
    cbr_list lines;    /* whole commands */
    cbr_distinct system,
        unnamed; /* packages of the distribution, and sonames of none that is known */
    bool needs_run;
} plan;

static bool add_wheel(const subject *item, const char *soname, plan *steps)
{
    cbr_arena *arena = item->exam->arena;
    wheel known = wheel_for(item, soname);
    const char *derived = pin_of(item, known);
    const char *required = requirement_for(item, soname);
    const char *pin = required ? required : derived;
    const char *environment = NULL;
    const char *folder = known.folder ? known.folder : "nvidia/";
    if (!pin)
        return false;
    if (find_own_python(item, &environment) && reaches_wheel(item, soname, folder) &&
        (required || !is_taken(item, pin))) {
        cbr_list_add_once(arena, &steps->own_pins, cbr_shell_word(arena, pin));
        return true;
    }
    const char *name =
        cbr_copy_part(arena, pin, strspn(pin, "abcdefghijklmnopqrstuvwxyz0123456789-"));
    cbr_list_add_once(
        arena, &steps->lines,
        cbr_format(arena, "%s %s", cbr_pip_apart_command(arena, name), cbr_shell_word(arena, pin)));
    steps->needs_run = true;
    return true;
}

/* Returns the name, or its twin for a 64-bit time_t, if apt's lists have it. If there are no plain
 * lists, the policy's name is taken on trust. */
static const char *listed_by_apt(const exam *state, const char *name)
{
    cbr_arena *arena = state->arena;
    cbr_list paths =
        cbr_expand(arena, cbr_system_path(arena, state->survey.machine, "/var/lib/apt/lists"),
                   "*_dists_*_Packages");
    const char *const names[] = {name, cbr_format(arena, "%st64", name)};
    const char *found = paths.count ? NULL : name;
    for (size_t at = 0; at < paths.count && !found; at++) {
        cbr_arena scratch = {0};
        const char *text = cbr_read_file(&scratch, paths.items[at], MAX_LIST_BYTES, NULL);
        for (size_t i = 0; text && i < CBR_COUNT(names) && !found; i++)
            if (strstr(text, cbr_format(arena, "Package: %s\n", names[i])))
                found = names[i];
        cbr_arena_free(&scratch);
    }
    return found;
}

/* dnf takes a soname itself, and Debian names a package for it. These are the exceptions. */
static const char *system_package(const exam *state, const char *soname)
{
    static const struct {
        const char *start, *apt, *dnf;
    } exceptions[] = {
        {"libmpi.so.40", "openmpi-bin", "openmpi"},
        {"libz.so.1", "zlib1g"},
        {"libglib-2.0.", "libglib2.0-0"},
        {"libgthread-2.0.", "libglib2.0-0"},
        {"libgobject-2.0.", "libglib2.0-0"},
        {"libgio-2.0.", "libglib2.0-0"},
        {"libGLU.", "libglu1-mesa"},
        {"libGLdispatch.", "libglvnd0"},
        {"libGLESv2.", "libgles2"},
        {"libOpenCL.", "ocl-icd-libopencl1"},
        {"libcrypto.so.3", "libssl3"},
        {"libopenblas.", "libopenblas0"},
    };
    cbr_arena *arena = state->arena;
    cbr_package_system system = cbr_package_system_of(arena, state->survey.machine);
    const char *debian = cbr_debian_name(arena, soname);
    /* A name with a hash in it is a wheel's private copy. */
    const char *dash = strrchr(soname, '-');
    if (!debian || system == CBR_OTHER_SYSTEM || is_nvidia_library(soname) || strchr(soname, '/') ||
        !cbr_starts_with(soname, "lib") || (dash && strspn(dash + 1, "0123456789abcdef") == 8))
        return NULL;
    for (size_t i = 0; i < CBR_COUNT(exceptions); i++)
        if (cbr_starts_with(soname, exceptions[i].start) &&
            (system == CBR_APT || exceptions[i].dnf))
            return system == CBR_APT ? exceptions[i].apt : exceptions[i].dnf;
    return system == CBR_APT ? listed_by_apt(state, debian)
                             : cbr_format(arena, "%s()(64bit)", soname);
}

/* A library's kin, such as libcutensorMg.so.2, come in its package and share its number. */
static bool supplies(cbr_arena *arena, const cbr_edition *edition, const char *soname)
{
    const cbr_library *library = &cbr_libraries[edition->library];
    cbr_library_name parsed = cbr_parse_any_library_name(soname);
    if (!(CBR_ADD_ONS & CBR_BIT(edition->library)) || parsed.renamed)
        return false;
    if (parsed.library != CBR_NO_LIBRARY)
        return parsed.library == edition->library &&
               (!*parsed.suffix || cbr_equal(parsed.suffix, edition->suffix));
    return cbr_starts_with(soname, cbr_format(arena, "lib%s", library->name)) &&
           (library->numbering == CBR_NUMBERED_BY_ABI || cbr_equal(parsed.suffix, edition->suffix));
}

/* The subject's own major is best, and then the newest that runs here. */
static cbr_rank rank_of_edition(const subject *item, const cbr_edition *edition)
{
    return (cbr_rank){{edition->cuda_major != item->now.cuda_major,
                       !machine_runs_major(item, edition->cuda_major), -edition->cuda_major}};
}

static bool add_edition_of_add_on(subject *item, const char *soname, cause *add_ons)
{
    exam *state = item->exam;
    const cbr_edition *best = NULL;
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (supplies(state->arena, edition, soname) &&
            (!best ||
             cbr_rank_compare(rank_of_edition(item, edition), rank_of_edition(item, best)) < 0))
            best = edition;
    if (!best)
        return false;
    /* The advice must not displace a copy for another major. */
    take_stock_of_add_on(state, best->library);
    cbr_distinct_add(state->arena, &add_ons->names, soname);
    cbr_list_add(state->arena, &add_ons->editions, best);
    return true;
}

static void add_name(subject *item, const char *soname, plan *steps)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_machine *machine = item->exam->survey.machine;
    if (strstr(soname, "_nvidia.so")) {
        cbr_list_add_once(arena, &steps->lines, cbr_fix_driver_part(arena, machine, soname));
        return;
    }
    if (add_edition_of_add_on(item, soname, &steps->add_ons) || add_wheel(item, soname, steps))
        return;
    const char *name = system_package(item->exam, soname);
    if (name)
        cbr_distinct_add(arena, &steps->system, cbr_shell_word(arena, name));
    else
        cbr_distinct_add(arena, &steps->unnamed, soname);
}

static void add_system_lines(const cause *shared, plan *steps)
{
    cbr_arena *arena = shared->first->exam->arena;
    const cbr_machine *machine = shared->first->exam->survey.machine;
    if (steps->system.list.count)
        cbr_list_add(arena, &steps->lines,
                     cbr_format(arena, "%s %s", cbr_system_install_command(arena, machine),
                                cbr_join(arena, &steps->system.list, " ")));
    if (cbr_list_has(&steps->system.list, "openmpi"))
        cbr_list_add(arena, &steps->lines, "module load mpi/openmpi-" CBR_PROCESSOR);
    if (steps->unnamed.list.count)
        cbr_list_add(arena, &steps->lines,
                     cbr_format(arena,
                                "install what provides %s, or put its folder on LD_LIBRARY_PATH",
                                cbr_join(arena, &steps->unnamed.list, ", ")));
    /* The distribution's OpenGL only passes calls on to the driver's. */
    CBR_FOR_EACH (const char, soname, shared->names.list) {
        bool draws = cbr_starts_with(soname, "libGL.") || cbr_starts_with(soname, "libEGL.");
        const char *capability = draws ? cbr_fix_capability(arena, machine, soname) : NULL;
        if (capability)
            cbr_list_add_once(arena, &steps->lines,
                              cbr_format(arena, "to draw on the GPU, also %s", capability));
    }
}

const char *foreign_fix(const cause *shared)
{
    subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    const char *environment = NULL;
    plan steps = {.add_ons = {.first = item, .is = shared->is}};
    CBR_FOR_EACH (const char, soname, shared->names.list)
        add_name(item, soname, &steps);
    if (steps.own_pins.count && find_own_python(item, &environment))
        cbr_list_add(arena, &steps.lines,
                     cbr_format(arena, "%s %s", cbr_pip_command(arena, environment, "install"),
                                cbr_join(arena, &steps.own_pins, " ")));
    add_system_lines(shared, &steps);
    const char *fix = cbr_join(arena, &steps.lines, "\n");
    if (steps.needs_run)
        fix = then_run(shared, fix);
    else if (steps.system.list.count && !steps.unnamed.list.count)
        fix =
            cbr_format(arena, "%s\nor, if you have them, put their folder on LD_LIBRARY_PATH", fix);
    if (steps.add_ons.editions.count)
        return cbr_format(arena, "%s%s%s", fix, *fix ? "\n" : "", editions_fix(&steps.add_ons));
    const char *modules = steps.own_pins.count ? NULL : modules_fix(shared);
    return modules ? cbr_format(arena, "%s\nor %s", modules, fix) : fix;
}
