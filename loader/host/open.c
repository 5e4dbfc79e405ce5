/* Choosing a provider: the best CUDA major that has one and works, and failing that the CPU. */
#include "loader/host/context.h"

#include "loader/base/files.h"
#include "loader/base/sized.h"
#include "loader/base/text.h"
#include "loader/explain/fixes.h"
#include "loader/host/own_modules.h"
#include "loader/load/load.h"
#include "loader/report/log.h"
#include "loader/report/report.h"

#include <stdlib.h>

typedef struct opening {
    cubridge_context *context;
    cbr_lookup lookup;
    cubridge_needs needs;
    const char *own_folder; /* these two are for an application's own modules */
    const void *landmark;
    cbr_modules modules;
    const cbr_device *device;
    bool knows_libraries; /* those that the capability names have joined the wants */
} opening;

static cubridge_status provider_missing(opening *state, const char *name)
{
    cbr_arena *arena = &state->lookup.arena;
    cbr_list names = {0};
    CBR_FOR_EACH (const cbr_module, module, state->modules.all)
        cbr_list_add(arena, &names, module->name);
    return cbr_fail(state->lookup.report, CUBRIDGE_PROVIDER_MISSING,
                    cbr_starts_with(name, "cuda")
                        ? "build with that CUDA toolkit installed, or set CUBRIDGE_PROVIDER_PATH "
                          "to the modules' folder"
                        : "check the name, or set CUBRIDGE_PROVIDER_PATH to the modules' folder",
                    "there is no provider \"%s\"\nfound  %s, in %s", name,
                    names.count ? cbr_join(arena, &names, ", ") : "none",
                    cbr_join(arena, &state->modules.folders, ", "));
}

static cubridge_status load_module(opening *state, const cbr_module *module,
                                   const cubridge_provider **provider,
                                   const cubridge_capability **capability)
{
    cbr_lookup *lookup = &state->lookup;
    cbr_log(lookup->settings.log, "provider %s", module->path);
    cubridge_status status =
        cbr_module_load(&lookup->arena, &state->context->arena, module, provider, lookup->report);
    if (status != CUBRIDGE_OK || !state->needs.capability)
        return status;
    return cbr_capability_find(*provider, state->needs.capability, state->needs.capability_version,
                               capability, lookup->report);
}

static cubridge_status open_plain(opening *state, const char *name)
{
    const cbr_module *module = cbr_module_named(&state->modules, name);
    const cubridge_provider *provider = NULL;
    const cubridge_capability *capability = NULL;
    if (!module)
        return provider_missing(state, name);
    cubridge_status status = load_module(state, module, &provider, &capability);
    return status == CUBRIDGE_OK
               ? cbr_context_start(state->context, &state->lookup, module, provider, NULL)
               : status;
}

/* Only a module can say which libraries its capability needs. Those may then favour another major,
 * in which case this returns success with nothing opened, and the choice is made again. */
static cubridge_status try_chosen_major(opening *state)
{
    cbr_lookup *lookup = &state->lookup;
    cbr_arena *arena = &lookup->arena;
    const cbr_module *module =
        cbr_module_named(&state->modules, cbr_format(arena, "cuda%d", lookup->choice.cuda_major));
    const cubridge_provider *provider = NULL;
    const cubridge_capability *capability = NULL;
    cubridge_status status = module ? load_module(state, module, &provider, &capability)
                                    : cbr_fail_memory(lookup->report);
    if (status != CUBRIDGE_OK || !provider)
        return status;
    if (lookup->question.driver_version &&
        provider->min_driver_version > lookup->question.driver_version)
        return cbr_fail(lookup->report, CUBRIDGE_DRIVER_TOO_OLD,
                        CBR_FIX_OLD_DRIVER ", or install the provider of an older major",
                        "provider %s needs a driver for CUDA %s; this one supports CUDA %s",
                        module->name, cbr_cuda_text(arena, provider->min_driver_version),
                        cbr_cuda_text(arena, lookup->question.driver_version));
    if (capability && capability->library_count && !state->knows_libraries) {
        state->knows_libraries = true;
        return cbr_wants_add(arena, &lookup->wants, capability->libraries,
                             capability->library_count, lookup->report);
    }
    status = cbr_load_choice(lookup);
    return status == CUBRIDGE_OK
               ? cbr_context_start(state->context, lookup, module, provider, state->device)
               : status;
}

