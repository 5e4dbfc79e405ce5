#include "tools/cuprobe/session.h"

#include "loader/base/files.h"
#include "loader/internal.h"

int with_session(cli_call *call, int (*body)(session *))
{
    session run = {call, &call->arena,
                   .options = {sizeof run.options, .device = cli_value(call, "device")},
                   .json = cli_given(call, "json")};
    int seconds = PROBE_DEFAULT_SECONDS;
    if (!cli_number(call, "timeout", 1, 86400, &seconds))
        return CLI_BAD_USAGE;
    run.report = cubridge_report_create();
    run.probe = (probe){run.arena, run.report, seconds};
    int status = run.report ? body(&run) : CLI_FAILED;
    if (!run.report || run.arena->failed) {
        cli_error("out of memory");
        status = CLI_FAILED;
    }
    cubridge_report_destroy(run.report);
    return status;
}

int exit_status(const session *run)
{
    return cubridge_report_error(run->report) ? CLI_FAILED : CLI_OK;
}

bool add_operands(exam *state, const cbr_list *operands)
{
    CBR_FOR_EACH (const char, operand, *operands)
        if (!exam_add_operand(state, operand))
            return cli_fail(
                "\"%s\" is neither a file, a folder, a command on PATH, nor a module of python3",
                operand);
    exam_install_wheels(state);
    return true;
}

const cbr_starter *starter_of(const session *run)
{
    return run->drivers ? &run->drivers->starter : NULL;
}

cubridge_status learn_gpus(session *run, driver_facts *facts)
{
    cubridge_request request = {sizeof request, "cuda"};
    run->drivers = new_driver_probe(run->arena, run->probe.seconds);
    *facts = (driver_facts){0};
    cubridge_status status =
        cbr_find(&run->options, starter_of(run), &request, 1, NULL, run->report);
    const cubridge_candidate *driver = cubridge_report_selected(run->report, "cuda");
    if (status == CUBRIDGE_OK && driver) {
        const driver_answer *answer =
            ask_driver(run->drivers, cbr_real_path(run->arena, driver->path));
        *facts = answer->facts;
        if (answer->failure.code)
            status = cbr_report_add(run->report, answer->failure);
    }

    cbr_pin device = {run->options.device, "--device"};
    const cbr_device *chosen = NULL;
    if (!device.value)
        device = (cbr_pin){cbr_getenv("CUBRIDGE_DEVICE"), "CUBRIDGE_DEVICE"};
    if (status == CUBRIDGE_OK && device.value)
        status = cbr_choose_device(run->arena, &facts->devices, device, &chosen, run->report);
    if (!run->options.architectures && !cbr_getenv("CUBRIDGE_ARCH") && facts->gpus.oldest)
        run->options.architectures =
            chosen ? cbr_format(run->arena, "%d", chosen->sm)
                   : cbr_format(run->arena, "%d,%d", facts->gpus.oldest, facts->gpus.newest);
    return status;
}

cbr_list provider_names(session *run)
{
    cbr_pin path = {cbr_getenv("CUBRIDGE_PROVIDER_PATH"), "CUBRIDGE_PROVIDER_PATH"};
    cbr_modules modules = cbr_modules_find(run->arena, path, run->report);
    cbr_list names = {0};
    for (int wants_cuda = 1; wants_cuda >= 0; wants_cuda--)
        CBR_FOR_EACH (const cbr_module, module, modules.all)
            if ((module->cuda_major != 0) == wants_cuda)
                cbr_list_add(run->arena, &names, module->name);
    return names;
}
