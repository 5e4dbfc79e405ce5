/* ELF files, each read once however many programs load it, and each part only when asked for. */
#ifndef PROBES_BINARY_BINARY_H
#define PROBES_BINARY_BINARY_H

#include "loader/internal.h"
#include "probes/base/map.h"
#include "probes/binary/names.h"

typedef struct binary {
    cubridge_status status; /* of cbr_elf_open() */
    int error;              /* errno, if the file could not even be opened */
    cbr_elf elf;            /* closed */
    const char *path, *real_path;
    const char *interpreter; /* NULL for a library or a static program */

    /* For a sketch whose symbols are not known, a pattern of those that it is taken to define. */
    const char *presumed;

    /* Use the functions below. */
    bool has_symbols, has_names, has_read_code, has_gpu_code, has_refused, has_link_libraries;
    cbr_symbols symbols;
    held_names names;
    cbr_set begun_in_code, link_libraries;
    cbr_list gpu_code;
    string_map refused;
    cbr_candidate *candidate, *add_on;

    /* static_runtime.h has the functions for these. */
    bool has_runtime;
    int runtime;
    string_map mentions;

    struct tls_references *tls; /* static_tls.c keeps this */
    cbr_list architectures;     /* as "90", if it is an NVRTC and has been asked */
    struct binding *binding;    /* ldso_bind.c keeps this */
} binary;

typedef struct binaries {
    cbr_arena *arena;
    string_map by_path, by_inode;
} binaries;

/* This never returns NULL; see the binary's status. Links to one file give one binary. */
binary *binary_at(binaries *known, const char *path);

bool binary_is_program(const binary *file);
bool binary_asks_for_execstack(const binary *file);

/* The core library that its soname names, or CBR_NO_LIBRARY. */
cbr_library_id binary_library(const binary *file);

const cbr_symbols *binary_symbols(binary *file);
bool binary_imports(binary *file, const char *symbol);

/* True if nothing but a lazy call refers to this entry of its symbol table. */
bool binary_binds_lazily(const binary *file, size_t symbol);

/* What it may open at run time; nothing unless it calls dlopen(). The last gives the sonames of
 * the catalog's libraries alone. */
const held_names *binary_names(binary *file);
cbr_set binary_names_begun_in_code(binary *file);
const cbr_list *binary_cuda_names(binary *file);

/* The libraries that it calls through cubridge's link libraries. */
cbr_set binary_link_libraries(binary *file);

/* A list of gpu_module. */
const cbr_list *binary_gpu_code(binary *file);

/* The loader's view of one of the catalog's libraries; NULL for any other file. */
cbr_candidate *binary_candidate(binary *file);

/* The same for the add-ons too. It serves to name their versions, and no verdict rests on it. */
cbr_candidate *binary_any_candidate(binary *file);

/* True for cubridge's own libraries that forward an old soname to a newer major. */
bool binary_is_stand_in(binary *file);

/* True if a stand-in defines this function only to return "not supported". */
bool binary_refuses(binary *file, const char *function);

#endif
