/* What importing a Python module is certain to import, learned without running any of it. Only the
 * statements at the left margin count, since the others are inside a function, an `if` or a `try`.
 */
#ifndef PROBES_PACKAGES_IMPORTS_H
#define PROBES_PACKAGES_IMPORTS_H

#include "probes/base/map.h"

typedef struct imports {
    string_map files;   /* the path of each module that is reached, source or native */
    string_map natives; /* the native ones, without the suffix that varies with the Python */
    cbr_list packages;  /* the paths of the top-level packages and modules among them */
    cbr_list order;     /* those and the native modules, in the order of their import */
    string_map absent;  /* top-level names that no folder has, as the standard library's are not */
    const char
        *opens_cuda; /* a file of the first package that opens CUDA through ctypes, or NULL */
    bool incomplete; /* a source could not be read, or there were too many */
} imports;

/* The folder or the file of a dotted name, in the first of the folders that has it; or NULL. */
const char *find_module(cbr_arena *arena, const cbr_list *folders, const char *name);

imports follow_imports(cbr_arena *arena, const cbr_list *folders, const char *name);

#endif
