/* A sketch is a small ELF file that has a library's names and none of its code. It takes the place
 * of a library that is not here, on another machine or in a wheel that is yet to be installed, so
 * that every reader of files can judge that library like any other. It must never be loaded. */
#ifndef PROBES_BINARY_SKETCH_H
#define PROBES_BINARY_SKETCH_H

#include "probes/binary/binary.h"

typedef struct sketch {
    const char *soname;
    const char *rpath, *runpath; /* may be NULL */
    bool is_stub;
    cbr_list needed;  /* sonames */
    cbr_list exports; /* of cbr_export */
    cbr_list imports; /* of cbr_import, each with a version and a file */
} sketch;

/* The names in a real library. It keeps only the imports that have a version. */
sketch sketch_of(binary *file);

/* Writes a new file, and the folders above it. Returns false and sets errno if it cannot. */
bool sketch_write(cbr_arena *arena, const char *path, const sketch *library);

#endif
