/* A package that puts sonames together at run time still shows which libraries it wants: its
 * metadata requires their wheels, often in an extra. It reaches them by a run path that names the
 * wheels' folders, as TensorFlow does, or by a search in Python, as CuPy does. */
#include "probes/check/trial/trial.h"

#include <string.h>

/* The folders below site-packages that an object's run path leads to, such as "/nvidia/cublas/lib".
 * Bazel gives each file every other file's entries too, which from its own depth lead nowhere. */
static const cbr_list *wheel_paths_of(const subject *item, const trial *tried, const loaded *object)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list *paths = map_get(&item->exam->wheel_paths, object->file->real_path);
    if (paths)
        return paths;
    map_put(arena, &item->exam->wheel_paths, object->file->real_path, paths = NEW(arena, cbr_list));
    cbr_list folders = ldso_run_path(&tried->process, object);
    CBR_FOR_EACH (const char, folder, folders) {
        const char *below = NULL;
        for (const char *at = folder; (at = strstr(at, "/nvidia/")); at++)
            below = at;
        if (below && !cbr_list_has(paths, below) &&
            cbr_list_has(
                sites_around(item->exam, item->site),
                cbr_real_path(arena, cbr_copy_part(arena, folder, (size_t)(below - folder)))))
            cbr_list_add(arena, paths, below);
    }
    return paths;
}

static bool run_path_names(const subject *item, const trial *tried, const loaded *user,
                           const cbr_edition *edition)
{
    const char *own =
        cbr_format(item->exam->arena, "/nvidia/%s/", cbr_libraries[edition->library].wheel);
    const cbr_list *paths = wheel_paths_of(item, tried, user);
    CBR_FOR_EACH (const char, path, *paths)
        if (cbr_starts_with(path, own) || cbr_major_of_wheel_folder(path) == edition->cuda_major)
            return true;
    return false;
}

/* Returns the object that would open a library, or NULL. */
static loaded *opener_of(const subject *item, const trial *tried, const cbr_edition *edition)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects)
        if (cbr_path_within(object->path, item->site) && !is_nvidia_object(object) &&
            run_path_names(item, tried, object, edition) && binary_names(object->file)->has_pattern)
            return object;
    return package_searches(item) ? tried->root : NULL;
}

static size_t count_within_reach(subject *item, trial *tried, const cbr_list *editions)
{
    size_t count = 0;
    CBR_FOR_EACH (const cbr_edition, edition, *editions) {
        loaded *user = opener_of(item, tried, edition);
        const char *name = cbr_edition_soname(item->exam->arena, edition);
        ldso_fault fault;
        /* A soname that several majors share is no sign of this one. */
        count += user && cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(name))) &&
                 (ldso_search(&tried->process, user, name, &fault) ||
                  package_supplies(item, user, name));
    }
    return count;
}

/* A search in Python shows less than a run path does, and a few libraries serve only some jobs. */
static cubridge_severity weight_of(const subject *item, cbr_library_id library, size_t within_reach)
{
    cbr_set core =
        CBR_BIT(CBR_CUDART) | CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_CUBLASLT) | CBR_BIT(CBR_CUDNN);
    if (library == CBR_NCCL)
        return CUBRIDGE_NOTE;
    if (package_searches(item))
        return within_reach && !is_named_package(item) ? CUBRIDGE_NOTE : CUBRIDGE_WARNING;
    return within_reach == 0 || core & CBR_BIT(library) ? CUBRIDGE_ERROR : CUBRIDGE_WARNING;
}

static int newest_major_that_runs(exam *state)
{
    const cbr_candidate *driver = choose_spare_driver(state);
    cbr_version module = state->survey.machine->kernel_module;
    if (driver && driver->version.count)
        return driver->version.part[0];
    return module.count ? cbr_cuda_of_driver_branch(module.part[0]) / 1000 : INT32_MAX;
}

/* Where extras offer several majors, the one of which most is there is meant. Failing that, it is
 * the newest that the driver runs. */
static cbr_list choose_major(subject *item, trial *tried, size_t *within_reach)
{
    cbr_list best = {0};
    int best_major = 0;
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        cbr_list editions = declared_editions(item, major->number);
        size_t count = count_within_reach(item, tried, &editions);
        if (editions.count &&
            (best.count == 0 || count > *within_reach ||
             (count == *within_reach && best_major > newest_major_that_runs(item->exam)))) {
            best = editions;
            best_major = major->number;
            *within_reach = count;
        }
    }
    return best;
}

void open_declared_libraries(subject *item, trial *tried)
{
    size_t within_reach = 0;
    cbr_list editions = choose_major(item, tried, &within_reach);
    CBR_FOR_EACH (const cbr_edition, edition, editions) {
        loaded *user = opener_of(item, tried, edition);
        if (user && !is_in_use(tried, CBR_BIT(edition->library)))
            open_by_name(item, tried, user, cbr_edition_soname(item->exam->arena, edition),
                         weight_of(item, edition->library, within_reach));
    }
}
