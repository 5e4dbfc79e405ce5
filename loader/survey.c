/* A look-up that is run for its inventory alone. A setting that has no effect casts no doubt on
 * another program, so here it gets a note and not a warning. */
#include "loader/internal.h"

#include "loader/driver_choice.h"
#include "loader/explain/explain.h"
#include "loader/lookup.h"

#include <stdlib.h>

cubridge_status cbr_survey_begin(cbr_survey *survey, cubridge_report *report)
{
    cbr_lookup *lookup = malloc(sizeof *lookup);
    *survey = (cbr_survey){.lookup = lookup};
    if (!lookup)
        return cbr_fail_memory(report);
    size_t mark = cbr_report_mark(report);
    cubridge_status status = cbr_lookup_begin(lookup, NULL, report);
    cbr_report_make_notes(report, mark);
    lookup->report = NULL;
    /* What LD_PRELOAD has put into this process says nothing of the other program. */
    lookup->inventory.listed_objects = true;
    survey->machine = &lookup->machine;
    survey->majors = lookup->question.majors;
    survey->gpus = lookup->settings.gpus;
    cbr_pin pin = status == CUBRIDGE_OK ? cbr_inventory_pin(&lookup->inventory) : (cbr_pin){0};
    if (pin.value)
        survey->pin_fix = cbr_format(&lookup->arena, "%s allows only %s; %s", pin.origin, pin.value,
                                     cbr_fix_pin(lookup));
    return status;
}

void cbr_survey_end(cbr_survey *survey)
{
    if (!survey->lookup)
        return;
    /* Nothing was chosen, so the trace would call every candidate rejected. */
    survey->lookup->settings.log = NULL;
    cbr_lookup_end(survey->lookup, CUBRIDGE_OK);
    free(survey->lookup);
}

void cbr_survey_suppose(cbr_survey *survey, const cbr_supposed_driver *supposed)
{
    cbr_machine *machine = &survey->lookup->machine;
    survey->supposed = supposed;
    machine->kernel_release = supposed->kernel_release;
    machine->kernel_module = cbr_version_parse(supposed->kernel_release, NULL);
    machine->wsl = supposed->wsl;
}

cbr_stock cbr_survey_libraries(const cbr_survey *survey, cbr_list first, cbr_list last)
{
    cbr_lookup *lookup = survey->lookup;
    lookup->settings.first_folders = first;
    lookup->settings.last_folders = last;
    size_t mark = cbr_report_mark(lookup->inventory.report);
    lookup->inventory.sought = CBR_TOOLKIT_LIBRARIES;
    cbr_inventory_add_all(&lookup->inventory, CBR_CORE_LIBRARIES);
    cbr_report_make_notes(lookup->inventory.report, mark);
    cbr_stock stock = {.folders = lookup->inventory.folders};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (const cbr_candidate, found, lookup->inventory.candidates[id]) {
            cbr_candidate *copy = cbr_list_new(&lookup->arena, &stock.candidates[id], sizeof *copy);
            if (copy)
                *copy = *found;
        }
    }
    return stock;
}

const cbr_list *cbr_survey_add_on(const cbr_survey *survey, cbr_library_id library)
{
    cbr_inventory *inventory = &survey->lookup->inventory;
    size_t mark = cbr_report_mark(inventory->report);
    cbr_inventory_add_all(inventory, CBR_BIT(library));
    cbr_report_make_notes(inventory->report, mark);
    return &inventory->candidates[library];
}

static cubridge_status select_for(cbr_lookup *lookup, const cbr_forecast *call)
{
    cbr_question *question = &lookup->question;
    lookup->inventory.objects = call->proxy.objects;
    lookup->inventory.listed_objects = true;
    lookup->wants.libraries = call->libraries;
    /* A provider's module is judged as if it were the one that the settings ask for. */
    question->majors =
        question->majors & call->majors ? question->majors & call->majors : call->majors;
    question->driver_version = call->driver_version;
    if (!question->gpus.oldest)
        question->gpus = call->gpus;
    return cbr_lookup_select(lookup);
}

cubridge_status cbr_survey_forecast(const cbr_survey *survey, const cbr_forecast *call,
                                    cubridge_report *report)
{
    cbr_settings settings = survey->lookup->settings;
    settings.first_folders = settings.last_folders = (cbr_list){0};
    settings.proxy = &call->proxy;
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin_with(&lookup, survey->machine, &settings, report);
    return cbr_lookup_end(&lookup, status == CUBRIDGE_OK ? select_for(&lookup, call) : status);
}

const cbr_list *cbr_survey_drivers(const cbr_survey *survey)
{
    if (survey->supposed)
        return &survey->supposed->drivers;
    cbr_inventory *inventory = &survey->lookup->inventory;
    size_t mark = cbr_report_mark(inventory->report);
    cbr_inventory_add_of_driver(inventory, CBR_DRIVER, true);
    cbr_report_make_notes(inventory->report, mark);
    return &inventory->candidates[CBR_DRIVER];
}

const cbr_candidate *cbr_survey_driver(const cbr_survey *survey, const cbr_starter *starter)
{
    const cbr_list *drivers = cbr_survey_drivers(survey);
    if (survey->supposed)
        return drivers->count ? drivers->items[0] : NULL;
    survey->lookup->starter = starter;
    return cbr_choose_driver(survey->lookup, false);
}

const cbr_candidate *cbr_survey_newer_driver(const cbr_survey *survey, const cbr_starter *starter,
                                             int driver_version)
{
    survey->lookup->starter = starter;
    if (!survey->supposed)
        return cbr_choose_newer_driver(survey->lookup, driver_version);
    const cbr_candidate *newest = NULL;
    CBR_FOR_EACH (const cbr_candidate, driver, survey->supposed->drivers)
        if (cbr_driver_may_be_newer(driver,
                                    newest ? cbr_version_to_cuda(newest->version) : driver_version))
            newest = driver;
    return newest;
}

cubridge_diagnostic cbr_survey_no_driver(const cbr_survey *survey)
{
    cbr_survey_drivers(survey);
    return survey->supposed ? survey->supposed->absence
                            : cbr_diagnose_no_driver(survey->lookup, CUBRIDGE_ERROR);
}
