/* A wheel's library cannot be missed while a package that may bring it has not been seen. */
#include "probes/check/subjects/wheels/wheels.h"
#include "probes/check/trial/trial.h"

static bool is_lacking(const problem *found)
{
    return found->absent && found->library != CBR_DRIVER && found->severity > CUBRIDGE_NOTE;
}

/* A framework that is imported first also loads the CUDA libraries that come with it. */
static bool may_bring(const subject *item, const absent_package *other, const char *soname)
{
    if (other->borrowed)
        return false;
    const requirement *own = own_requirement_for(item, soname);
    return may_hold(item->exam->arena, other, soname) ||
           (is_nvidia_library(soname) && (other->is_imported || other->is_linked) &&
            is_for_cuda_by_name(other) && (!own || !own->extra));
}

static const absent_package *find_supplier(const subject *item, const trial *tried)
{
    const wheel_home *home = home_around(item->exam, item->path);
    for (size_t i = 0; home && i < home->absent.count; i++)
        CBR_FOR_EACH (const problem, found, tried->problems)
            if (is_lacking(found) && may_bring(item, home->absent.items[i], name_of(found)))
                return home->absent.items[i];
    return NULL;
}

void judge_absent_packages(subject *item, trial *tried)
{
    const absent_package *other = find_supplier(item, tried);
    if (!other)
        return;
    cbr_list kept = {0};
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (!is_lacking(found))
            cbr_list_add(item->exam->arena, &kept, found);
    tried->problems = kept;
    add_problem(item, tried, doubt_of_package(item->exam, other));
}

problem doubt_of_package(exam *state, const absent_package *other)
{
    cbr_arena *arena = state->arena;
    const given_wheel *user = other->by->given;
    const char *wanted =
        cbr_printable(arena, cbr_format(arena, "%s%s", other->name, other->versions), false);
    const char *folder = cbr_shell_word(arena, cbr_format(arena, "%s-wheel", other->name));
    cbr_list words = {0};
    CBR_FOR_EACH (const placed_wheel, wheel, other->by->home->wheels)
        cbr_list_add(arena, &words, wheel_word(arena, wheel->given, NULL));
    const char *python = other->by->home->python == python_of_shell(state)
                             ? ""
                             : cbr_format(arena, " --python-version 3.%d", other->by->home->python);
    return (problem){
        .code = CUBRIDGE_CANNOT_TELL,
        .severity = CUBRIDGE_WARNING,
        .library = CBR_NO_LIBRARY,
        .path = user->file.zip.path,
        .message = cbr_format(
            arena, "%s %s %s, which is neither among the wheels nor in python3's environment",
            user->file.zip.path, other->is_required ? "requires" : "uses", wanted),
        .fix = cbr_format(
            arena, "add its wheel:\npip download --no-deps%s --dest %s %s\ncuprobe check %s %s",
            python, folder, cbr_shell_word(arena, wanted), cbr_join(arena, &words, " "), folder)};
}
