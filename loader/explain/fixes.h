/* Advice that suits how this machine installs things, for the loader and for cuprobe alike. Each
 * command stands on a line of its own. */
#ifndef LOADER_EXPLAIN_FIXES_H
#define LOADER_EXPLAIN_FIXES_H

#include "loader/catalog/releases.h"
#include "loader/explain/installers.h"

#include <cubridge/status.h>

/* The command that installs a list of editions, all of one CUDA major. `driver_version`, if not 0,
 * keeps a system package from being newer than the driver. `candidates`, by library, are what is
 * installed now: the command leaves them alone. */
const char *cbr_fix_install(cbr_arena *arena, const cbr_machine *machine, const cbr_list *editions,
                            int driver_version, const cbr_list *candidates);

/* The same as wheels in a folder of their own, which the loader searches. */
const char *cbr_fix_install_apart(cbr_arena *arena, const cbr_list *editions);

/* The fix for a file that cannot be used: a stub, damaged, misnamed, foreign or unreadable. */
const char *cbr_fix_file(cbr_arena *arena, cubridge_status flaw, const char *path);

/* The same fix, for a library's file. A bad driver on a machine that has none gets that advice
 * too. */
const char *cbr_fix_library_file(cbr_arena *arena, const cbr_machine *machine,
                                 cbr_library_id library, cubridge_status flaw, const char *path);

/* The fix for what cbr_drawback() finds. */
const char *cbr_fix_drawback(cbr_arena *arena, cubridge_status drawback, int driver_version);

#define CBR_FIX_OLD_DRIVER "upgrade NVIDIA's driver"

/* The fix for a driver below this major's floor. It names a compat driver among the candidates, if
 * one fits. */
const char *cbr_fix_upgrade_driver(cbr_arena *arena, const cbr_list *drivers, int cuda_major);

const char *cbr_fix_no_driver(cbr_arena *arena, const cbr_machine *machine);
const char *cbr_fix_driver_mismatch(cbr_arena *arena, const cbr_machine *machine);

/* The command that puts a folder first on LD_LIBRARY_PATH. */
const char *cbr_fix_library_path(cbr_arena *arena, const char *folder);

#endif
