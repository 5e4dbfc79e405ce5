/* The application's options, the user's variables and the site file, merged in that order. */
#ifndef LOADER_SEARCH_SETTINGS_H
#define LOADER_SEARCH_SETTINGS_H

#include "loader/search/exclusions.h"
#include "loader/search/machine.h"
#include "loader/search/proxy.h"
#include "loader/search/typed_paths.h"

#include <cubridge/options.h>
#include <cubridge/report.h>

/* The range of GPU architectures to serve, as in sm_90. Zero if it is not known. */
typedef struct cbr_gpu_range {
    int oldest, newest;
} cbr_gpu_range;

void cbr_gpu_range_add(cbr_gpu_range *range, int sm);

/* Reads one of a list's names, such as 90, sm_90a or 9.0. Returns 0 for anything else. */
#define CBR_ARCHITECTURE_SEPARATORS ",; "
int cbr_parse_architecture(const char *name);

typedef struct cbr_settings {
    int cuda_major;
    const char *cuda_major_origin;
    bool major_is_users; /* and not the site's default */
    cbr_pin cuda_path, driver, selection, device, provider, provider_path;
    cbr_gpu_range gpus;
    int threads; /* 0 for as many as there are processors */
    cubridge_allocator allocator;

    const char *site_file;
    cbr_list pinned_folders, site_folders; /* of const cbr_typed_path */
    cbr_exclusions exclusions;
    const char *log;

    /* These are for a survey, which searches on behalf of another program. */
    cbr_list first_folders, last_folders;
    const cbr_proxy *proxy; /* or NULL */
} cbr_settings;

cubridge_status cbr_settings_read(cbr_arena *arena, const cbr_machine *machine,
                                  const cubridge_options *options, cbr_settings *settings,
                                  cubridge_report *report);

#endif
