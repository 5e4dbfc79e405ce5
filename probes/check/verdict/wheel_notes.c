/* What was taken for granted about wheels that are not installed, and what could not be. */
#include "probes/check/subjects/wheels/wheels.h"
#include "probes/check/verdict/verdict.h"

#include <gnu/libc-version.h>

static const char *path_of(const placed_wheel *wheel)
{
    return wheel->given->file.zip.path;
}

/* Among several builds of one project, only the file's name tells which is meant. */
static const char *title_of(const exam *state, const placed_wheel *wheel)
{
    return state->wheel_homes.count > 1
               ? path_of(wheel)
               : cbr_format(state->arena, "%s %s", wheel->record->name, wheel->record->version);
}

static void note(exam *state, const placed_wheel *wheel, const char *message, const char *fix)
{
    CBR_REPORT(state->report, .code = CUBRIDGE_OK, .severity = CUBRIDGE_NOTE,
               .path = path_of(wheel), .message = message, .fix = fix);
}

static const char *listed(cbr_arena *arena, const cbr_list *names)
{
    return cbr_printable(arena, cbr_join(arena, names, ", "), false);
}

static void note_assumptions(exam *state, const placed_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_list names = {0};
    CBR_FOR_EACH (const assumed_wheel, other, wheel->home->assumed)
        if (other->by == wheel && other->version)
            cbr_list_add(arena, &names, cbr_format(arena, "%s%s", other->name, other->versions));
    if (names.count)
        note(state, wheel,
             cbr_format(arena,
                        "%s is judged with the NVIDIA wheels that pip would install for it, each "
                        "the newest that it allows. Their own files were not seen\nneeds  %s",
                        title_of(state, wheel), listed(arena, &names)),
             "");
    CBR_FOR_EACH (const absent_package, other, wheel->home->absent)
        if (other->by == wheel && other->borrowed)
            note(state, wheel,
                 cbr_format(arena,
                            "%s is judged with the %s %s of python3's environment\nfound  %s",
                            title_of(state, wheel), other->name, other->borrowed->version,
                            other->borrowed->base),
                 "");
    int shell = python_of_shell(state);
    const wheel_file *file = &wheel->given->file;
    if (shell && !wheel->required_by &&
        (shell < file->oldest_python || (file->newest_python && shell > file->newest_python)))
        note(state, wheel,
             cbr_format(arena, "%s is judged for its own Python 3.%d; python3 here is 3.%d",
                        title_of(state, wheel), wheel->home->python, shell),
             "");
}

/* The catalog may be older than the wheel, so this is no more than a doubt. */
static void doubt_versions(exam *state, const wheel_home *home)
{
    cbr_arena *arena = state->arena;
    CBR_FOR_EACH (const assumed_wheel, other, home->assumed) {
        const char *wanted =
            cbr_printable(arena, cbr_format(arena, "%s%s", other->name, other->versions), false);
        if (!other->version)
            CBR_REPORT(state->report, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
                       .path = path_of(other->by),
                       .message = cbr_format(arena, "%s requires %s, and no such release is known",
                                             path_of(other->by), wanted),
                       .fix =
                           cbr_format(arena, "see whether pip finds one:\npip install --dry-run %s",
                                      cbr_shell_word(arena, wanted)));
    }
}

static bool has_own_cuda(const exam *state, const placed_wheel *wheel)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->now.uses_cuda && cbr_equal(item->operand, wheel->operand))
            return true;
    return false;
}

static bool is_said(const exam *state, const char *message)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(state->report, i)); i++)
        if (cbr_starts_with(said->message, message))
            return true;
    return false;
}

/* A framework that it imports can fail it, and so can the package that it leaves its CUDA to. */
static void doubt_absent_packages(exam *state, const wheel_home *home)
{
    CBR_FOR_EACH (const absent_package, other, home->absent) {
        bool has_cuda = has_own_cuda(state, other->by);
        bool for_cuda =
            is_for_cuda_by_name(other) || (!has_cuda && cbr_starts_with(other->name, "cuda-"));
        if (other->borrowed || !for_cuda || (has_cuda && !other->is_imported))
            continue;
        problem doubt = doubt_of_package(state, other);
        if (!is_said(state, doubt.message))
            CBR_REPORT(state->report, .code = doubt.code, .severity = doubt.severity,
                       .path = doubt.path, .message = doubt.message, .fix = doubt.fix);
    }
}

