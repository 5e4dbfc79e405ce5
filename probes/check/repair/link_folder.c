/* Writes a repair's links. */
#include "probes/check/repair/repair.h"

#include "loader/base/mounts.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STAND_IN_BYTES = 64 << 20 };

static cbr_list names_of_links(cbr_arena *arena, const repair *plan)
{
    cbr_list names = {0};
    CBR_FOR_EACH (const char, name, plan->names)
        cbr_list_add(arena, &names, name);
    CBR_FOR_EACH (const char, name, plan->neighbours)
        if (map_get(&plan->links, name))
            cbr_list_add_once(arena, &names, name);
    return names;
}

static bool suits_ld_so(const repair *plan, const char *folder)
{
    return folder[0] == '/' && cbr_suits_ld_so(folder, CBR_LIBRARY_PATH_SEPARATORS) &&
           (plan->preloads.count == 0 || cbr_suits_ld_so(folder, CBR_PRELOAD_SEPARATORS));
}

/* Whoever can write here chooses the code that the user's program runs. */
static bool is_private(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool holds(cbr_arena *arena, const repair *plan, const char *folder)
{
    cbr_list names = names_of_links(arena, plan);
    CBR_FOR_EACH (const char, name, names) {
        char target[PATH_MAX] = {0};
        if (readlink(cbr_path(arena, folder, name), target, sizeof target - 1) < 0 ||
            !cbr_equal(target, map_get(&plan->links, name)))
            return false;
    }
    return is_private(folder) && cbr_list_folder(arena, folder, "*", NULL).count == names.count;
}

static void remove_links(cbr_arena *arena, const repair *plan, const char *folder)
{
    cbr_list names = names_of_links(arena, plan);
    CBR_FOR_EACH (const char, name, names)
        unlink(cbr_path(arena, folder, name));
    rmdir(folder);
}

static uint64_t hash_of(cbr_arena *arena, const repair *plan)
{
    cbr_list names = names_of_links(arena, plan);
    uint64_t hash = CBR_HASH_START;
    CBR_FOR_EACH (const char, name, names) {
        const char *target = map_get(&plan->links, name);
        hash = cbr_hash_bytes(cbr_hash_bytes(hash, name, strlen(name) + 1), target,
                              strlen(target) + 1);
    }
    return hash;
}

/* The folder is filled under another name and renamed, so no process sees it half made. */
static const char *publish(cbr_arena *arena, const repair *plan, const char *parent)
{
    const char *folder = cbr_format(arena, "%s/%016" PRIx64, parent, hash_of(arena, plan));
    if (!suits_ld_so(plan, folder) || cbr_make_folders(arena, parent, 0700) || !is_private(parent))
        return NULL;
    if (holds(arena, plan, folder))
        return folder;
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.XXXXXX", folder) >= (int)sizeof draft || !mkdtemp(draft))
        return NULL;
    bool filled = true;
    cbr_list names = names_of_links(arena, plan);
    CBR_FOR_EACH (const char, name, names)
        filled &= symlink(map_get(&plan->links, name), cbr_path(arena, draft, name)) == 0;
    if (!filled || rename(draft, folder) != 0)
        remove_links(arena, plan, draft);
    return holds(arena, plan, folder) ? folder : NULL;
}

const char *write_cached_links(cbr_arena *arena, const repair *plan, const char **written)
{
    const char *home = cbr_getenv("HOME");
    const char *cache = cbr_getenv("XDG_CACHE_HOME");
    const char *temporary = cbr_getenv("TMPDIR");
    const char *own = cbr_format(arena, "cubridge-%ju", (uintmax_t)geteuid());
    const char *const parents[] = {
        cache ? cbr_path(arena, cache, "cubridge/links") : NULL,
        home && cbr_exists(home) ? cbr_path(arena, home, ".cache/cubridge/links") : NULL,
        temporary ? cbr_path(arena, temporary, own) : NULL, cbr_path(arena, "/tmp", own)};
    const char *folder = NULL;
    for (size_t i = 0; i < CBR_COUNT(parents) && !folder; i++)
        folder = parents[i] ? publish(arena, plan, parents[i]) : NULL;

    /* Someone else has taken the usual name. */
    char fresh[] = "/tmp/cubridge-XXXXXX";
    if (!folder && mkdtemp(fresh))
        folder = publish(arena, plan, fresh);
    *written = folder;
    return folder ? NULL
                  : "no folder for the links can be written; set XDG_CACHE_HOME to one that can";
}

static bool copy_file(cbr_arena *arena, const char *source, const char *path)
{
    size_t size = 0;
    const char *bytes = cbr_read_file(arena, source, MAX_STAND_IN_BYTES, &size);
    FILE *file = bytes ? fopen(path, "wxe") : NULL;
    if (!file)
        return false;
    bool written = fwrite(bytes, 1, size, file) == size && fchmod(fileno(file), 0644) == 0;
    return fclose(file) == 0 && written;
}

/* Returns what went wrong, or NULL. */
static const char *replace_entry(cbr_arena *arena, const char *target, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) && !cbr_is_stand_in(arena, path))
        return cbr_format(arena, "%s exists and is not a link; it was left alone", path);
    const char *draft = cbr_format(arena, "%s.%d", path, (int)getpid());
    bool made = cbr_is_stand_in(arena, target) ? copy_file(arena, target, draft)
                                               : symlink(target, draft) == 0;
    if (made && rename(draft, path) == 0)
        return NULL;
    int error = errno;
    if (error != EEXIST)
        unlink(draft);
    return cbr_format(arena, "%s cannot be written: %s", path, strerror(error));
}

