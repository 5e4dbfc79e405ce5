/* How another machine differs from this one, for the model of ld.so. It sees this machine's files,
 * as a cluster's nodes share a filesystem, but has its own copies of some kinds of library. Those
 * are sketched below a root, each at its own path. */
#ifndef PROBES_BINARY_ELSEWHERE_H
#define PROBES_BINARY_ELSEWHERE_H

#include "probes/binary/interpreter.h"

/* Two more ways in which a library is found. */
#define ELSEWHERE_UNSEEN "that machine's ld.so"
#define ELSEWHERE_LIBRARY_PATH "the profile's LD_LIBRARY_PATH"

/* What its ld.so finds under a name, without a run path. */
typedef struct listing {
    const char *path, *found_by;
} listing;

typedef struct elsewhere {
    cbr_arena *arena;
    const char *root;
    cbr_list folders;    /* that hold sketches */
    string_map listings; /* by name */

    /* True for the names of the libraries that it has its own copies of, if it has any. */
    bool (*has_own)(const char *name);

    /* True if such a library at this path belongs to this machine alone. */
    bool (*stays_here)(void *context, const char *path);
    void *context;

    /* Both are NULL if the rest of its system is taken to be as here. The first has the names of
     * its other libraries, for each of which this machine's copy stands. */
    const string_map *others;
    const interpreter *ldso;
} elsewhere;

/* Where a path of that machine lies below the root. */
const char *elsewhere_path(const elsewhere *there, const char *path);

/* The file here that stands for a path there; NULL if nothing is there. `there` may be NULL. */
const char *elsewhere_locate(const elsewhere *there, const char *path);

/* One of its other libraries of which this machine has no copy. The sketch is presumed to define
 * whatever is asked of it. Returns its path. */
const char *elsewhere_sketch_unseen(const elsewhere *there, binaries *files, const char *name);

/* Gives this machine's own ld.so what is known of the one there. */
void elsewhere_replace_interpreter(const elsewhere *there, interpreter *ldso);

#endif
