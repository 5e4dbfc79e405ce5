/* Puts a profiled machine in this one's place: its libraries are sketched, and the exam is told
 * what they and the driver would have answered. */
#include "probes/profile/profile.h"

#include "probes/check/scratch.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* True for a version such as GLIBC_2.34 that is later than the machine's glibc. It has none, unless
 * someone has edited the profile to ask about an older system. */
static bool is_too_new(const profile *machine, const char *version)
{
    return version && cbr_starts_with(version, "GLIBC_") &&
           cbr_version_compare(cbr_version_parse(version + strlen("GLIBC_"), NULL),
                               machine->glibc) > 0;
}

static sketch within_glibc(cbr_arena *arena, const profile *machine, const sketch *names)
{
    sketch kept = *names;
    kept.exports = kept.imports = (cbr_list){0};
    CBR_FOR_EACH (const cbr_export, export, names->exports)
        if (!is_too_new(machine, export->version))
            cbr_list_add(arena, &kept.exports, export);
    CBR_FOR_EACH (const cbr_import, import, names->imports)
        if (!is_too_new(machine, import->version))
            cbr_list_add(arena, &kept.imports, import);
    return kept;
}

/* A link is made last and to a file, so none can lead a later write out of the root. An ld.so must
 * be executable. */
static bool draw(elsewhere *there, cbr_distinct *folders, const profile *machine,
                 const profiled_library *library)
{
    cbr_arena *arena = there->arena;
    const char *path = elsewhere_path(there, library->path);
    sketch names = within_glibc(arena, machine, &library->names);
    bool drawn = sketch_write(arena, path, &names) && chmod(path, S_IRWXU) == 0;
    cbr_distinct_add(arena, folders, cbr_folder_of(arena, path));
    for (size_t i = 0; drawn && i < library->links.count; i++) {
        const char *link = elsewhere_path(there, library->links.items[i]);
        drawn = !cbr_make_folders(arena, cbr_folder_of(arena, link), S_IRWXU) &&
                (symlink(path, link) == 0 || errno == EEXIST);
    }
    return drawn;
}

static void tell_of_library(binary *file, const profiled_library *library)
{
    cbr_candidate *candidate = binary_any_candidate(file);
    file->presumed = library->presumed;
    file->has_gpu_code = file->has_names = file->has_runtime = true;
    file->gpu_code = library->gpu_code;
    file->runtime = library->runtime;
    file->architectures = library->architectures;
    file->names.all = library->opens;
    CBR_FOR_EACH (const char, name, library->opens)
        if (cbr_parse_library_name(name).library != CBR_NO_LIBRARY)
            cbr_list_add(file->elf.arena, &file->names.catalog, name);
    if (candidate && library->version.count) {
        candidate->version = library->version;
        candidate->cuda_major = library->cuda_major;
        candidate->verified = library->verified;
    }
}

static bool draw_libraries(exam *state, elsewhere *there, const profile *machine)
{
    cbr_distinct folders = {0};
    CBR_FOR_EACH (const profiled_library, library, machine->libraries) {
        if (draw(there, &folders, machine, library))
            continue;
        cbr_fail(state->report, CUBRIDGE_IO_ERROR,
                 "check the profile's paths, or set TMPDIR to a folder that has room",
                 "%s could not be described in a temporary folder: %s", library->path,
                 cbr_error_text(state->arena, errno));
        return false;
    }
    there->folders = folders.list;
    CBR_FOR_EACH (const profiled_library, library, machine->libraries)
        tell_of_library(binary_at(&state->ldso.files, elsewhere_path(there, library->path)),
                        library);
    return true;
}

/* A program may bring libraries along, through a run path such as $ORIGIN/../lib. */
static bool is_subjects_own(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *climb = strstr(path, "/../");
    const char *origin = climb ? cbr_copy_part(arena, path, (size_t)(climb - path)) : "";
    if (is_in_scratch(state, path) || site_around(state, path))
        return true;
    CBR_FOR_EACH (const char, operand, state->operands)
        if (cbr_path_within(path, operand) || cbr_equal(origin, cbr_folder_of(arena, operand)))
            return true;
    return false;
}

/* This machine's driver counts for nothing, wherever it lies. A stub would do its harm there too.
 */
static bool stays_here(void *the_exam, const char *path)
{
    exam *state = the_exam;
    bool stays =
        is_in_system_folder(state, path) || (comes_with_driver(cbr_base_name(path)) &&
                                             !is_stub(state, binary_at(&state->ldso.files, path)));
    return stays && !is_subjects_own(state, path);
}

