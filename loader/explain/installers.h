/* The starts of installers' commands, as this machine and its environments need them spelled. An
 * environment is the prefix of a venv or of a conda environment. */
#ifndef LOADER_EXPLAIN_INSTALLERS_H
#define LOADER_EXPLAIN_INSTALLERS_H

#include "loader/search/machine.h"

/* The venv or conda environment that is activated, or NULL. */
const char *cbr_active_environment(void);
bool cbr_is_active_environment(cbr_arena *arena, const char *environment);
bool cbr_is_conda_environment(cbr_arena *arena, const char *environment);

/* A command of pip, or of uv where there is no pip, that acts on an environment and asks no
 * questions. `verb` is "install" or "uninstall". A NULL environment is whichever Python the shell
 * finds. Add only options that both programs have. */
const char *cbr_pip_command(cbr_arena *arena, const char *environment, const char *verb);

/* The same, to install into a folder of this name that the loader searches. */
const char *cbr_pip_apart_command(cbr_arena *arena, const char *name);

/* A command of conda, mamba or micromamba, whichever is in use. `environment` may be NULL. */
const char *cbr_conda_command(cbr_arena *arena, const char *environment, const char *verb);

typedef enum cbr_package_system { CBR_OTHER_SYSTEM, CBR_APT, CBR_DNF } cbr_package_system;
cbr_package_system cbr_package_system_of(cbr_arena *arena, const cbr_machine *machine);

/* The install command of apt or dnf. */
const char *cbr_system_install_command(cbr_arena *arena, const cbr_machine *machine);

/* The name that Debian's policy gives a soname's package, such as libgl1. NULL if the soname has
 * no version. */
const char *cbr_debian_name(cbr_arena *arena, const char *soname);

#endif
