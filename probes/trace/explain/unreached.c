#include "probes/trace/explain/unreached.h"

#include "probes/trace/explain/weigh.h"

#include <string.h>

/* A package that is all Python shows in no request, but it may in the code that follows -c. */
static void add_imported(cbr_arena *arena, cbr_list *folders, const char *python, const char *code)
{
    cbr_list sites = site_packages_of(arena, python);
    cbr_list words = cbr_split(arena, code, " \t\n;,");
    for (size_t i = 1; i < words.count; i++) {
        const char *module = words.items[i];
        const char *top = cbr_copy_part(arena, module, strcspn(module, "./"));
        if (!*top ||
            !(cbr_equal(words.items[i - 1], "import") || cbr_equal(words.items[i - 1], "from")))
            continue;
        CBR_FOR_EACH (const char, site, sites)
            if (cbr_exists(cbr_path(arena, site, top)))
                cbr_list_add_once(arena, folders, cbr_path(arena, site, top));
    }
}

static cbr_list packages_in_question(exam *state, const history *seen, const command *child)
{
    cbr_list folders = {0};
    const char *code = NULL;
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->site && item->now.uses_cuda && cbr_path_within(item->group, item->site))
            cbr_list_add_once(state->arena, &folders, item->group);
    for (size_t i = 2; i < child->words->count; i++)
        if (is_python(child->words->items[i - 2]) && cbr_equal(child->words->items[i - 1], "-c"))
            code = child->words->items[i];
    CBR_FOR_EACH (const process, running, seen->processes)
        if (code && running->pid == child->pid && is_python(running->started_as))
            add_imported(state->arena, &folders, running->started_as, code);
    return folders;
}

static bool resolves(ldso_process *model, loaded *user, cbr_library_id library)
{
    cbr_arena *arena = model->machine->arena;
    ldso_fault fault;
    for (const cbr_edition *edition = cbr_editions; edition->cuda_major; edition++)
        if (edition->library == library &&
            ldso_search(model, user, cbr_edition_soname(arena, edition), &fault))
            return true;
    return ldso_search(model, user, cbr_format(arena, "lib%s.so", cbr_libraries[library].name),
                       &fault) != NULL;
}

/* Whichever names a file puts together, these libraries are not there under any. */
static const char *absent_under_any_name(exam *state, const char *path)
{
    loaded user = {.file = binary_at(&state->ldso.files, path), .name = path, .path = path};
    ldso_process model = {.machine = &state->ldso,
                          .environment = {.library_path = cbr_getenv("LD_LIBRARY_PATH")}};
    cbr_list titles = {0};
    cbr_set begun = user.file->status
                        ? 0
                        : binary_names(user.file)->begun | binary_names_begun_in_code(user.file);
    for (cbr_library_id id = CBR_FIRST_CORE; id < CBR_DRIVER; id++)
        if (begun & CBR_BIT(id) && id != CBR_NCCL && !resolves(&model, &user, id))
            cbr_list_add(state->arena, &titles, cbr_libraries[id].title);
    return cbr_join(state->arena, &titles, ", ");
}

/* A build without CUDA is an answer, and needs no run. */
static void adopt(exam *state, cubridge_diagnostic said)
{
    if (said.code == CUBRIDGE_CANNOT_TELL) {
        const char *absent = absent_under_any_name(state, said.path);
        said.fix = "trace a command that computes on the GPU";
        if (*absent) {
            said.code = CUBRIDGE_LIBRARY_MISSING;
            said.message = cbr_format(
                state->arena, "%s opens libraries of which ld.so finds no version\nneeds  %s",
                cbr_base_name(said.path), absent);
            said.fix = "trace a command that computes on the GPU, to learn which versions it needs";
        }
    }
    if (said.code != CUBRIDGE_CPU_ONLY_BUILD && said.code != CUBRIDGE_PACKAGE_CONFLICT) {
        said.severity = CUBRIDGE_WARNING;
        said.message = cbr_format(
            state->arena, "%s\nnote   the command ended before it asked for CUDA's libraries",
            said.message);
    }
    cbr_report_add(state->report, said);
}

void report_unreached(exam *state, const history *seen, const command *child)
{
    CBR_FOR_EACH (const process, running, seen->processes)
        if (has_toolkit_library(running))
            return;
    cbr_list folders = packages_in_question(state, seen, child);
    if (folders.count == 0)
        return;
    exam files = *state;
    files.report = cubridge_report_create();
    files.operands = files.subjects = (cbr_list){0};
    files.has_spares = false;
    files.run_arguments = NULL;
    CBR_FOR_EACH (const char, folder, folders)
        exam_add_operand(&files, folder);
    exam_diagnose(&files);
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(files.report, i)); i++)
        if (said->severity > CUBRIDGE_NOTE)
            adopt(state, *said);
    cubridge_report_destroy(files.report);
}
