/* How another machine differs from this one, for the model of ld.so. It sees this machine's files,
 * as a cluster's nodes share a filesystem, but has its own copies of some kinds of library. Those
 * are sketched below a root, each at its own path. */
#ifndef PROBES_BINARY_ELSEWHERE_H
#define PROBES_BINARY_ELSEWHERE_H

#include "probes/binary/interpreter.h"

/* How a library is found that comes with a driver which the user has named, or that the other
 * machine has only on its own LD_LIBRARY_PATH. */
#define ELSEWHERE_STATED "--driver"
#define ELSEWHERE_LIBRARY_PATH "the profile's LD_LIBRARY_PATH"

/* What its ld.so finds under a name, without a run path. */
typedef struct listing {
    const char *path, *found_by;
} listing;

typedef struct elsewhere {
    cbr_arena *arena;
    binaries *files;
    const char *root;
    cbr_list folders;    /* that hold sketches */
    string_map listings; /* by name */
    string_map links;    /* from each link to a folder, to that folder's real path */
    cbr_list link_paths;

    /* True for the names of the libraries that it has its own copies of, if it has any. */
    bool (*has_own)(const char *name);

    /* True if a library at this path belongs to this machine alone. */
    bool (*stays_here)(void *context, const char *path);
    void *context;

    /* This is NULL if the rest of its system is taken to be as here. Otherwise the last has the
     * paths of its system's other libraries, for each of which this machine's copy stands. */
    const interpreter *ldso;
    string_map others;
} elsewhere;

/* Where a path of that machine lies below the root. */
const char *elsewhere_path(const elsewhere *there, const char *path);

/* The file here that stands for a path there; NULL if nothing is there. `there` may be NULL. */
const char *elsewhere_locate(const elsewhere *there, const char *path);

/* Sketches a library that it has and that cannot be read here, and returns the sketch's path. That
 * is presumed to define any symbol but those that only CUDA's libraries do. */
const char *elsewhere_sketch_unseen(const elsewhere *there, const char *name);
bool elsewhere_is_unseen(const binary *file);

/* Gives this machine's own ld.so what is known of the one there. */
void elsewhere_replace_interpreter(const elsewhere *there, interpreter *ldso);

#endif
