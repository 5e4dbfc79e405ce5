/* What is wrong with the libraries that ld.so would take. */
#include "probes/check/trial/trial.h"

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

static void judge_fault(subject *item, trial *tried, const ldso_fault *fault)
{
    bool of_driver = owner_of(fault->name) == CBR_DRIVER;
    if (fault->kind != LDSO_NOT_FOUND && fault->kind != LDSO_BAD_FILE)
        judge_unbound(item, tried, fault);
    /* libcuda's absence has causes of its own, and a misfit's needs are its consequences. */
    else if (!(of_driver && item->exam->inquiry == ASK_NO_DRIVER) &&
             cbr_parse_library_name(fault->name).library != CBR_DRIVER &&
             !is_blamed(tried, fault->user->path))
        add_link_problem(item, tried, fault, CUBRIDGE_ERROR);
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

/* Past the first few, the users of one absent library say nothing new, and each costs a pass over
 * all of the subject's uses. */
static bool is_one_too_many(cbr_arena *arena, const trial *tried, const ldso_fault *fault,
                            cbr_distinct *absent)
{
    enum { FEW_PROBLEMS = 64 };
    return tried->problems.count >= FEW_PROBLEMS && fault->kind == LDSO_NOT_FOUND &&
           !cbr_distinct_add(arena, absent, fault->name);
}

void judge_libraries(subject *item, trial *tried)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        judge_identity(item, tried, object);
    judge_parts(item, tried);
    judge_stand_ins(item, tried);
    cbr_distinct absent = {0};
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults)
        if (!is_one_too_many(item->exam->arena, tried, fault, &absent))
            judge_fault(item, tried, fault);
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        judge_pair(item, tried, object);
}
