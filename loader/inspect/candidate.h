/* A file that might be one of the catalog's libraries, and what is known of it. */
#ifndef LOADER_INSPECT_CANDIDATE_H
#define LOADER_INSPECT_CANDIDATE_H

#include "loader/catalog/releases.h"
#include "loader/elf/symbols.h"
#include "loader/search/folders.h"

#include <cubridge/report.h>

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

    bool tried;                  /* the driver has been started in another process */
    cubridge_diagnostic failure; /* why that failed, if it did */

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

/* identify.c has these two. */

/* Fills in the version and the CUDA major from names, dependencies and package metadata.
 * `elf` is the candidate's file, still open unless that has a flaw. */
void cbr_identify(const cbr_elf *elf, cbr_candidate *candidate, const cbr_remembered *remembered);

/* A driver's release as NVIDIA spells it, such as "580.65.06"; empty if unknown. */
const char *cbr_driver_release(const cbr_candidate *driver);

#endif
