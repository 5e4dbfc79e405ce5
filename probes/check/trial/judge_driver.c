/* The driver that the subject would get, and whether it starts. */
#include "probes/check/trial/trial.h"

static const char driver_soname[] = "libcuda.so.1";

/* A driver whose name matches the kernel module needs no second opinion before a start. */
static bool is_in_doubt(const exam *state, binary *driver)
{
    const cbr_candidate *candidate = binary_candidate(driver);
    cbr_version module = state->survey.machine->kernel_module;
    return !candidate || !module.count || !candidate->release.count ||
           cbr_version_compare(candidate->release, module) != 0;
}

static const driver_answer *ask_driver(exam *state, binary *driver, bool gpus_matter)
{
    driver_answer *answer = map_get(&state->drivers, driver->real_path);
    if (answer || state->inquiry == ASK_NO_DRIVER ||
        (state->inquiry == ASK_IF_IN_DOUBT && !gpus_matter && !is_in_doubt(state, driver)))
        return answer;
    map_put(state->arena, &state->drivers, driver->real_path,
            answer = NEW(state->arena, driver_answer));
    probe asking = {state->arena, cubridge_report_create(), state->seconds};
    cubridge_status status = probe_driver(&asking, driver->real_path, &answer->facts);
    const cubridge_diagnostic *error = cubridge_report_error(asking.report);
    if (status != CUBRIDGE_OK)
        answer->failure = (cubridge_diagnostic){
            status, .message = cbr_copy(state->arena, error ? error->message : ""),
            .fix = cbr_copy(state->arena, error ? error->fix : "")};
    cubridge_report_destroy(asking.report);
    return answer;
}

void add_driver_problem(subject *item, trial *tried, cubridge_status code, const char *message,
                        const char *fix)
{
    cbr_arena *arena = item->exam->arena;
    ADD_PROBLEM(item, tried, .code = code, .severity = CUBRIDGE_ERROR, .library = CBR_DRIVER,
                .path = shown_path(tried->driver),
                .message = cbr_format(arena, "%s\ndriver %s", message,
                                      describe_object(arena, tried->driver)),
                .fix = fix);
}

/* Whoever names the driver opens it with its own run path. Otherwise cudart does. */
static loaded *open_driver(subject *item, trial *tried)
{
    use opener = {CBR_DRIVER, driver_soname, tried->root};
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == CBR_CUDART && wanted->object)
            opener.user = wanted->object;
    CBR_FOR_EACH (const use, wanted, tried->uses)
        if (wanted->library == CBR_DRIVER)
            opener = *wanted;

    ldso_fault fault;
    loaded *driver = ldso_open(&tried->process, opener.user, opener.name, &fault);
    if (!driver)
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    return driver;
}

static bool judge_start(subject *item, trial *tried)
{
    exam *state = item->exam;
    const cbr_machine *machine = state->survey.machine;
    const cbr_candidate *driver = binary_candidate(tried->driver->file);
    if (driver && driver->flaw.code == CUBRIDGE_STUB_LIBRARY) {
        judge_identity(item, tried, tried->driver);
        return false;
    }
    /* Which spares to take, and whether an NVRTC will do, depend on the GPUs. */
    bool gpus_matter = has_error(tried) || is_in_use(tried, CBR_BIT(CBR_NVRTC));
    const driver_answer *answer = ask_driver(state, tried->driver->file, gpus_matter);
    tried->driver_version = answer && answer->facts.version ? answer->facts.version
                            : driver                        ? cbr_version_to_cuda(driver->version)
                                                            : 0;
    tried->gpus = answer ? answer->facts.gpus : state->survey.gpus;
    if (!answer || !answer->failure.code)
        return true;

    /* The driver's own code is often vague where the files' names are not. */
    cbr_verdict by_name = driver ? judge_driver_by_name(state, driver) : (cbr_verdict){CUBRIDGE_OK};
    if (by_name.code == CUBRIDGE_DRIVER_MISMATCH)
        add_driver_problem(item, tried, by_name.code,
                           cbr_format(state->arena, "libcuda %s", by_name.reason),
                           cbr_fix_driver_mismatch(state->arena, machine));
    else
        add_driver_problem(item, tried, answer->failure.code, answer->failure.message,
                           answer->failure.fix);
    return false;
}

static void judge_compute_mode(subject *item, trial *tried)
{
    const driver_answer *answer = map_get(&item->exam->drivers, tried->driver->file->real_path);
    const cbr_device *first =
        answer && answer->facts.devices.count ? answer->facts.devices.items[0] : NULL;
    if (first && first->compute_mode == CBR_MODE_PROHIBITED)
        add_driver_problem(item, tried, CUBRIDGE_DEVICE_BUSY,
                           "GPU 0 is in the compute mode \"prohibited\"",
                           "choose another with CUDA_VISIBLE_DEVICES, or have an administrator "
                           "run:\nsudo nvidia-smi -c DEFAULT");
    if (first && first->compute_mode == CBR_MODE_EXCLUSIVE)
        ADD_PROBLEM(
            item, tried, .code = CUBRIDGE_DEVICE_BUSY, .severity = CUBRIDGE_NOTE,
            .library = CBR_DRIVER, .path = tried->driver->path,
            .message = "GPU 0 is in exclusive mode, so it is busy while any other process holds it",
            .fix = "");
}

/* The driver opens its PTX compiler by name, and on WSL2 cuDNN 8 asks for libcuda.so. */
static void open_driver_parts(subject *item, trial *tried, bool needs_jit)
{
    ldso_fault fault;
    bool wsl = item->exam->survey.machine->wsl;
    if (!wsl && !ldso_open(&tried->process, tried->driver, "libnvidia-ptxjitcompiler.so.1", &fault))
        add_link_problem(item, tried, &fault, needs_jit ? CUBRIDGE_ERROR : CUBRIDGE_WARNING);
    loaded *cudnn = wsl ? map_get(&tried->process.by_name, "libcudnn.so.8") : NULL;
    if (cudnn && !ldso_open(&tried->process, cudnn, "libcuda.so", &fault))
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
}

void judge_driver(subject *item, trial *tried)
{
    tried->driver = open_driver(item, tried);
    if (!tried->driver || !judge_start(item, tried) || !judge_major(item, tried))
        return;
    judge_compute_mode(item, tried);

    open_driver_parts(item, tried, judge_gpus(item, tried));
}
