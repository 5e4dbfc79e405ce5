/* Provider modules: finding their files, and agreeing on an ABI with one. */
#ifndef LOADER_HOST_MODULES_H
#define LOADER_HOST_MODULES_H

#include "loader/search/pin.h"

#include <cubridge/provider.h>

typedef struct cbr_module {
    const char *name, *path;
    int cuda_major; /* going by the name */
} cbr_module;

typedef struct cbr_modules {
    cbr_list all; /* one for each name, from the first folder that has it */
    cbr_list folders;
} cbr_modules;

/* The folders that may hold cubridge's providers and stand-ins, the likeliest at place 0. NULL past
 * the last. */
const char *cbr_own_folder(cbr_arena *arena, size_t place);

/* Lists the files in the folders of `path`, or in cubridge's own if that is not set. Opens none. */
cbr_modules cbr_modules_find(cbr_arena *arena, cbr_pin path, cubridge_report *report);

/* Adds the files of one more folder, but for names that are there already. */
void cbr_modules_add_folder(cbr_arena *arena, cbr_modules *modules, const char *folder);

const cbr_module *cbr_module_named(const cbr_modules *modules, const char *name);

/* N for "cudaN", where that is a known major; else 0. */
int cbr_major_of_provider(const char *name);

/* Inspects the file, loads it for good, and checks what its entry point returns. The provider and
 * its capabilities are whole copies of the module's own, in `lasting`. */
cubridge_status cbr_module_load(cbr_arena *arena, cbr_arena *lasting, const cbr_module *module,
                                const cubridge_provider **provider, cubridge_report *report);

cubridge_status cbr_capability_find(const cubridge_provider *provider, const char *name,
                                    uint32_t version, const cubridge_capability **capability,
                                    cubridge_report *report);

#endif
