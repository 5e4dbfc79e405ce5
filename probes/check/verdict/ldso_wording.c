/* The usual advice assumes the system's ld.so, and a program that heeds the library path. */
#include "probes/check/verdict/cause.h"

#include <string.h>

static const ldso_rules *rules_of(const cause *shared)
{
    return ldso_rules_of(&shared->first->now.process);
}

static bool has_own_cache(const cause *shared)
{
    const exam *state = shared->first->exam;
    return !cbr_equal(rules_of(shared)->cache_path,
                      cbr_system_path(state->arena, state->survey.machine, "/etc/ld.so.cache"));
}

static bool is_about_search(const cause *shared)
{
    return shared->is.severity == CUBRIDGE_ERROR &&
           (shared->is.absent || shared->is.code == CUBRIDGE_DRIVER_MISSING);
}

const char *remark_on_ldso(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const ldso_process *process = &shared->first->now.process;
    if (!is_about_search(shared))
        return "";
    if (process->privileges)
        return cbr_format(
            arena, "\nnote   %s %s, so ld.so ignores LD_LIBRARY_PATH, LD_PRELOAD and its $ORIGIN",
            process->program->path, process->privileges);
    return has_own_cache(shared)
               ? cbr_format(arena,
                            "\nnote   it has its own ld.so, which does not read the system's "
                            "cache: %s",
                            rules_of(shared)->ldso->path)
               : "";
}

/* The lines of a fix before the first that has these words, less the one that leads up to it. */
static const char *lines_before(cbr_arena *arena, const char *fix, const char *words)
{
    cbr_list lines = cbr_split(arena, fix, "\n");
    size_t kept = 0;
    while (kept < lines.count && !strstr(lines.items[kept], words))
        kept++;
    if (kept && kept < lines.count && cbr_ends_with(lines.items[kept - 1], ":"))
        kept--;
    lines.count = kept;
    return cbr_join(arena, &lines, "\n");
}

/* These are the folders of good copies, and those that the ignored paths would have led to. */
static cbr_list folders_out_of_reach(const cause *shared)
{
    cbr_arena *arena = shared->first->exam->arena;
    const ldso_process *process = &shared->first->now.process;
    ldso_process trusting = {.machine = process->machine,
                             .environment = process->environment,
                             .program = process->program};
    cbr_list folders = {0};
    CBR_FOR_EACH (const ldso_fault, fault, process->faults) {
        loaded user = {.file = fault->user->file, .path = fault->user->file->real_path};
        ldso_fault where;
        if (map_get(&shared->names.index, fault->name) &&
            ldso_search(&trusting, &user, fault->name, &where))
            cbr_list_add_once(arena, &folders,
                              cbr_real_path(arena, cbr_folder_of(arena, where.path)));
    }
    CBR_FOR_EACH (const char, folder, shared->folders.list)
        cbr_list_add_once(arena, &folders, folder);
    return folders;
}

static const char *listing_commands(cbr_arena *arena, const char *folder)
{
    const char *link = "";
    if (!suits_ld_so_conf(folder)) {
        const char *plain =
            cbr_format(arena, "/usr/local/lib/cuda-%s", cbr_plain_name_for(arena, folder));
        link = cbr_format(arena, "sudo ln -sfn %s %s\n", cbr_shell_word(arena, folder), plain);
        folder = plain;
    }
    return cbr_format(arena, "%sprintf '%%s\\n' %s | sudo tee -a /etc/ld.so.conf.d/cuda.conf", link,
                      cbr_shell_word(arena, folder));
}

/* Of the usual installers, only the system's put libraries where such a program looks. */
static const char *fix_for_privileged(const cause *shared, const char *usual)
{
    cbr_arena *arena = shared->first->exam->arena;
    cbr_list folders = folders_out_of_reach(shared);
    const char *fix = "if only root can write there, make the folder known to ld.so:";
    if (folders.count == 0)
        fix = cbr_starts_with(usual, "sudo ")
                  ? lines_before(arena, usual, "cuprobe run")
                  : "install the libraries in a folder that /etc/ld.so.conf lists, then:";
    CBR_FOR_EACH (const char, folder, folders)
        fix = cbr_format(arena, "%s\n%s", fix, listing_commands(arena, folder));
    return cbr_format(arena, "%s\nsudo ldconfig", fix);
}

const char *fit_fix_to_ldso(const cause *shared, const char *fix)
{
    cbr_arena *arena = shared->first->exam->arena;
    if (shared->is.severity != CUBRIDGE_ERROR)
        return fix;
    if (shared->first->now.process.privileges &&
        (strstr(fix, "cuprobe run") || strstr(fix, "LD_LIBRARY_PATH") ||
         strstr(fix, "module load")))
        return fix_for_privileged(shared, fix);
    /* The system's folder would bring the system's C library along, which that ld.so cannot use. */
    if (shared->is.code == CUBRIDGE_NOT_ON_PATH && has_own_cache(shared) &&
        cbr_starts_with(fix, "cuprobe run"))
        return lines_before(arena, lines_before(arena, fix, "on the library path, before"),
                            "ld.so.conf");
    if (shared->is.code == CUBRIDGE_DAMAGED_FILE && shared->folders.list.count == 0 &&
        !shared->repairable && cbr_fix_place(arena, shared->is.code, shared->is.path))
        return cbr_format(arena, "install %s again, since no copy is left\n%s",
                          name_of(&shared->is), fix);
    return fix;
}
