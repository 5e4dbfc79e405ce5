/* cuprobe doctor: the driver, the GPUs, every CUDA install, and each provider's verdict. */
#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

#include <string.h>

typedef struct provider_verdict {
    const char *name, *detail;
    cubridge_status status;
} provider_verdict;

typedef struct findings {
    driver_facts driver;
    bool driver_works;
    cbr_list providers;
} findings;

typedef struct selected_set {
    const cubridge_options *options;
    cubridge_request requests[CBR_LIBRARY_COUNT];
    size_t count;
} selected_set;

static cubridge_status load_set(const probe *child, const void *selected, cbr_list *answers)
{
    const selected_set *set = selected;
    (void)answers;
    return cubridge_load(set->options, set->requests, set->count, child->report);
}

static cubridge_status load_each(const probe *child, const void *selected, cbr_list *answers)
{
    const selected_set *set = selected;
    (void)answers;
    for (size_t i = set->count; i-- > 0;)
        cubridge_load(set->options, &set->requests[i], 1, child->report);
    return CUBRIDGE_OK;
}

/* Only loading shows what a library says of itself, and whether it loads at all. */
static void verify_selected(session *run)
{
    cubridge_options options = run->options;
    selected_set core = {&options};
    selected_set others = {&options};
    const cubridge_candidate *driver = cubridge_report_selected(run->report, "cuda");
    /* The driver has been chosen, and with --no-gpu none may be started. */
    if (driver && !cbr_getenv("CUBRIDGE_DRIVER"))
        options.driver = driver->path;
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++) {
        const cubridge_candidate *selected =
            cubridge_report_selected(run->report, cbr_libraries[id].name);
        selected_set *set = CBR_CORE_LIBRARIES & CBR_BIT(id) ? &core : &others;
        if (selected && id != CBR_DRIVER)
            set->requests[set->count++] =
                (cubridge_request){sizeof(cubridge_request), selected->name};
        if (selected && selected->cuda_major)
            options.cuda_major = selected->cuda_major;
    }
    if (core.count)
        probe_in_child(&run->probe, load_set, &core, "loading the CUDA libraries",
                       CUBRIDGE_DAMAGED_FILE, NULL);
    /* The machine is sound without the others, so what is wrong with them is only noted. */
    size_t mark = cbr_report_mark(run->report);
    if (others.count)
        probe_in_child(&run->probe, load_each, &others, "loading NVIDIA's other libraries",
                       CUBRIDGE_DAMAGED_FILE, NULL);
    cbr_report_demote(run->report, mark, CUBRIDGE_NOTE, NULL);
    cbr_report_make_notes(run->report, mark);
}

static cubridge_status open_provider(const probe *child, const void *options, cbr_list *answers)
{
    cubridge_context *context = NULL;
    cubridge_status status = cubridge_open(options, NULL, &context, child->report);
    const cubridge_info *info = cubridge_context_info(context);
    if (info)
        cbr_list_add(child->arena, answers,
                     info->cuda_major ? cbr_format(child->arena, "ready, on GPU %d", info->device)
                                      : cbr_format(child->arena, "ready, with %d thread%s",
                                                   info->threads, info->threads == 1 ? "" : "s"));
    return status;
}

/* Such a provider is for another machine. That is a fault of neither. */
static bool is_for_other_machine(cubridge_status status)
{
    return status == CUBRIDGE_DRIVER_TOO_OLD || status == CUBRIDGE_GPU_UNSUPPORTED ||
           status == CUBRIDGE_PTX_TOO_NEW;
}

static void copy_diagnostics(cubridge_report *to, const cubridge_report *from)
{
    const cubridge_diagnostic *said = NULL;
    for (size_t i = 0; (said = cubridge_report_diagnostic(from, i)); i++)
        cbr_report_add(to, *said);
}

static void judge_provider(session *run, const findings *found, provider_verdict *verdict)
{
    if (cbr_major_of_provider(verdict->name) && !found->driver_works) {
        const cubridge_diagnostic *error = cubridge_report_error(run->report);
        verdict->status = error ? error->code : CUBRIDGE_DRIVER_MISSING;
        verdict->detail = error ? "cannot run without a working driver" : "not tried";
        return;
    }
    cubridge_options options = run->options;
    options.provider = verdict->name;
    options.architectures = NULL;
    cbr_list answers = {0};
    probe apart = run->probe;
    apart.report = cubridge_report_create();
    verdict->status = probe_in_child(&apart, open_provider, &options,
                                     cbr_format(run->arena, "opening provider %s", verdict->name),
                                     CUBRIDGE_PROVIDER_INCOMPATIBLE, &answers);
    verdict->detail = answers.count ? answers.items[0] : "cannot run";
    const cubridge_diagnostic *said = cubridge_report_error(apart.report);
    if (said)
        verdict->detail = cbr_format(run->arena, "cannot run: %.*s",
                                     (int)strcspn(said->message, "\n"), said->message);
    if (!is_for_other_machine(verdict->status))
        copy_diagnostics(run->report, apart.report);
    cubridge_report_destroy(apart.report);
}

