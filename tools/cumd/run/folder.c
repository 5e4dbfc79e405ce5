#include "tools/cumd/run/folder.h"

#include "loader/base/files.h"
#include "tools/cumd/run/aside.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The lock file is never removed, or two runs could each hold a lock on a file of this name. */
#define LOCK_FILE ".run.lock"

/* The checkpoint is removed first, so that what is left of a run cannot be resumed. */
static const output files[] = {{CHECKPOINT_FILE}, {LOG_FILE},       {TRAJECTORY_FILE},
                               {SUMMARY_FILE},    {POSITIONS_FILE}, {STATE_FILE}};

static bool holds(cbr_arena *arena, const run_folder *self, const char *name)
{
    struct stat status;
    return lstat(cbr_path(arena, self->path, name), &status) == 0;
}

static const char *first_file_held(cbr_arena *arena, const run_folder *self)
{
    for (size_t i = 0; i < CBR_COUNT(files); i++)
        if (holds(arena, self, files[i].name))
            return files[i].name;
    return NULL;
}

static bool leaves_input(cbr_arena *arena, const run_folder *self, const char *input)
{
    struct stat given, result;
    if (!input || stat(input, &given) != 0)
        return true;
    for (size_t i = 0; i < CBR_COUNT(files); i++)
        if (stat(cbr_path(arena, self->path, files[i].name), &result) == 0 &&
            same_file(&result, &given))
            return cli_fail("the results would overwrite the input %s; %s", input,
                            self->use == FOLDER_RESUME ? "give the files that the run began with"
                                                       : "give --out another folder");
    return true;
}

static bool lock(cbr_arena *arena, run_folder *self)
{
    self->lock = open(cbr_path(arena, self->path, LOCK_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    self->is_claimed = self->lock >= 0;
    if (!self->is_claimed)
        return cli_fail("cannot write in %s: %s", self->path, strerror(errno));
    self->itself = open(self->path, O_PATH | O_CLOEXEC);
    if (flock(self->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return cli_fail("another run is using %s; stop it, or give --out another folder",
                        self->path);
    /* Clusters often mount their scratch space without locks. */
    cli_say("warning: cannot lock %s (%s), so make sure that no other run uses it", self->path,
            strerror(errno));
    return true;
}

static bool suits_its_use(cbr_arena *arena, run_folder *self)
{
    const char *held = first_file_held(arena, self);
    bool resumable = holds(arena, self, CHECKPOINT_FILE);
    if (self->use == FOLDER_OVERWRITE || (self->use == FOLDER_RESUME && resumable))
        return true;
    if (resumable)
        return cli_fail("%s holds an earlier run; add --resume to continue it or --overwrite to "
                        "replace it, or give --out another folder",
                        self->path);
    if (held)
        return cli_fail("%s holds %s, and no checkpoint to resume from; use --overwrite to replace "
                        "it, or give --out another folder",
                        self->path, held);
    if (self->use == FOLDER_RESUME)
        cli_say("note: the run in %s stopped before its first step, so it begins again",
                self->path);
    self->use = FOLDER_NEW;
    return true;
}

/* A kill during outputs_write() leaves its private folder behind, with perhaps gigabytes in it. */
static void remove_leftovers(cbr_arena *arena, const run_folder *self)
{
    cbr_list names = cbr_list_folder(arena, self->path, ".cumd-??????", NULL);
    CBR_FOR_EACH (const char, name, names) {
        const char *path = cbr_path(arena, self->path, name);
        int staging = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (staging < 0)
            continue;
        for (size_t i = 0; i < CBR_COUNT(files); i++)
            unlinkat(staging, files[i].name, 0);
        close(staging);
        rmdir(path);
    }
}

bool folder_claim(cbr_arena *arena, run_folder *self, const simulation *inputs)
{
    if (self->use == FOLDER_RESUME && !self->may_be_absent &&
        !holds(arena, self, CHECKPOINT_FILE) && !holds(arena, self, LOCK_FILE))
        return cli_fail("%s holds no checkpoint; %s", self->path,
                        cbr_list_folder(arena, self->path, "replica-*", NULL).count
                            ? "to resume its replicas, repeat --replicas and their other options"
                            : "to begin a run, leave out --resume");
    bool claimed = outputs_may_be_written(arena, self->path, files, CBR_COUNT(files), NULL) &&
                   leaves_input(arena, self, inputs->system_path) &&
                   leaves_input(arena, self, inputs->state_path) &&
                   outputs_make_folder(arena, self->path) && lock(arena, self) &&
                   suits_its_use(arena, self);
    if (claimed)
        remove_leftovers(arena, self);
    return claimed;
}

void folder_release(run_folder *self)
{
    if (self->is_claimed) {
        close(self->lock);
        close(self->itself);
    }
    self->is_claimed = false;
}

bool folder_is_in_use(cbr_arena *arena, const char *path)
{
    int file = open(cbr_path(arena, path, LOCK_FILE), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return is_locked;
}

bool folder_is_in_place(run_folder *self)
{
    self->has_moved = !names_open_file(self->path, self->itself);
    return !self->has_moved ||
           cli_fail("%s was moved or removed during the run; to go on, --resume it where it is now",
                    self->path);
}

bool folder_clear(cbr_arena *arena, const run_folder *self)
{
    outputs_announce_replacing(arena, self->path, files, CBR_COUNT(files));
    const char *kept = files_set_aside(arena, self->path, "*");
    if (*kept)
        cli_say("note: these stay, and are no part of the new run: %s", kept);
    for (size_t i = 0; i < CBR_COUNT(files); i++) {
        const char *path = cbr_path(arena, self->path, files[i].name);
        if (unlink(path) != 0 && errno != ENOENT)
            return cli_fail("cannot remove %s: %s", path, strerror(errno));
    }
    return true;
}

bool folder_write(run_folder *self, const output *outputs, size_t count)
{
    cbr_arena arena = {0};
    bool written =
        folder_is_in_place(self) && outputs_write_quietly(&arena, self->path, outputs, count);
    cbr_arena_free(&arena);

    /* Some file systems cannot sync a folder. A power cut then brings back the older files. */
    int folder = written ? open(self->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return written;
}
