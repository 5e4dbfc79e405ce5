/* A failure is made good if the process gets the same library in another way. Of the rest:
 *
 *     an error   the program did not start; or it went on, but see cuts_off_cuda(); or the
 *                command failed right after a file that is there would not load
 *     a doubt    the command failed right after a name was not found, which may have been a probe
 *     a note     the rest, which the program did without */
#include "probes/trace/explain/weigh.h"

#include <ctype.h>
#include <string.h>

static binary *file_of(exam *state, const request *asked)
{
    return binary_at(&state->ldso.files, asked->path);
}

bool is_nvidia_request(const request *asked)
{
    return is_nvidia_library(cbr_base_name(asked->name));
}

bool is_go_between(const request *object)
{
    const char *name = cbr_base_name(object->path);
    return is_python(name) || cbr_starts_with(name, "libpython") ||
           cbr_starts_with(name, "_cffi_backend.") || cbr_starts_with(name, "libffi") ||
           strstr(object->path, "/lib-dynload/");
}

const char *stem_of(cbr_arena *arena, const char *name)
{
    const char *base = cbr_base_name(name);
    const char *suffix = strstr(base, ".so");
    cbr_library_id library = cbr_parse_library_name(base).library;
    if (library != CBR_NO_LIBRARY)
        return cbr_format(arena, "lib%s", cbr_libraries[library].name);
    return suffix ? cbr_copy_part(arena, base, (size_t)(suffix - base)) : base;
}

void settle_aliases(exam *state, const process *running)
{
    string_map mapped = {0}; /* the last request that mapped each file */
    CBR_FOR_EACH (request, asked, running->requests) {
        const binary *file = asked->path ? file_of(state, asked) : NULL;
        const request *earlier = file && !file->status ? map_get(&mapped, file->real_path) : NULL;
        if (asked->fate == FATE_NOT_MAPPED && earlier &&
            (has_succeeded(earlier) || earlier->root == asked->root))
            asked->fate = earlier->fate;
        else if (file && was_mapped(asked) && !(earlier && has_succeeded(earlier)))
            map_put(state->arena, &mapped, file->real_path, asked);
    }
}

/* ld.so stops at the first dependency that it cannot map, so that is the last request. */
static const request *lacking_of(const process *running, const request *root, size_t place)
{
    const request *last = NULL;
    for (size_t i = place; i < running->requests.count; i++) {
        const request *asked = running->requests.items[i];
        if (asked->root != root)
            break;
        last = asked;
    }
    return last && !was_mapped(last) ? last : NULL;
}

/* A sound file that was not mapped was only asked after, with RTLD_NOLOAD. */
static bool is_unusable(exam *state, const request *asked)
{
    ldso_process model = {.machine = &state->ldso};
    ldso_fault fault;
    const binary *file = ldso_search(&model, NULL, asked->path, &fault);
    return !file || binary_asks_for_execstack(file);
}

static bool has_failed(exam *state, const process *running, request *root)
{
    if (root->maybe_undone && replay_fails(state, running, root))
        root->fate = FATE_UNDONE;
    return root->fate == FATE_NOT_MAPPED ? is_unusable(state, root) : !has_succeeded(root);
}

/* Builds of one plugin differ in their numbers, as do cu12/core.so and cu13/core.so. */
static bool differ_only_in_numbers(const char *a, const char *b)
{
    while (*a || *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, "0123456789");
            b += strspn(b, "0123456789");
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return true;
}

/* Another package's copy of another major is no use to code that has not named that one too. */
static bool is_foreign_major(exam *state, const request *wanted, const request *other)
{
    cbr_set majors = cbr_majors_of_name(cbr_parse_library_name(cbr_base_name(wanted->name)));
    const char *soname = file_of(state, other)->elf.soname;
    return majors && soname && !(majors & cbr_majors_of_name(cbr_parse_library_name(soname))) &&
           other->asker != wanted->asker && !is_go_between(wanted->asker) &&
           !cbr_list_has(binary_cuda_names(file_of(state, wanted->asker)), soname);
}

/* Many Python modules are called _C, so only a library is known by its name alone. */
static bool has_substitute(exam *state, const request *wanted, const process *running)
{
    const char *stem = stem_of(state->arena, wanted->name);
    CBR_FOR_EACH (const request, other, running->requests) {
        if (!has_succeeded(other))
            continue;
        if (wanted->path && !is_nvidia_request(wanted) &&
            differ_only_in_numbers(wanted->path, other->path))
            return true;
        if (cbr_starts_with(stem, "lib") && cbr_starts_with(cbr_base_name(other->name), stem) &&
            cbr_equal(stem, stem_of(state->arena, other->name)) &&
            !is_foreign_major(state, wanted, other))
            return true;
    }
    return false;
}

