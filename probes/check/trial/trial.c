#include "probes/check/trial/trial.h"

#include <string.h>

static void add_use(const subject *item, trial *tried, use wanted)
{
    CBR_FOR_EACH (const use, known, tried->uses)
        if (known->user == wanted.user && cbr_equal(known->name, wanted.name))
            return;
    use *kept = NEW(item->exam->arena, use);
    *kept = wanted;
    cbr_list_add(item->exam->arena, &tried->uses, kept);
}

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

/* How much it matters if a name that a binary holds does not resolve. Code that only might use a
 * library mentions it too, so a name is taken seriously where it is the main sign of CUDA. */
static cubridge_severity weight_of_name(const subject *item, bool in_root, const char *name,
                                        bool links_cuda)
{
    cbr_library_name parsed = cbr_parse_library_name(name);
    bool named_by_user = in_root && cbr_equal(item->path, item->operand);
    if (parsed.library == CBR_NCCL)
        return CUBRIDGE_NOTE;
    if (!*parsed.suffix && item->site && (links_cuda || cbr_path_within(item->site, item->operand)))
        return CUBRIDGE_NOTE;
    if (!*parsed.suffix && links_cuda && parsed.library != CBR_DRIVER)
        return CUBRIDGE_WARNING;
    return parsed.library == CBR_DRIVER && !named_by_user ? CUBRIDGE_NOTE : CUBRIDGE_ERROR;
}

/* Several names for one library are alternatives. Returns the first that resolves, else the
 * best. */
static const char *open_any(trial *tried, loaded *user, cbr_library_id library, loaded **object,
                            ldso_fault *fault)
{
    const char *best = NULL;
    for (int versioned = 1; versioned >= 0; versioned--) {
        CBR_FOR_EACH (const char, name, *binary_cuda_names(user->file)) {
            cbr_library_name parsed = cbr_parse_library_name(name);
            ldso_fault own;
            if (parsed.library != library || (*parsed.suffix != '\0') != versioned)
                continue;
            if ((*object = ldso_open(&tried->process, user, name, &own)))
                return name;
            if (!best || (versioned && strverscmp(name, best) > 0)) {
                best = name;
                *fault = own;
            }
        }
    }
    return best;
}

static void open_names_of(subject *item, trial *tried, loaded *user, bool links_cuda)
{
    for (cbr_library_id library = 0; library < CBR_LIBRARY_COUNT; library++) {
        loaded *object = NULL;
        ldso_fault fault;
        const char *name = is_in_use(tried, CBR_BIT(library))
                               ? NULL
                               : open_any(tried, user, library, &object, &fault);
        if (!name)
            continue;
        cubridge_severity severity = weight_of_name(item, user == tried->root, name, links_cuda);
        tried->uses_cuda |= severity == CUBRIDGE_ERROR;
        if (object || severity == CUBRIDGE_ERROR)
            add_use(item, tried,
                    (use){.library = library,
                          .name = name,
                          .user = user,
                          .object = object,
                          .by_name = true});
        if (!object &&
            (library != CBR_DRIVER || (severity != CUBRIDGE_ERROR && !tried->uses_cuda &&
                                       !item->site && item->exam->inquiry != ASK_NO_DRIVER)))
            add_link_problem(item, tried, &fault, severity);
    }
}

static bool had_needs_stripped(loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 0; i < symbols->version_count; i++) {
        const char *name = symbols->versions[i].file;
        if (name && is_nvidia_library(name) && !cbr_list_has(&user->file->elf.needed, name))
            return true;
    }
    return false;
}

/* Some wheels have DT_NEEDED entries taken out, and load those libraries from Python instead. The
 * symbol versions give that away, and the names stay behind in the string table. */
static void open_stripped_needs(subject *item, trial *tried, loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    const char *end =
        had_needs_stripped(user) ? symbols->strings + symbols->strings_size : symbols->strings;
    for (const char *name = symbols->strings; name < end; name += strlen(name) + 1) {
        cbr_library_id library = cbr_parse_library_name(name).library;
        if (!is_nvidia_library(name) || !strstr(name, ".so") || library == CBR_DRIVER ||
            cbr_list_has(&user->file->elf.needed, name))
            continue;
        ldso_fault fault;
        loaded *object = ldso_open(&tried->process, user, name, &fault);
        tried->uses_cuda = true;
        if (library != CBR_NO_LIBRARY)
            add_use(item, tried,
                    (use){.library = library,
                          .name = name,
                          .user = user,
                          .object = object,
                          .by_name = true});
        if (!object)
            add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    }
}

/* The subject and its direct dependencies are read. Further down, the system's libraries mention
 * CUDA for their own ends, and where the subject links CUDA the rest is not worth its size. */
static void open_named_libraries(subject *item, trial *tried)
{
    bool links_cuda = is_in_use(tried, CBR_TOOLKIT_LIBRARIES);
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        bool system = cbr_equal(object->found_by, "ld.so.cache") ||
                      cbr_equal(object->found_by, "default folder") ||
                      cbr_equal(object->found_by, "interpreter") ||
                      cbr_equal(object->found_by, "LD_PRELOAD");
        bool near = object == tried->root ||
                    (object->loader == tried->root && !cbr_equal(object->found_by, "LD_PRELOAD"));
        if (is_nvidia_object(object) || (!near && (system || links_cuda)))
            continue;
        open_stripped_needs(item, tried, object);
        open_names_of(item, tried, object, links_cuda);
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
    out->root = item->witness ? item->witness->link(item, plan, out)
                              : ldso_start(&out->process, item->file, item->path, python_of(item));
    note_linked_uses(item, out);
    if (!item->witness) {
        open_given_names(item, out);
        open_named_libraries(item, out);
        open_parts(item, out);
    }
    out->cuda_major = major_of_uses(out);
}

static void add_unreadable_subject(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    const char *start = cbr_read_file(arena, item->path, 1 << 20, NULL);
    problem found = {.code = item->file->status,
                     .severity = CUBRIDGE_ERROR,
                     .library = CBR_NO_LIBRARY,
                     .path = item->path,
                     .message = cbr_format(arena, "%s %s", item->path, item->file->elf.problem),
                     .fix = cbr_fix_file(arena, item->file->status, item->path)};
    if (start && cbr_starts_with(start, "#!"))
        found = (problem){.code = CUBRIDGE_INVALID_ARGUMENT,
                          .severity = CUBRIDGE_ERROR,
                          .library = CBR_NO_LIBRARY,
                          .path = item->path,
                          .message = cbr_format(arena, "%s is a script", item->path),
                          .fix = "name the program or the Python environment that it starts"};
    add_problem(item, tried, found);
}

void trial_judge(subject *item, trial *tried)
{
    if (!tried->root) {
        add_unreadable_subject(item, tried);
        return;
    }
    if (item->witness) {
        item->witness->judge(item, tried);
        return;
    }
    if (!judge_exec(item, tried))
        return;
    ldso_bind(&tried->process, tried->process.program == tried->root);
    judge_stubs(item, tried);
    judge_intruders(item, tried);
    judge_libraries(item, tried);
    judge_stack(item, tried);
    if (tried->uses_cuda && item->exam->inquiry != ASK_NO_DRIVER)
        judge_driver(item, tried);
}
