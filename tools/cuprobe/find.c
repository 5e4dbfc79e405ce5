/* cuprobe find: the path that the loader would use. */
#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/internal.h"
#include "tools/cuprobe/json.h"
#include "tools/cuprobe/session.h"
#include "tools/cuprobe/terminal.h"

#include <unistd.h>

/* A soname, as pasted from an error message, names a library and its major. */
static cubridge_request request_for(cbr_arena *arena, const char *operand)
{
    cbr_library_name soname = cbr_parse_any_library_name(operand);
    if (soname.library == CBR_NO_LIBRARY)
        return (cubridge_request){sizeof(cubridge_request),
                                  operand + (cbr_starts_with(operand, "lib") ? 3 : 0)};
    cbr_version version = cbr_version_of_name(soname);
    const char *major = version.count ? cbr_version_text(arena, version) : NULL;
    return (cubridge_request){.size = sizeof(cubridge_request),
                              .library = cbr_libraries[soname.library].name,
                              .min_version = major,
                              .max_version = major};
}

/* Where a soname's number is no version, a request cannot hold it, and so would get any other. */
static cubridge_status refuse_other_interface(const char *operand, cubridge_report *report)
{
    cbr_library_name soname = cbr_parse_any_library_name(operand);
    if (soname.library >= CBR_DRIVER || cbr_version_of_name(soname).count ||
        cbr_version_parse(soname.suffix, NULL).count != 1 || cbr_majors_of_name(soname))
        return CUBRIDGE_OK;
    return cbr_fail(report, CUBRIDGE_WRONG_MAJOR,
                    "run 'cuprobe check' on the program that needs it",
                    "%s belongs to no CUDA major that cubridge can load", operand);
}

/* Trouble with the GPUs is not this command's to report. A driver's own comes up again. */
static void learn_gpus_quietly(session *run)
{
    driver_facts facts;
    if (!cli_given(run->call, "no-gpu") && !run->options.architectures)
        learn_gpus(run, &facts);
    cubridge_report_clear(run->report);
}

static int find(session *run)
{
    const cbr_list *operands = &run->call->operands;
    const char *file = cli_value(run->call, "save");
    cubridge_request *requests = cbr_alloc(run->arena, operands->count, sizeof *requests);
    if (!requests)
        return CLI_FAILED;
    for (size_t i = 0; i < operands->count; i++)
        requests[i] = request_for(run->arena, operands->items[i]);
    run->options.architectures = cli_value(run->call, "arch");
    cli_number(run->call, "cuda", 0, 99, &run->options.cuda_major);
    learn_gpus_quietly(run);

    bool replaces = file && cbr_exists(file);
    cubridge_status status = CUBRIDGE_OK;
    for (size_t i = 0; i < operands->count && status == CUBRIDGE_OK; i++)
        status = refuse_other_interface(operands->items[i], run->report);
    if (status == CUBRIDGE_OK)
        status =
            cbr_find(&run->options, starter_of(run), requests, operands->count, file, run->report);
    if (replaces && status == CUBRIDGE_OK)
        cli_say("note: replaced the earlier %s", file);
    if (run->json)
        json_print_report(run->arena, run->report, NULL);
    else
        print_diagnostics(run->arena, stderr, run->report, CUBRIDGE_WARNING);
    for (size_t i = 0; i < operands->count && status == CUBRIDGE_OK && !run->json; i++) {
        const char *path = cubridge_report_selected(run->report, requests[i].library)->path;
        puts(isatty(STDOUT_FILENO) ? cbr_printable(run->arena, path, false) : path);
    }
    return status == CUBRIDGE_INVALID_ARGUMENT ? CLI_BAD_USAGE : exit_status(run);
}

static int run_find(cli_call *call)
{
    return with_session(call, find);
}

static const cli_option options[] = {
    {"cuda", CBR_MAJOR_CHOICES, "consider only this CUDA major"},
    {"arch", "LIST", "choose for these GPUs, such as 70,90, and not this machine's"},
    {"save", "FILE", "save the selection, for CUBRIDGE_SELECTION to replay"},
    DEVICE_OPTION,
    NO_GPU_OPTION,
    TIMEOUT_OPTION,
    JSON_OPTION,
    {0}};

const cli_command find_command = {.name = "find",
                                  .operands = "LIBRARY...",
                                  .min_operands = 1,
                                  .max_operands = SIZE_MAX,
                                  .help =
                                      "print the path that the loader would use for each library",
                                  .options = options,
                                  .run = run_find};
