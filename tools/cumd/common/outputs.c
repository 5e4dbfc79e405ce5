#include "tools/cumd/common/outputs.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_text(FILE *stream, const void *text)
{
    return fputs(text, stream) >= 0;
}

output output_of_text(const char *name, const char *text)
{
    return (output){.name = name, .values = text, .write = write_text};
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns the input that is `file` or links to it, or NULL. */
static const char *input_at(cbr_arena *arena, const char *input_folder, const struct stat *file)
{
    cbr_list names = cbr_list_folder(arena, input_folder, "*.npy", NULL);
    CBR_FOR_EACH (const char, name, names) {
        const char *path = cbr_path(arena, input_folder, name);
        struct stat itself, target;
        if ((lstat(path, &itself) == 0 && same_file(&itself, file)) ||
            (stat(path, &target) == 0 && same_file(&target, file)))
            return path;
    }
    return NULL;
}

bool outputs_may_be_written(cbr_arena *arena, const char *folder, const output *outputs,
                            size_t count, const char *input_folder)
{
    struct stat status;
    if (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return cli_fail("%s: it is not a folder", folder);
    for (size_t i = 0; i < count; i++) {
        const char *path = cbr_path(arena, folder, outputs[i].name);
        if (lstat(path, &status) != 0)
            continue;
        if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
            return cli_fail("%s: it is in the way, and is not a regular file", path);
        const char *input = input_folder ? input_at(arena, input_folder, &status) : NULL;
        if (input)
            return cli_fail("the results would overwrite %s; give --out another folder", input);
    }
    return true;
}

bool outputs_make_folder(cbr_arena *arena, const char *folder)
{
    const char *refused = cbr_make_folders(arena, folder, 0777);
    return !refused || cli_fail("cannot create %s: %s", refused, strerror(errno));
}

static bool write_file(const char *path, const output *file)
{
    FILE *stream = fopen(path, "wbxe");
    if (!stream)
        return false;
    bool written = file->write ? file->write(stream, file->values)
                               : npy_write(stream, file->type, &file->shape, file->values);
    written = written && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
    int error = errno;
    if (fclose(stream) != 0)
        return false;
    errno = error;
    return written;
}

/* Every file is complete, in a private folder, before the first gets its real name. */
static bool write_then_move(cbr_arena *arena, const char *staging, const char *folder,
                            const output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = cbr_path(arena, folder, outputs[i].name);
        if (!write_file(cbr_path(arena, staging, outputs[i].name), &outputs[i]))
            return cli_fail("cannot write %s: %s", path, strerror(errno));
    }
    for (size_t i = 0; i < count; i++) {
        const char *path = cbr_path(arena, folder, outputs[i].name);
        if (rename(cbr_path(arena, staging, outputs[i].name), path) != 0)
            return cli_fail("cannot replace %s: %s", path, strerror(errno));
    }
    return true;
}

bool outputs_write(cbr_arena *arena, const char *folder, const output *outputs, size_t count)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error, not a death */
    if (!outputs_make_folder(arena, folder))
        return false;
    char *staging = strdup(cbr_path(arena, folder, ".cumd-XXXXXX"));
    if (!staging || !mkdtemp(staging)) {
        cli_error("cannot write in %s: %s", folder, strerror(errno));
        free(staging);
        return false;
    }
    bool written = write_then_move(arena, staging, folder, outputs, count);
    for (size_t i = 0; i < count && !written; i++)
        unlink(cbr_path(arena, staging, outputs[i].name));
    rmdir(staging);
    free(staging);
    return written;
}

void outputs_list_arrays(cbr_arena *arena, const char *folder, const output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("wrote %s %s\n",
               cbr_printable(arena, cbr_path(arena, folder, outputs[i].name), false),
               npy_shape_text(arena, &outputs[i].shape));
}
