/* What is wrong with the libraries that ld.so would take. */
#include "probes/check/trial/trial.h"

static bool is_blamed(const trial *tried, const char *path)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->severity == CUBRIDGE_ERROR && !found->absent && cbr_equal(found->path, path))
            return true;
    return false;
}

static const char *shadowing_fix(cbr_arena *arena, const loaded *object)
{
    if (cbr_equal(object->found_by, "LD_PRELOAD"))
        return cbr_format(arena, "take %s off LD_PRELOAD", cbr_shell_word(arena, object->name));
    if (cbr_equal(object->found_by, "LD_LIBRARY_PATH"))
        return cbr_format(arena, "take %s off LD_LIBRARY_PATH",
                          cbr_shell_word(arena, cbr_folder_of(arena, object->path)));
    return NULL;
}

/* dlopen() takes a misnamed link without a word, so the names are compared here. */
void judge_identity(subject *item, trial *tried, const loaded *object)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *candidate = binary_candidate(object->file);
    cbr_library_name asked = cbr_parse_library_name(cbr_base_name(object->name));
    if (!candidate || (candidate->library == CBR_DRIVER && item->exam->inquiry == ASK_NO_DRIVER))
        return;
    /* An earlier preload of the same soname answers in its place. */
    bool preloaded = cbr_equal(object->found_by, "LD_PRELOAD");
    if (preloaded && map_get(&tried->process.by_name, object->file->elf.soname) != object)
        return;
    cbr_verdict flaw = candidate->flaw.code == CUBRIDGE_STUB_LIBRARY ? candidate->flaw
                                                                     : (cbr_verdict){CUBRIDGE_OK};
    bool other_major =
        *asked.suffix && asked.library != CBR_DRIVER &&
        cbr_version_parse(asked.suffix, NULL).part[0] !=
            cbr_version_parse(cbr_parse_library_name(candidate->soname).suffix, NULL).part[0];
    if (asked.library != CBR_NO_LIBRARY && (asked.library != candidate->library || other_major))
        flaw = (cbr_verdict){CUBRIDGE_SONAME_MISMATCH,
                             cbr_format(arena, "is really %s", object->file->elf.soname)};
    if (!flaw.code || is_blamed(tried, object->path))
        return;
    const char *fix = cbr_fix_library_file(arena, item->exam->survey.machine, candidate->library,
                                           flaw.code, object->path);
    ADD_PROBLEM(item, tried, .code = flaw.code, .severity = CUBRIDGE_ERROR,
                .library = candidate->library, .path = object->path,
                .message = cbr_cause_of_file(arena, object->path, flaw.reason, object->found_by),
                .fix = preloaded ? shadowing_fix(arena, object) : fix);
}

static bool is_system_runtime(const char *name)
{
    static const char *const starts[] = {"libc.so",     "libm.so",    "libstdc++.so",
                                         "libgcc_s.so", "libgomp.so", "libpthread.so",
                                         "libdl.so",    "librt.so",   "ld-linux"};
    for (size_t i = 0; i < CBR_COUNT(starts); i++)
        if (cbr_starts_with(name, starts[i]))
            return true;
    return false;
}

