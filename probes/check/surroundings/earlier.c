/* The first library that is loaded under a soname serves the whole process. So an extension that
 * imports PyTorch first gets PyTorch's NCCL, whatever its own run path says. */
#include "probes/check/surroundings/surroundings.h"

static const loaded *loaded_so_far(void *the_map, const ldso_process *process, const char *name)
{
    (void)process;
    return map_get(the_map, name);
}

static void load(exam *state, ldso_environment environment, const char *path, string_map *libraries)
{
    subject *module = lone_subject(state, path);
    ldso_process process = {.machine = &state->ldso,
                            .environment = environment,
                            .host_preloads = package_preloads,
                            .host_supplies = package_supplies,
                            .host = module,
                            .has_loaded = loaded_so_far,
                            .history = libraries};
    if (module->file->status != CUBRIDGE_OK)
        return;
    ldso_start(&process, module->file, path, python_of(module));
    CBR_FOR_EACH (const loaded, object, process.objects)
        if (is_nvidia_object(object) && !map_get(libraries, object->name))
            map_put(state->arena, libraries, object->name, object);
}

static string_map *load_earlier_packages(const subject *item, const imports *reached,
                                         ldso_environment environment)
{
    exam *state = item->exam;
    string_map *libraries = NEW(state->arena, string_map);
    CBR_FOR_EACH (const char, path, reached->order) {
        cbr_list files = global_deps_in(state->arena, path);
        if (looks_like_library(cbr_base_name(path)))
            cbr_list_add(state->arena, &files, path);
        if (files.count && cbr_path_within(path, item->group))
            break;
        CBR_FOR_EACH (const char, file, files)
            load(state, environment, file, libraries);
    }
    return libraries;
}

/* What a planned repair changes is not kept, since each round has other links. */
const loaded *loaded_by_earlier_import(void *the_history, const ldso_process *process,
                                       const char *name)
{
    earlier_imports *earlier = the_history;
    const subject *item = earlier->item;
    exam *state = item->exam;
    if (!item->site || !is_nvidia_library(name) || owner_of(name) == CBR_DRIVER)
        return NULL;
    if (!earlier->libraries) {
        const char *root = is_in_named_environment(item) || cbr_equal(item->path, item->operand)
                               ? item->group
                               : item->operand;
        const char *key = cbr_format(state->arena, "%s\n%s", root, item->group);
        const imports *reached = imports_of(state, root);
        bool lasts = !process->environment.planned_links;
        earlier->libraries = lasts ? map_get(&state->earlier, key) : NULL;
        if (!earlier->libraries)
            earlier->libraries = load_earlier_packages(item, reached ? reached : &(imports){0},
                                                       process->environment);
        if (lasts)
            map_put(state->arena, &state->earlier, key, earlier->libraries);
    }
    return map_get(earlier->libraries, name);
}
