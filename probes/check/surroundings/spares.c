/* Good copies that ld.so does not take, found and chosen by the loader itself. */
#include "probes/check/surroundings/surroundings.h"

#include "loader/base/keyed_file.h"

#include <inttypes.h>
#include <string.h>

static void add_folder(exam *state, cbr_distinct *folders, const char *path)
{
    if (path && path[0] == '/')
        cbr_distinct_add(state->arena, folders, path);
}

/* The subject's own environment outranks the one that cuprobe happens to run in. */
static void add_nearby_folders(exam *state, cbr_distinct *folders, const subject *item)
{
    add_folder(state, folders, item->site);
    add_folder(state, folders, environment_around(state->arena, item->group));
    add_folder(state, folders, cbr_folder_of(state->arena, item->path));
    CBR_FOR_EACH (const loaded, object, item->now.process.objects) {
        cbr_list run_path = ldso_run_path(&item->now.process, object);
        CBR_FOR_EACH (const char, folder, run_path)
            if (!is_nvidia_object(object))
                add_folder(state, folders, cbr_real_path(state->arena, folder));
    }
    if (!item->site && !cbr_equal(item->operand, item->path))
        add_folder(state, folders, item->operand);
    if (!item->site)
        add_folder(state, folders,
                   cbr_folder_of(state->arena, cbr_folder_of(state->arena, item->path)));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`
static void add_configured_folders(exam *state, cbr_distinct *folders, const char *file, int depth)
{
    cbr_arena *arena = state->arena;
    const cbr_machine *machine = state->survey.machine;
    cbr_list lines = {0};
    cbr_keyed_file_read(arena, file, &lines);
    CBR_FOR_EACH (const cbr_keyed_line, line, lines) {
        const char *parent = line->value[0] == '/' ? cbr_system_path(arena, machine, "/")
                                                   : cbr_folder_of(arena, file);
        cbr_list included = cbr_equal(line->key, "include") && depth < 2
                                ? cbr_expand(arena, parent, line->value)
                                : (cbr_list){0};
        CBR_FOR_EACH (const char, path, included)
            add_configured_folders(state, folders, path, depth + 1);
        if (line->key[0] == '/')
            add_folder(state, folders, cbr_system_path(arena, machine, line->key));
    }
}

/* Places where someone meant a library to be found, and it is not: PATH, the root of a toolkit on
 * the library path, ld.so.conf before ldconfig has run, and conda environments that are not
 * active. */
static void add_mistaken_folders(exam *state, cbr_distinct *folders)
{
    static const char *const conda_homes[] = {"*conda*", "*conda*/envs/*", "*forge*",
                                              "*forge*/envs/*", ".conda/envs/*"};
    cbr_arena *arena = state->arena;
    cbr_list commands = cbr_split(arena, cbr_getenv("PATH"), ":");
    CBR_FOR_EACH (const char, folder, commands)
        cbr_distinct_add(arena, folders, folder);
    cbr_list library_path = cbr_split(arena, cbr_getenv("LD_LIBRARY_PATH"), ":;");
    CBR_FOR_EACH (const char, root, library_path)
        if (cbr_exists(root))
            add_folder(state, folders, root);
    add_configured_folders(state, folders,
                           cbr_system_path(arena, state->survey.machine, "/etc/ld.so.conf"), 0);
    for (size_t i = 0; i < CBR_COUNT(conda_homes) && cbr_getenv("HOME"); i++) {
        cbr_list prefixes = cbr_expand(arena, cbr_getenv("HOME"), conda_homes[i]);
        CBR_FOR_EACH (const char, prefix, prefixes)
            add_folder(state, folders, prefix);
    }
}

static cbr_list those_also_there(exam *state, const cbr_list *candidates)
{
    cbr_list kept = {0};
    CBR_FOR_EACH (const cbr_candidate, candidate, *candidates)
        if (elsewhere_locate(state->ldso.there, candidate->path) == candidate->path)
            cbr_list_add(state->arena, &kept, candidate);
    return kept;
}

static void search_for_spares(exam *state)
{
    cbr_distinct nearby = {0};
    cbr_distinct mistaken = {0};
    CBR_FOR_EACH (const subject, item, state->subjects)
        add_nearby_folders(state, &nearby, item);
    if (state->ldso.there)
        CBR_FOR_EACH (const char, folder, state->ldso.there->folders)
            add_folder(state, &mistaken, folder);
    add_mistaken_folders(state, &mistaken);
    state->spares = cbr_survey_libraries(&state->survey, nearby.list, mistaken.list);
    state->has_spares = true;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        state->spares.candidates[id] = those_also_there(state, &state->spares.candidates[id]);
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        CBR_FOR_EACH (cbr_candidate, candidate, state->spares.candidates[id])
            if (candidate->renamed && !candidate->flaw.code)
                candidate->flaw =
                    (cbr_verdict){CUBRIDGE_EXCLUDED, "is another package's private copy"};
}

/* People copy cuDNN into any toolkit, so only its wheel or its own answer says which it is for. */
void take_stock(exam *state)
{
    if (!state->has_spares)
        search_for_spares(state);
    CBR_FOR_EACH (cbr_candidate, cudnn, state->spares.candidates[CBR_CUDNN]) {
        const binary *file = map_get(&state->ldso.files.by_path, cudnn->path);
        bool answered = file && file->candidate && file->candidate->verified;
        int major = answered ? file->candidate->cuda_major : 0;
        if (!cudnn->folder->packages && cudnn->cuda_major != major) {
            cudnn->cuda_major = major;
            state->choices = (string_map){0};
        }
    }
}

const cbr_list *take_stock_of_add_on(exam *state, cbr_library_id library)
{
    take_stock(state);
    if (!state->spares.candidates[library].count)
        state->spares.candidates[library] =
            those_also_there(state, cbr_survey_add_on(&state->survey, library));
    return &state->spares.candidates[library];
}

static bool has_versions_of(const cbr_symbols *symbols, const char *soname)
{
    for (size_t i = 0; i < symbols->version_count; i++)
        if (symbols->versions[i].file && cbr_equal(symbols->versions[i].file, soname))
            return true;
    return false;
}

/* NCCL's symbols have no version to say whose they are, but they begin with its name. */
static void add_imports(cbr_arena *arena, const use *wanted, cbr_request *request)
{
    const cbr_symbols *symbols = binary_symbols(wanted->user->file);
    cbr_list names = {0};
    bool imports_any = !wanted->by_name || has_versions_of(symbols, wanted->name);
    for (size_t i = 1; imports_any && i < symbols->count; i++) {
        cbr_import import;
        if (cbr_symbols_import(symbols, i, &import) &&
            (import.file ? cbr_equal(import.file, wanted->name)
                         : wanted->library == CBR_NCCL && cbr_starts_with(import.name, "nccl")))
            cbr_list_add(arena, &names, import.name);
    }
    cubridge_symbol *required = must_allocate(arena, (names.count + 1) * sizeof *required);
    for (size_t i = 0; i < names.count; i++)
        required[i].name = names.items[i];
    request->symbols = required;
    request->symbol_count = names.count;
}

/* A spare must be of the major in the soname, and define all that the subject imports from it. */
static const cbr_wants *wants_of(subject *item, int cuda_major)
{
    cbr_arena *arena = item->exam->arena;
    const char *key = cbr_format(arena, "%d", cuda_major);
    cbr_wants *wants = map_get(&item->wants, key);
    if (wants)
        return wants;
    map_put(arena, &item->wants, key, wants = NEW(arena, cbr_wants));
    CBR_FOR_EACH (const use, wanted, item->now.uses) {
        if (major_for(item, wanted->name) != cuda_major)
            continue;
        cbr_version own = cbr_version_parse(cbr_parse_library_name(wanted->name).suffix, NULL);
        own.count = own.count > 0 && wanted->library != CBR_DRIVER;
        cbr_request *request = NEW(arena, cbr_request);
        *request = (cbr_request){wanted->library, own, own};
        add_imports(arena, wanted, request);
        cbr_list_add(arena, &wants->requests, request);
    }
    return wants;
}

cbr_question question_for(subject *item, int cuda_major)
{
    exam *state = item->exam;
    take_stock(state);
    return (cbr_question){.arena = state->arena,
                          .candidates = state->spares.candidates,
                          .wants = wants_of(item, cuda_major),
                          .majors = cuda_major ? CBR_BIT(cuda_major) : cbr_all_majors(),
                          .driver_version = item->now.driver_version,
                          .gpus = item->now.gpus};
}

/* Subjects that import the same get the same choice, and weighing every copy for each would be
 * quadratic in a folder that holds many of both. */
static const char *key_of_question(const cbr_question *question, cbr_set libraries)
{
    uint64_t hash = CBR_HASH_START;
    CBR_FOR_EACH (const cbr_request, request, question->wants->requests) {
        const int range[] = {(int)request->library, request->min.count, request->min.part[0]};
        hash = cbr_hash_bytes(hash, range, sizeof range);
        for (size_t i = 0; i < request->symbol_count; i++)
            hash = cbr_hash_bytes(hash, request->symbols[i].name,
                                  strlen(request->symbols[i].name) + 1);
    }
    return cbr_format(question->arena, "%" PRIx64 " %" PRIx64 " %d %d %d %" PRIx64,
                      question->majors, libraries, question->driver_version, question->gpus.oldest,
                      question->gpus.newest, hash);
}

cbr_choice choose_spares(subject *item, int cuda_major, cbr_set libraries)
{
    exam *state = item->exam;
    cbr_question question = question_for(item, cuda_major);
    const char *key = key_of_question(&question, libraries);
    cbr_choice *choice = map_get(&state->choices, key);
    if (choice)
        return *choice;
    map_put(state->arena, &state->choices, key, choice = NEW(state->arena, cbr_choice));
    cbr_wants wants = {libraries, question.wants->requests};
    if (cuda_major)
        return *choice = cbr_select_within(&question, cuda_major, libraries);
    question.wants = &wants;
    return *choice = cbr_select(&question);
}

const cbr_edition *edition_wanted(subject *item, int cuda_major, cbr_library_id library)
{
    cbr_question question = question_for(item, cuda_major);
    const cbr_edition *edition = NULL;
    for (int must_run = 1; must_run >= 0; must_run--)
        for (const cbr_major *major = cbr_majors; major->number && !edition; major++)
            if (question.majors & CBR_BIT(major->number) &&
                !(must_run && cbr_judge_major(&question, major->number).code))
                edition = cbr_wants_edition(question.wants, library, major->number);
    return edition;
}

/* The first copy under this name that its major does not rule out, if there is no usable one. */
static const cbr_candidate *namesake(const cbr_question *question, const char *soname,
                                     int cuda_major, cbr_verdict *why)
{
    const cbr_candidate *found = NULL;
    cbr_library_id library = cbr_parse_library_name(soname).library;
    CBR_FOR_EACH (const cbr_candidate, candidate, question->candidates[library]) {
        if (!cbr_equal(candidate->soname, soname))
            continue;
        cbr_verdict verdict = cbr_judge(question, candidate, cuda_major);
        if (verdict.code == CUBRIDGE_WRONG_MAJOR || verdict.code == CUBRIDGE_STUB_LIBRARY)
            continue;
        if (verdict.code == CUBRIDGE_OK)
            return NULL;
        *why = found ? *why : verdict;
        found = found ? found : candidate;
    }
    return found;
}

const cbr_candidate *find_near_miss(subject *item, const char *soname, cbr_verdict *why)
{
    cbr_library_id library = cbr_parse_library_name(soname).library;
    const cbr_edition *edition =
        library < CBR_DRIVER ? edition_wanted(item, major_for(item, soname), library) : NULL;
    if (!edition)
        return NULL;
    cbr_question question = question_for(item, major_for(item, soname));
    const cbr_candidate *culprit = namesake(&question, soname, edition->cuda_major, why);
    for (cbr_library_id id = 0; culprit && !culprit->flaw.code && id < CBR_DRIVER; id++) {
        const cbr_candidate *deeper =
            culprit->needs[id] ? namesake(&question, culprit->needs[id], edition->cuda_major, why)
                               : NULL;
        culprit = deeper ? deeper : culprit;
    }
    return culprit;
}
