/* Paths, folders and small files. Nothing here blocks on a FIFO or a device. */
#ifndef LOADER_BASE_FILES_H
#define LOADER_BASE_FILES_H

#include "loader/base/arena.h"

#include <sys/types.h>

const char *cbr_base_name(const char *path);
const char *cbr_folder_of(cbr_arena *arena, const char *path);
const char *cbr_path(cbr_arena *arena, const char *folder, const char *name);

/* Returns the path with its links resolved, or `path` itself if that fails. */
const char *cbr_real_path(cbr_arena *arena, const char *path);

/* True if `path` is `folder` or lies below it, going by the text alone. */
bool cbr_path_within(const char *path, const char *folder);

/* False if ld.so would misread this path in a list: it splits that at any of the `separators`, and
 * expands $ORIGIN, $LIB and $PLATFORM. It has no quoting. */
bool cbr_suits_ld_so(const char *path, const char *separators);
#define CBR_LIBRARY_PATH_SEPARATORS ":;"
#define CBR_PRELOAD_SEPARATORS ": "

bool cbr_exists(const char *path);
bool cbr_is_folder(const char *path);
const char *cbr_error_text(cbr_arena *arena, int error);

/* The names in a folder that match an fnmatch() pattern, highest version first. If the folder
 * cannot be read, the list is empty and `*error`, where given, is errno. */
cbr_list cbr_list_folder(cbr_arena *arena, const char *folder, const char *pattern, int *error);

/* The paths below `root` that match `pattern`. Only components with a '*' cost a listing, and what
 * follows the last of them is not checked for existence. `root` is never taken as a pattern. */
cbr_list cbr_expand(cbr_arena *arena, const char *root, const char *pattern);

/* The paths that match a shell's pattern, braces included, highest version first. */
cbr_list cbr_glob(cbr_arena *arena, const char *pattern);

/* The bytes of a regular file, followed by a NUL. On failure NULL, with errno set: to EFBIG if the
 * file is over `limit` bytes. `size` may be NULL. */
const char *cbr_read_file(cbr_arena *arena, const char *path, size_t limit, size_t *size);

/* Writes a new file beside `path` and renames it. Returns 0 or errno. */
int cbr_replace_file(cbr_arena *arena, const char *path, const char *text);

/* Works as `mkdir -p` does. Returns NULL, or else the folder that could not be made, with errno
 * set. */
const char *cbr_make_folders(cbr_arena *arena, const char *path, mode_t mode);

/* A variable's value; NULL if it is unset or empty, or if the program is setuid. */
const char *cbr_getenv(const char *name);

#endif
