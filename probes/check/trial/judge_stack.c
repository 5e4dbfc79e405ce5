/* A library may ask for an executable stack, usually because one assembly file did not say
 * otherwise. Since glibc 2.41, ld.so grants that only while a program starts. */
#include "probes/check/trial/trial.h"

#include <string.h>

#define TUNABLE "glibc.rtld.execstack"

/* These are the tunable's values. */
enum { NEVER, AT_START, ALWAYS };

static long policy_of(ldso_process *process)
{
    long most = ldso_rules_of(process)->ldso->can_start_with_execstack ? ALWAYS : AT_START;
    return ldso_tunable(process, TUNABLE, NEVER, most, AT_START);
}

/* A host's own libraries count too, and some builds of libpython ask for one. */
static bool starts_with_execstack(const trial *tried)
{
    const ldso_process *process = tried->process.started ? tried->process.started : &tried->process;
    CBR_FOR_EACH (const loaded, object, process->objects)
        if (object->at_start && binary_asks_for_execstack(object->file))
            return true;
    return false;
}

static const char *fix_for(cbr_arena *arena, trial *tried, const cbr_list *files, long policy)
{
    const char *patch = "clear the flag, which is seldom meant, with patchelf 0.18 or newer:";
    CBR_FOR_EACH (const char, path, *files)
        patch = cbr_format(arena, "%s\npatchelf --clear-execstack %s", patch,
                           cbr_shell_word(arena, path));
    if (policy == NEVER)
        return cbr_format(arena, "take " TUNABLE "=0 out of GLIBC_TUNABLES\nor %s", patch);
    if (!ldso_rules_of(&tried->process)->ldso->can_start_with_execstack ||
        tried->process.privileges)
        return cbr_format(arena, "%s\nor install a newer build of it", patch);
    return cbr_format(arena,
                      "allow it, before the program starts:\n"
                      "export GLIBC_TUNABLES=${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}" TUNABLE "=2\n"
                      "or %s",
                      patch);
}

void judge_stack(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    const interpreter *ldso = ldso_rules_of(&tried->process)->ldso;
    long policy = interpreter_is_at_least(ldso, 41) ? policy_of(&tried->process) : ALWAYS;
    cbr_list files = {0};
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        if (policy != ALWAYS && binary_asks_for_execstack(object->file))
            cbr_list_add(arena, &files, object->file->real_path);
    if (files.count == 0 || (policy == AT_START && starts_with_execstack(tried)))
        return;
    const char *refusal =
        policy == NEVER ? "GLIBC_TUNABLES forbids"
                        : cbr_format(arena, "dlopen refuses since glibc 2.41\nfound  %s (glibc %s)",
                                     ldso->path, cbr_version_text(arena, ldso->release));
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_PERMISSION_DENIED, .severity = CUBRIDGE_ERROR,
                .library = CBR_NO_LIBRARY, .path = files.items[0],
                .message = cbr_format(arena, "%s asks for an executable stack, which %s",
                                      (const char *)files.items[0], refusal),
                .fix = fix_for(arena, tried, &files, policy));
    /* It comes before anything that the library would have gone on to open. */
    cbr_list *problems = &tried->problems;
    void *added = problems->items[problems->count - 1];
    memmove(problems->items + 1, problems->items, (problems->count - 1) * sizeof added);
    problems->items[0] = added;
}
