#include "probes/check/trial/trial.h"

static void note_linked_uses(const subject *item, trial *tried)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        if (is_nvidia_object(object) && object != tried->root)
            continue;
        CBR_FOR_EACH (const char, name, object->file->elf.needed) {
            cbr_library_id library = cbr_parse_library_name(name).library;
            tried->uses_cuda |= is_nvidia_library(name);
            if (library != CBR_NO_LIBRARY)
                add_use(item, tried,
                        (use){.library = library,
                              .name = name,
                              .user = object,
                              .object = map_get(&tried->process.by_name, name)});
        }
        tried->uses_cuda |= binary_gpu_code(object->file)->count > 0 || static_runtime_of(object);
    }
}

static const char *planned_preloads(cbr_arena *arena, const repair *plan)
{
    const char *list = cbr_getenv("LD_PRELOAD") ? cbr_getenv("LD_PRELOAD") : "";
    for (size_t i = plan ? plan->preloads.count : 0; i-- > 0;)
        list = cbr_format(arena, LDSO_PLANNED_FOLDER "/%s:%s",
                          (const char *)plan->preloads.items[i], list);
    return list;
}

void trial_link(subject *item, const repair *plan, trial *out)
{
    exam *state = item->exam;
    *out = (trial){.process = {&state->ldso,
                               {cbr_getenv("LD_LIBRARY_PATH"), planned_preloads(state->arena, plan),
                                plan ? &plan->links : NULL},
                               .host_preloads = package_preloads,
                               .host_supplies = package_supplies,
                               .host = item}};
    if (item->file->status != CUBRIDGE_OK)
        return;
    if (!item->witness) {
        earlier_imports *earlier = NEW(state->arena, earlier_imports);
        earlier->item = item;
        out->process.has_loaded = loaded_by_earlier_import;
        out->process.history = earlier;
    }
    out->root = item->witness ? item->witness->link(item, plan, out)
                              : ldso_start(&out->process, item->file, item->path, python_of(item));
    note_linked_uses(item, out);
    if (!item->witness) {
        note_link_libraries(item, out);
        open_given_names(item, out);
        open_named_libraries(item, out);
        note_linked_uses(item, out);
        note_link_libraries(item, out);
        open_parts(item, out);
    }
    out->cuda_major = major_of_uses(out);
    if (!item->witness)
        open_link_libraries(item, out);
}

/* Only the place of its copy shows that a name is NVIDIA's. Whether it needs a driver is seen once
 * that copy is linked. */
static bool lacks_nvidia_file(const subject *item, const trial *tried)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (found->absent && found->severity == CUBRIDGE_ERROR &&
            find_spare_file(item, name_of(found)))
            return true;
    return false;
}

void trial_judge(subject *item, trial *tried)
{
    if (!tried->root) {
        judge_not_elf(item, tried);
        return;
    }
    if (item->witness) {
        item->witness->judge(item, tried);
        return;
    }
    if (!judge_exec(item, tried))
        return;
    ldso_bind(&tried->process, tried->process.program == tried->root);
    judge_mapping(item, tried);
    judge_stubs(item, tried);
    judge_intruders(item, tried);
    judge_libraries(item, tried);
    if (tried->process.program != tried->root)
        judge_undefined(item, tried);
    judge_stack(item, tried);
    judge_tls(item, tried);
    judge_absent_packages(item, tried);
    if (item->site)
        judge_module(item, tried);
    if (item->site && judge_framework(item, tried))
        return;
    size_t before = tried->problems.count;
    if ((tried->uses_cuda || tried->names_driver) && item->exam->inquiry != ASK_NO_DRIVER)
        judge_driver(item, tried);
    if (!tried->uses_cuda)
        doubt_errors(tried, before);
    if (item->exam->ldso.there)
        judge_elsewhere(item, tried);
    tried->uses_cuda = tried->uses_cuda || lacks_nvidia_file(item, tried);
    if (item->site)
        judge_requirements(item, tried);
}
