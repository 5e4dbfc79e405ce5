/* All that probes and cuprobe may use of the loader, beyond its public interface and loader/base.
 * The headers below hold data and functions of their arguments. A look-up's own state is out of
 * reach: a survey answers questions about it. */
#ifndef LOADER_INTERNAL_H
#define LOADER_INTERNAL_H

#include "loader/catalog/catalog.h"
#include "loader/elf/ldcache.h"
#include "loader/elf/sections.h"
#include "loader/elf/symbols.h"
#include "loader/explain/causes.h"
#include "loader/explain/fixes.h"
#include "loader/explain/linked_runtime.h"
#include "loader/explain/places.h"
#include "loader/host/modules.h"
#include "loader/inspect/compilers.h"
#include "loader/inspect/inspect.h"
#include "loader/inspect/static_runtime.h"
#include "loader/load/devices.h"
#include "loader/load/starter.h"
#include "loader/load/version_calls.h"
#include "loader/report/lines.h"
#include "loader/report/report.h"
#include "loader/search/proxy.h"
#include "loader/select/select.h"

/* cubridge_find(), or with a `file` cubridge_save_selection(), and cubridge_survey(). They start
 * each driver with `starter` before they choose it, unless that is NULL. */
cubridge_status cbr_find(const cubridge_options *options, const cbr_starter *starter,
                         const cubridge_request *requests, size_t count, const char *file,
                         cubridge_report *report);
cubridge_status cbr_list_copies(const cubridge_options *options, const cbr_starter *starter,
                                cubridge_report *report);

/* Another machine's driver, which a survey gives in place of this one's. */
typedef struct cbr_supposed_driver {
    const char *kernel_release; /* may be empty */
    bool wsl;
    cbr_list drivers;            /* of cbr_candidate: its best, and any others that start */
    cubridge_diagnostic absence; /* the error if there is none */
} cbr_supposed_driver;

/* What the loader would find on behalf of another program. It loads nothing, reports no candidate,
 * and ignores what this process has loaded. It holds the loader's lock until it is ended, and all
 * that it gives lasts until then. */
typedef struct cbr_survey {
    const cbr_machine *machine;
    cbr_set majors;      /* those that the settings allow */
    cbr_gpu_range gpus;  /* as the settings state them */
    const char *pin_fix; /* NULL unless a setting limits the libraries to certain files */
    const cbr_supposed_driver *supposed; /* or NULL */
    struct cbr_lookup *lookup;
} cbr_survey;

/* Fails if a setting is bad. End the survey either way. */
cubridge_status cbr_survey_begin(cbr_survey *survey, cubridge_report *report);
void cbr_survey_end(cbr_survey *survey);

void cbr_survey_suppose(cbr_survey *survey, const cbr_supposed_driver *supposed);

typedef struct cbr_stock {
    cbr_list candidates[CBR_LIBRARY_COUNT]; /* copies, which the caller may change */
    cbr_list folders;                       /* of const cbr_folder, in the order of the search */
} cbr_stock;

/* Searches the paths in `first`, the usual places, and the paths in `last`. Call it once. The
 * candidates are the core's, and the folders include the add-ons'. */
cbr_stock cbr_survey_libraries(const cbr_survey *survey, cbr_list first, cbr_list last);

/* After that, this lists every copy of an add-on as a const cbr_candidate. */
const cbr_list *cbr_survey_add_on(const cbr_survey *survey, cbr_library_id library);

/* A call that another process would make of its own loader. */
typedef struct cbr_forecast {
    cbr_proxy proxy;
    cbr_set libraries; /* but for the driver, which it has chosen already */
    cbr_set majors;    /* that it can use */
    int driver_version;
    cbr_gpu_range gpus; /* unless the settings state them */
} cbr_forecast;

/* Fills the report as cubridge_find() would in that process, with this one's environment. */
cubridge_status cbr_survey_forecast(const cbr_survey *survey, const cbr_forecast *call,
                                    cubridge_report *report);

/* Lists every driver as a const cbr_candidate, usable or not, in order of preference. */
const cbr_list *cbr_survey_drivers(const cbr_survey *survey);

/* The loader's choice among them, or NULL. If its `failure` is set, no driver starts, and the fault
 * is the machine's. With no starter the choice goes by the files alone. */
const cbr_candidate *cbr_survey_driver(const cbr_survey *survey, const cbr_starter *starter);

/* The newest that starts and supports a later CUDA than `driver_version`, or NULL. */
const cbr_candidate *cbr_survey_newer_driver(const cbr_survey *survey, const cbr_starter *starter,
                                             int driver_version);

/* The error that the loader would give if none of those were usable. */
cubridge_diagnostic cbr_survey_no_driver(const cbr_survey *survey);

#endif
