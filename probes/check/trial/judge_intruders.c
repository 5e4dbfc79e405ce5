/* Libraries of a newer system on the library path, as when Apptainer binds in its host's. The fault
 * is theirs, and not that of the glibc which they find too old. */
#include "probes/check/trial/trial.h"

static bool needs_too_much(const ldso_process *process, binary *file, const loaded *provider)
{
    const cbr_symbols *symbols = binary_symbols(file);
    for (size_t i = 0; i < symbols->version_count; i++) {
        const cbr_symbol_version *wanted = &symbols->versions[i];
        if (wanted->file && !wanted->weak && map_get(&process->by_name, wanted->file) == provider &&
            !cbr_symbols_define_version(binary_symbols(provider->file), wanted->name))
            return true;
    }
    return false;
}

/* The copy that ld.so would take if there were no library path, provided that it fits. */
static const char *hidden_copy(const trial *tried, const ldso_fault *fault)
{
    ldso_process plain = {.machine = tried->process.machine, .program = tried->process.program};
    ldso_fault where;
    binary *copy = ldso_search(&plain, fault->user->loader, fault->user->name, &where);
    return copy && !needs_too_much(&tried->process, copy, fault->provider) ? where.path : NULL;
}

/* That folder may hold the driver too, so the advice is never to drop it. */
static const char *fix_for(cbr_arena *arena, const loaded *intruder, const char *copy)
{
    const char *name = cbr_base_name(intruder->path);
    if (cbr_path_within(intruder->path, "/.singularity.d"))
        return copy
                   ? cbr_format(arena,
                                "have the host's administrator take %s out of nvliblist.conf", name)
                   : "use an image whose glibc is as new as the host's";
    return copy ? preload_fix(arena, "load this system's own copy first", copy)
                : cbr_format(arena,
                             "install this system's own %s, or use a newer system's container",
                             name);
}

static void add_intruder(subject *item, trial *tried, const ldso_fault *fault)
{
    cbr_arena *arena = item->exam->arena;
    const char *copy = hidden_copy(tried, fault);
    const char *message =
        cbr_format(arena, "%s is built for a newer system\nneeds  %s\nfound  %s\nfound  %s",
                   cbr_base_name(fault->user->path), fault->name,
                   describe_object(arena, fault->user), describe_object(arena, fault->provider));
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD, .severity = CUBRIDGE_ERROR,
                .library = CBR_NO_LIBRARY, .path = fault->user->path, .spare = copy,
                .message = message, .fix = fix_for(arena, fault->user, copy));
}

void judge_intruders(subject *item, trial *tried)
{
    const loaded *last = NULL;
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults) {
        if (fault->kind != LDSO_NO_VERSION || fault->user == last ||
            !cbr_equal(fault->user->found_by, "LD_LIBRARY_PATH") ||
            cbr_equal(fault->provider->found_by, "LD_LIBRARY_PATH") ||
            binary_candidate(fault->user->file) || !cbr_starts_with(fault->name, "GLIBC"))
            continue;
        add_intruder(item, tried, fault);
        last = fault->user;
    }
}