static cbr_set allowed_majors(void)
{
    cbr_survey survey;
    cbr_survey_begin(&survey, NULL);
    cbr_survey_end(&survey);
    return survey.majors;
}

/* The newest of the `allowed` majors that runs here, or else the oldest of them. */
static const cbr_major *nearest_major(const cbr_question *question, cbr_set allowed)
{
    const cbr_major *nearest = cbr_majors;
    for (const cbr_major *major = cbr_majors; major->number; major++) {
        if (allowed & CBR_BIT(major->number))
            nearest = major;
        if (nearest == major && !cbr_judge_major(question, major->number).code)
            break;
    }
    return nearest;
}

/* If no CUDA major runs on any GPU, that is the machine's fault, whatever providers this install
 * has. Otherwise this returns the best major for it. */
static int judge_machine(session *run, const findings *found)
{
    cbr_set allowed = allowed_majors();
    cbr_question question = {
        .arena = run->arena, .driver_version = found->driver.version, .gpus = found->driver.gpus};
    const cbr_major *major = nearest_major(&question, allowed);
    question.gpus = (cbr_gpu_range){0};
    cbr_gpu_range_add(&question.gpus, found->driver.gpus.newest);
    cbr_verdict verdict = cbr_judge_major(&question, major->number);
    if (!verdict.code)
        return major->number;
    const char *fix =
        verdict.code == CUBRIDGE_DRIVER_TOO_OLD
            ? cbr_format(run->arena, CBR_FIX_OLD_DRIVER " to %s or newer", major->driver_floor)
            : "use a newer GPU, or the CPU provider";
    if (allowed != cbr_all_majors())
        fix = cbr_format(run->arena, "allow another CUDA major, or %s", fix);
    CBR_REPORT(run->report, .code = verdict.code, .severity = CUBRIDGE_ERROR, .library = "cuda",
               .message = verdict.reason, .fix = fix);
    return 0;
}

static void note_missing_provider(session *run, int cuda_major)
{
    CBR_REPORT(run->report, .code = CUBRIDGE_PROVIDER_MISSING, .severity = CUBRIDGE_NOTE,
               .message = "this cubridge has no CUDA provider for this driver and GPU, so its own "
                          "kernels run on the CPU\n"
                          "note   the driver and the GPU work, and other programs are not affected",
               .fix = cbr_format(run->arena,
                                 "for cubridge's own kernels, build it with a CUDA %d toolkit",
                                 cuda_major));
}

/* One CUDA provider that works is enough: the others are for other machines. */
static void judge_providers(session *run, findings *found)
{
    int cuda_major = found->driver_works ? judge_machine(run, found) : 0;
    size_t mark = cbr_report_mark(run->report);
    bool cuda_works = false;
    bool has_suitable = false;
    cbr_list names = provider_names(run);
    CBR_FOR_EACH (const char, name, names) {
        provider_verdict *verdict = cbr_list_new(run->arena, &found->providers, sizeof *verdict);
        if (!verdict)
            return;
        verdict->name = name;
        judge_provider(run, found, verdict);
        if (cbr_major_of_provider(name)) {
            has_suitable |= !is_for_other_machine(verdict->status);
            cuda_works |= verdict->status == CUBRIDGE_OK;
            if (cuda_works)
                cbr_report_demote(run->report, mark, CUBRIDGE_NOTE, NULL);
        }
    }
    if (cuda_major && !has_suitable)
        note_missing_provider(run, cuda_major);
}

/* The libcuda.so.1 that ld.so gives to a program with no run path, or NULL. */
static const cubridge_candidate *driver_of_ld_so(const session *run)
{
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++)
        if (cbr_equal(cbr_base_name(item->path), "libcuda.so.1") &&
            item->code != CUBRIDGE_WRONG_ARCHITECTURE && item->code != CUBRIDGE_PERMISSION_DENIED &&
            (cbr_equal(item->found_by, "LD_LIBRARY_PATH") ||
             cbr_equal(item->found_by, "ld.so.cache") ||
             cbr_equal(item->found_by, "default folder")))
            break;
    return item;
}

