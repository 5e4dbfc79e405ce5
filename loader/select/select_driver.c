#include "loader/select/select.h"

#include "loader/base/text.h"

#include <string.h>

bool cbr_is_compat_driver(const cbr_candidate *driver)
{
    /* The ELF note does not tell: ordinary drivers carry it too. */
    return strstr(driver->real_folder, "/compat") || strstr(driver->real_folder, "/cuda-compat");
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

static cbr_verdict judge_kernel_module(cbr_arena *arena, const cbr_machine *machine,
                                       const cbr_candidate *driver)
{
    int order = cbr_version_compare(driver->release, machine->kernel_module);
    if (order == 0 || (order > 0 && cbr_is_compat_driver(driver) &&
                       runs_on_branch(arena, driver, machine->kernel_module.part[0])))
        return (cbr_verdict){CUBRIDGE_OK, ""};
    return (cbr_verdict){CUBRIDGE_DRIVER_MISMATCH,
                         cbr_format(arena, "is %s %s, but the kernel module is %s",
                                    cbr_is_compat_driver(driver) ? "compat driver" : "driver",
                                    cbr_driver_release(driver), machine->kernel_release)};
}

cbr_verdict cbr_judge_driver(const cbr_question *question, const cbr_machine *machine,
                             const cbr_candidate *driver)
{
    cbr_verdict verdict = cbr_judge(question, driver, 0);
    if (verdict.code == CUBRIDGE_WRONG_MAJOR || verdict.code == CUBRIDGE_VERSION_OUT_OF_RANGE ||
        verdict.code == CUBRIDGE_SYMBOL_MISSING)
        verdict.code = CUBRIDGE_DRIVER_TOO_OLD;
    /* Names are only evidence. Of a driver that is loaded or pinned, cuInit has the last word. */
    if (verdict.code != CUBRIDGE_OK || driver->loaded || driver->folder->tier == CBR_PINNED)
        return verdict;

    if (machine->wsl && !strstr(driver->real_folder, "/wsl/"))
        return (cbr_verdict){CUBRIDGE_DRIVER_MISMATCH,
                             "is a native Linux driver, which cannot work in WSL2"};
    /* Every CUDA image has one, and most GPUs refuse it, so using it is the user's decision. */
    if (cbr_is_compat_driver(driver) && !driver->folder->on_ld_path)
        return (cbr_verdict){CUBRIDGE_NOT_ON_PATH,
                             "is a compat driver that is not on the library path"};
    return judge_kernel_module(question->arena, machine, driver);
}

cbr_candidate *cbr_select_driver(const cbr_question *question, const cbr_machine *machine)
{
    CBR_FOR_EACH (cbr_candidate, driver, question->candidates[CBR_DRIVER])
        if (cbr_judge_driver(question, machine, driver).code == CUBRIDGE_OK)
            return driver;
    return NULL;
}
