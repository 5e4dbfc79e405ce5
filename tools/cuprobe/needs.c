/* cuprobe needs: what does this program, library or package require of a machine? */
#include "probes/profile/needs.h"

#include "probes/binary/gpu_code.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

static cbr_list majors_of(cbr_arena *arena, cbr_set set)
{
    cbr_list majors = {0};
    for (int major = 0; major <= PROFILE_LAST_MAJOR; major++)
        if (set & CBR_BIT(major))
            cbr_list_add(arena, &majors, cbr_format(arena, "%d", major));
    return majors;
}

static const char *driver_or_newer(cbr_arena *arena, int cuda)
{
    return cuda ? cbr_format(arena, "%s or newer", cbr_oldest_driver_for(arena, cuda))
                : "newer than any that cuprobe knows";
}

/* GPUs that ask the same of the driver share a row. */
static void print_gpus(cbr_arena *arena, const needs *found)
{
    const char *label = "GPUs";
    cbr_distinct conditions = {0};
    string_map rows = {0};
    CBR_FOR_EACH (const gpu_need, gpu, found->gpus) {
        bool is_its_own = gpu->driver == cbr_first_release_for(gpu->sm);
        const char *condition = gpu->compiles ? " through PTX" : "";
        if (gpu->driver != found->driver && !is_its_own)
            condition = cbr_format(arena, "%s with driver %s", condition,
                                   driver_or_newer(arena, gpu->driver));
        if (cbr_distinct_add(arena, &conditions, condition))
            map_put(arena, &rows, condition, NEW(arena, cbr_list));
        cbr_list_add(arena, map_get(&rows, condition), cbr_format(arena, "sm_%d", gpu->sm));
    }
    CBR_FOR_EACH (const char, condition, conditions.list) {
        const char *names = cbr_join(arena, map_get(&rows, condition), ", ");
        print_row(arena, label, cbr_format(arena, "%s%s", names, condition));
        label = "";
    }
    if (!found->gpus.count)
        print_row(arena, label, "none that cuprobe knows suits all of it");
}

static cbr_list link_libraries_of(cbr_arena *arena, const needs *found, bool by_title)
{
    cbr_list names = {0};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (found->linked & CBR_BIT(id))
            cbr_list_add(arena, &names,
                         by_title ? cbr_libraries[id].title : cbr_libraries[id].name);
    return names;
}

static void print_link_libraries(cbr_arena *arena, const needs *found)
{
    cbr_list titles = link_libraries_of(arena, found, true);
    cbr_list majors = majors_of(arena, found->linked_majors);
    const char *last = majors.items[--majors.count];
    const char *source = majors.count
                             ? cbr_format(arena, "any of CUDA %s and %s that the driver runs",
                                          cbr_join(arena, &majors, ", "), last)
                             : cbr_format(arena, "CUDA %s", last);
    print_row(arena, "takes",
              cbr_format(arena, "%s from %s", cbr_join(arena, &titles, ", "), source));
}

static void print_cuda(cbr_arena *arena, const needs *found)
{
    cbr_list majors = majors_of(arena, found->cuda_majors);
    print_row(arena, "CUDA", majors.count ? cbr_join(arena, &majors, " and ") : "of no one major");
    if (found->linked)
        print_link_libraries(arena, found);
    const char *driver = driver_or_newer(arena, found->driver);
    if (found->driver)
        driver = cbr_format(arena, "%s (CUDA %s)", driver, cbr_cuda_text(arena, found->driver));
    if (found->driver_function)
        driver = cbr_format(arena, "%s, for %s", driver, found->driver_function);
    print_row(arena, "driver", driver);
    print_gpus(arena, found);
    if (found->gpu_code.count)
        print_row(arena, "GPU code", gpu_code_text(arena, &found->gpu_code));
}

static const char *row_of(const library_need *library)
{
    if (library->brought)
        return "brings";
    if (!library->is_nvidias)
        return "system";
    return library->by_name ? "opens" : "links";
}

static void print_text(session *run, const needs *found)
{
    static const char *const rows[] = {"links", "opens", "brings", "system"};
    cbr_arena *arena = run->arena;
    if (print_diagnostics(arena, stdout, run->report, CUBRIDGE_NOTE) && found->libraries.count)
        putchar('\n');
    if (found->uses_cuda)
        print_cuda(arena, found);
    if (found->glibc.count)
        print_row(arena, "glibc",
                  cbr_format(arena, "%s or newer", cbr_version_text(arena, found->glibc)));
    if (found->libstdcxx.count)
        print_row(arena, "libstdc++",
                  cbr_format(arena, "with GLIBCXX_%s", cbr_version_text(arena, found->libstdcxx)));
    for (size_t i = 0; i < CBR_COUNT(rows); i++) {
        cbr_list sonames = {0};
        CBR_FOR_EACH (const library_need, library, found->libraries)
            if (cbr_equal(row_of(library), rows[i]))
                cbr_list_add(arena, &sonames, library->soname);
        print_items(arena, rows[i], &sonames);
    }
}

