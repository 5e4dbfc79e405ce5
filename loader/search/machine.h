/* Facts about this machine that decide which driver fits and which advice is useful. */
#ifndef LOADER_SEARCH_MACHINE_H
#define LOADER_SEARCH_MACHINE_H

#include "loader/base/version.h"

#if defined(__x86_64__)
#define CBR_PROCESSOR "x86_64"
#else
#define CBR_PROCESSOR "aarch64"
#endif
#define CBR_TRIPLET CBR_PROCESSOR "-linux-gnu"

/* A fix installs wheels here, below the home folder, to keep them apart from any environment. */
#define CBR_OWN_WHEELS ".local/share/cubridge"

typedef enum cbr_container { CBR_NO_CONTAINER, CBR_DOCKER, CBR_APPTAINER } cbr_container;

typedef struct cbr_machine {
    const char *root;           /* CUBRIDGE_SYSROOT, or empty */
    cbr_version kernel_module;  /* its release; unknown if none is loaded */
    const char *kernel_release; /* the same as NVIDIA spells it, or empty */
    bool wsl;
    bool driver_is_fresh; /* this process is known not to have inherited a started one */
} cbr_machine;

cbr_machine cbr_machine_read(cbr_arena *arena);

/* A system path, below the machine's root. */
const char *cbr_system_path(cbr_arena *arena, const cbr_machine *machine, const char *path);
bool cbr_system_has(cbr_arena *arena, const cbr_machine *machine, const char *path);

cbr_container cbr_machine_container(cbr_arena *arena, const cbr_machine *machine);

#endif
