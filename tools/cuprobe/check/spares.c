/* Good copies that ld.so does not take, found and chosen by the loader itself. */
#include "exam.h"

static void add_folder(exam *state, cbr_list *folders, const char *path)
{
    if (path && path[0] == '/' && !cbr_list_has(folders, path))
        cbr_list_add(state->arena, folders, path);
}

/* The subject's own environment outranks the one that cuprobe happens to run in. */
static void add_nearby_folders(exam *state, const subject *item)
{
    cbr_list *folders = &state->lookup.settings.first_folders;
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

/* What was learned by asking a library outranks what its neighbours suggest. */
static void take_stock(exam *state)
{
    cbr_inventory *inventory = &state->lookup.inventory;
    if (!state->has_spares) {
        CBR_FOR_EACH (const subject, item, state->subjects)
            add_nearby_folders(state, item);
        state->lookup.settings.last_folders = cbr_split(state->arena, cbr_getenv("PATH"), ":");
        cbr_inventory_add_all(inventory, CBR_TOOLKIT_LIBRARIES);
        state->has_spares = true;
    }
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (cbr_candidate, candidate, inventory->candidates[id]) {
            const binary *file = map_get(&state->ldso.files.by_path, candidate->path);
            if (file && file->candidate && file->candidate->cuda_major && id == CBR_CUDNN)
                candidate->cuda_major = file->candidate->cuda_major;
            if (candidate->renamed && !candidate->flaw.code)
                candidate->flaw =
                    (cbr_verdict){CUBRIDGE_EXCLUDED, "is another package's private copy"};
        }
    }
}

static void add_imports(cbr_arena *arena, const use *wanted, cbr_request *request)
{
    const cbr_symbols *symbols = binary_symbols(wanted->user->file);
    cbr_list names = {0};
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_import import;
        if (cbr_symbols_import(symbols, i, &import) && import.file &&
            cbr_equal(import.file, wanted->name))
            cbr_list_add(arena, &names, import.name);
    }
    cubridge_symbol *required = must_allocate(arena, (names.count + 1) * sizeof *required);
    for (size_t i = 0; i < names.count; i++)
        required[i].name = names.items[i];
    request->symbols = required;
    request->symbol_count = names.count;
}

/* A spare must be of the major in the soname, and define all that the subject imports from it. */
static const cbr_wants *wants_of(subject *item)
{
    cbr_arena *arena = item->exam->arena;
    if (item->wants)
        return item->wants;
    item->wants = NEW(arena, cbr_wants);
    CBR_FOR_EACH (const use, wanted, item->now.uses) {
        cbr_version own = cbr_version_parse(cbr_parse_library_name(wanted->name).suffix, NULL);
        own.count = own.count > 0 && wanted->library != CBR_DRIVER;
        cbr_request *request = NEW(arena, cbr_request);
        *request = (cbr_request){wanted->library, own, own};
        add_imports(arena, wanted, request);
        cbr_list_add(arena, &item->wants->requests, request);
    }
    return item->wants;
}

static cbr_question question_for(subject *item)
{
    exam *state = item->exam;
    take_stock(state);
    return (cbr_question){state->arena,
                          state->lookup.inventory.candidates,
                          wants_of(item),
                          item->now.cuda_major ? CBR_BIT(item->now.cuda_major) : cbr_all_majors(),
                          .driver_version = item->now.driver_version,
                          .gpus = item->now.gpus};
}

cbr_choice choose_spares(subject *item, cbr_set libraries)
{
    cbr_question question = question_for(item);
    if (item->now.cuda_major)
        return cbr_select_within(&question, item->now.cuda_major, libraries);
    cbr_wants wants = {libraries, question.wants->requests};
    question.wants = &wants;
    return cbr_select(&question);
}

const cbr_edition *edition_wanted(subject *item, cbr_library_id library)
{
    cbr_question question = question_for(item);
    const cbr_edition *edition = NULL;
    for (int must_run = 1; must_run >= 0; must_run--)
        for (const cbr_major *major = cbr_majors; major->number && !edition; major++)
            if (question.majors & CBR_BIT(major->number) &&
                !(must_run && cbr_judge_major(&question, major->number).code))
                edition = cbr_wants_edition(question.wants, library, major->number);
    return edition;
}

cbr_candidate *choose_spare_driver(exam *state)
{
    cbr_lookup *lookup = &state->lookup;
    if (!state->has_spare_drivers)
        cbr_inventory_add_drivers(&lookup->inventory, true);
    state->has_spare_drivers = true;
    CBR_FOR_EACH (cbr_candidate, driver, lookup->inventory.candidates[CBR_DRIVER]) {
        const driver_answer *answer = map_get(&state->drivers, driver->real_path);
        if (!(answer && answer->failure.code) &&
            cbr_judge_driver(&lookup->question, &lookup->machine, driver).code == CUBRIDGE_OK)
            return driver;
    }
    return NULL;
}

const char *find_spare_file(const subject *item, const char *name)
{
    exam *state = item->exam;
    const char *path = item->site ? map_get(library_index(state, item->site), name) : NULL;
    if (path)
        return path;
    take_stock(state);
    CBR_FOR_EACH (cbr_folder, folder, state->lookup.inventory.folders) {
        path = cbr_path(state->arena, folder->path, name);
        if (cbr_list_has(cbr_folder_names(&state->lookup.arena, folder), name) &&
            binary_at(&state->ldso.files, path)->status == CUBRIDGE_OK)
            return path;
    }
    return NULL;
}
