/* A package that puts sonames together at run time still shows which libraries it wants: its
 * metadata requires their wheels, often in an extra. It reaches them by a run path that names the
 * wheels' folders, as TensorFlow does, or by a search in Python, as CuPy does. */
#include "probes/check/trial/trial.h"

#include <string.h>

static bool run_path_names(cbr_arena *arena, const loaded *user, const cbr_edition *edition)
{
    const cbr_elf *elf = &user->file->elf;
    const char *run_path = elf->runpath ? elf->runpath : elf->rpath;
    return run_path && (strstr(run_path, cbr_format(arena, "nvidia/%s/",
                                                    cbr_libraries[edition->library].wheel)) ||
                        cbr_major_of_wheel_folder(run_path) == edition->cuda_major);
}

/* Returns the object that would open a library, or NULL. */
static loaded *opener_of(const subject *item, const trial *tried, const cbr_edition *edition)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects)
        if (cbr_path_within(object->path, item->site) && !is_nvidia_object(object) &&
            run_path_names(item->exam->arena, object, edition) &&
            binary_names(object->file)->has_pattern)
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

/* Where extras offer several majors, the one of which most is there is meant. Failing that, it is
 * the newest that the kernel module's driver runs. */
static cbr_list choose_major(subject *item, trial *tried, size_t *within_reach)
{
    cbr_version module = item->exam->survey.machine->kernel_module;
    int newest = module.count ? cbr_cuda_of_driver_branch(module.part[0]) / 1000 : INT32_MAX;
    cbr_list best = {0};
    bool best_runs = false;
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        cbr_list editions = declared_editions(item, major->number);
        size_t count = count_within_reach(item, tried, &editions);
        if (editions.count &&
            (best.count == 0 || count > *within_reach || (count == *within_reach && !best_runs))) {
            best = editions;
            best_runs = major->number <= newest;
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
