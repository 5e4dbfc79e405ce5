/* Each command lives in the folder of its name. */
#ifndef CUMD_COMMANDS_H
#define CUMD_COMMANDS_H

#include "tools/cli/cli.h"

extern const cli_command assemble_command;
extern const cli_command bench_command;
extern const cli_command forces_command;
extern const cli_command infer_command;
extern const cli_command run_command;
extern const cli_command speed_command;

#endif
