/* A zip archive that someone else made. All of it is verified, and one that is damaged, unsafe to
 * unpack or past a limit is refused. */
#ifndef PROBES_WHEEL_ARCHIVE_H
#define PROBES_WHEEL_ARCHIVE_H

#include "probes/base/map.h"

#include <cubridge/status.h>

/* A file in it. Folders are not listed. */
typedef struct member {
    const char *name; /* a relative path, with no "." or ".." in it */
    uint64_t size;
    uint32_t crc;
    bool is_executable;
    uint64_t entry; /* where the archive's directory has it */
} member;

/* Set the first two. Where a function fails, `status` and `problem` say why. */
typedef struct archive {
    cbr_arena *arena;
    const char *path;
    cbr_list members;
    cubridge_status status; /* CUBRIDGE_IO_ERROR if the fault lies with the place unpacked to */
    const char *problem;    /* words that follow its path, such as "is damaged: ..." */
} archive;

/* Lists the members, and makes every check that needs no inflating. In a build without MiniZip it
 * fails with CUBRIDGE_CANNOT_TELL. */
bool archive_list(archive *zip);

/* The bytes of one member and a NUL, or NULL. */
const char *archive_read(archive *zip, const member *file);

/* Says where a member is written to, or gives NULL if it is only to be verified. `start` has its
 * first few bytes, and a NUL. */
typedef const char *archive_placer(void *context, const member *file, const char *start);

/* Inflates each member once. Folders are made as needed, and a file that is there is replaced. */
bool archive_unpack(archive *zip, archive_placer *place, void *context);

#endif