/* The first failure is the one reported: it concerns the major that would have been best. */
static cubridge_status try_majors(opening *state)
{
    cbr_lookup *lookup = &state->lookup;
    size_t start = cbr_report_mark(lookup->report);
    cubridge_status first_failure = CUBRIDGE_OK;
    while (lookup->question.majors && !state->context->provider) {
        size_t mark = cbr_report_mark(lookup->report);
        cubridge_status status = cbr_lookup_select(lookup);
        cbr_set tried =
            status == CUBRIDGE_OK ? CBR_BIT(lookup->choice.cuda_major) : cbr_all_majors();
        if (status == CUBRIDGE_OK)
            status = try_chosen_major(state);
        if (status == CUBRIDGE_OK)
            continue;
        lookup->question.majors &= ~tried;
        if (first_failure == CUBRIDGE_OK)
            first_failure = status;
        else
            cbr_report_demote(lookup->report, mark, CUBRIDGE_NOTE, NULL);
    }
    if (!state->context->provider)
        return first_failure;
    cbr_report_demote(lookup->report, start, CUBRIDGE_WARNING,
                      cbr_format(&lookup->arena, "note   using provider %s instead",
                                 state->context->info.provider));
    return CUBRIDGE_OK;
}

static cubridge_status limit_to_modules(opening *state, int named_major)
{
    cbr_lookup *lookup = &state->lookup;
    int pinned = lookup->settings.cuda_major;
    if (named_major && pinned && named_major != pinned)
        return cbr_fail(lookup->report, CUBRIDGE_INVALID_SETTING, "remove one of the two",
                        "%s asks for cuda%d, but %s pins CUDA %d", lookup->settings.provider.origin,
                        named_major, lookup->settings.cuda_major_origin, pinned);
    int major = named_major ? named_major : pinned;
    lookup->question.majors = 0;
    CBR_FOR_EACH (const cbr_module, module, state->modules.all)
        if (module->cuda_major && (!major || module->cuda_major == major))
            lookup->question.majors |= CBR_BIT(module->cuda_major);
    if (lookup->question.majors)
        return CUBRIDGE_OK;
    return provider_missing(state, major ? cbr_format(&lookup->arena, "cuda%d", major) : "cuda");
}

static cubridge_status open_cuda(opening *state, int named_major)
{
    cbr_lookup *lookup = &state->lookup;
    cbr_list devices = {0};
    lookup->wants.libraries |= CBR_BIT(CBR_DRIVER);
    cubridge_status status = cbr_lookup_driver(lookup, true);
    if (status == CUBRIDGE_OK)
        status = limit_to_modules(state, named_major);
    if (status == CUBRIDGE_OK && lookup->driver->failure.code)
        status = cbr_report_add(lookup->report, lookup->driver->failure);
    if (status == CUBRIDGE_OK)
        status = cbr_start_driver(&lookup->arena, &lookup->machine, lookup->handles[CBR_DRIVER],
                                  &devices, lookup->report);
    if (status == CUBRIDGE_OK)
        status = cbr_choose_device(&lookup->arena, &devices, lookup->settings.device,
                                   &state->device, lookup->report);
    if (status != CUBRIDGE_OK)
        return status;
    lookup->question.gpus = lookup->settings.gpus;
    cbr_gpu_range_add(&lookup->question.gpus, state->device->sm);
    return try_majors(state);
}

/* Naming a device or a major is asking for CUDA. A site's pins are only defaults. */
static bool may_fall_back(const cbr_settings *settings)
{
    return !settings->device.value && !settings->major_is_users;
}

static bool has_cuda_module(const opening *state)
{
    CBR_FOR_EACH (const cbr_module, module, state->modules.all)
        if (module->cuda_major)
            return true;
    return false;
}

/* The error is CUDA's, unless there was no module for that. */
static cubridge_status open_cuda_or_cpu(opening *state)
{
    static const char falling_back[] = "note   falling back to the CPU provider";
    cbr_lookup *lookup = &state->lookup;
    /* An application's provider may lack either kind of module. No driver would make up for it. */
    bool is_for_cpu_alone = state->own_folder && !has_cuda_module(state);
    bool is_for_cuda_alone = state->own_folder && !cbr_module_named(&state->modules, "cpu");
    size_t start = cbr_report_mark(lookup->report);
    cubridge_status status = is_for_cpu_alone ? limit_to_modules(state, 0) : open_cuda(state, 0);
    if (status == CUBRIDGE_OK || lookup->arena.failed || is_for_cuda_alone ||
        !may_fall_back(&lookup->settings))
        return status;
    lookup->choice = (cbr_choice){0};
    if (is_for_cpu_alone) {
        cbr_report_demote(lookup->report, start, CUBRIDGE_WARNING, falling_back);
        return open_plain(state, "cpu");
    }
    size_t mark = cbr_report_mark(lookup->report);
    if (open_plain(state, "cpu") != CUBRIDGE_OK) {
        cbr_report_demote(lookup->report, mark, CUBRIDGE_WARNING, NULL);
        return status;
    }
    cbr_report_demote(lookup->report, start, CUBRIDGE_WARNING, falling_back);
    return CUBRIDGE_OK;
}