/* The loader goes on to the next driver, but ld.so does not. */
static void warn_of_driver_in_front(session *run)
{
    const cubridge_candidate *first = driver_of_ld_so(run);
    if (!first || !first->code ||
        !ask_driver(run->drivers, cbr_real_path(run->arena, first->path))->failure.code)
        return;
    CBR_REPORT(run->report, .code = first->code, .severity = CUBRIDGE_WARNING, .library = "cuda",
               .path = first->path,
               .message = cbr_format(run->arena, "other programs get a driver that fails: %s %s",
                                     first->path, first->reason),
               .fix = "start them with the one that works:\ncuprobe run -- PROGRAM");
}

static findings examine(session *run)
{
    findings found = {0};
    bool no_gpu = cli_given(run->call, "no-gpu");
    cubridge_status driver = no_gpu ? CUBRIDGE_DRIVER_MISSING : learn_gpus(run, &found.driver);
    found.driver_works = driver == CUBRIDGE_OK;
    /* A bad setting fails every look-up alike, and once is enough to say so. */
    if (driver == CUBRIDGE_INVALID_SETTING ||
        cbr_list_copies(&run->options, starter_of(run), run->report) != CUBRIDGE_OK)
        return found;
    if (found.driver_works)
        warn_of_driver_in_front(run);
    verify_selected(run);
    judge_providers(run, &found);
    return found;
}

static void print_driver(session *run, const findings *found)
{
    cbr_arena *arena = run->arena;
    const cubridge_candidate *driver = cubridge_report_selected(run->report, "cuda");
    const char *module = cbr_machine_read(arena).kernel_release;
    const char *supports = found->driver.version ? cbr_cuda_text(arena, found->driver.version)
                           : driver              ? driver->version
                                                 : "";
    if (!driver) {
        print_row(arena, "Driver", "none that can be used");
        return;
    }
    print_row(arena, "Driver",
              cbr_format(arena, "for CUDA up to %s%s%s",
                         *supports ? supports : "an unknown version",
                         *module ? ", on kernel module " : "", module));
    print_row(arena, "", cbr_format(arena, "%s (%s)", driver->path, driver->found_by));
    CBR_FOR_EACH (const cbr_device, device, found->driver.devices) {
        print_row(arena, cbr_format(arena, "GPU %d", device->ordinal),
                  cbr_format(arena, "%s, sm_%d", device->name, device->sm));
        print_row(arena, "", device->uuid);
    }
}

static bool is_of_driver(const cubridge_candidate *item)
{
    return cbr_library_named(item->name) >= CBR_DRIVER;
}

static void print_drivers_other_files(session *run)
{
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++)
        if (cbr_equal(item->name, "cuda") && !item->selected)
            print_row(run->arena, "  also",
                      cbr_format(run->arena, "%s %s", item->path, item->reason));
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++) {
        cbr_library_id library = cbr_library_named(item->name);
        if (library > CBR_DRIVER)
            print_row(run->arena, item->selected ? cbr_libraries[library].title : "  also",
                      cbr_format(run->arena, "%s %s", item->path,
                                 item->selected ? item->version : item->reason));
    }
}

/* Wheels spread one install over a folder for each library. */
static const char *install_of(cbr_arena *arena, const cubridge_candidate *candidate)
{
    const char *wheels = strstr(candidate->path, "-packages/nvidia/");
    const char *folder =
        wheels ? cbr_copy_part(arena, candidate->path,
                               (size_t)(wheels - candidate->path) + strlen("-packages/nvidia"))
               : cbr_folder_of(arena, candidate->path);
    return cbr_format(arena, "%s (%s)", folder, candidate->found_by);
}

static bool same_install(cbr_arena *arena, const cubridge_candidate *a, const cubridge_candidate *b)
{
    return a->cuda_major == b->cuda_major && !is_of_driver(b) &&
           cbr_equal(install_of(arena, a), install_of(arena, b));
}

static void print_install(session *run, const cubridge_candidate *first, cbr_list *printed)
{
    cbr_arena *arena = run->arena;
    cbr_list selected = {0};
    cbr_list others = {0};
    cbr_list remarks = {0};
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++) {
        if (!same_install(arena, first, item) || cbr_list_has(printed, item->path))
            continue;
        cbr_list_add(arena, printed, item->path);
        const char *title = cbr_libraries[cbr_library_named(item->name)].title;
        cbr_list_add(arena, item->selected ? &selected : &others,
                     cbr_format(arena, "%s%s%s", title, *item->version ? " " : "", item->version));
        bool whole_major =
            item->code == CUBRIDGE_WRONG_MAJOR || cbr_starts_with(item->reason, "cannot run here");
        const char *remark =
            whole_major ? item->reason : cbr_format(arena, "%s %s", item->soname, item->reason);
        if (item->code && !cbr_list_has(&remarks, remark))
            cbr_list_add(arena, &remarks, remark);
    }
    putchar('\n');
    print_row(arena, first->cuda_major ? cbr_format(arena, "CUDA %d", first->cuda_major) : "CUDA ?",
              install_of(arena, first));
    print_items(arena, "  selected", &selected);
    print_items(arena, selected.count ? "  also has" : "  has", &others);
    CBR_FOR_EACH (const char, remark, remarks)
        print_row(arena, "", remark);
}

