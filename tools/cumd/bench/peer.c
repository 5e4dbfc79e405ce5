#include "tools/cumd/bench/peer.h"

#include "loader/base/files.h"
#include "tools/cli/cli.h"

#include <dlfcn.h>
#include <string.h>

/* Looks up deepmd::NAME<float> or <double> by its name in the Itanium C++ ABI. */
static bool find_operator(cbr_arena *arena, void *library, const char *name,
                          cubridge_precision precision, const char *parameters, void *pointer)
{
    const char *symbol = cbr_format(arena, "_ZN6deepmd%zu%sI%cEEv%s", strlen(name), name,
                                    precision == CUBRIDGE_F32 ? 'f' : 'd', parameters);
    void *address = dlsym(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address ||
           cli_fail("the peer has no deepmd::%s; the GPU operators are in libdeepmd_op_cuda.so, "
                    "and the CPU ones in libdeepmd.so",
                    name);
}

bool peer_load(cbr_arena *arena, const char *path, cubridge_memory memory, const dp_system *system,
               peer *loaded)
{
    void *library = dlopen(cbr_real_path(arena, path), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return cli_fail("cannot load the peer: %s", dlerror());
    const char *suffix =
        cbr_format(arena, "%c_%s", system->variant == CUBRIDGE_VARIANT_A ? 'a' : 'r',
                   memory == CUBRIDGE_DEVICE ? "gpu" : "cpu");
    return find_operator(arena, library, cbr_format(arena, "prod_force_%s", suffix),
                         system->precision, "PT_PKS1_S4_PKiiiii", &loaded->force) &&
           find_operator(arena, library, cbr_format(arena, "prod_virial_%s", suffix),
                         system->precision, "PT_S2_PKS1_S4_S4_PKiiii", &loaded->virial);
}

void peer_run(const peer *loaded, const cubridge_assemble_args *args)
{
    loaded->force(args->force, args->net_deriv, args->in_deriv, args->nlist, args->nloc, args->nall,
                  args->nnei, 1);
    loaded->virial(args->virial, args->atom_virial, args->net_deriv, args->in_deriv, args->rij,
                   args->nlist, args->nloc, args->nall, args->nnei);
}