static cubridge_status open_best(opening *state)
{
    cbr_lookup *lookup = &state->lookup;
    const char *name = lookup->settings.provider.value ? lookup->settings.provider.value : "auto";
    int named_major = cbr_major_of_provider(name);
    if (state->own_folder && state->modules.all.count == 0)
        return cbr_fail(lookup->report, CUBRIDGE_PROVIDER_MISSING,
                        "install the application's modules with it, or set CUBRIDGE_PROVIDER_PATH "
                        "to their folder",
                        "the modules of %s were not found\nfound  none, in %s",
                        cbr_base_name(state->own_folder),
                        cbr_join(&lookup->arena, &state->modules.folders, ", "));
    if (named_major || cbr_equal(name, "cuda"))
        return open_cuda(state, named_major);
    return cbr_equal(name, "auto") ? open_cuda_or_cpu(state) : open_plain(state, name);
}

static cbr_modules find_modules(opening *state)
{
    cbr_lookup *lookup = &state->lookup;
    cbr_pin path = lookup->settings.provider_path;
    bool is_applications = path.value && cbr_starts_with(path.origin, "options.");
    return state->own_folder && !is_applications
               ? cbr_own_modules_find(&lookup->arena, state->own_folder, state->landmark, path,
                                      lookup->report)
               : cbr_modules_find(&lookup->arena, path, lookup->report);
}

static cubridge_status open_with_settings(opening *state, cubridge_report *report)
{
    cbr_lookup *lookup = &state->lookup;
    cubridge_status status =
        cbr_lookup_begin_with(lookup, &state->context->machine, &state->context->settings, report);
    if (status == CUBRIDGE_OK)
        status = cbr_wants_add(&lookup->arena, &lookup->wants, state->needs.libraries,
                               state->needs.library_count, report);
    if (status == CUBRIDGE_OK) {
        state->modules = find_modules(state);
        status = lookup->arena.failed ? cbr_fail_memory(report) : open_best(state);
    }
    return cbr_lookup_end(lookup, status);
}

static cubridge_status open_among(const char *own_folder, const void *landmark,
                                  const cubridge_options *options, const cubridge_needs *needs,
                                  cubridge_context **context, cubridge_report *report)
{
    opening state = {.own_folder = own_folder, .landmark = landmark};
    if (!context)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "pass a place for the context",
                        "cubridge_open was given NULL for the context");
    *context = NULL;
    if (needs && !CBR_READ_ALL_SIZED(&state.needs, needs))
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                        "set needs.size = sizeof needs, and use a libcubridge that is as new as "
                        "its headers",
                        "needs.size is %zu, which this release cannot read", needs->size);
    cubridge_context *opened = state.context = calloc(1, sizeof *opened);
    if (!opened)
        return cbr_fail_memory(report);

    size_t mark = cbr_report_mark(report);
    opened->machine = cbr_machine_read(&opened->arena);
    cubridge_status status =
        cbr_settings_read(&opened->arena, &opened->machine, options, &opened->settings, report);
    if (opened->arena.failed)
        status = cbr_report_blame_memory(report, mark);
    if (status == CUBRIDGE_OK)
        status = open_with_settings(&state, report);
    if (status == CUBRIDGE_OK)
        *context = opened;
    else
        cubridge_close(opened);
    return status;
}

cubridge_status cubridge_open(const cubridge_options *options, const cubridge_needs *needs,
                              cubridge_context **context, cubridge_report *report)
{
    return open_among(NULL, NULL, options, needs, context, report);
}

cubridge_status cubridge_open_own(const char *folder, const void *landmark,
                                  const cubridge_options *options, const cubridge_needs *needs,
                                  cubridge_context **context, cubridge_report *report)
{
    if (folder && *cbr_base_name(folder))
        return open_among(folder, landmark, options, needs, context, report);
    if (context)
        *context = NULL;
    return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                    "use CUBRIDGE_OPEN, or pass a path that ends in the folder's name",
                    "cubridge_open_own was given no folder");
}
