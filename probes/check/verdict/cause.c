/* What the fixes of a cause share. */
#include "probes/check/verdict/cause.h"

#include "probes/check/scratch.h"

#include <string.h>

const char *run_line(const cause *shared, const char *options)
{
    const subject *item = shared->first;
    cbr_arena *arena = item->exam->arena;
    if (item->exam->run_arguments)
        return cbr_format(arena, "cuprobe run%s%s", options, item->exam->run_arguments);
    if (binary_is_program(item->file))
        return cbr_format(arena, "cuprobe run%s -- %s", options, cbr_shell_word(arena, item->path));
    const char *target = item->site ? item->group : item->operand;
    /* Where a wheel will be installed is not known, so its package goes by its name. */
    if (item->site && is_in_scratch(item->exam, target))
        target = cbr_copy_part(arena, cbr_base_name(target), strcspn(cbr_base_name(target), "."));
    return cbr_format(arena, "cuprobe run%s --for %s -- %s ...", options,
                      cbr_shell_word(arena, target), item->site ? "python" : "PROGRAM");
}

const char *then_run(const cause *shared, const char *fix)
{
    return cbr_format(shared->first->exam->arena, "%s\nthen start your program with:\n%s", fix,
                      run_line(shared, ""));
}

/* ldconfig takes a # for a comment and an = for a type of library, and drops blanks at the end. */
bool suits_ld_so_conf(const char *folder)
{
    return !strpbrk(folder, "#=\n") && !cbr_ends_with(folder, " ");
}

cbr_list run_paths_of(const subject *item)
{
    cbr_list folders = {0};
    CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
        cbr_list own =
            is_nvidia_object(object) ? (cbr_list){0} : ldso_run_path(&item->now.process, object);
        CBR_FOR_EACH (const char, folder, own)
            cbr_list_add(item->exam->arena, &folders, folder);
    }
    return folders;
}

cbr_verdict obstacle_to(const cause *shared)
{
    const subject *item = shared->first;
    const cbr_edition *wanted = shared->editions.count ? shared->editions.items[0] : NULL;
    cbr_question question = machine_of(item, &item->now);
    return wanted && shared->is.absent && !shared->repairable
               ? cbr_judge_major(&question, wanted->cuda_major)
               : (cbr_verdict){CUBRIDGE_OK};
}

/* The run path's folder does not exist yet, so only what leads up to it can be resolved. */
bool run_path_reaches(const subject *item, const char *folder)
{
    cbr_arena *arena = item->exam->arena;
    if (!item->site)
        return false;
    const char *site = cbr_real_path(arena, item->site);
    const char *end = cbr_format(arena, "/%s", folder);
    cbr_list run_paths = run_paths_of(item);
    CBR_FOR_EACH (const char, path, run_paths) {
        const char *at = strstr(path, end);
        if (at &&
            cbr_equal(cbr_real_path(arena, cbr_copy_part(arena, path, (size_t)(at - path))), site))
            return true;
    }
    return false;
}

bool reaches_wheel(const subject *item, const char *soname, const char *folder)
{
    return run_path_reaches(item, folder) ||
           ((own_requirement_for(item, soname) || package_searches(item)) &&
            !preloading_is_opt_in(item));
}

bool find_own_python(const subject *item, const char **environment)
{
    cbr_arena *arena = item->exam->arena;
    *environment = environment_around(arena, item->path);
    if (*environment || !item->site || !cbr_ends_with(item->site, "-packages"))
        return *environment != NULL;
    /* A Python that was built for its own prefix, as pyenv's are, serves as an environment. */
    const char *prefix =
        cbr_folder_of(arena, cbr_folder_of(arena, cbr_folder_of(arena, item->site)));
    if (!cbr_ends_with(prefix, "/usr") && cbr_exists(cbr_path(arena, prefix, "bin/python")))
        *environment = prefix;
    return *environment || !cbr_active_environment();
}
