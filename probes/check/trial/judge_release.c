/* Whether a driver that starts, and its GPUs, can run the subject's CUDA releases: that of its
 * libraries, and that of each runtime that is linked statically. */
#include "probes/check/trial/judge_gpu.h"

static const char *newer_driver_fix(exam *state, int cuda)
{
    if (cbr_major_numbered(cuda / 1000))
        return cbr_fix_upgrade_driver(state->arena, cbr_survey_drivers(&state->survey),
                                      cuda / 1000);
    return cbr_format(state->arena, CBR_FIX_OLD_DRIVER " to one for CUDA %s",
                      cbr_cuda_text(state->arena, cuda));
}

static const char *release_fix(subject *item, const trial *tried, cubridge_status code, int cuda,
                               const char *name)
{
    cbr_question question = machine_of(item, tried);
    const char *older = older_build_fix(&question, name);
    if (code != CUBRIDGE_DRIVER_TOO_OLD)
        return older ? older : "use a newer GPU";
    const char *newer = newer_driver_fix(item->exam, cuda);
    return older ? cbr_format(question.arena, "%s\nor %s", newer, older) : newer;
}

static void add_release_problem(subject *item, trial *tried, cbr_verdict verdict, const char *fix)
{
    /* The functions that a driver lacks are a consequence of its age. */
    CBR_FOR_EACH (problem, found, tried->problems)
        if (verdict.code == CUBRIDGE_DRIVER_TOO_OLD && found->library == CBR_DRIVER &&
            found->code == CUBRIDGE_SYMBOL_MISSING)
            found->severity = CUBRIDGE_NOTE;
    add_driver_problem(item, tried, verdict.code, verdict.reason, fix);
}

static bool judge_static_runtime(subject *item, trial *tried, const loaded *object)
{
    cbr_question question = machine_of(item, tried);
    int cuda = is_incidental(tried, object) ? 0 : static_runtime_of(object);
    cbr_verdict verdict = cuda ? cbr_judge_linked_runtime(&question, cuda, shown_path(object), NULL)
                               : (cbr_verdict){CUBRIDGE_OK};
    if (!verdict.code)
        return true;
    bool is_nvidias = is_nvidia_object(object);
    const char *name = cbr_base_name(is_nvidias ? object->path : item->group);
    const char *fix = release_fix(item, tried, verdict.code, cuda, name);
    const char *rebuild =
        is_nvidias ? NULL : cbr_fix_rebuild(&question, cbr_base_name(object->path));
    add_release_problem(item, tried, verdict,
                        rebuild ? cbr_format(question.arena, "%s\nor %s", fix, rebuild) : fix);
    return false;
}

/* Before CUDA 11 the minor counts too, and sonames hold it. A subject that shows no major is taken
 * to need one of the catalog's. */
static int release_of_libraries(const trial *tried)
{
    int newer = major_behind_stand_ins(tried);
    int cuda = 1000 * (newer > tried->cuda_major ? newer : tried->cuda_major);
    CBR_FOR_EACH (const use, wanted, tried->uses) {
        int named = cbr_release_outside_catalog(cbr_parse_library_name(wanted->name));
        cuda = named / 1000 == cuda / 1000 && named > cuda ? named : cuda;
    }
    return cuda ? cuda : cbr_releases[0].cuda;
}

bool judge_major(subject *item, trial *tried)
{
    cbr_question question = machine_of(item, tried);
    int cuda = release_of_libraries(tried);
    cbr_verdict verdict = cbr_judge_release(&question, cuda);
    /* Where only a static runtime shows the release, the message must name the file. */
    if (!verdict.code || !is_in_use(tried, CBR_TOOLKIT_LIBRARIES))
        CBR_FOR_EACH (const loaded, object, tried->process.objects)
            if (!judge_static_runtime(item, tried, object))
                return false;
    if (verdict.code)
        add_release_problem(
            item, tried, verdict,
            release_fix(item, tried, verdict.code, cuda, cbr_base_name(item->group)));
    return verdict.code == CUBRIDGE_OK;
}