static void note_extras_with_cuda(exam *state, const placed_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_list extras = {0};
    CBR_FOR_EACH (const requirement, wanted, *all_requirements(state, wheel->record))
        if (wanted->extra && !cbr_list_has(&wheel->extras, wanted->extra) &&
            (editions_in_wheel(arena, wanted->name).count ||
             is_for_cuda_by_name(&(absent_package){.name = wanted->name})))
            cbr_list_add_once(arena, &extras, wanted->extra);
    if (extras.count && !wheel->extras.count && !has_own_cuda(state, wheel))
        note(state, wheel,
             cbr_format(arena, "%s brings CUDA with an extra\nnames  %s", title_of(state, wheel),
                        listed(arena, &extras)),
             cbr_format(arena, "name the one that you install it with:\ncuprobe check %s",
                        wheel_word(arena, wheel->given, extras.items[0])));
}

static bool is_its_subject(const subject *item, const placed_wheel *wheel)
{
    return !item->set_aside && cbr_equal(item->operand, wheel->operand) &&
           cbr_path_within(item->path, wheel->home->root);
}

static bool is_machines(exam *state, const loaded *object)
{
    return object && !home_around(state, object->path) && !site_around(state, object->path);
}

static void add_borrowed(const subject *item, cbr_list *names)
{
    exam *state = item->exam;
    CBR_FOR_EACH (const use, wanted, item->now.uses)
        if (wanted->library < CBR_DRIVER && !(wanted->library == CBR_NCCL && wanted->by_name) &&
            is_machines(state, wanted->object))
            cbr_list_add_once(state->arena, names, wanted->name);
    /* No file names what the loader chooses for a link library. */
    CBR_FOR_EACH (const loaded, object, item->now.process.objects)
        if (item->now.linked & CBR_TOOLKIT_LIBRARIES & CBR_BIT(binary_library(object->file)) &&
            is_machines(state, object))
            cbr_list_add_once(state->arena, names, object->file->elf.soname);
}

/* What loads on the packager's machine through its toolkit fails on a user's. */
static void note_borrowed_libraries(exam *state, const placed_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_list names = {0};
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (is_its_subject(item, wheel))
            add_borrowed(item, &names);
    if (names.count)
        CBR_REPORT(state->report, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_NOTE,
                   .path = path_of(wheel),
                   .message = cbr_format(
                       arena,
                       "%s takes libraries from the machine, and not from a wheel, so it loads "
                       "only where they are installed\nneeds  %s",
                       title_of(state, wheel), listed(arena, &names)));
}

static cbr_version glibc_of_machine(exam *state)
{
    const elsewhere *there = state->ldso.there;
    return there && there->ldso ? there->ldso->release
                                : cbr_version_parse(gnu_get_libc_version(), NULL);
}

/* pip goes by the tag, even where the files would do with less. */
static void judge_glibc_tag(exam *state, const placed_wheel *wheel)
{
    cbr_arena *arena = state->arena;
    cbr_version wanted = wheel_glibc(&wheel->given->file);
    cbr_version glibc = glibc_of_machine(state);
    if (cbr_version_compare(wanted, glibc) > 0)
        CBR_REPORT(state->report, .code = CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD,
                   .severity = CUBRIDGE_ERROR, .path = path_of(wheel),
                   .message = cbr_format(
                       arena, "%s is tagged for glibc %s or newer, so pip refuses it with glibc %s",
                       path_of(wheel), cbr_version_text(arena, wanted),
                       cbr_version_text(arena, glibc)),
                   .fix = cbr_format(arena,
                                     "build it for manylinux_%d_%d or older, or use it in a "
                                     "container with a newer glibc",
                                     glibc.part[0], glibc.part[1]));
}

void report_wheels(exam *state)
{
    CBR_FOR_EACH (const wheel_home, home, state->wheel_homes) {
        if (!((const placed_wheel *)home->wheels.items[0])->operand)
            continue;
        doubt_versions(state, home);
        doubt_absent_packages(state, home);
        CBR_FOR_EACH (const placed_wheel, wheel, home->wheels) {
            judge_glibc_tag(state, wheel);
            note_assumptions(state, wheel);
            if (wheel->required_by)
                continue;
            note_extras_with_cuda(state, wheel);
            if (!cubridge_report_error(state->report))
                note_borrowed_libraries(state, wheel);
        }
    }
}