/* The record lets a later check say how to write the folder again, for all that it has served.
 * Links that have lost their targets are dropped, so that doing so leaves none. */
static void renew_record(cbr_arena *arena, const repair *plan, const char *folder)
{
    cbr_list earlier = cbr_links_record(arena, folder);
    cbr_list lines = names_of_links(arena, plan);
    if (lines.count == 0 && earlier.count == 0)
        return;
    if (plan->may_stand_in || cbr_list_has(&earlier, "--shim"))
        cbr_list_add(arena, &lines, "--shim");
    CBR_FOR_EACH (const char, line, earlier) {
        const char *path = line[0] == '/' ? line : cbr_path(arena, folder, line);
        if (access(path, F_OK) == 0 || errno != ENOENT)
            cbr_list_add_once(arena, &lines, line);
        else if (!strchr(line, '/'))
            unlink(path);
    }
    CBR_FOR_EACH (const char, operand, plan->operands)
        if (!strchr(operand, '\n'))
            cbr_list_add_once(arena, &lines, operand);
    cbr_replace_file(arena, cbr_path(arena, folder, CBR_LINKS_RECORD),
                     cbr_format(arena, "%s\n", cbr_join(arena, &lines, "\n")));
}

const char *write_lasting_links(cbr_arena *arena, const repair *plan, const char *folder,
                                const char **written)
{
    const char *path =
        folder[0] == '/' ? folder : cbr_path(arena, cbr_real_path(arena, "."), folder);
    if (!suits_ld_so(plan, path))
        return cbr_format(
            arena,
            "ld.so cannot use %s: it has a ':', ';', $ORIGIN, $LIB or $PLATFORM, or a "
            "space where LD_PRELOAD is needed",
            path);
    if (cbr_make_folders(arena, path, 0755))
        return cbr_format(arena, "%s cannot be made: %s", path, strerror(errno));
    if (plan->has_stand_ins && cbr_is_noexec(path))
        return cbr_format(arena, "%s " CBR_NOEXEC_REASON ", so stand-ins cannot be loaded from it",
                          path);
    renew_record(arena, plan, path);
    cbr_list names = names_of_links(arena, plan);
    CBR_FOR_EACH (const char, name, names) {
        const char *target = map_get(&plan->links, name);
        const char *link = cbr_path(arena, path, name);
        /* The folder may be on the library path by now, and so be where the target was found. */
        const char *error = cbr_equal(target, link) ? NULL : replace_entry(arena, target, link);
        if (error)
            return error;
    }
    *written = path;
    return NULL;
}
