#include "tools/cuprobe/session.h"

static const cli_command *const commands[] = {
    &doctor_command, &check_command,    &run_command, &env_command,
    &find_command,   &selftest_command, NULL};

static const cli_program program = {
    "cuprobe", "Explains and repairs CUDA loading. With no command, runs doctor.", commands,
    &doctor_command};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
