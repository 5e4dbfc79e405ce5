/* What a path is, going by its name and its first bytes. */
#include "probes/check/subjects/subjects.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool looks_like_library(const char *name)
{
    const char *suffix = strstr(name, ".so");
    while (suffix && suffix[3 + strspn(suffix + 3, ".0123456789")])
        suffix = strstr(suffix + 1, ".so");
    return suffix != NULL;
}

const char *find_command_path(cbr_arena *arena, const char *command)
{
    if (strchr(command, '/'))
        return cbr_exists(command) ? command : NULL;
    cbr_list folders =
        cbr_split(arena, cbr_getenv("PATH") ? cbr_getenv("PATH") : "/bin:/usr/bin", ":");
    CBR_FOR_EACH (const char, folder, folders) {
        const char *path = cbr_path(arena, folder, command);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

bool is_python(const char *path)
{
    const char *name = cbr_base_name(path);
    return cbr_starts_with(name, "python") &&
           !name[strlen("python") + strspn(name + strlen("python"), "0123456789.t")];
}

const char *start_of_file(cbr_arena *arena, const char *path)
{
    char start[32] = {0};
    cbr_elf file;
    cbr_elf_open(arena, path, &file);
    cbr_elf_read_at(&file, 0, start, file.size < sizeof start ? file.size : sizeof start - 1);
    cbr_elf_close(&file);
    return cbr_copy(arena, start);
}

bool is_script(cbr_arena *arena, const char *path)
{
    return cbr_starts_with(start_of_file(arena, path), "#!") || cbr_ends_with(path, ".sh");
}

const char *package_folder(cbr_arena *arena, const char *site, const char *path)
{
    if (!cbr_path_within(path, site) || cbr_equal(path, site))
        return path;
    const char *top = path + strlen(site) + 1;
    return cbr_copy_part(arena, path, (size_t)(top - path) + strcspn(top, "/"));
}

const char *in_real_folder(cbr_arena *arena, const char *path)
{
    return cbr_path(arena, cbr_real_path(arena, cbr_folder_of(arena, path)), cbr_base_name(path));
}
