#include "session.h"

static const cli_command *const commands[] = {&doctor_command, &find_command, &selftest_command,
                                              NULL};

static const cli_program program = {
    "cuprobe", "Explains CUDA loading on this machine. With no command, runs doctor.", commands,
    &doctor_command};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}