/* The libraries that compute. NCCL, NVML, TensorRT and the like add to those, and programs are
 * written to do without them. */
static bool is_cuda_proper(const char *name)
{
    cbr_library_id library = cbr_parse_library_name(name).library;
    return (library != CBR_NO_LIBRARY && library != CBR_NCCL) || cbr_starts_with(name, "libnvvm.");
}

bool has_toolkit_library(const process *running)
{
    CBR_FOR_EACH (const request, asked, running->requests) {
        const char *name = cbr_base_name(asked->name);
        if (has_succeeded(asked) && is_cuda_proper(name) && owner_of(name) != CBR_DRIVER)
            return true;
    }
    return false;
}

/* A program may set its library path and start itself again. Python may also start a second
 * Python only to see what ld.so would find, as cuda-pathfinder does. */
static bool is_made_good(exam *state, const history *seen, const failure *failed)
{
    const process *running = failed->running;
    bool is_scout =
        !failed->root->path && is_go_between(failed->root->asker) && !has_toolkit_library(running);
    CBR_FOR_EACH (const process, other, seen->processes)
        if (cbr_equal(other->program->path, running->program->path) &&
            (other->pid == running->pid ? has_substitute(state, failed->root, other)
                                        : is_scout && has_toolkit_library(other)))
            return true;
    return false;
}

/* Code that opens even the runtime by name gets all of its CUDA in that way, and code whose run
 * path leads to a library's wheel was built to have it. TensorFlow does both. */
static bool counts_on(exam *state, const failure *failed, const char *name)
{
    const request *asker = failed->root->asker;
    const cbr_elf *elf = &file_of(state, asker)->elf;
    const char *run_path = elf->runpath ? elf->runpath : elf->rpath;
    cbr_library_id library = owner_of(name);
    if (run_path && library < CBR_DRIVER &&
        strstr(run_path, cbr_format(state->arena, "/nvidia/%s/", cbr_libraries[library].wheel)))
        return true;
    CBR_FOR_EACH (const request, asked, failed->running->requests)
        if (asked->asker == asker && is_dlopen(asked) && !is_go_between(asker) &&
            owner_of(cbr_base_name(asked->name)) == CBR_CUDART)
            return true;
    return false;
}

/* A binding to one library, such as CuPy's cudnn.cpython-312.so, is as optional as that is. */
static bool is_binding_to(cbr_arena *arena, const request *plugin, const char *name)
{
    return !is_nvidia_request(plugin) &&
           cbr_find_in_any_case(cbr_base_name(plugin->path), stem_of(arena, name) + strlen("lib"));
}

static bool holds_cuda_code(exam *state, const request *object)
{
    binary *file = file_of(state, object);
    CBR_FOR_EACH (const char, name, file->elf.needed)
        if (is_cuda_proper(name) || strstr(name, "cuda"))
            return true;
    return is_cuda_proper(cbr_base_name(object->name)) || binary_gpu_code(file)->count;
}

/* MPI and hwloc try plugins for their own ends. */
static bool is_systems_own(const request *asker)
{
    return asker->found_by && !is_go_between(asker) &&
           (cbr_equal(asker->found_by, "ld.so.cache") ||
            cbr_equal(asker->found_by, "default folder"));
}

/* True if the failure leaves the program, or a part of it, with no way to the GPU. */
static bool cuts_off_cuda(exam *state, const failure *failed)
{
    const request *root = failed->root;
    const char *name = failed->lacking ? cbr_base_name(failed->lacking->name) : "";
    cbr_library_id library = cbr_parse_library_name(name).library;
    if (library == CBR_DRIVER || cbr_starts_with(name, "libnvrtc-builtins."))
        return true;
    if (is_nvidia_request(root->asker) ||
        (is_systems_own(root->asker) && has_toolkit_library(failed->running)))
        return false;
    if (!failed->lacking || !is_cuda_proper(name))
        return (!failed->lacking || failed->lacking->path) && holds_cuda_code(state, root);
    if (!has_toolkit_library(failed->running) || failed->lacking->path)
        return true;
    return failed->lacking == root ? counts_on(state, failed, name)
                                   : !is_binding_to(state->arena, root, name);
}

/* The C library and Python load things of their own while they report an error. */
static bool is_housekeeping(const request *root)
{
    return cbr_starts_with(cbr_base_name(root->asker->path), "libc.so") ||
           (root->path && strstr(root->path, "/lib-dynload/"));
}