/* They are no install of CUDA, so they have rows of their own. */
static void print_stand_ins(session *run, cbr_list *printed)
{
    cbr_list folders = {0};
    cbr_list sonames = {0};
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++) {
        if (!cbr_equal(item->reason, CBR_STAND_IN_REASON))
            continue;
        cbr_list_add(run->arena, printed, item->path);
        cbr_list_add_once(run->arena, &folders, install_of(run->arena, item));
        cbr_list_add_once(run->arena, &sonames, item->soname);
    }
    if (folders.count)
        putchar('\n');
    CBR_FOR_EACH (const char, folder, folders)
        print_row(run->arena, folder_at ? "" : "Stand-ins", folder);
    print_items(run->arena, "", &sonames);
}

static bool passes_over_a_library(const session *run)
{
    const cubridge_candidate *item = NULL;
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++)
        if (!item->selected && !is_of_driver(item))
            return true;
    return false;
}

static void print_text(session *run, const findings *found)
{
    print_driver(run, found);
    cbr_list printed = {0};
    const cubridge_candidate *item = NULL;
    print_drivers_other_files(run);
    print_stand_ins(run, &printed);
    for (size_t i = 0; (item = cubridge_report_candidate(run->report, i)); i++)
        if (!is_of_driver(item) && !cbr_list_has(&printed, item->path))
            print_install(run, item, &printed);
    if (printed.count == 0)
        print_row(run->arena, "CUDA", "no libraries found");
    if (passes_over_a_library(run))
        puts("\n\"selected\" is cubridge's own choice. Other programs may use any of these.");

    putchar('\n');
    CBR_FOR_EACH (const provider_verdict, verdict, found->providers)
        print_row(run->arena, verdict_at ? "" : "Providers",
                  cbr_format(run->arena, "%-7s %s", verdict->name, verdict->detail));
    if (found->providers.count == 0)
        print_row(run->arena, "Providers", "none found");
    if (cubridge_report_diagnostic(run->report, 0))
        putchar('\n');
    print_diagnostics(run->arena, stdout, run->report, CUBRIDGE_NOTE);
}

static void print_json(session *run, const findings *found)
{
    cbr_arena *arena = run->arena;
    cbr_list devices = {0};
    cbr_list providers = {0};
    cbr_list members = {0};
    CBR_FOR_EACH (const cbr_device, device, found->driver.devices)
        cbr_list_add(arena, &devices,
                     cbr_format(arena, "{\"ordinal\": %d, \"name\": %s, \"sm\": %d, \"uuid\": %s}",
                                device->ordinal, cbr_json_string(arena, device->name), device->sm,
                                cbr_json_string(arena, device->uuid)));
    CBR_FOR_EACH (const provider_verdict, verdict, found->providers)
        cbr_list_add(
            arena, &providers,
            cbr_format(arena, "{\"name\": %s, \"usable\": %s, \"code\": \"%s\", \"detail\": %s}",
                       cbr_json_string(arena, verdict->name), verdict->status ? "false" : "true",
                       cubridge_status_name(verdict->status),
                       cbr_json_string(arena, verdict->detail)));
    cbr_list_add(arena, &members, json_array_member(arena, "devices", &devices));
    cbr_list_add(arena, &members, json_array_member(arena, "providers", &providers));
    json_print_report(arena, run->report, &members);
}

static int doctor(session *run)
{
    findings found = examine(run);
    if (run->json)
        print_json(run, &found);
    else
        print_text(run, &found);
    return exit_status(run);
}

static int run_doctor(cli_call *call)
{
    return with_session(call, doctor);
}

static const cli_option options[] = {
    DEVICE_OPTION, NO_GPU_OPTION, TIMEOUT_OPTION, JSON_OPTION, {0}};

const cli_command doctor_command = {
    .name = "doctor",
    .operands = NULL,
    .min_operands = 0,
    .max_operands = 0,
    .help = "show the driver, the GPUs, every CUDA install and each provider",
    .options = options,
    .run = run_doctor};
