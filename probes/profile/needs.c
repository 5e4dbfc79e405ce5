#include "probes/profile/needs.h"

#include "probes/binary/gpu_code.h"
#include "probes/check/scratch.h"
#include "probes/check/subjects/wheels/wheels.h"

#include <string.h>

typedef struct tally {
    exam *state;
    needs found;
    cbr_list trials;      /* of own_trial */
    string_map libraries; /* by soname */
    cbr_distinct files;
    int newest_function;
} tally;

/* A subject's trial, less what this machine lent to it. */
typedef struct own_trial {
    subject *item;
    trial tried;
} own_trial;

static bool is_brought(const exam *state, const trial *tried, const loaded *object)
{
    const elsewhere *there = state->ldso.there;
    if (!object || object == tried->root)
        return object != NULL;
    return !is_system_object(object) && !cbr_equal(object->found_by, "LD_LIBRARY_PATH") &&
           !cbr_path_within(object->path, there->root) &&
           !there->stays_here(there->context, object->path);
}

/* Kernels may lie in a library of the application's that is installed apart from it. */
static bool counts(const exam *state, const trial *tried, const loaded *object)
{
    if (is_brought(state, tried, object) || is_nvidia_object(object))
        return is_brought(state, tried, object);
    CBR_FOR_EACH (const char, name, object->file->elf.needed)
        if (is_nvidia_library(name))
            return true;
    return binary_gpu_code(object->file)->count || static_runtime_of(object);
}

static void doubt_unread_libraries(exam *state, const trial *tried)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->absent && found->severity == CUBRIDGE_ERROR && !is_profiled(found->absent))
            CBR_REPORT(state->report, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
                       .path = found->absent,
                       .message = cbr_format(state->arena,
                                             "%s was not found, so its own needs are not known",
                                             found->absent),
                       .fix = "put its folder on LD_LIBRARY_PATH, and ask again");
}

static void add_library(tally *sum, const trial *tried, const char *soname, bool by_name)
{
    cbr_arena *arena = sum->state->arena;
    bool brought = is_brought(sum->state, tried, map_get(&tried->process.by_name, soname));
    library_need *need = map_get(&sum->libraries, soname);
    if (!need && (!brought || is_nvidia_library(soname))) {
        map_put(arena, &sum->libraries, soname, need = NEW(arena, library_need));
        *need = (library_need){.soname = soname,
                               .is_nvidias = is_nvidia_library(soname),
                               .by_name = true,
                               .brought = true};
        cbr_list_add(arena, &sum->found.libraries, need);
    }
    if (need) {
        need->by_name &= by_name;
        need->brought &= brought;
    }
}

/* GLIBCXX_3.4.21 is newer than GLIBCXX_3.4, though the parts that both have agree. */
static void raise_to(cbr_version *newest, const char *name, const char *family)
{
    cbr_version version =
        cbr_version_parse(cbr_starts_with(name, family) ? name + strlen(family) : "", NULL);
    int order = cbr_version_compare(version, *newest);
    if (order > 0 || (order == 0 && version.count > newest->count))
        *newest = version;
}

static void add_versions(tally *sum, const trial *tried, const cbr_symbols *symbols)
{
    for (size_t i = 0; i < symbols->version_count; i++) {
        const cbr_symbol_version *wanted = &symbols->versions[i];
        if (!wanted->file || wanted->weak ||
            is_brought(sum->state, tried, map_get(&tried->process.by_name, wanted->file)))
            continue;
        /* Packed relocations came with glibc 2.36. */
        bool packed = cbr_equal(wanted->name, "GLIBC_ABI_DT_RELR");
        raise_to(&sum->found.glibc, packed ? "GLIBC_2.36" : wanted->name, "GLIBC_");
        raise_to(&sum->found.libstdcxx, wanted->name, "GLIBCXX_");
    }
}

static void add_driver_functions(tally *sum, const cbr_symbols *symbols)
{
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_import import;
        int since = cbr_symbols_import(symbols, i, &import) && !import.file
                        ? driver_function_since(import.name)
                        : 0;
        if (since > sum->newest_function) {
            sum->newest_function = since;
            sum->found.driver_function = import.name;
        }
    }
}

static void add_file(tally *sum, const trial *tried, const loaded *object)
{
    cbr_arena *arena = sum->state->arena;
    if (!cbr_distinct_add(arena, &sum->files, object->file->real_path))
        return;
    CBR_FOR_EACH (const char, name, object->file->elf.needed)
        add_library(sum, tried, name, false);
    add_versions(sum, tried, binary_symbols(object->file));
    if (cbr_list_has(&object->file->elf.needed, "libcuda.so.1"))
        add_driver_functions(sum, binary_symbols(object->file));
    if (!is_nvidia_object(object) || object == tried->root)
        CBR_FOR_EACH (const gpu_module, module, *binary_gpu_code(object->file))
            cbr_list_add(arena, &sum->found.gpu_code, module);
}

static void add_major(tally *sum, int major)
{
    if (major > 0 && major <= PROFILE_LAST_MAJOR)
        sum->found.cuda_majors |= CBR_BIT(major);
}

