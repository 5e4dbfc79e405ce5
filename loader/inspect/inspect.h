/* What can be learned of a library from its files, with nothing loaded. */
#ifndef CBR_INSPECT_H
#define CBR_INSPECT_H

#include "loader/catalog/catalog.h"
#include "loader/elf/symbols.h"
#include "loader/search/search.h"

/* A code with its reason, which continues a sentence about a file: "is empty". */
typedef struct cbr_verdict {
    cubridge_status code;
    const char *reason;
} cbr_verdict;

typedef struct cbr_candidate {
    cbr_library_id library;
    cbr_folder *folder;
    const char *path, *real_path, *real_folder;
    const char *soname;
    uint64_t device, inode;
    bool renamed;  /* a wheel's private copy, which does not answer to the usual soname */
    bool stand_in; /* cubridge's own, which forwards an old soname to a newer major */
    bool loaded;

    cbr_version version;    /* the driver's is the newest CUDA that it supports */
    bool version_from_name; /* else from a package's metadata, which can be stale */
    bool verified;
    int cuda_major;      /* 0 if unknown */
    cbr_version release; /* the driver's own, such as 550.54.14 */
    const char *notes;   /* the driver's ELF notes */

    cbr_list needed;                      /* all of DT_NEEDED */
    const char *needs[CBR_LIBRARY_COUNT]; /* the sonames of the CUDA libraries among them */
    cbr_symbols symbols;
    cbr_list parts; /* paths, in the order of loading */

    cbr_verdict flaw; /* rules it out whatever is asked */
} cbr_candidate;

/* What a saved selection remembers of a file, in place of the scan that found it out. */
typedef struct cbr_remembered {
    int cuda_major;
    cbr_version version;
} cbr_remembered;

/* NULL if nothing is at `path`. `remembered` is NULL unless a selection is being replayed. */
cbr_candidate *cbr_inspect(cbr_arena *arena, cbr_folder *folder, cbr_library_id library,
                           const char *path, const cbr_remembered *remembered);

/* True for NVIDIA's link-time stubs. `elf` must be open. */
bool cbr_is_stub(const cbr_elf *elf, const cbr_symbols *symbols, cbr_library_id library);

/* True for one of cubridge's libraries that forward an old soname to a newer major. */
bool cbr_is_stand_in(cbr_arena *arena, const char *path);

/* Why such a file is never chosen. */
#define CBR_STAND_IN_REASON "is cubridge's stand-in, which forwards to a newer major"

/* Fills in the version and the CUDA major from names, dependencies and package metadata. */
void cbr_identify(cbr_arena *arena, cbr_candidate *candidate, const cbr_remembered *remembered);

/* The first symbol that `user` imports from `dependency` and does not get, or NULL. */
const char *cbr_unresolved_import(const cbr_candidate *user, const cbr_candidate *dependency);

/* The release of the toolkit that it belongs to, as 1000 * major + 10 * minor, or 0. */
int cbr_toolkit_release(const cbr_candidate *candidate);

/* A driver's release as NVIDIA spells it, such as "580.65.06"; empty if unknown. */
const char *cbr_driver_release(const cbr_candidate *driver);

/* Such as "cuBLAS 12.4.5". */
const char *cbr_candidate_title(cbr_arena *arena, const cbr_candidate *candidate);

#endif
