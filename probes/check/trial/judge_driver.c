/* The driver that the subject would get, and whether it starts. */
#include "probes/check/trial/trial.h"

#include "probes/check/scratch.h"

static const char driver_soname[] = "libcuda.so.1";

/* Which spares to take, and whether an NVRTC or a newer driver is called for, depend on the GPUs.
 */
static bool is_worth_starting(const exam *state, const trial *tried)
{
    binary *driver = tried->driver->file;
    if (is_in_scratch(state, driver->real_path))
        return false;
    return state->inquiry == ASK_EVERYTHING || driver_is_in_doubt(state, driver) ||
           has_error(tried) || depends_on_gpus(tried) ||
           may_have_newer_driver(state, driver, tried->driver_version);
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
    const char *path = tried->driver->file->real_path;
    tried->driver_version = driver ? cbr_version_to_cuda(driver->version) : 0;
    const driver_answer *answer = is_worth_starting(state, tried)
                                      ? ask_driver(state->driver_probe, path)
                                      : known_answer(state->driver_probe, path);
    if (answer && answer->facts.version)
        tried->driver_version = answer->facts.version;
    tried->gpus = answer ? answer->facts.gpus : state->survey.gpus;
    if (!answer || !answer->failure.code)
        return true;

    cbr_verdict mismatch =
        driver ? cbr_mismatch_behind(state->arena, machine, driver, answer->failure.code)
               : (cbr_verdict){CUBRIDGE_OK};
    if (mismatch.code)
        add_driver_problem(item, tried, mismatch.code,
                           cbr_format(state->arena, "libcuda %s", mismatch.reason),
                           cbr_fix_driver_mismatch(state->arena, machine));
    else
        add_driver_problem(item, tried, answer->failure.code, answer->failure.message,
                           answer->failure.fix);
    return false;
}

static void judge_compute_mode(subject *item, trial *tried)
{
    const driver_answer *answer =
        known_answer(item->exam->driver_probe, tried->driver->file->real_path);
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
        add_link_problem(item, tried, &fault, needs_jit ? CUBRIDGE_ERROR : CUBRIDGE_NOTE);
    loaded *cudnn =
        wsl ? map_get(&tried->process.by_name, cudnn_8_soname(item->exam->arena)) : NULL;
    if (cudnn && !ldso_open(&tried->process, cudnn, "libcuda.so", &fault))
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    judge_driver_parts(item, tried, needs_jit);
}

bool is_for_want_of_newer_driver(const problem *found)
{
    return found->severity == CUBRIDGE_ERROR &&
           (found->code == CUBRIDGE_DRIVER_TOO_OLD || found->code == CUBRIDGE_PTX_TOO_NEW ||
            (found->code == CUBRIDGE_SYMBOL_MISSING && found->library == CBR_DRIVER));
}

static bool wants_newer_driver(const trial *tried)
{
    CBR_FOR_EACH (const problem, found, tried->problems)
        if (is_for_want_of_newer_driver(found))
            return true;
    return false;
}

/* True if the subject's CUDA release or its PTX is too new for a driver of this version. */
static bool outruns(subject *item, const trial *tried, int driver_version)
{
    trial supposed = *tried;
    supposed.problems = (cbr_list){0};
    supposed.driver_version = driver_version;
    if (judge_major(item, &supposed))
        judge_gpus(item, &supposed);
    return wants_newer_driver(&supposed);
}

/* This comes before the fixes are worded, so that none names a driver that the GPU refuses. */
static const cbr_candidate *find_newer_driver(subject *item, const trial *tried)
{
    if (!may_have_newer_driver(item->exam, tried->driver->file, tried->driver_version) ||
        !(wants_newer_driver(tried) || outruns(item, tried, tried->driver_version)))
        return NULL;
    const cbr_candidate *newer = choose_newer_driver(item->exam, tried->driver_version);
    return newer && !outruns(item, tried, cbr_version_to_cuda(newer->version)) ? newer : NULL;
}

static void mention_newer_driver(cbr_arena *arena, trial *tried)
{
    const cbr_candidate *newer = tried->newer_driver;
    CBR_FOR_EACH (problem, found, tried->problems)
        if (newer && is_for_want_of_newer_driver(found))
            found->message =
                cbr_format(arena, "%s\nnewer  %s starts here, and supports CUDA %s", found->message,
                           newer->path, cbr_version_text(arena, newer->version));
}

void judge_driver(subject *item, trial *tried)
{
    tried->driver = open_driver(item, tried);
    if (!tried->driver || !judge_start(item, tried))
        return;
    tried->newer_driver = find_newer_driver(item, tried);
    if (judge_major(item, tried)) {
        judge_compute_mode(item, tried);
        open_driver_parts(item, tried, judge_gpus(item, tried));
    }
    mention_newer_driver(item->exam->arena, tried);
}
