/* A driver and GPUs that the user names. A driver's libraries follow from its release. */
#include "probes/profile/profile.h"

#include <stdlib.h>
#include <string.h>

typedef struct driver_function {
    cbr_export export;
    int since;
} driver_function;

#define SINCE(symbol, release) {.export = {.name = #symbol}, .since = (release)},
static const driver_function history[] = {
#include "probes/profile/driver_history.inc"
};

/* CUDA's versions and the drivers' branches lie far apart. */
enum { FIRST_CUDA = 8, FIRST_BRANCH = 300, LAST_BRANCH = 999 };

static int compare_names(const void *name, const void *function)
{
    return strcmp(name, ((const driver_function *)function)->export.name);
}

int driver_function_since(const char *name)
{
    const driver_function *found =
        bsearch(name, history, CBR_COUNT(history), sizeof *history, compare_names);
    return found ? found->since : 0;
}

static void add_name(cbr_arena *arena, profile *machine, profiled_library *library,
                     const char *name)
{
    profiled_name *added = NEW(arena, profiled_name);
    *added = (profiled_name){
        .name = name,
        .found = {.path = cbr_path(arena, STATED_FOLDER, name), .found_by = ELSEWHERE_STATED}};
    cbr_list_add(arena, &machine->names, added);
    if (!cbr_equal(added->found.path, library->path))
        cbr_list_add(arena, &library->links, added->found.path);
}

static profiled_library *add_part(cbr_arena *arena, profile *machine, const char *stem,
                                  const char *presumed)
{
    const char *release = *machine->driver_release ? machine->driver_release : "1";
    profiled_library *library = NEW(arena, profiled_library);
    *library =
        (profiled_library){.path = cbr_format(arena, STATED_FOLDER "/%s.so.%s", stem, release),
                           .names = {.soname = cbr_format(arena, "%s.so.1", stem)},
                           .presumed = presumed};
    /* A driver that needs nothing would be taken for the toolkit's stub. */
    cbr_list_add(arena, &library->names.needed, "libc.so.6");
    add_name(arena, machine, library, library->names.soname);
    add_name(arena, machine, library, cbr_format(arena, "%s.so", stem));
    cbr_list_add(arena, &machine->libraries, library);
    return library;
}

static void remove_driver(cbr_arena *arena, profile *machine)
{
    profile old = *machine;
    machine->libraries = machine->names = (cbr_list){0};
    CBR_FOR_EACH (const profiled_library, library, old.libraries)
        if (!comes_with_driver(library->names.soname))
            cbr_list_add(arena, &machine->libraries, library);
    CBR_FOR_EACH (const profiled_name, listed, old.names)
        if (!comes_with_driver(listed->name))
            cbr_list_add(arena, &machine->names, listed);
}

/* `cuda` is 0 for a driver that is new enough for anything. */
static void put_driver(cbr_arena *arena, profile *machine, const char *release, int cuda)
{
    remove_driver(arena, machine);
    machine->driver_release = machine->kernel_release = release;
    machine->driver.facts.version = cuda;
    machine->driver.failure = (cubridge_diagnostic){.code = CUBRIDGE_OK};
    profiled_library *driver = add_part(arena, machine, "libcuda", NULL);
    machine->driver_path = driver->path;
    int last_known = 0;
    for (size_t i = 0; i < CBR_COUNT(history); i++) {
        last_known = history[i].since > last_known ? history[i].since : last_known;
        if (history[i].since <= cuda)
            cbr_list_add(arena, &driver->names.exports, &history[i].export);
    }
    /* The list also lacks the debugger's functions, which every driver has. */
    driver->presumed = !cuda || cuda > last_known ? "cu[A-Z]*" : "cudbg*";
    add_part(arena, machine, "libnvidia-ml", "nvml*");
    add_part(arena, machine, "libnvidia-ptxjitcompiler", NULL);
}

profile stated_machine(cbr_arena *arena)
{
    profile machine = {.name = "", .processor = CBR_PROCESSOR};
    put_driver(arena, &machine, "", 0);
    return machine;
}

bool state_driver(cbr_arena *arena, profile *machine, const char *text)
{
    const char *end = NULL;
    text += *text == 'R' || *text == 'r';
    cbr_version number = cbr_version_parse(text, &end);
    int first = number.part[0];
    if (*end)
        return false;
    if (first >= FIRST_BRANCH && first <= LAST_BRANCH)
        put_driver(arena, machine, text, cbr_cuda_of_driver_branch(first));
    else if (first >= FIRST_CUDA && first <= PROFILE_LAST_MAJOR && number.part[1] < 100)
        put_driver(arena, machine, "", cbr_version_to_cuda(number));
    else
        return false;
    return true;
}

/* Builders also spell an architecture as nvcc, CMake or PyTorch takes it. */
static int parse_gpu(cbr_arena *arena, const char *name)
{
    static const char *const trimmings[] = {"compute_", "-real", "-virtual", "+PTX"};
    enum { NO_ARCHITECTURE = 300 };
    for (size_t i = 0; i < CBR_COUNT(trimmings); i++)
        name = cbr_replace(arena, name, trimmings[i], "");
    int sm = cbr_parse_architecture(name);
    return sm < NO_ARCHITECTURE ? sm : 0;
}

bool state_gpus(cbr_arena *arena, profile *machine, const char *text)
{
    driver_facts *facts = &machine->driver.facts;
    cbr_list names = cbr_split(arena, text, CBR_ARCHITECTURE_SEPARATORS);
    *facts = (driver_facts){.version = facts->version};
    CBR_FOR_EACH (const char, name, names) {
        int sm = parse_gpu(arena, name);
        if (!sm)
            return false;
        driver_facts_add(arena, facts, (cbr_device){.sm = sm, .name = ""});
    }
    return names.count > 0;
}
