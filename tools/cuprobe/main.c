#include "probes/base/memory.h"
#include "tools/cuprobe/session.h"

#include <stdlib.h>

static const cli_command *const commands[] = {
    &doctor_command, &check_command, &needs_command, &profile_command,  &tracing_command,
    &run_command,    &env_command,   &find_command,  &selftest_command, NULL};

static const cli_program program = {
    .name = "cuprobe",
    .help = "Explains and repairs CUDA loading. With no command, runs doctor.",
    .commands = commands,
    .default_command = &doctor_command};

static void give_up(void)
{
    cli_error("out of memory");
    exit(CLI_FAILED);
}

int main(int argc, char **argv)
{
    on_no_memory = give_up;
    return cli_main(&program, argc, argv);
}