static problem unbound_problem(cbr_arena *arena, const trial *tried, const ldso_fault *fault)
{
    const char *user = cbr_base_name(fault->user->path);
    const loaded *provider = fault->provider;
    if (!provider)
        return (problem){.code = CUBRIDGE_SYMBOL_MISSING,
                         .severity = CUBRIDGE_ERROR,
                         .library = CBR_NO_LIBRARY,
                         .path = fault->user->path,
                         .message =
                             cbr_format(arena, "%s needs %s, which none of its libraries defines",
                                        user, fault->name),
                         .fix = "install the libraries that it was built with, or rebuild it here"};

    const char *name = cbr_base_name(provider->name);
    const cbr_candidate *candidate = binary_candidate(provider->file);
    problem found = {.code = CUBRIDGE_SYMBOL_MISSING,
                     .severity = CUBRIDGE_ERROR,
                     .library = owner_of(name),
                     .path = provider->path,
                     .message =
                         cbr_format(arena, "%s is too old for %s\nneeds  %s\nfound  %s", name, user,
                                    fault->name, describe_object(arena, provider)),
                     .fix = shadowing_fix(arena, provider)};
    if (candidate && candidate->stand_in) {
        found.message =
            cbr_format(arena, "the stand-in for %s cannot serve %s\nneeds  %s\nfound  %s", name,
                       user, fault->name, describe_object(arena, provider));
        found.fix = NULL;
    } else if (is_system_runtime(name)) {
        found.code = CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD;
        found.fix = found.fix
                        ? found.fix
                        : "use a build for this system, or run it in a newer system's container";
    } else if (found.library == CBR_DRIVER) {
        found.fix = CBR_FIX_OLD_DRIVER;
    } else if (found.library == CBR_NO_LIBRARY) {
        found.fix = found.fix ? found.fix : cbr_format(arena, "install a newer %s", name);
    } else if (candidate && candidate->cuda_major &&
               cbr_majors_of_name(cbr_parse_library_name(name)) & CBR_BIT(tried->cuda_major) &&
               candidate->cuda_major != tried->cuda_major) {
        found.code = CUBRIDGE_WRONG_MAJOR;
        found.message = cbr_format(
            arena, "this %s belongs to CUDA %d; %s is built for CUDA %d\nneeds  %s\nfound  %s",
            name, candidate->cuda_major, user, tried->cuda_major, fault->name,
            describe_object(arena, provider));
    } else if (is_nvidia_object(fault->user)) {
        found.code = CUBRIDGE_MIXED_INSTALLS;
        found.message = cbr_format(
            arena, "%s and %s come from different installs\nneeds  %s\nfound  %s\nfound  %s", user,
            name, fault->name, describe_object(arena, fault->user),
            describe_object(arena, provider));
    }
    return found;
}

static void judge_fault(subject *item, trial *tried, const ldso_fault *fault)
{
    const loaded *provider = fault->provider;
    bool of_driver = owner_of(provider ? provider->name : fault->name) == CBR_DRIVER;
    if (fault->kind == LDSO_NOT_FOUND || fault->kind == LDSO_BAD_FILE) {
        /* The driver's absence has causes of its own, and a misfit's needs are its consequences. */
        if (!of_driver && !is_blamed(tried, fault->user->path))
            add_link_problem(item, tried, fault, CUBRIDGE_ERROR);
    } else if (!(provider && is_blamed(tried, provider->path)) &&
               !is_blamed(tried, fault->user->path) &&
               !(of_driver && item->exam->inquiry == ASK_NO_DRIVER)) {
        problem found = unbound_problem(item->exam->arena, tried, fault);
        /* A program starts without a function that is bound lazily, and may never call it. */
        if (found.library == CBR_NO_LIBRARY && fault->lazy && tried->root == tried->process.program)
            found.severity = CUBRIDGE_WARNING;
        add_problem(item, tried, found);
    }
}

/* Its symbols resolve and it usually runs, but NVIDIA tests no such pair. */
static void judge_pair(subject *item, trial *tried, const loaded *object)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *user = binary_candidate(object->file);
    for (cbr_library_id id = 0; user && id < CBR_DRIVER; id++) {
        const loaded *other =
            user->needs[id] ? map_get(&tried->process.by_name, user->needs[id]) : NULL;
        const cbr_candidate *dependency = other ? binary_candidate(other->file) : NULL;
        if (dependency && dependency->library == id && !is_blamed(tried, other->path) &&
            !is_blamed(tried, object->path) &&
            cbr_judge_pair(arena, user, dependency).code == CUBRIDGE_MIXED_INSTALLS)
            ADD_PROBLEM(item, tried, .code = CUBRIDGE_MIXED_INSTALLS, .severity = CUBRIDGE_WARNING,
                        .library = user->library, .path = other->path,
                        .message = cbr_format(
                            arena, "%s and %s come from different installs\nfound  %s\nfound  %s",
                            cbr_libraries[user->library].title, cbr_libraries[id].title,
                            describe_object(arena, object), describe_object(arena, other)),
                        .fix = "take both from one folder");
    }
}

void judge_libraries(subject *item, trial *tried)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        judge_identity(item, tried, object);
    judge_parts(item, tried);
    judge_stand_ins(item, tried);
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults)
        judge_fault(item, tried, fault);
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        judge_pair(item, tried, object);
}
