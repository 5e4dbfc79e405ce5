#include "loader/lookup.h"

#include "loader/driver_choice.h"
#include "loader/explain/explain.h"
#include "loader/explain/linked_runtime.h"
#include "loader/load/devices.h"
#include "loader/load/load.h"
#include "loader/report/log.h"
#include "loader/report/report.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers = PTHREAD_ONCE_INIT;

/* The depth is counted by hand: a recursive mutex records its owner's thread id, which fork()
 * changes. */
static _Thread_local unsigned depth;

static void take(void)
{
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (--depth == 0)
        pthread_mutex_unlock(&mutex);
}

static void install_fork_handlers(void)
{
    pthread_atfork(take, unlock, unlock);
}

static void lock(void)
{
    pthread_once(&fork_handlers, install_fork_handlers);
    take();
}

static cubridge_status replay_selection(cbr_lookup *lookup)
{
    cbr_settings *settings = &lookup->settings;
    cubridge_status status =
        cbr_selection_read(&lookup->arena, settings->selection, &lookup->saved, lookup->report);
    lookup->inventory.saved = &lookup->saved;
    if (!settings->cuda_major) {
        settings->cuda_major = lookup->saved.cuda_major;
        settings->cuda_major_origin = settings->selection.origin;
    }
    return status;
}

static cubridge_status prepare(cbr_lookup *lookup)
{
    const cbr_settings *settings = &lookup->settings;
    lookup->inventory = (cbr_inventory){.arena = &lookup->arena,
                                        .machine = &lookup->machine,
                                        .settings = settings,
                                        .report = lookup->report,
                                        .exclusions = settings->exclusions};
    cubridge_status status = settings->selection.value ? replay_selection(lookup) : CUBRIDGE_OK;
    lookup->question = (cbr_question){.arena = &lookup->arena,
                                      .candidates = lookup->inventory.candidates,
                                      .wants = &lookup->wants,
                                      .majors = settings->cuda_major && status == CUBRIDGE_OK
                                                    ? CBR_BIT(settings->cuda_major)
                                                    : cbr_all_majors(),
                                      .gpus = settings->gpus};
    return status;
}

cubridge_status cbr_lookup_begin(cbr_lookup *lookup, const cubridge_options *options,
                                 cubridge_report *report)
{
    lock();
    *lookup = (cbr_lookup){.report = report, .first_mark = cbr_report_mark(report)};
    lookup->machine = cbr_machine_read(&lookup->arena);
    cubridge_status status =
        cbr_settings_read(&lookup->arena, &lookup->machine, options, &lookup->settings, report);
    return status == CUBRIDGE_OK ? prepare(lookup) : status;
}

cubridge_status cbr_lookup_begin_with(cbr_lookup *lookup, const cbr_machine *machine,
                                      const cbr_settings *settings, cubridge_report *report)
{
    lock();
    *lookup = (cbr_lookup){.report = report,
                           .first_mark = cbr_report_mark(report),
                           .machine = *machine,
                           .settings = *settings};
    return prepare(lookup);
}

cubridge_status cbr_lookup_end(cbr_lookup *lookup, cubridge_status status)
{
    if (status != CUBRIDGE_OK && lookup->arena.failed)
        status = cbr_report_blame_memory(lookup->report, lookup->first_mark);
    cbr_record_candidates(lookup, status == CUBRIDGE_OK);
    cbr_log(lookup->settings.log, "result: %s", cubridge_status_name(status));
    cbr_arena_free(&lookup->arena);
    unlock();
    return status;
}

/* A file that ld.so refuses gives way to the next. One that it has loaded is there for good. */
static cubridge_status load_driver(cbr_lookup *lookup)
{
    size_t mark = cbr_report_mark(lookup->report);
    cubridge_status first = cbr_load_candidate(lookup, lookup->driver);
    cubridge_status status = first;
    while (status != CUBRIDGE_OK && !lookup->handles[CBR_DRIVER] &&
           (lookup->driver = cbr_choose_driver(lookup, true)))
        status = cbr_load_candidate(lookup, lookup->driver);
    if (status != CUBRIDGE_OK) {
        lookup->driver = NULL;
        return first;
    }
    cbr_report_demote(lookup->report, mark, CUBRIDGE_NOTE, NULL);
    if (!lookup->question.gpus.oldest)
        lookup->question.gpus = cbr_gpus_if_started(&lookup->arena, lookup->handles[CBR_DRIVER],
                                                    lookup->settings.device);
    return CUBRIDGE_OK;
}

