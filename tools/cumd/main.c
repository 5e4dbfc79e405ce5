/* cumd, the reference application. It reaches the kernels through the public interface. For text,
 * paths and memory it also uses loader/base, which is not public. */
#include "tools/cumd/commands.h"

static const cli_command *const commands[] = {&assemble_command,
                                              &infer_command,
                                              &forces_command,
                                              &run_command,
                                              &speed_command,
                                              &bench_command,
                                              NULL};

static const cli_option options[] = {
    {"provider", "auto|cpu|cuda|" CBR_CUDA_PROVIDER_CHOICES,
     "only auto, the default, falls back to cpu"},
    {"device", "GPU", "an ordinal, GPU-<uuid> or MIG-<uuid>"},
    {0},
};

int main(int argc, char **argv)
{
    static const cli_program cumd = {
        .name = "cumd",
        .help = "Runs cubridge's kernels on your files, on the best provider for this machine.",
        .commands = commands,
        .options = options,
    };
    return cli_main(&cumd, argc, argv);
}
