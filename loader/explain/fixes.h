/* Advice that suits how this machine installs things, for the loader and for cuprobe alike. Each
 * command stands on a line of its own. */
#ifndef LOADER_EXPLAIN_FIXES_H
#define LOADER_EXPLAIN_FIXES_H

#include "loader/explain/installers.h"
#include "loader/explain/order.h"
#include "loader/select/select.h"

#include <cubridge/status.h>

/* fix_install.c gives the command that installs an order, and says whether that is into a folder
 * apart. The whole fix first offers a cluster's modules. */
const char *cbr_install_command(cbr_arena *arena, const cbr_order *order, bool *apart);
const char *cbr_fix_install(cbr_arena *arena, const cbr_order *order);

/* fix_modules.c gives the commands that load modules with all of these sonames, or NULL. Those that
 * are among the order's editions must suit it. `on_path` says whether ld.so will then find them. */
const char *cbr_fix_modules(cbr_arena *arena, const cbr_order *order, const cbr_list *sonames,
                            bool *on_path);

/* fix_access.c has these, for a GPU or a driver that is out of reach. */
const char *cbr_fix_no_driver(cbr_arena *arena, const cbr_machine *machine);
const char *cbr_fix_container(cbr_arena *arena, const cbr_machine *machine);

/* NULL unless this is a scheduler's job that shows no sign of having been given a GPU. */
const char *cbr_fix_job(cbr_arena *arena);

/* For a missing library of the driver other than libcuda: what it is, and how to get it. */
const char *cbr_driver_part_purpose(const char *soname);
const char *cbr_fix_driver_part(cbr_arena *arena, const cbr_machine *machine, const char *soname);

/* NULL unless this is a container that lacks the capability for such a library. */
const char *cbr_fix_capability(cbr_arena *arena, const cbr_machine *machine, const char *soname);

/* fixes.c has these. */

/* The fix for a file that cannot be used: a stub, damaged, misnamed, foreign or unreadable. */
const char *cbr_fix_file(cbr_arena *arena, cubridge_status flaw, const char *path);

/* The same fix, for a library's file. A bad driver on a machine that has none gets that advice
 * too. */
const char *cbr_fix_library_file(cbr_arena *arena, const cbr_machine *machine,
                                 cbr_library_id library, cubridge_status flaw, const char *path);

/* The fix for what cbr_drawback() finds. */
const char *cbr_fix_drawback(cbr_arena *arena, const cbr_question *question,
                             const cbr_machine *machine, const cbr_candidate *library,
                             cubridge_status drawback);

#define CBR_FIX_OLD_DRIVER "upgrade NVIDIA's driver"
#define CBR_FIX_NEW_PTX CBR_FIX_OLD_DRIVER ", or compile to a cubin"

/* The fix for a driver below this major's floor. It names a compat driver among the candidates, if
 * one fits. */
const char *cbr_fix_upgrade_driver(cbr_arena *arena, const cbr_list *drivers, int cuda_major);

const char *cbr_fix_driver_mismatch(cbr_arena *arena, const cbr_machine *machine);

/* path_lists.c has the commands that put folders first on LD_LIBRARY_PATH, and files on LD_PRELOAD,
 * whatever their names. A path may begin with "~/". */
const char *cbr_fix_library_path(cbr_arena *arena, const char *folder);
const char *cbr_fix_library_paths(cbr_arena *arena, const cbr_list *folders);
const char *cbr_fix_preloads(cbr_arena *arena, const cbr_list *files);

/* A name for a link to this folder, which any list can hold. */
const char *cbr_plain_name_for(cbr_arena *arena, const char *folder);

#endif
