#include <cubridge/libraries.h>

#include "loader/internal.h"
#include "loader/lookup.h"

static cubridge_status save(cbr_lookup *lookup, const char *file)
{
    cbr_saved_selection saved = {cbr_major_is_certain(lookup) ? lookup->choice.cuda_major : 0};
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++) {
        const cbr_candidate *chosen = lookup->choice.chosen[id];
        if (chosen) {
            saved.paths[id] = chosen->path;
            saved.versions[id] = chosen->version;
        }
    }
    saved.paths[CBR_DRIVER] = lookup->driver ? lookup->driver->path : NULL;
    return cbr_selection_write(&lookup->arena, file, &saved, lookup->report);
}

static cubridge_status refuse_file_name(cubridge_report *report)
{
    return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "name the file to write",
                    "the selection has no file name");
}

cubridge_status cbr_find(const cubridge_options *options, const cbr_starter *starter,
                         const cubridge_request *requests, size_t count, const char *file,
                         cubridge_report *report)
{
    if (file && !*file)
        return refuse_file_name(report);
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    lookup.starter = starter;
    if (status == CUBRIDGE_OK)
        status = cbr_lookup_run(&lookup, requests, count, false);
    if (status == CUBRIDGE_OK && file)
        status = save(&lookup, file);
    return cbr_lookup_end(&lookup, status);
}

cubridge_status cubridge_find(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report)
{
    return cbr_find(options, NULL, requests, count, NULL, report);
}

cubridge_status cubridge_save_selection(const cubridge_options *options,
                                        const cubridge_request *requests, size_t count,
                                        const char *file, cubridge_report *report)
{
    return file ? cbr_find(options, NULL, requests, count, file, report) : refuse_file_name(report);
}

cubridge_status cubridge_load(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report)
{
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    if (status == CUBRIDGE_OK)
        status = cbr_lookup_run(&lookup, requests, count, true);
    return cbr_lookup_end(&lookup, status);
}

static cubridge_status survey(cbr_lookup *lookup)
{
    cbr_inventory_add_of_driver(&lookup->inventory, CBR_DRIVER, true);
    cubridge_status status = cbr_lookup_driver(lookup, false);
    if (status != CUBRIDGE_OK)
        return status;
    cbr_inventory_add_all(&lookup->inventory, CBR_TOOLKIT_LIBRARIES);
    lookup->question.loaded_majors = cbr_inventory_loaded_majors(&lookup->inventory);
    lookup->choice = cbr_select_most(&lookup->question);
    for (cbr_library_id id = CBR_DRIVER + 1; id < CBR_LIBRARY_COUNT; id++) {
        cbr_inventory_add_of_driver(&lookup->inventory, id, true);
        cbr_lookup_of_driver(lookup, id);
    }
    return lookup->arena.failed ? cbr_fail_memory(lookup->report) : CUBRIDGE_OK;
}

cubridge_status cbr_list_copies(const cubridge_options *options, const cbr_starter *starter,
                                cubridge_report *report)
{
    cbr_lookup lookup;
    cubridge_status status = cbr_lookup_begin(&lookup, options, report);
    lookup.starter = starter;
    return cbr_lookup_end(&lookup, status == CUBRIDGE_OK ? survey(&lookup) : status);
}

cubridge_status cubridge_survey(const cubridge_options *options, cubridge_report *report)
{
    return cbr_list_copies(options, NULL, report);
}
