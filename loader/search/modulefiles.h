/* The modules of Lmod and of Tcl's Environment Modules. Their files are programs, and are read
 * without being run, so what they seem to offer counts only once a file is found there. */
#ifndef LOADER_SEARCH_MODULEFILES_H
#define LOADER_SEARCH_MODULEFILES_H

#include "loader/base/arena.h"

typedef struct cbr_modulefile {
    const char *name;         /* as `module load` takes it, such as "CUDA/12.4.0" */
    cbr_list library_path;    /* the folders that it adds to LD_LIBRARY_PATH */
    cbr_list toolkit_folders; /* those that it only points to, with CUDA_HOME or the like */
} cbr_modulefile;

/* The modules on MODULEPATH that are not loaded, and whose names hold one of `words` in any letter
 * case. Those of one name come newest first. */
cbr_list cbr_modulefiles_named(cbr_arena *arena, const cbr_list *words);

/* The loaded module that is another version of this one, or NULL. */
const char *cbr_loaded_rival(cbr_arena *arena, const char *name);

#endif
