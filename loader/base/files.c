#include "loader/base/files.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *cbr_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *cbr_folder_of(cbr_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : cbr_copy_part(arena, path, (size_t)(slash - path));
}

const char *cbr_path(cbr_arena *arena, const char *folder, const char *name)
{
    return cbr_format(arena, "%s%s%s", folder, cbr_ends_with(folder, "/") ? "" : "/", name);
}

/* A call that lacked memory says nothing of the file, which must not be taken for absent. */
static void note_failure(cbr_arena *arena)
{
    arena->failed |= errno == ENOMEM;
}

const char *cbr_real_path(cbr_arena *arena, const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return cbr_copy(arena, real);
    note_failure(arena);
    return path;
}

bool cbr_path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool cbr_suits_ld_so(const char *path, const char *separators)
{
    static const char *const tokens[] = {"$ORIGIN",   "$LIB",   "$PLATFORM",
                                         "${ORIGIN}", "${LIB}", "${PLATFORM}"};
    for (size_t i = 0; i < CBR_COUNT(tokens); i++)
        if (strstr(path, tokens[i]))
            return false;
    return !strpbrk(path, separators);
}

bool cbr_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool cbr_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *cbr_error_text(cbr_arena *arena, int error)
{
    char buffer[128];
    return cbr_copy(arena, strerror_r(error, buffer, sizeof buffer));
}

static int highest_version_first(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

cbr_list cbr_list_folder(cbr_arena *arena, const char *folder, const char *pattern, int *error)
{
    cbr_list names = {0};
    DIR *stream = opendir(folder);
    if (error)
        *error = stream ? 0 : errno;
    if (!stream) {
        note_failure(arena);
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (CBR_IN_C_LOCALE(fnmatch(pattern, entry->d_name, FNM_PERIOD)) == 0)
            cbr_list_add(arena, &names, cbr_copy(arena, entry->d_name));
    closedir(stream);
    if (names.count > 1)
        qsort(names.items, names.count, sizeof *names.items, highest_version_first);
    return names;
}

static cbr_list descend(cbr_arena *arena, const cbr_list *folders, const char *component)
{
    cbr_list paths = {0};
    CBR_FOR_EACH (const char, folder, *folders) {
        if (!strchr(component, '*')) {
            cbr_list_add(arena, &paths, cbr_path(arena, folder, component));
            continue;
        }
        cbr_list names = cbr_list_folder(arena, folder, component, NULL);
        CBR_FOR_EACH (const char, name, names)
            cbr_list_add(arena, &paths, cbr_path(arena, folder, name));
    }
    return paths;
}

cbr_list cbr_expand(cbr_arena *arena, const char *root, const char *pattern)
{
    cbr_list paths = {0};
    cbr_list_add(arena, &paths, root);
    cbr_list components = cbr_split(arena, pattern, "/");
    CBR_FOR_EACH (const char, component, components)
        paths = descend(arena, &paths, component);
    return paths;
}

cbr_list cbr_glob(cbr_arena *arena, const char *pattern)
{
    cbr_list paths = {0};
    glob_t found = {0};
    int error = CBR_IN_C_LOCALE(glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found));
    arena->failed |= error == GLOB_NOSPACE;
    for (size_t i = 0; !error && i < found.gl_pathc; i++)
        cbr_list_add(arena, &paths, cbr_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    if (paths.count > 1)
        qsort(paths.items, paths.count, sizeof *paths.items, highest_version_first);
    return paths;
}

/* Files in /proc claim a size of zero, as empty ones do, so those get a buffer of this size. */
enum { MAX_UNSIZED_BYTES = 1 << 24 };

static char *read_open_file(cbr_arena *arena, int file, size_t limit, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    size_t unsized = limit < MAX_UNSIZED_BYTES ? limit : MAX_UNSIZED_BYTES;
    size_t capacity = status.st_size ? (size_t)status.st_size : unsized;
    char *bytes = cbr_alloc(arena, capacity + 1, 1);
    for (*size = 0; bytes && *size < capacity;) {
        ssize_t got = read(file, bytes + *size, capacity - *size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return NULL;
        *size += got > 0 ? (size_t)got : 0;
    }
    return bytes;
}

const char *cbr_read_file(cbr_arena *arena, const char *path, size_t limit, size_t *size)
{
    size_t unused = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return NULL;
    const char *bytes = read_open_file(arena, file, limit, size ? size : &unused);
    int error = errno;
    close(file);
    errno = error;
    return bytes;
}

static int write_and_close(int file, const char *text)
{
    int error = 0;
    for (size_t left = strlen(text); left && !error;) {
        ssize_t wrote = write(file, text, left);
        if (wrote >= 0) {
            text += wrote;
            left -= (size_t)wrote;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    if (!error && (fchmod(file, 0644) != 0 || fsync(file) != 0))
        error = errno;
    return close(file) != 0 && !error ? errno : error;
}

int cbr_replace_file(cbr_arena *arena, const char *path, const char *text)
{
    /* Renaming over /dev/stdout or a FIFO would destroy it. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    path = cbr_real_path(arena, path);
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary)
        return ENAMETOOLONG;
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = write_and_close(file, text);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

const char *cbr_make_folders(cbr_arena *arena, const char *path, mode_t mode)
{
    for (size_t length = 1; path[length - 1]; length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        const char *folder = cbr_copy_part(arena, path, length);
        if (!cbr_exists(folder) && mkdir(folder, mode) != 0 && errno != EEXIST)
            return folder;
    }
    return NULL;
}

const char *cbr_getenv(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}
