/* A cause, as a message. */
#include "probes/check/verdict/cause.h"

#include <string.h>

static const char *who(cbr_arena *arena, const cause *shared)
{
    size_t others = shared->subjects.list.count - 1;
    const char *first = shared->subjects.list.items[0];
    return others ? cbr_format(arena, "%s (and %zu more)", first, others) : first;
}

/* Returns words such as "CUDA 11 and cuDNN 8". The two majors vary apart, and a build wants one
 * pair. */
static const char *built_for(cbr_arena *arena, const cause *shared)
{
    const cbr_edition *any = shared->editions.count ? shared->editions.items[0] : NULL;
    const char *text = any ? cbr_format(arena, "CUDA %d", any->cuda_major) : "another CUDA";
    if (shared->old_release)
        return cbr_format(arena, "CUDA %s", cbr_cuda_text(arena, shared->old_release));
    CBR_FOR_EACH (const cbr_edition, edition, shared->editions)
        if (edition->library == CBR_CUDNN)
            return cbr_format(arena, "%s and cuDNN %s", text, edition->suffix);
    return text;
}

static const char *remark_on_names(cbr_arena *arena, const cause *shared)
{
    if (shared->is.code == CUBRIDGE_WRONG_MAJOR && !shared->has_namesake)
        return "\nnote   a link from one major's name to another's file will not work: the symbol "
               "versions differ";
    cbr_list on_path = cbr_split(arena, cbr_getenv("PATH"), ":");
    CBR_FOR_EACH (const char, folder, shared->folders.list)
        if (cbr_list_has(&on_path, folder))
            return cbr_format(arena, "\nnote   %s is on PATH, but PATH does not affect libraries",
                              folder);
    CBR_FOR_EACH (const char, name, shared->names.list) {
        cbr_library_name parsed = cbr_parse_library_name(name);
        if (parsed.library != CBR_NO_LIBRARY && !*parsed.suffix)
            return cbr_format(
                arena, "\nnote   %s is a development name, which run-time packages leave out",
                name);
        if ((parsed.library == CBR_CUDART || parsed.library == CBR_NVRTC) &&
            cbr_equal(parsed.suffix, "11"))
            return cbr_format(
                arena, "\nnote   no release has %s; CUDA 11 adds a minor number to that name",
                name);
    }
    return shared->first->site && shared->folders.list.count
               ? "\nnote   setting LD_LIBRARY_PATH from inside Python comes too late"
               : "";
}

const char *message_of(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const char *details = cbr_further_lines(arena, &shared->details.list);
    const char *names = cbr_join(arena, &shared->names.list, ", ");
    if (!shared->is.absent)
        return cbr_format(arena, "%s%s", shared->is.message, details);
    if (shared->is.severity == CUBRIDGE_NOTE)
        return cbr_format(arena, "%s may open %s at run time, which ld.so does not find%s",
                          who(arena, shared), names, details);
    const char *needs = cbr_format(arena, "%s %s libraries that", who(arena, shared),
                                   shared->is.severity == CUBRIDGE_ERROR ? "needs" : "may need");
    const char *headline = cbr_format(arena, "%s are not installed", needs);
    if (shared->is.library == CBR_NO_LIBRARY)
        headline = cbr_format(arena, "%s ld.so does not find", needs);
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH)
        headline = shared->is.library == CBR_DRIVER
                       ? "the driver is installed where ld.so does not look"
                       : cbr_format(arena, "%s are installed where ld.so does not look", needs);
    if (shared->is.code == CUBRIDGE_WRONG_MAJOR)
        headline =
            cbr_format(arena, "%s is built for %s; this machine has %s", who(arena, shared),
                       built_for(arena, shared), cbr_join(arena, &shared->majors_found, " and "));
    return cbr_format(
        arena, "%s%s%s",
        cbr_cause_of_absence(arena, headline, &shared->names.list, &shared->details.list),
        remark_on_spack(shared), remark_on_names(arena, shared));
}
