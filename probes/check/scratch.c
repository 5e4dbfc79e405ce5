#include "probes/check/scratch.h"

#include "probes/base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct alias {
    const char *path, *shown;
} alias;

struct scratch {
    const char *root;
    int folders;
    cbr_list aliases;
    pid_t janitor;
    int lifeline; /* the janitor waits until this is closed */
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *root)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* A wheel may unpack to gigabytes, and a signal's handler cannot walk a tree. So another process
 * waits for this one to end, in whatever way. It has a session of its own, which Ctrl-C misses. */
static void start_janitor(struct scratch *space)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    space->janitor = fork();
    if (space->janitor == 0) {
        char nothing = 0;
        setsid();
        close(ends[1]);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        while (read(ends[0], &nothing, 1) < 0 && errno == EINTR)
            continue;
        remove_tree(space->root);
        _exit(0);
    }
    close(ends[0]);
    space->lifeline = ends[1];
}

static struct scratch *make_scratch(cbr_arena *arena)
{
    cbr_list places = temporary_places(arena);
    CBR_FOR_EACH (const char, place, places) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/cuprobe-XXXXXX", place) < 0 || !mkdtemp(path))
            continue;
        struct scratch *space = NEW(arena, struct scratch);
        *space =
            (struct scratch){.root = cbr_real_path(arena, cbr_copy(arena, path)), .lifeline = -1};
        start_janitor(space);
        return space;
    }
    return NULL;
}

const char *scratch_folder(exam *state)
{
    if (!state->scratch)
        state->scratch = make_scratch(state->arena);
    struct scratch *space = state->scratch;
    /* No name is the start of another, so that each can be replaced as text. */
    const char *path =
        space ? cbr_format(state->arena, "%s/%d_", space->root, space->folders++) : NULL;
    if (path && !cbr_make_folders(state->arena, path, 0700))
        return path;
    cbr_fail(state->report, CUBRIDGE_PERMISSION_DENIED,
             "set TMPDIR to a folder that you can write, and that is not mounted noexec",
             "no temporary folder could be made");
    return NULL;
}

void scratch_show_as(exam *state, const char *path, const char *shown)
{
    alias *added = NEW(state->arena, alias);
    *added = (alias){.path = path, .shown = shown};
    cbr_list_add(state->arena, &state->scratch->aliases, added);
}

bool is_in_scratch(const exam *state, const char *path)
{
    return state->scratch && cbr_path_within(path, state->scratch->root);
}

/* A later alias may lie below an earlier one. */
static const alias *latest_but(const exam *state, size_t skipped)
{
    const cbr_list *all = state->scratch ? &state->scratch->aliases : NULL;
    return all && skipped < all->count ? all->items[all->count - 1 - skipped] : NULL;
}

const char *as_shown(const exam *state, const char *text)
{
    const alias *name = NULL;
    for (size_t i = 0; (name = latest_but(state, i)); i++)
        text = cbr_replace(state->arena, text, name->path, name->shown);
    return text;
}

void scratch_reword_report(exam *state)
{
    const alias *name = NULL;
    for (size_t i = 0; (name = latest_but(state, i)); i++)
        cbr_report_rename(state->report, name->path, name->shown);
}

void scratch_remove(exam *state)
{
    struct scratch *space = state->scratch;
    if (!space)
        return;
    remove_tree(space->root);
    /* A child that hangs in the driver would hold the lifeline open. */
    if (space->janitor > 0 && kill(space->janitor, SIGKILL) == 0)
        waitpid(space->janitor, NULL, 0);
    if (space->lifeline >= 0)
        close(space->lifeline);
    state->scratch = NULL;
}