/* Every driver of a machine sees its GPUs. */
static void add_driver(exam *state, cbr_supposed_driver *supposed, const char *path,
                       const driver_answer *answer, const profile *machine)
{
    binary *file = binary_at(&state->ldso.files, elsewhere_path(state->ldso.there, path));
    cbr_candidate *driver = binary_candidate(file);
    if (!driver)
        return;
    driver_answer *whole = NEW(state->arena, driver_answer);
    *whole = (driver_answer){.facts = machine->driver.facts, .failure = answer->failure};
    whole->facts.version = answer->facts.version;
    suppose_answer(state->driver_probe, file->real_path, whole);
    driver->version = cbr_version_from_cuda(answer->facts.version);
    driver->failure = answer->failure;
    if (answer == &machine->driver)
        driver->release = cbr_version_parse(machine->driver_release, NULL);
    if (answer == &machine->driver || !answer->failure.code)
        cbr_list_add(state->arena, &supposed->drivers, driver);
}

/* A subject's code may suit such a machine, but there is none. */
static void doubt_young_gpus(exam *state, const driver_facts *facts)
{
    cbr_arena *arena = state->arena;
    int sm = facts->gpus.newest;
    int cuda = cbr_first_release_for(sm);
    if (facts->version && facts->version < cuda)
        CBR_REPORT(state->report, .code = CUBRIDGE_DRIVER_TOO_OLD, .severity = CUBRIDGE_NOTE,
                   .message = cbr_format(arena, "an sm_%d GPU itself needs driver %s or newer", sm,
                                         cbr_oldest_driver_for(arena, cuda)));
}

static void suppose_driver(exam *state, const profile *machine)
{
    cbr_supposed_driver *supposed = NEW(state->arena, cbr_supposed_driver);
    *supposed = (cbr_supposed_driver){.kernel_release = machine->kernel_release,
                                      .wsl = machine->wsl,
                                      .absence = machine->driver.failure};
    if (!supposed->absence.code)
        supposed->absence = (cubridge_diagnostic){.code = CUBRIDGE_DRIVER_MISSING,
                                                  .message = "the profile lists no libcuda.so.1",
                                                  .fix = "take the profile again"};
    supposed->absence.path = "";
    state->driver_probe->supposes = true;
    if (*machine->driver_path)
        add_driver(state, supposed, machine->driver_path, &machine->driver, machine);
    CBR_FOR_EACH (const profiled_library, library, machine->libraries)
        if (library->started)
            add_driver(state, supposed, library->path, library->started, machine);
    cbr_survey_suppose(&state->survey, supposed);
    state->survey.gpus = machine->driver.facts.gpus;
    if (cbr_path_within(machine->driver_path, STATED_FOLDER))
        doubt_young_gpus(state, &machine->driver.facts);
}

static void suppose_system(exam *state, elsewhere *there, const profile *machine)
{
    cbr_arena *arena = state->arena;
    CBR_FOR_EACH (const char, path, machine->others)
        map_put(arena, &there->others, path, path);
    interpreter *ldso = NEW(arena, interpreter);
    *ldso = machine->ldso;
    ldso->file = binary_at(&state->ldso.files, elsewhere_path(there, machine->ldso.path));
    there->has_own = is_profiled;
    there->ldso = ldso;
}

static bool is_of_this_processor(exam *state, const profile *machine)
{
    if (cbr_equal(machine->processor, CBR_PROCESSOR))
        return true;
    CBR_REPORT(state->report, .code = CUBRIDGE_WRONG_ARCHITECTURE, .severity = CUBRIDGE_ERROR,
               .path = machine->file,
               .message = cbr_format(state->arena,
                                     "%s describes an %s machine, and this cuprobe reads only "
                                     "programs for " CBR_PROCESSOR,
                                     machine->file, machine->processor),
               .fix = "check a build for that processor, on a machine that has one");
    return false;
}

bool exam_suppose(exam *state, const profile *machine)
{
    cbr_arena *arena = state->arena;
    const char *root = is_of_this_processor(state, machine) ? scratch_folder(state) : NULL;
    if (!root)
        return false;
    elsewhere *there = NEW(arena, elsewhere);
    *there = (elsewhere){.arena = arena,
                         .files = &state->ldso.files,
                         .root = root,
                         .has_own = comes_with_driver,
                         .stays_here = stays_here,
                         .context = state};
    scratch_show_as(state, root, "");
    scratch_show_as(state, cbr_format(arena, "%s" STATED_FOLDER "/", root), "");
    CBR_FOR_EACH (const folder_link, link, machine->links) {
        map_put(arena, &there->links, link->path, link->target);
        cbr_list_add(arena, &there->link_paths, link->path);
    }
    if (!draw_libraries(state, there, machine))
        return false;
    CBR_FOR_EACH (const profiled_name, listed, machine->names) {
        listing *found = NEW(arena, listing);
        *found = listed->found;
        if (is_profiled(listed->name))
            found->path = elsewhere_path(there, found->path);
        if (cbr_equal(found->found_by, "LD_LIBRARY_PATH"))
            found->found_by = ELSEWHERE_LIBRARY_PATH;
        map_put(arena, &there->listings, listed->name, found);
    }
    if (machine->glibc.count)
        suppose_system(state, there, machine);
    state->ldso.there = there;
    suppose_driver(state, machine);
    return true;
}
