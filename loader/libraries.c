#include <cubridge/libraries.h>

#include "loader/lookup.h"
#include "loader/report/report.h"

static cubridge_status look_up(const cubridge_options *options, const cubridge_request *requests,
                               size_t count, bool load, cubridge_report *report)
{
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    if (status == CUBRIDGE_OK)
        status = cbr_lookup_run(&lookup, requests, count, load);
    return cbr_lookup_end(&lookup, status);
}

cubridge_status cubridge_find(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report)
{
    return look_up(options, requests, count, false, report);
}

cubridge_status cubridge_load(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report)
{
    return look_up(options, requests, count, true, report);
}

static cubridge_status save(cbr_lookup *lookup, const char *file)
{
    cbr_saved_selection saved = {cbr_major_is_certain(lookup) ? lookup->choice.cuda_major : 0};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        const cbr_candidate *chosen = lookup->choice.chosen[id];
        if (chosen) {
            saved.paths[id] = chosen->path;
            saved.versions[id] = chosen->version;
        }
    }
    saved.paths[CBR_DRIVER] = lookup->driver ? lookup->driver->path : NULL;
    return cbr_selection_write(&lookup->arena, file, &saved, lookup->report);
}

cubridge_status cubridge_save_selection(const cubridge_options *options,
                                        const cubridge_request *requests, size_t count,
                                        const char *file, cubridge_report *report)
{
    if (!file || !*file)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "name the file to write",
                        "the selection has no file name");
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    if (status == CUBRIDGE_OK)
        status = cbr_lookup_run(&lookup, requests, count, false);
    if (status == CUBRIDGE_OK)
        status = save(&lookup, file);
    return cbr_lookup_end(&lookup, status);
}

static cubridge_status survey(cbr_lookup *lookup)
{
    cbr_inventory_add_drivers(&lookup->inventory, true);
    cubridge_status status = cbr_lookup_driver(lookup, false);
    if (status != CUBRIDGE_OK)
        return status;
    cbr_inventory_add_all(&lookup->inventory, CBR_TOOLKIT_LIBRARIES);
    lookup->question.loaded_majors = cbr_inventory_loaded_majors(&lookup->inventory);
    lookup->choice = cbr_select_most(&lookup->question);
    return lookup->arena.failed ? cbr_fail_memory(lookup->report) : CUBRIDGE_OK;
}

cubridge_status cubridge_survey(const cubridge_options *options, cubridge_report *report)
{
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    return cbr_lookup_end(&lookup, status == CUBRIDGE_OK ? survey(&lookup) : status);
}