static void add_link_libraries(tally *sum, const trial *tried)
{
    sum->found.linked |= tried->linked & CBR_TOOLKIT_LIBRARIES;
    if (tried->linked & CBR_TOOLKIT_LIBRARIES)
        sum->found.linked_majors |= tried->linked_majors;
    if (tried->linked & CBR_BIT(CBR_NVML))
        add_library(sum, tried, cbr_driver_soname(sum->state->arena, CBR_NVML), true);
}

static void add_subject(tally *sum, subject *item)
{
    cbr_arena *arena = sum->state->arena;
    const trial *whole = &item->now;
    own_trial *own = NEW(arena, own_trial);
    *own = (own_trial){.item = item, .tried = *whole};
    own->tried.process.objects = own->tried.uses = (cbr_list){0};
    CBR_FOR_EACH (const loaded, object, whole->process.objects) {
        if (!counts(sum->state, whole, object))
            continue;
        add_file(sum, whole, object);
        cbr_list_add(arena, &own->tried.process.objects, object);
        if (!is_nvidia_object(object))
            add_major(sum, static_runtime_of(object) / 1000);
    }
    CBR_FOR_EACH (const use, wanted, whole->uses) {
        use *kept = NEW(arena, use);
        *kept = *wanted;
        kept->object = is_brought(sum->state, whole, wanted->object) ? wanted->object : NULL;
        cbr_list_add(arena, &own->tried.uses, kept);
        add_library(sum, whole, wanted->name, wanted->by_name);
    }
    doubt_unread_libraries(sum->state, whole);
    add_link_libraries(sum, whole);
    if (!whole->uses_cuda || !whole->driver)
        return;
    sum->found.uses_cuda = true;
    add_major(sum, whole->cuda_major);
    add_library(sum, whole, "libcuda.so.1", true);
    cbr_list_add(arena, &sum->trials, own);
}

static bool runs(const tally *sum, int driver, gpu_need *gpu)
{
    gpu->compiles = false;
    CBR_FOR_EACH (const own_trial, own, sum->trials) {
        trial supposed = own->tried;
        supposed.problems = (cbr_list){0};
        supposed.driver_version = driver;
        supposed.gpus = (cbr_gpu_range){.oldest = gpu->sm, .newest = gpu->sm};
        if (judge_major(own->item, &supposed))
            gpu->compiles |= judge_gpus(own->item, &supposed);
        if (has_error(&supposed))
            return false;
    }
    return true;
}

/* No driver knows a GPU that is younger than itself. False if no driver will do. */
static bool find_driver(const tally *sum, gpu_need *gpu)
{
    enum { ANY_DRIVER = 0 };
    if (!runs(sum, ANY_DRIVER, gpu))
        return false;
    int least = cbr_first_release_for(gpu->sm);
    least = sum->newest_function > least ? sum->newest_function : least;
    gpu->driver = cbr_next_release(least - 1);
    while (gpu->driver && !runs(sum, gpu->driver, gpu))
        gpu->driver = cbr_next_release(gpu->driver);
    return true;
}

/* Where a subject is for no GPU that is known, its release alone tells of the driver. */
static void find_gpus(tally *sum)
{
    needs *found = &sum->found;
    for (int sm = 0; (sm = cbr_next_architecture(sm));) {
        gpu_need *gpu = NEW(sum->state->arena, gpu_need);
        gpu->sm = sm;
        if (!find_driver(sum, gpu))
            continue;
        cbr_list_add(sum->state->arena, &found->gpus, gpu);
        if (gpu->driver && (!found->driver || gpu->driver < found->driver))
            found->driver = gpu->driver;
    }
    gpu_need any = {0};
    if (!found->gpus.count && find_driver(sum, &any))
        found->driver = any.driver;
    if (sum->newest_function < found->driver || found->driver % 1000 == 0)
        found->driver_function = NULL;
}

static bool is_unread(const exam *state, const char *path)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (!item->now.root && cbr_equal(as_shown(state, item->path), path))
            return true;
    return false;
}

/* What this machine lacks is beside the point. */
static void examine_quietly(exam *state)
{
    cubridge_report *asked = state->report;
    state->report = cubridge_report_create();
    if (!state->report)
        on_no_memory();
    exam_diagnose(state);
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(state->report, i)); i++)
        if (said->code == CUBRIDGE_CANNOT_TELL || said->code == CUBRIDGE_CPU_ONLY_BUILD ||
            said->code == CUBRIDGE_OK || is_unread(state, said->path))
            cbr_report_add(asked, *said);
    cubridge_report_destroy(state->report);
    state->report = asked;
    scratch_reword_report(state);
}

needs exam_needs(exam *state)
{
    tally sum = {.state = state};
    state->link_libraries = LINKS_NOTED;
    examine_quietly(state);
    CBR_FOR_EACH (subject, item, state->subjects)
        if (item->now.root && !item->set_aside)
            add_subject(&sum, item);
    /* pip holds a wheel to its tag, whatever its files import. */
    CBR_FOR_EACH (const given_wheel, wheel, state->wheels)
        raise_to(&sum.found.glibc, cbr_version_text(state->arena, wheel_glibc(&wheel->file)), "");
    if (!sum.found.cuda_majors)
        add_major(&sum, gpu_code_release(&sum.found.gpu_code) / 1000);
    if (sum.found.uses_cuda)
        find_gpus(&sum);
    return sum.found;
}
