/* What pip and conda have recorded about an environment. */
#ifndef PROBES_PACKAGES_PACKAGES_H
#define PROBES_PACKAGES_PACKAGES_H

#include "probes/base/map.h"

#include <stdint.h>

/* One installed package. */
typedef struct package {
    const char *name; /* as conda takes it, or as canonical_name() gives it */
    const char *version;
    const char *record; /* the file that lists its files */
    const char *base;   /* the folder that those are relative to */
    bool conda;

    /* Use the functions that give these. */
    const char *text; /* of the record */
    string_map entries;
    cbr_list requirements;
    bool has_requirements;
} package;

/* A Python package's name in lower case, with '-' for each '_' and '.'. */
const char *canonical_name(cbr_arena *arena, const char *name);

/* The "3.11" of a path through lib/python3.11, or NULL. */
const char *python_version_of(cbr_arena *arena, const char *path);

/* The site-packages folder that a path lies in or is, or NULL. `listed` keeps what has been seen of
 * each folder, so that none is listed twice. */
const char *site_packages_around(cbr_arena *arena, string_map *listed, const char *path);

/* The nearest folder above a path that is a venv or a conda environment, or NULL. */
const char *environment_around(cbr_arena *arena, const char *path);

/* The folders in which a Python interpreter would find packages, with those of an active venv. */
cbr_list site_packages_of(cbr_arena *arena, const char *python);

/* Lists of package. Either folder may be NULL. */
cbr_list pip_packages(cbr_arena *arena, const char *site_packages);
cbr_list conda_packages(cbr_arena *arena, const char *environment);

/* The package of one folder, whose name is NAME-VERSION.dist-info. */
package *pip_package(cbr_arena *arena, const char *site_packages, const char *dist_info);

/* Makes such a folder's RECORD, of paths below site-packages. Returns 0 or errno. */
int write_package_record(cbr_arena *arena, const char *site_packages, const char *dist_info,
                         const cbr_list *files);

typedef struct recorded_file {
    const char *path; /* relative to the package's base */
    int64_t size;     /* -1 if the record does not say */
} recorded_file;

/* The shared objects that a package lists, as recorded_file. */
cbr_list package_libraries(cbr_arena *arena, package *installed);

/* The paths that a pip package lists, relative to its base. */
cbr_list package_files(cbr_arena *arena, package *installed);

/* conda leaves metadata for pip to see, but meets its requirements under other names. */
bool installed_by_conda(cbr_arena *arena, const package *installed);

/* True if its record mentions a file of this name. */
bool package_lists(cbr_arena *arena, package *installed, const char *name);

/* True if it lists any file below this top-level folder. */
bool package_owns(cbr_arena *arena, package *installed, const char *top_folder);

/* True if it lists this very path, which is relative to its base. */
bool package_has_file(cbr_arena *arena, package *installed, const char *path);

#endif
