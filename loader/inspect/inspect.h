/* What can be learned of a library from its files, with nothing loaded. */
#ifndef LOADER_INSPECT_INSPECT_H
#define LOADER_INSPECT_INSPECT_H

#include "loader/inspect/candidate.h"

/* Returns NULL if nothing is at `path`. `remembered` is NULL unless a selection is being
 * replayed. */
cbr_candidate *cbr_inspect(cbr_arena *arena, cbr_folder *folder, cbr_library_id library,
                           const char *path, const cbr_remembered *remembered);

/* True for NVIDIA's link-time stubs, of any library. `elf` must be open. */
bool cbr_is_stub(const cbr_elf *elf, const cbr_symbols *symbols, cbr_library_id library);

/* True for one of cubridge's libraries that forward an old soname to a newer major. */
bool cbr_is_stand_in(cbr_arena *arena, const char *path);

/* Why such a file is never chosen. */
#define CBR_STAND_IN_REASON "is cubridge's stand-in, which forwards to a newer major"

/* The first symbol that `user` imports from `dependency` and does not get, or NULL. */
const char *cbr_unresolved_import(const cbr_candidate *user, const cbr_candidate *dependency);

/* The toolkit's libraries that it links to. */
cbr_set cbr_needs_of(const cbr_candidate *candidate);

/* A candidate's name for people, such as "cuBLAS 12.4.5". */
const char *cbr_candidate_title(cbr_arena *arena, const cbr_candidate *candidate);

#endif
