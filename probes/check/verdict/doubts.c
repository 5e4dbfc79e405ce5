/* What could not be seen. Silence is not health, so each of these is a warning. */
#include "probes/check/verdict/verdict.h"

#include "probes/binary/static_runtime.h"
#include "probes/check/scratch.h"

#include <string.h>

/* A module is best tried by importing it, unless it lies deeper than its package's import goes. */
static const char *command_for(exam *state, const char *path)
{
    cbr_arena *arena = state->arena;
    const char *site = site_around(state, path);
    if (!site)
        return binary_is_program(binary_at(&state->ldso.files, path)) || is_script(arena, path)
                   ? cbr_shell_word(arena, path)
                   : "PROGRAM ...";
    const char *environment = environment_around(arena, site);
    const char *python = environment && !cbr_is_active_environment(arena, environment)
                             ? cbr_shell_word(arena, cbr_path(arena, environment, "bin/python3"))
                             : "python3";
    const char *top = cbr_equal(site, path) ? "" : cbr_base_name(package_folder(arena, site, path));
    const char *name = cbr_copy_part(arena, top, strcspn(top, "."));
    if (!*name || name[strspn(name, MODULE_LETTERS)])
        return cbr_format(arena, "%s YOUR_SCRIPT.py", python);
    return cbr_format(arena, "%s -c 'import %s'", python, name);
}

static const char *trace_command(exam *state, const char *path)
{
    return cbr_format(state->arena, "cuprobe trace -- %s", command_for(state, path));
}

static void report_doubt(exam *state, const char *path, const char *message)
{
    CBR_REPORT(state->report, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
               .path = path, .message = message,
               .fix = cbr_format(state->arena, "run it, and watch what it asks for:\n%s",
                                 trace_command(state, path)));
}

/* A bare "cudnn" beside a ".so" is common enough, and counts only in code that is for the GPU. */
static cbr_set pieces_of_names(binary *file)
{
    const held_names *names = binary_names(file);
    bool for_gpu = cbr_list_has(&names->catalog, "libcuda.so.1") || binary_gpu_code(file)->count;
    cbr_set begun = names->begun | binary_names_begun_in_code(file);
    cbr_set whole = 0;
    CBR_FOR_EACH (const char, name, names->catalog)
        whole |= CBR_BIT(cbr_parse_library_name(name).library);
    cbr_set bare = for_gpu || names->bare & (names->bare - 1) ? names->bare : 0;
    /* The loader, which comes with a link library, holds every bare name. They stay a doubt
     * only if it also opens providers, whose libraries have not been seen. */
    if (binary_link_libraries(file) && !binary_mentions(file, "cubridge_provider_entry"))
        bare = 0;
    return (begun | bare) & ~whole & ~CBR_BIT(CBR_NCCL);
}

static const char *titles_of(cbr_arena *arena, cbr_set libraries)
{
    cbr_list titles = {0};
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++)
        if (libraries & CBR_BIT(id))
            cbr_list_add(arena, &titles, cbr_libraries[id].title);
    return cbr_join(arena, &titles, ", ");
}

static bool doubt_file(exam *state, const loaded *object, cbr_set known)
{
    cbr_arena *arena = state->arena;
    cbr_set pieces = pieces_of_names(object->file) & ~known;
    const char *name = cbr_base_name(object->path);
    if (pieces && binary_mentions(object->file, "cubridge_provider_entry"))
        report_doubt(state, object->path,
                     cbr_format(arena,
                                "%s has cubridge's loader in it, and which providers and libraries "
                                "it asks that for was not seen",
                                name));
    else if (pieces)
        report_doubt(state, object->path,
                     cbr_format(arena,
                                "%s puts the names of libraries together at run time, so which it "
                                "asks for was not seen\nnames  %s",
                                name, titles_of(arena, pieces)));
    else if (binary_names(object->file)->incomplete)
        report_doubt(
            state, object->path,
            cbr_format(arena,
                       "%s opens libraries at run time, and not all of its strings could be read",
                       name));
    return pieces || binary_names(object->file)->incomplete;
}

/* A package that links CUDA, or says which it needs, has shown where its other names will lead. */
static bool accounts_for_its_package(const subject *item, const char *operand)
{
    (void)operand;
    return is_in_use(&item->now, CBR_TOOLKIT_LIBRARIES & ~CBR_BIT(CBR_NCCL));
}

static cbr_set libraries_in_use(const trial *tried)
{
    cbr_set used = tried->driver ? CBR_BIT(CBR_DRIVER) : 0;
    CBR_FOR_EACH (const use, wanted, tried->uses)
        used |= CBR_BIT(wanted->library);
    return used;
}

