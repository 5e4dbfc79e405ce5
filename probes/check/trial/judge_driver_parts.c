/* The driver's other libraries only work within their own release. An image that was built with a
 * driver in it has two releases in one folder, and ldconfig links the sonames to the newer. */
#include "probes/check/trial/trial.h"

#include <string.h>

/* What a library must match. */
typedef struct partner {
    const char *title, *release; /* the release is empty if it is unknown */
} partner;

static bool is_drivers_own(const char *soname)
{
    return cbr_parse_library_name(soname).library == CBR_NO_LIBRARY &&
           (cbr_starts_with(soname, "libnv") || cbr_starts_with(soname, "libcuda") ||
            strstr(soname, "_nvidia."));
}

static bool is_same_release(const char *a, const char *b)
{
    return *a && *b &&
           cbr_version_compare(cbr_version_parse(a, NULL), cbr_version_parse(b, NULL)) == 0;
}

/* A compat package replaces libcuda and its compilers, and never NVML. Any other library may go
 * with either. */
static partner partner_of(const exam *state, const trial *tried, const char *soname,
                          const char *release)
{
    partner kernel = {.title = "the kernel module",
                      .release = state->survey.machine->kernel_release};
    partner libcuda = {.title = "libcuda",
                       .release = cbr_release_in_name(tried->driver->file->real_path)};
    if (cbr_starts_with(soname, "libnvidia-ml."))
        return kernel;
    bool is_compiler = strstr(soname, "-ptxjitcompiler.") || strstr(soname, "-nvvm");
    return is_compiler || is_same_release(release, libcuda.release) ? libcuda : kernel;
}

static const char *copy_in(exam *state, const char *folder, const char *soname, const char *release)
{
    const char *suffix = strstr(soname, ".so");
    const char *path = cbr_format(state->arena, "%s/%.*s.so.%s", folder,
                                  (int)(suffix ? suffix - soname : 0), soname, release);
    return is_good_copy(state, path, soname) ? path : NULL;
}

static const char *find_good_copy(exam *state, const trial *tried, const binary *bad,
                                  const char *release)
{
    cbr_arena *arena = state->arena;
    cbr_list folders = {0};
    cbr_list_add(arena, &folders, cbr_folder_of(arena, bad->real_path));
    cbr_list_add(arena, &folders, cbr_folder_of(arena, tried->driver->file->real_path));
    CBR_FOR_EACH (const cbr_candidate, driver, *cbr_survey_drivers(&state->survey))
        cbr_list_add(arena, &folders, driver->real_folder);
    const char *path = NULL;
    for (size_t i = 0; i < folders.count && !path; i++)
        path = copy_in(state, folders.items[i], bad->elf.soname, release);
    return path;
}

static const char *fix_for(cbr_arena *arena, const trial *tried, const loaded *bad,
                           const char *good, const char *release)
{
    const char *folder = cbr_folder_of(arena, bad->file->real_path);
    if (!good)
        return cbr_format(arena,
                          "install the %s of driver %s\nif the driver was just upgraded, reboot to "
                          "load its kernel module",
                          bad->file->elf.soname, release);
    if (cbr_equal(folder, cbr_folder_of(arena, good)))
        return cbr_format(arena,
                          "remove the other release, with its package if it has one:\nsudo rm %s\n"
                          "sudo ldconfig %s",
                          cbr_shell_word(arena, bad->file->real_path),
                          cbr_shell_word(arena, folder));
    bool holds_driver = cbr_equal(folder, cbr_folder_of(arena, tried->driver->file->real_path));
    const char *fix = holds_driver ? NULL : shadowing_fix(arena, bad);
    return fix ? fix : preload_fix(arena, "load the good copy first", good);
}

/* A symbol that the other release lacks is only a consequence, and no newer driver is called for.
 */
static void add_as_cause(subject *item, trial *tried, problem found)
{
    CBR_FOR_EACH (problem, known, tried->problems) {
        if (known->code == CUBRIDGE_SYMBOL_MISSING && cbr_equal(known->path, found.path)) {
            *known = found;
            return;
        }
    }
    add_problem(item, tried, found);
}

/* A soname that states a release is asked for by a library of that release, which is judged. */
static void judge_part(subject *item, trial *tried, const loaded *part, cubridge_severity severity)
{
    exam *state = item->exam;
    cbr_arena *arena = state->arena;
    const char *soname = part->file->elf.soname;
    const char *release = cbr_release_in_name(part->file->real_path);
    if (!*release || !soname || !is_drivers_own(soname) || *cbr_release_in_name(soname))
        return;
    partner wanted = partner_of(state, tried, soname, release);
    if (!*wanted.release || is_same_release(release, wanted.release) || is_stub(state, part->file))
        return;
    const char *good = find_good_copy(state, tried, part->file, wanted.release);
    const char *message =
        cbr_format(arena, "%s is of driver %s, but %s is %s\nfound  %s", soname, release,
                   wanted.title, wanted.release, describe_object(arena, part));
    if (good && severity != CUBRIDGE_ERROR)
        message = cbr_format(arena, "%s\ngood   %s", message, good);
    add_as_cause(item, tried,
                 (problem){.code = CUBRIDGE_DRIVER_MISMATCH,
                           .severity = severity,
                           .library = CBR_NO_LIBRARY,
                           .path = part->path,
                           .message = message,
                           .fix = fix_for(arena, tried, part, good, wanted.release),
                           .spare = good});
}

/* Code that opens NVML by name may well do without it. */
static void judge_named_parts(subject *item, trial *tried)
{
    CBR_FOR_EACH (const char, name, binary_names(item->file)->others) {
        ldso_fault where;
        binary *file = is_drivers_own(name) && !map_get(&tried->process.by_name, name)
                           ? ldso_search(&tried->process, tried->root, name, &where)
                           : NULL;
        if (file)
            judge_part(
                item, tried,
                &(loaded){
                    .file = file, .name = name, .path = where.path, .found_by = where.found_by},
                cbr_equal(item->path, item->operand) ? CUBRIDGE_WARNING : CUBRIDGE_NOTE);
    }
}

/* WSL's libraries are Windows's, and have no kernel module to match. */
void judge_driver_parts(subject *item, trial *tried, bool needs_jit)
{
    if (item->exam->survey.machine->wsl)
        return;
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        judge_part(item, tried, object,
                   object->loader == tried->driver && !needs_jit ? CUBRIDGE_NOTE : CUBRIDGE_ERROR);
    judge_named_parts(item, tried);
}
