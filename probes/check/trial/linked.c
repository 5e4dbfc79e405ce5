/* What cubridge's link libraries open at run time. The loader itself is asked, in the subject's
 * place, and its choice joins the trial like any library that is opened by its path. */
#include "probes/check/trial/trial.h"

static const char driver_soname[] = "libcuda.so.1";

/* A module's host gives it libraries of the major in its name. Anything else takes any major. */
static cbr_set majors_served(cbr_arena *arena, const loaded *object)
{
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (cbr_equal(cbr_base_name(object->path),
                      cbr_format(arena, "cubridge-cuda%d.so", major->number)))
            return CBR_BIT(major->number);
    return cbr_all_majors();
}

static bool has_runtime(const trial *tried)
{
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        if (static_runtime_of(object) || binary_library(object->file) == CBR_CUDART)
            return true;
    return false;
}

static loaded *open_chosen(subject *item, trial *tried, const char *path, const char *found_by)
{
    ldso_fault fault;
    size_t before = tried->process.objects.count;
    loaded *object = ldso_open(&tried->process, tried->root, path, &fault);
    if (!object)
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    else if (tried->process.objects.count > before)
        object->found_by = cbr_copy(item->exam->arena, found_by);
    return object;
}

/* A runtime has only the driver that ld.so finds. The loader looks further. */
static binary *find_driver(subject *item, trial *tried)
{
    ldso_fault where;
    const loaded *present = map_get(&tried->process.by_name, driver_soname);
    binary *file =
        present ? present->file : ldso_search(&tried->process, tried->root, driver_soname, &where);
    const cbr_candidate *found = file ? binary_candidate(file) : NULL;
    if (present || has_runtime(tried) || (found && !found->flaw.code))
        return file;
    const cbr_candidate *spare = choose_spare_driver(item->exam);
    const loaded *opened =
        spare ? open_chosen(item, tried, spare->path, spare->folder->found_by) : NULL;
    cbr_list compilers = opened ? cbr_driver_compilers(item->exam->arena, spare) : (cbr_list){0};
    CBR_FOR_EACH (const char, path, compilers)
        ldso_open(&tried->process, tried->root, path, &where);
    return opened ? opened->file : file;
}

static driver_facts facts_of_machine(subject *item, trial *tried)
{
    exam *state = item->exam;
    binary *driver = state->inquiry == ASK_NO_DRIVER ? NULL : find_driver(item, tried);
    const cbr_candidate *candidate = driver ? binary_candidate(driver) : NULL;
    if (!candidate || candidate->flaw.code)
        return (driver_facts){0};
    return ask_driver(state->driver_probe, driver->real_path)->facts;
}

static const char *twin_there(const void *there, const char *path)
{
    return elsewhere_path(there, path);
}

/* The exam remembers the path for longer than the look-up keeps it. */
static const char *locate_there(const void *context, const char *path)
{
    const elsewhere *there = context;
    return elsewhere_locate(there, cbr_copy(there->arena, path));
}

/* What the profile found through its own LD_LIBRARY_PATH counts as it does for ld.so. */
static cbr_list cache_there(cbr_arena *arena, const elsewhere *there)
{
    cbr_list entries = {0};
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++) {
        const char *name = cbr_edition_soname(arena, edition);
        const listing *found = map_get(&there->listings, name);
        cbr_cache_entry *entry = found ? cbr_list_new(arena, &entries, sizeof *entry) : NULL;
        if (entry)
            *entry = (cbr_cache_entry){.name = name, .path = found->path};
    }
    return entries;
}

static cbr_proxy proxy_for(subject *item, const trial *tried)
{
    exam *state = item->exam;
    const elsewhere *there = state->ldso.there;
    const binary *program = binary_is_program(item->file) ? item->file : python_of(item);
    cbr_proxy proxy = {.program = program ? program->real_path : ""};
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        if (object != tried->process.program)
            cbr_list_add(state->arena, &proxy.objects, shown_path(object));
    if (there && there->ldso) {
        proxy.links = there->link_paths;
        proxy.twin = twin_there;
        proxy.cache = cache_there(state->arena, there);
        proxy.locate = locate_there;
        proxy.context = there;
    }
    return proxy;
}

static cubridge_report *forecast(exam *state, const cbr_forecast *question)
{
    cubridge_report *report = cubridge_report_create();
    if (!report)
        on_no_memory();
    cbr_survey_forecast(&state->survey, question, report);
    return report;
}

static problem in_loaders_words(subject *item, const cubridge_diagnostic *said)
{
    cbr_arena *arena = item->exam->arena;
    return (problem){.code = said->code,
                     .severity = said->severity,
                     .library = *said->library ? cbr_library_named(said->library) : CBR_NO_LIBRARY,
                     .path = *said->path ? cbr_copy(arena, said->path) : item->path,
                     .message = cbr_copy(arena, said->message),
                     .fix = cbr_copy(arena, said->fix),
                     .is_loaders = true};
}

/* Of the warnings only NVRTC's count. A trial weighs the other libraries by their GPU code. */
static void take_diagnostics(subject *item, trial *tried, const cubridge_report *report)
{
    const cubridge_diagnostic *said = NULL;
    bool compiles = tried->linked & CBR_BIT(CBR_NVRTC);
    for (size_t i = 0; (said = cubridge_report_diagnostic(report, i)); i++)
        if (said->severity == CUBRIDGE_ERROR || (compiles && said->severity == CUBRIDGE_WARNING &&
                                                 cbr_library_named(said->library) == CBR_NVRTC))
            add_problem(item, tried, in_loaders_words(item, said));
}