cubridge_status cbr_lookup_driver(cbr_lookup *lookup, bool load)
{
    bool required = lookup->wants.libraries & CBR_BIT(CBR_DRIVER) || lookup->settings.driver.value;
    size_t mark = cbr_report_mark(lookup->report);
    lookup->driver = cbr_choose_driver(lookup, load);
    if (lookup->arena.failed)
        return cbr_fail_memory(lookup->report);

    cubridge_status status = CUBRIDGE_OK;
    if (!lookup->driver)
        status = cbr_report_add(
            lookup->report,
            cbr_diagnose_no_driver(lookup, required ? CUBRIDGE_ERROR : CUBRIDGE_WARNING));
    else if (load || lookup->driver->loaded)
        status = load_driver(lookup);
    if (lookup->driver) {
        lookup->question.driver_version = cbr_version_to_cuda(lookup->driver->version);
        cbr_warn_of_linked_runtime(&lookup->question, lookup->report);
    }
    if (!required)
        cbr_report_demote(lookup->report, mark, CUBRIDGE_WARNING, NULL);
    return required ? status : CUBRIDGE_OK;
}

static cubridge_status select_set(cbr_lookup *lookup)
{
    cbr_question *question = &lookup->question;
    question->loaded_majors = cbr_inventory_loaded_majors(&lookup->inventory);

    /* What is loaded would win anyway, so asking again costs no scan. */
    cbr_inventory_add_loaded(&lookup->inventory, lookup->wants.libraries);
    lookup->choice = cbr_select(question);
    if (!lookup->choice.cuda_major || lookup->choice.absent_companions) {
        cbr_inventory_add_all(&lookup->inventory, lookup->wants.libraries);
        lookup->choice = cbr_select(question);
    }
    if (lookup->arena.failed)
        return cbr_fail_memory(lookup->report);
    if (lookup->choice.cuda_major)
        return CUBRIDGE_OK;
    /* The fix must not name a compat driver that this GPU refuses. */
    if (lookup->starter)
        cbr_choose_newer_driver(lookup, question->driver_version);
    return cbr_explain_no_set(lookup);
}

cbr_candidate *cbr_lookup_of_driver(cbr_lookup *lookup, cbr_library_id library)
{
    cbr_candidate **chosen = &lookup->choice.chosen[library];
    for (int thorough = 0; thorough <= 1 && !*chosen; thorough++) {
        cbr_inventory_add_of_driver(&lookup->inventory, library, thorough);
        *chosen = cbr_select_of_driver(&lookup->question, &lookup->machine, library);
    }
    return *chosen;
}

static cubridge_status select_of_driver(cbr_lookup *lookup)
{
    for (cbr_library_id id = CBR_DRIVER + 1; id < CBR_LIBRARY_COUNT; id++)
        if (lookup->wants.libraries & CBR_BIT(id) && !cbr_lookup_of_driver(lookup, id))
            return cbr_explain_none_of_driver(lookup, id);
    return lookup->arena.failed ? cbr_fail_memory(lookup->report) : CUBRIDGE_OK;
}

cubridge_status cbr_lookup_select(cbr_lookup *lookup)
{
    cubridge_status status = select_set(lookup);
    return status == CUBRIDGE_OK ? select_of_driver(lookup) : status;
}

cubridge_status cbr_lookup_run(cbr_lookup *lookup, const cubridge_request *requests, size_t count,
                               bool load)
{
    cubridge_status status =
        cbr_wants_add(&lookup->arena, &lookup->wants, requests, count, lookup->report);
    cbr_set wanted = lookup->wants.libraries;
    /* NVML works without libcuda, and a container for monitoring is given none. */
    if (status == CUBRIDGE_OK &&
        (!wanted || wanted & (CBR_TOOLKIT_LIBRARIES | CBR_BIT(CBR_DRIVER))))
        status = cbr_lookup_driver(lookup, load);
    if (status == CUBRIDGE_OK)
        status =
            wanted & CBR_TOOLKIT_LIBRARIES ? cbr_lookup_select(lookup) : select_of_driver(lookup);
    return status == CUBRIDGE_OK && load ? cbr_load_choice(lookup) : status;
}