static void doubt_built_names(exam *state, const cbr_list *subjects)
{
    string_map settled = {0};
    CBR_FOR_EACH (const subject, item, *subjects) {
        if (item->set_aside || item->is_in_doubt || map_get(&settled, item->group))
            continue;
        bool done = item->site && any_of_its_group(item, accounts_for_its_package);
        cbr_set used = libraries_in_use(&item->now);
        CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
            bool own = item->site ? cbr_starts_with(object->path, item->group)
                                  : object == item->now.root || !is_system_object(object);
            if (!done && own && !is_nvidia_object(object))
                done = doubt_file(state, object, used);
        }
        if (done)
            map_put(state->arena, &settled, item->group, item);
    }
}

/* Any other absent name may be the standard library's, and shows only through a requirement. */
static void doubt_imports(exam *state, const char *operand)
{
    cbr_arena *arena = state->arena;
    const imports *reached = imports_of(state, operand);
    const char *name = cbr_base_name(operand);
    if (reached && reached->incomplete)
        report_doubt(state, operand,
                     cbr_format(arena, "not all that %s imports could be read", name));
    for (size_t i = 0; reached && gpu_frameworks[i]; i++)
        if (map_get(&reached->absent, gpu_frameworks[i]) && outcome_of(state->report) == LOADS)
            report_doubt(
                state, operand,
                cbr_format(arena, "%s imports %s, which was not found", name, gpu_frameworks[i]));
}

static void doubt_python_code(exam *state, const char *operand)
{
    const imports *reached = imports_of(state, operand);
    CBR_FOR_EACH (const subject, item, state->subjects)
        if (item->now.uses_cuda && cbr_path_within(item->path, operand))
            return;
    if (reached && reached->opens_cuda)
        report_doubt(
            state, operand,
            cbr_format(state->arena,
                       "%s opens CUDA's libraries from Python code, which was not run\nfound  %s",
                       cbr_base_name(operand), reached->opens_cuda));
}

/* The 12040 of a name such as libbitsandbytes_cuda124.so, or 0. */
static int release_in_name(const char *name)
{
    const char *digits = strstr(name, "cuda");
    digits = digits ? digits + strlen("cuda") : "";
    int number = strspn(digits, "0123456789") == 3 ? cbr_version_parse(digits, NULL).part[0] : 0;
    return 1000 * (number / 10) + 10 * (number % 10);
}

static const cbr_candidate *runtime_of(const trial *tried)
{
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == CBR_CUDART && wanted->object)
            return binary_candidate(wanted->object->file);
    return NULL;
}

/* A package may hold a build for each CUDA release, and pick one by the release that is in use. */
static void doubt_builds_by_release(exam *state, const char *operand)
{
    cbr_arena *arena = state->arena;
    cbr_list releases = {0};
    int in_use = 0;
    CBR_FOR_EACH (const subject, item, state->subjects) {
        int release =
            cbr_path_within(item->path, operand) ? release_in_name(cbr_base_name(item->path)) : 0;
        const cbr_candidate *runtime =
            release && item->site && !item->set_aside ? runtime_of(&item->now) : NULL;
        if (release)
            cbr_list_add_once(arena, &releases, cbr_cuda_text(arena, release));
        in_use =
            runtime && runtime->version.count >= 2 ? cbr_version_to_cuda(runtime->version) : in_use;
    }
    if (in_use && releases.count > 2 && !cbr_list_has(&releases, cbr_cuda_text(arena, in_use)))
        report_doubt(
            state, operand,
            cbr_format(arena,
                       "%s picks a build at run time, and has none for the CUDA %s that is "
                       "here\nbuilds %s",
                       cbr_base_name(operand), cbr_cuda_text(arena, in_use),
                       cbr_join(arena, &releases, ", ")));
}

void report_doubts(exam *state, const cbr_list *subjects)
{
    doubt_built_names(state, subjects);
    CBR_FOR_EACH (const char, operand, state->operands) {
        doubt_imports(state, operand);
        doubt_python_code(state, operand);
        doubt_builds_by_release(state, operand);
    }
}

/* In a whole environment, it is one package that is in doubt. */
static const char *path_in_doubt(const exam *state)
{
    CBR_FOR_EACH (const subject, item, state->subjects)
        CBR_FOR_EACH (const problem, found, item->now.problems)
            if (found->severity == CUBRIDGE_WARNING && !item->set_aside)
                return is_in_named_environment(item) ? item->path : item->operand;
    return state->operands.count ? state->operands.items[0] : "";
}

const char *settling_command(exam *state)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(state->report, i)); i++) {
        cbr_list lines =
            cbr_split(state->arena, said->code == CUBRIDGE_CANNOT_TELL ? said->fix : NULL, "\n");
        CBR_FOR_EACH (const char, line, lines)
            if (cbr_starts_with(line, "cuprobe "))
                return line;
    }
    return as_shown(state, trace_command(state, path_in_doubt(state)));
}