/* Returns the major of the choice, or 0. */
static int take_choice(subject *item, trial *tried, const cubridge_report *report)
{
    int major = 0;
    for (size_t id = CBR_LIBRARY_COUNT; id-- > 0;) {
        const cubridge_candidate *chosen = cubridge_report_selected(report, cbr_libraries[id].name);
        if (!chosen || id == CBR_DRIVER)
            continue;
        const char *path = cbr_copy(item->exam->arena, chosen->path);
        const cbr_candidate *library = binary_candidate(binary_at(&item->exam->ldso.files, path));
        for (size_t i = 0; library && i < library->parts.count; i++)
            open_chosen(item, tried, library->parts.items[i], chosen->found_by);
        open_chosen(item, tried, path, chosen->found_by);
        major = chosen->cuda_major ? chosen->cuda_major : major;
    }
    return major;
}

/* The loader never starts the driver, so it knows the GPUs only if the program has done that. */
static void doubt_early_call(subject *item, trial *tried, cbr_forecast question, int major)
{
    cbr_arena *arena = item->exam->arena;
    cbr_question machine = {.arena = arena, .gpus = question.gpus};
    question.gpus = (cbr_gpu_range){0};
    cubridge_report *report = forecast(item->exam, &question);
    int early = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER && !early; id++) {
        const cubridge_candidate *chosen = cubridge_report_selected(report, cbr_libraries[id].name);
        early = chosen ? chosen->cuda_major : 0;
    }
    cubridge_report_destroy(report);
    cbr_verdict verdict = early ? cbr_judge_major(&machine, early) : (cbr_verdict){CUBRIDGE_OK};
    if (verdict.code)
        ADD_PROBLEM(item, tried, .code = verdict.code, .severity = CUBRIDGE_WARNING,
                    .library = CBR_NO_LIBRARY, .path = item->path, .is_loaders = true,
                    .message = cbr_format(arena,
                                          "%s gets CUDA %d's libraries, and not CUDA %d's, if it "
                                          "calls one before it has started the driver\ncause  %s",
                                          cbr_base_name(item->path), early, major, verdict.reason),
                    .fix = cbr_format(arena, "export CUBRIDGE_CUDA=%d", major));
}

void note_link_libraries(subject *item, trial *tried)
{
    if (item->exam->link_libraries == LINKS_IGNORED)
        return;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        cbr_set libraries = binary_link_libraries(object->file);
        tried->linked |= libraries;
        if (libraries)
            tried->linked_majors = majors_served(item->exam->arena, object);
    }
    tried->uses_cuda |= tried->linked != 0;
}

void open_link_libraries(subject *item, trial *tried)
{
    exam *state = item->exam;
    if (!tried->cuda_major)
        tried->cuda_major = cbr_only_member(tried->linked_majors);
    if (!tried->linked || state->link_libraries != LINKS_CHOSEN)
        return;
    driver_facts facts = facts_of_machine(item, tried);
    cbr_question machine = {
        .arena = state->arena, .driver_version = facts.version, .gpus = facts.gpus};
    /* The trial itself says that a module's one major cannot run. */
    if (tried->linked_majors == CBR_BIT(tried->cuda_major) &&
        cbr_judge_major(&machine, tried->cuda_major).code)
        return;
    cbr_forecast question = {.proxy = proxy_for(item, tried),
                             .libraries = tried->linked & ~CBR_BIT(CBR_DRIVER),
                             .majors = tried->linked_majors,
                             .driver_version = facts.version,
                             .gpus = facts.gpus};
    /* Of another machine's driver, only what its ld.so finds is known. */
    if (state->ldso.there || state->inquiry == ASK_NO_DRIVER)
        question.libraries &= CBR_TOOLKIT_LIBRARIES;
    ldso_fault fault;
    if (state->ldso.there && tried->linked & CBR_BIT(CBR_NVML) &&
        !ldso_open(&tried->process, tried->root, cbr_driver_soname(state->arena, CBR_NVML), &fault))
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    if (!question.libraries)
        return;
    cubridge_report *report = forecast(state, &question);
    take_diagnostics(item, tried, report);
    int major = take_choice(item, tried, report);
    cubridge_report_destroy(report);
    if (major && facts.gpus.oldest < cbr_oldest_sm_of(cbr_majors[0].number) && facts.gpus.oldest)
        doubt_early_call(item, tried, question, major);
}

const char *linked_major_fix(subject *item, const trial *tried, const cbr_candidate *library)
{
    exam *state = item->exam;
    cbr_question machine = machine_of(item, tried);
    int major = cbr_newest_usable_major(&machine);
    if (is_in_use(tried, CBR_BIT(library->library)) || !(tried->linked_majors & CBR_BIT(major)) ||
        major == library->cuda_major)
        return NULL;
    cbr_order order = {.machine = state->survey.machine,
                       .driver_version = tried->driver_version,
                       .gpus = tried->gpus,
                       .candidates = state->spares.candidates};
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (tried->linked & CBR_BIT(id) && cbr_edition_of(id, major))
            cbr_list_add(state->arena, &order.editions, cbr_edition_of(id, major));
    return cbr_format(state->arena, "use CUDA %d:\n%s", major,
                      cbr_fix_install(state->arena, &order));
}
