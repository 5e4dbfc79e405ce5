/* Puts a profiled machine in this one's place: its libraries are sketched, and the exam is told
 * what they and the driver would have answered. */
#include "probes/profile/profile.h"

#include "loader/base/c_locale.h"
#include "probes/check/scratch.h"

#include <errno.h>
#include <fnmatch.h>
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

static bool is_subjects_own(exam *state, const char *path)
{
    if (is_in_scratch(state, path) || site_around(state, path))
        return true;
    CBR_FOR_EACH (const char, operand, state->operands)
        if (cbr_path_within(path, operand))
            return true;
    return false;
}

static bool is_in_system_folder(exam *state, const char *path)
{
    static const char *const places[] = {"/lib*/*",
                                         "/usr/lib*/*",
                                         "/usr/local/lib*/*",
                                         "/usr/local/cuda*/*",
                                         "/usr/local/nvidia/*",
                                         "/opt/cuda*/*",
                                         "/opt/nvidia/*"};
    const char *root = state->survey.machine->root;
    const char *below_root = cbr_path_within(path, root) ? path + strlen(root) : path;
    for (size_t i = 0; i < CBR_COUNT(places); i++)
        if (CBR_IN_C_LOCALE(fnmatch(places[i], below_root, 0)) == 0)
            return true;
    return false;
}

/* This machine's driver counts for nothing, wherever it lies. A stub would do its harm there too.
 */
static bool stays_here(void *the_exam, const char *path)
{
    exam *state = the_exam;
    if (is_subjects_own(state, path))
        return false;
    return is_in_system_folder(state, path) ||
           (comes_with_driver(cbr_base_name(path)) &&
            !is_stub(state, binary_at(&state->ldso.files, path)));
}

static void suppose_driver(exam *state, const elsewhere *there, const profile *machine)
{
    const listing *found = map_get(&there->listings, "libcuda.so.1");
    binary *file = found ? binary_at(&state->ldso.files, found->path) : NULL;
    cbr_candidate *driver = file ? binary_candidate(file) : NULL;
    cbr_supposed_driver *supposed = NEW(state->arena, cbr_supposed_driver);
    *supposed = (cbr_supposed_driver){.kernel_release = machine->kernel_release,
                                      .wsl = machine->wsl,
                                      .absence = machine->driver.failure};
    supposed->absence.path = "";
    if (!supposed->absence.code)
        supposed->absence = (cubridge_diagnostic){.code = CUBRIDGE_DRIVER_MISSING,
                                                  .path = "",
                                                  .message = "the profile lists no libcuda.so.1",
                                                  .fix = "take the profile again"};
    if (driver) {
        driver->version = cbr_version_from_cuda(machine->driver.facts.version);
        driver->release = cbr_version_parse(machine->driver_release, NULL);
        driver->flaw = (cbr_verdict){.code = CUBRIDGE_OK};
        cbr_list_add(state->arena, &supposed->drivers, driver);
    }
    cbr_survey_suppose(&state->survey, supposed);
    state->survey.gpus = machine->driver.facts.gpus;
    suppose_answer(state->driver_probe, driver ? file->real_path : "", &machine->driver);
}

static void suppose_system(exam *state, elsewhere *there, const profile *machine)
{
    cbr_arena *arena = state->arena;
    string_map *others = NEW(arena, string_map);
    CBR_FOR_EACH (const char, name, machine->others)
        map_put(arena, others, name, name);
    interpreter *ldso = NEW(arena, interpreter);
    *ldso = machine->ldso;
    ldso->file = binary_at(&state->ldso.files, elsewhere_path(there, machine->ldso.path));
    there->has_own = is_profiled;
    there->others = others;
    there->ldso = ldso;
}

static bool is_of_this_processor(exam *state, const profile *machine)
{
    if (cbr_equal(machine->processor, CBR_PROCESSOR))
        return true;
    CBR_REPORT(state->report, .code = CUBRIDGE_WRONG_ARCHITECTURE, .severity = CUBRIDGE_ERROR,
               .path = machine->file,
               .message = cbr_format(state->arena,
                                     "that machine is %s, and this cuprobe reads only "
                                     "programs for " CBR_PROCESSOR,
                                     machine->processor),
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
                         .root = root,
                         .has_own = comes_with_driver,
                         .stays_here = stays_here,
                         .context = state};
    scratch_show_as(state, root, "");
    scratch_show_as(state, cbr_format(arena, "%s" STATED_FOLDER "/", root), "");
    if (!draw_libraries(state, there, machine))
        return false;
    CBR_FOR_EACH (const profiled_name, listed, machine->names) {
        listing *found = NEW(arena, listing);
        *found = listed->found;
        found->path = elsewhere_path(there, found->path);
        if (cbr_equal(found->found_by, "LD_LIBRARY_PATH"))
            found->found_by = ELSEWHERE_LIBRARY_PATH;
        map_put(arena, &there->listings, listed->name, found);
    }
    if (machine->glibc.count)
        suppose_system(state, there, machine);
    suppose_driver(state, there, machine);
    state->ldso.there = there;
    return true;
}
