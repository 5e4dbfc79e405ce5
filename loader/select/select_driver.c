/* Which driver to take. Names and notes only put the candidates in order: a sound file is not ruled
 * out until it has failed to start. */
#include "loader/select/select.h"

#include "loader/base/text.h"

#include <string.h>

static const cbr_verdict fine = {CUBRIDGE_OK, ""};

bool cbr_is_compat_driver(const cbr_candidate *driver)
{
    /* The ELF note does not tell: ordinary drivers carry it too. */
    return strstr(driver->real_folder, "/compat") || strstr(driver->real_folder, "/cuda-compat");
}

bool cbr_driver_is_dormant(const cbr_candidate *driver)
{
    return !driver->loaded && !driver->folder->on_ld_path &&
           cbr_equal(driver->folder->found_by, CBR_BY_COMPAT_FOLDER);
}

/* The note lists the kernel branches that a driver can run on, as "driver":[535,550]. */
static bool runs_on_branch(cbr_arena *arena, const cbr_candidate *driver, int branch)
{
    static const char key[] = "\"driver\":[";
    const char *list = strstr(driver->notes, key);
    if (!list)
        return true;
    list += strlen(key);
    cbr_list branches = cbr_split(arena, cbr_copy_part(arena, list, strcspn(list, "]")), ", ");
    return cbr_list_has(&branches, cbr_format(arena, "%d", branch));
}

cbr_verdict cbr_driver_difference(cbr_arena *arena, const cbr_machine *machine,
                                  const cbr_candidate *driver)
{
    /* WSL's own driver has no release in its name. */
    if (machine->wsl && driver->release.count)
        return (cbr_verdict){CUBRIDGE_DRIVER_MISMATCH,
                             "is a native Linux driver, which cannot work in WSL2"};
    if (cbr_version_compare(driver->release, machine->kernel_module) == 0)
        return fine;
    return (cbr_verdict){CUBRIDGE_DRIVER_MISMATCH,
                         cbr_format(arena, "is %s %s, but the kernel module is %s",
                                    cbr_is_compat_driver(driver) ? "compat driver" : "driver",
                                    cbr_driver_release(driver), machine->kernel_release)};
}

cbr_verdict cbr_driver_doubt(cbr_arena *arena, const cbr_machine *machine,
                             const cbr_candidate *driver)
{
    bool forward_compatible = cbr_version_compare(driver->release, machine->kernel_module) > 0 &&
                              runs_on_branch(arena, driver, machine->kernel_module.part[0]);
    return forward_compatible ? fine : cbr_driver_difference(arena, machine, driver);
}

cbr_verdict cbr_mismatch_behind(cbr_arena *arena, const cbr_machine *machine,
                                const cbr_candidate *driver, cubridge_status said)
{
    return said == CUBRIDGE_DRIVER_MISMATCH ? cbr_driver_difference(arena, machine, driver)
                                            : cbr_driver_doubt(arena, machine, driver);
}

cbr_verdict cbr_judge_driver(const cbr_question *question, const cbr_candidate *driver)
{
    cbr_verdict verdict = cbr_judge(question, driver, 0);
    if (verdict.code == CUBRIDGE_WRONG_MAJOR || verdict.code == CUBRIDGE_VERSION_OUT_OF_RANGE ||
        verdict.code == CUBRIDGE_SYMBOL_MISSING)
        verdict.code = CUBRIDGE_DRIVER_TOO_OLD;
    return verdict;
}

/* Every CUDA image has a compat driver, and most GPUs refuse it, so it must be seen to start. */
static bool is_eligible(const cbr_question *question, const cbr_machine *machine,
                        const cbr_candidate *driver, bool will_try)
{
    return cbr_judge_driver(question, driver).code == CUBRIDGE_OK &&
           (!cbr_driver_is_dormant(driver) || (will_try && machine->kernel_module.count));
}

static cbr_rank rank_of(cbr_arena *arena, const cbr_machine *machine, const cbr_candidate *driver)
{
    return (cbr_rank){{cbr_driver_is_dormant(driver), driver->failure.code != CUBRIDGE_OK,
                       cbr_driver_doubt(arena, machine, driver).code != CUBRIDGE_OK}};
}

cbr_candidate *cbr_select_driver(const cbr_question *question, const cbr_machine *machine,
                                 bool will_try)
{
    cbr_candidate *best = NULL;
    CBR_FOR_EACH (cbr_candidate, driver, question->candidates[CBR_DRIVER])
        if (is_eligible(question, machine, driver, will_try) &&
            (!best || cbr_rank_compare(rank_of(question->arena, machine, driver),
                                       rank_of(question->arena, machine, best)) < 0))
            best = driver;
    return best;
}

bool cbr_driver_has_rival(const cbr_question *question, const cbr_machine *machine,
                          const cbr_candidate *driver)
{
    CBR_FOR_EACH (const cbr_candidate, other, question->candidates[CBR_DRIVER])
        if (other != driver && is_eligible(question, machine, other, false) &&
            !cbr_driver_doubt(question->arena, machine, other).code)
            return true;
    return false;
}

bool cbr_driver_may_be_newer(const cbr_candidate *driver, int driver_version)
{
    return driver_version && !driver->flaw.code &&
           (!driver->version.count || cbr_version_to_cuda(driver->version) > driver_version);
}

/* No compat package replaces these, so nothing bridges a difference from the kernel module. */
cbr_verdict cbr_judge_of_driver(const cbr_question *question, const cbr_machine *machine,
                                const cbr_candidate *library)
{
    cbr_verdict verdict = cbr_judge_driver(question, library);
    cbr_verdict difference = cbr_driver_difference(question->arena, machine, library);
    /* The file may have been upgraded on disk since the process loaded it. */
    return difference.code && !library->flaw.code && !library->loaded ? difference : verdict;
}

cbr_candidate *cbr_select_of_driver(const cbr_question *question, const cbr_machine *machine,
                                    cbr_library_id library)
{
    CBR_FOR_EACH (cbr_candidate, candidate, question->candidates[library])
        if (cbr_judge_of_driver(question, machine, candidate).code == CUBRIDGE_OK)
            return candidate;
    return NULL;
}