static bool is_last_act(const process *running, size_t place)
{
    for (size_t i = place + 1; i < running->requests.count; i++) {
        const request *asked = running->requests.items[i];
        if (is_dlopen(asked) && has_succeeded(asked) && !is_housekeeping(asked))
            return false;
    }
    return true;
}

/* A program that has survived one broken plugin may well survive the next. */
static void doubt_series(cbr_list *failures)
{
    failure *previous = NULL;
    CBR_FOR_EACH (failure, failed, *failures) {
        const request *lacking = failed->lacking;
        if (!lacking || lacking == failed->root || lacking->path ||
            is_cuda_proper(cbr_base_name(lacking->name)))
            continue;
        if (failed->severity == CUBRIDGE_ERROR && previous)
            failed->severity = CUBRIDGE_WARNING;
        if (previous && previous->severity == CUBRIDGE_ERROR)
            previous->severity = CUBRIDGE_NOTE;
        previous = failed;
    }
}

/* The driver and NCCL look for debuggers and plugins each time that they start. */
static cubridge_severity weight_of_last_act(const request *root)
{
    const char *name = cbr_base_name(root->name);
    if (root->path)
        return CUBRIDGE_ERROR;
    if (is_nvidia_request(root->asker) && owner_of(name) == CBR_CUDNN)
        return CUBRIDGE_ERROR;
    if (is_nvidia_request(root->asker))
        return is_cuda_proper(name) ? CUBRIDGE_WARNING : CUBRIDGE_NOTE;
    if (is_cuda_proper(name))
        return CUBRIDGE_ERROR;
    return is_housekeeping(root) ? CUBRIDGE_NOTE : CUBRIDGE_WARNING;
}

static cubridge_severity weight_of(exam *state, const failure *failed, size_t place,
                                   bool command_failed)
{
    if (state->inquiry == ASK_NO_DRIVER && failed->lacking &&
        owner_of(cbr_base_name(failed->lacking->name)) == CBR_DRIVER)
        return CUBRIDGE_NOTE;
    if (cuts_off_cuda(state, failed))
        return CUBRIDGE_ERROR;
    return command_failed && is_last_act(failed->running, place) ? weight_of_last_act(failed->root)
                                                                 : CUBRIDGE_NOTE;
}

static void add_failure(cbr_arena *arena, cbr_list *failures, failure failed)
{
    failure *kept = NEW(arena, failure);
    *kept = failed;
    cbr_list_add(arena, failures, kept);
}

/* A process may also have been killed while it started, or be starting still. */
static cbr_list weigh_start(exam *state, const process *running, bool command_failed)
{
    cbr_list failures = {0};
    failure failed = {.running = running,
                      .root = running->program,
                      .lacking = lacking_of(running, running->program, 0)};
    bool matters = command_failed || holds_cuda_code(state, running->program);
    CBR_FOR_EACH (const request, asked, running->requests)
        matters |= is_nvidia_request(asked);
    failed.severity = matters ? CUBRIDGE_ERROR : CUBRIDGE_NOTE;
    if ((failed.lacking && !failed.lacking->path) || replay_fails(state, running, failed.root))
        add_failure(state->arena, &failures, failed);
    return failures;
}

/* A launcher may try its builds in turn, such as v13/runner and then v12/runner. */
static bool another_build_started(const history *seen, const process *failed)
{
    CBR_FOR_EACH (const process, other, seen->processes)
        if (other->started && !cbr_equal(other->program->path, failed->program->path) &&
            differ_only_in_numbers(other->program->path, failed->program->path))
            return true;
    return false;
}

cbr_list weigh_failures(exam *state, const history *seen, const process *running,
                        bool command_failed)
{
    if (!running->started && !command_failed && another_build_started(seen, running))
        return (cbr_list){0};
    if (!running->started)
        return weigh_start(state, running, command_failed);
    cbr_list failures = {0};
    string_map last_try = {0};
    CBR_FOR_EACH (const request, asked, running->requests)
        if (is_dlopen(asked))
            map_put(state->arena, &last_try, asked->name, asked);
    CBR_FOR_EACH (request, root, running->requests) {
        if (root->process != running || map_get(&last_try, root->name) != root ||
            !has_failed(state, running, root))
            continue;
        failure failed = {
            .running = running, .root = root, .lacking = lacking_of(running, root, root_at)};
        if (is_made_good(state, seen, &failed))
            continue;
        failed.severity = weight_of(state, &failed, root_at, command_failed);
        add_failure(state->arena, &failures, failed);
    }
    doubt_series(&failures);
    return failures;
}
