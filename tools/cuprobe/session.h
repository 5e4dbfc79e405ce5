/* What all of cuprobe's commands share. */
#ifndef TOOLS_CUPROBE_SESSION_H
#define TOOLS_CUPROBE_SESSION_H

#include "probes/check/check.h"
#include "tools/cli/cli.h"

#include <cubridge/cubridge.h>

extern const cli_command doctor_command, check_command, needs_command, profile_command,
    tracing_command, run_command, env_command, find_command, selftest_command;

/* Rows for the commands' tables of options. */
/* clang-format off */
#define JSON_OPTION {"json", NULL, "write the report as JSON"}
#define NO_GPU_OPTION {"no-gpu", NULL, "leave the driver out, as on a login node or in an image build"}
#define TIMEOUT_OPTION {"timeout", "SECONDS", "how long the driver may take to answer (20)"}
#define SHIM_OPTION {"shim", NULL, "where an older major's library is absent, forward it to a newer one; NVIDIA does not support this"}
#define DEVICE_OPTION {"device", "GPU", "consider only this GPU: an ordinal or a UUID"}
/* clang-format on */

typedef struct session {
    cli_call *call;
    cbr_arena *arena;
    cubridge_report *report;
    probe probe;
    cubridge_options options;
    bool json;
    driver_probe *drivers; /* NULL until learn_gpus() has been called */
} session;

/* Reads the shared options, runs `body`, and returns its exit status. */
int with_session(cli_call *call, int (*body)(session *));

/* CLI_FAILED if the report has an error. */
int exit_status(const session *run);

/* run.c says why a command cannot be started, and returns the status that a shell would. */
int refuse_command(const char *name, int error);

/* Gives the exam its subjects. Says why and returns false if an operand names nothing. */
bool add_operands(exam *state, const cbr_list *operands);

/* Starts drivers until the loader has chosen one, and narrows the session's options to its GPUs. */
cubridge_status learn_gpus(session *run, driver_facts *facts);

/* NULL unless learn_gpus() has started drivers. */
const cbr_starter *starter_of(const session *run);

/* The names of the provider modules, the CUDA ones first and newest first. */
cbr_list provider_names(session *run);

#endif
