/* Finding the modules that cubridge_add_provider() has built for an application. */
#ifndef LOADER_HOST_OWN_MODULES_H
#define LOADER_HOST_OWN_MODULES_H

#include "loader/host/modules.h"

/* Lists the modules of the first place that has any. `folder` and `landmark` are those of
 * cubridge_open_own(), and `path` is CUBRIDGE_PROVIDER_PATH. */
cbr_modules cbr_own_modules_find(cbr_arena *arena, const char *folder, const void *landmark,
                                 cbr_pin path, cubridge_report *report);

#endif