static const char *json_driver(cbr_arena *arena, int cuda)
{
    return json_or_null(arena, cuda ? cbr_oldest_driver_for(arena, cuda) : NULL);
}

static void add_member(cbr_arena *arena, cbr_list *members, const char *key, const char *json)
{
    cbr_list_add(arena, members, cbr_format(arena, "\"%s\": %s", key, json));
}

static void add_gpu_members(cbr_arena *arena, cbr_list *members, const needs *found)
{
    cbr_list architectures = {0};
    cbr_list gpus = {0};
    cbr_distinct images = {0};
    CBR_FOR_EACH (const gpu_need, gpu, found->gpus) {
        cbr_list_add(arena, &architectures, cbr_format(arena, "%d", gpu->sm));
        cbr_list_add(arena, &gpus,
                     cbr_format(arena, "{\"sm\": %d, \"driver\": %s, \"compiles_ptx\": %s}",
                                gpu->sm, json_driver(arena, gpu->driver),
                                gpu->compiles ? "true" : "false"));
    }
    CBR_FOR_EACH (const gpu_module, module, found->gpu_code)
        CBR_FOR_EACH (const gpu_image, image, module->images)
            cbr_distinct_add(arena, &images, gpu_image_word(arena, image));
    add_member(arena, members, "architectures",
               cbr_format(arena, "[%s]", cbr_join(arena, &architectures, ", ")));
    cbr_list_add(arena, members, json_array_member(arena, "gpus", &gpus));
    add_member(arena, members, "gpu_code", cbr_json_strings(arena, &images.list));
}

static const char *library_object(cbr_arena *arena, const library_need *library)
{
    return cbr_format(arena, "{\"soname\": %s, \"nvidia\": %s, \"linked\": %s, \"brought\": %s}",
                      cbr_json_string(arena, library->soname),
                      library->is_nvidias ? "true" : "false", library->by_name ? "false" : "true",
                      library->brought ? "true" : "false");
}

static void add_link_members(cbr_arena *arena, cbr_list *members, const needs *found)
{
    cbr_list names = link_libraries_of(arena, found, false);
    cbr_list majors = majors_of(arena, found->linked_majors);
    add_member(arena, members, "link_libraries", cbr_json_strings(arena, &names));
    add_member(arena, members, "link_majors",
               cbr_format(arena, "[%s]", cbr_join(arena, &majors, ", ")));
}

static void print_json(session *run, const needs *found)
{
    cbr_arena *arena = run->arena;
    cbr_list majors = majors_of(arena, found->cuda_majors);
    cbr_list members = {0};
    cbr_list libraries = {0};
    add_member(arena, &members, "cuda_major",
               majors.count ? majors.items[majors.count - 1] : "null");
    add_member(arena, &members, "cuda_majors",
               cbr_format(arena, "[%s]", cbr_join(arena, &majors, ", ")));
    add_link_members(arena, &members, found);
    add_member(arena, &members, "driver", json_driver(arena, found->driver));
    add_member(arena, &members, "driver_cuda",
               json_or_null(arena, cbr_cuda_text(arena, found->driver)));
    add_member(arena, &members, "driver_function", json_or_null(arena, found->driver_function));
    add_gpu_members(arena, &members, found);
    add_member(arena, &members, "glibc",
               json_or_null(arena, cbr_version_text(arena, found->glibc)));
    add_member(arena, &members, "glibcxx",
               json_or_null(arena, cbr_version_text(arena, found->libstdcxx)));
    CBR_FOR_EACH (const library_need, library, found->libraries)
        cbr_list_add(arena, &libraries, library_object(arena, library));
    cbr_list_add(arena, &members, json_array_member(arena, "libraries", &libraries));
    cbr_list_add(arena, &members, json_diagnostics_member(arena, run->report));
    json_write_object(arena, stdout, &members);
}

static int tell_needs(session *run)
{
    exam state;
    profile any = stated_machine(run->arena);
    bool usable = exam_begin(&state, &run->probe, ASK_EVERYTHING) && exam_suppose(&state, &any);
    bool named = add_operands(&state, &run->call->operands);
    needs found = usable && named ? exam_needs(&state) : (needs){0};
    if (named)
        (run->json ? print_json : print_text)(run, &found);
    exam_end(&state);
    return named ? exit_status(run) : CLI_BAD_USAGE;
}

static int run_needs(cli_call *call)
{
    return with_session(call, tell_needs);
}

static const cli_option options[] = {TIMEOUT_OPTION, JSON_OPTION, {0}};

const cli_command needs_command = {
    .name = "needs",
    .operands = "PATH|MODULE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .help = "which CUDA, driver, GPUs, glibc and libraries does it require of a machine?",
    .options = options,
    .run = run_needs};
