#include "tools/cumd/common/outputs.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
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

bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool names_open_file(const char *path, int descriptor)
{
    struct stat named, held;
    return stat(path, &named) == 0 && fstat(descriptor, &held) == 0 && same_file(&named, &held);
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

static bool write_content(FILE *stream, const output *file)
{
    return file->write ? file->write(stream, file->values)
                       : npy_write(stream, file->type, &file->shape, file->values);
}

bool output_is_written(const char *folder, const output *file)
{
    cbr_arena arena = {0};
    size_t found_size = 0, size = 0;
    const char *found =
        cbr_read_file(&arena, cbr_path(&arena, folder, file->name), SIZE_MAX, &found_size);
    char *bytes = NULL;
    FILE *stream = found ? open_memstream(&bytes, &size) : NULL;
    bool same = stream && write_content(stream, file);
    same = stream && fclose(stream) == 0 && same && size == found_size &&
           memcmp(bytes, found, size) == 0;
    free(bytes);
    cbr_arena_free(&arena);
    return same;
}

static bool write_file(const char *path, const output *file)
{
    FILE *stream = fopen(path, "wbxe");
    if (!stream)
        return false;
    bool written = write_content(stream, file) && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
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

bool outputs_write_quietly(cbr_arena *arena, const char *folder, const output *outputs,
                           size_t count)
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

void outputs_announce_replacing(cbr_arena *arena, const char *folder, const output *outputs,
                                size_t count)
{
    cbr_list names = {0};
    for (size_t i = 0; i < count; i++)
        if (cbr_exists(cbr_path(arena, folder, outputs[i].name)))
            cbr_list_add(arena, &names, outputs[i].name);
    if (names.count)
        cli_say("note: replacing earlier results in %s: %s", folder, cbr_join(arena, &names, ", "));
}

bool outputs_write(cbr_arena *arena, const char *folder, const output *outputs, size_t count)
{
    outputs_announce_replacing(arena, folder, outputs, count);
    return outputs_write_quietly(arena, folder, outputs, count);
}

void outputs_list(cbr_arena *arena, const char *folder, const output *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf("wrote %s", cbr_printable(arena, cbr_path(arena, folder, outputs[i].name), false));
        if (!outputs[i].write)
            printf(" %s", npy_shape_text(arena, &outputs[i].shape));
        putchar('\n');
    }
}
