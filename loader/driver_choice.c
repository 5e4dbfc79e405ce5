#include "loader/driver_choice.h"

#include "loader/explain/explain.h"
#include "loader/load/rehearsal.h"
#include "loader/report/log.h"

static cubridge_diagnostic rehearse(void *the_lookup, const char *real_path, int *version)
{
    cbr_lookup *lookup = the_lookup;
    cubridge_report *report = cubridge_report_create();
    cubridge_diagnostic failure = {
        .code = cbr_rehearse_driver(&lookup->machine, real_path, version, report)};
    const cubridge_diagnostic *error = cubridge_report_error(report);
    failure.message = cbr_copy(&lookup->arena, error ? error->message : "");
    failure.fix = cbr_copy(&lookup->arena, error ? error->fix : "");
    cubridge_report_destroy(report);
    return failure;
}

static void try_driver(cbr_lookup *lookup, cbr_candidate *driver)
{
    cbr_starter own = {.start = rehearse, .context = lookup};
    const cbr_starter *starter = lookup->starter ? lookup->starter : &own;
    int version = 0;
    cubridge_diagnostic said = starter->start(starter->context, driver->real_path, &version);
    cbr_log(lookup->settings.log, "try %s: %s", driver->path, cubridge_status_name(said.code));
    driver->tried = true;
    if (version) {
        driver->version = cbr_version_from_cuda(version);
        driver->verified = true;
    }
    if (said.code)
        cbr_blame_failed_start(lookup, driver, said);
}

static bool is_given(const cbr_candidate *driver)
{
    return driver->loaded || driver->folder->tier == CBR_PINNED;
}

static bool differs(cbr_lookup *lookup, const cbr_candidate *driver)
{
    return cbr_driver_difference(&lookup->arena, &lookup->machine, driver).code != CUBRIDGE_OK;
}

/* A start costs 100 ms or more, which the usual machine, with one fitting driver, is spared. */
static bool is_worth_a_rehearsal(cbr_lookup *lookup, const cbr_candidate *driver)
{
    return !is_given(driver) && (differs(lookup, driver) || cbr_driver_is_dormant(driver) ||
                                 cbr_driver_has_rival(&lookup->question, &lookup->machine, driver));
}

/* Listing the folders is dearer than asking them by name. It finds a driver that has lost its link,
 * as the host's has where a container's compat driver is mounted beside it. */
static bool is_worth_a_listing(cbr_lookup *lookup, const cbr_candidate *best)
{
    const cbr_machine *machine = &lookup->machine;
    if (best && is_given(best))
        return false;
    if (best && !cbr_driver_is_dormant(best)) {
        bool hides_release =
            machine->kernel_module.count && !best->release.count && !lookup->inventory.saved;
        return hides_release || best->failure.code ||
               cbr_driver_doubt(&lookup->arena, machine, best).code;
    }
    if (lookup->inventory.candidates[CBR_DRIVER].count)
        return true;
    return !lookup->inventory.saved && (machine->kernel_module.count || machine->wsl);
}

static cbr_candidate *best_so_far(cbr_lookup *lookup, bool will_try)
{
    cbr_candidate *best = cbr_select_driver(&lookup->question, &lookup->machine, will_try);
    if (!is_worth_a_listing(lookup, best))
        return best;
    cbr_inventory_add_of_driver(&lookup->inventory, CBR_DRIVER, true);
    return cbr_select_driver(&lookup->question, &lookup->machine, will_try);
}

cbr_candidate *cbr_choose_driver(cbr_lookup *lookup, bool will_load)
{
    bool will_try = lookup->starter || will_load;
    cbr_inventory_add_of_driver(&lookup->inventory, CBR_DRIVER, false);
    cbr_candidate *best = best_so_far(lookup, will_try);
    while (will_try && best && !best->tried && !lookup->arena.failed &&
           (lookup->starter || is_worth_a_rehearsal(lookup, best))) {
        try_driver(lookup, best);
        best = best_so_far(lookup, will_try);
    }
    return best;
}

cbr_candidate *cbr_choose_newer_driver(cbr_lookup *lookup, int driver_version)
{
    cbr_candidate *newest = NULL;
    cbr_inventory_add_of_driver(&lookup->inventory, CBR_DRIVER, true);
    CBR_FOR_EACH (cbr_candidate, driver, lookup->inventory.candidates[CBR_DRIVER]) {
        if (!driver->tried && cbr_driver_may_be_newer(driver, driver_version))
            try_driver(lookup, driver);
        /* Whatever the cause, no fix is to name it as the newer driver. */
        if (driver->failure.code && cbr_driver_may_be_newer(driver, driver_version))
            driver->flaw = cbr_failure_as_verdict(&lookup->arena, driver);
        if (driver->verified && cbr_driver_may_be_newer(driver, driver_version) &&
            (!newest || cbr_version_compare(driver->version, newest->version) > 0))
            newest = driver;
    }
    return newest;
}
