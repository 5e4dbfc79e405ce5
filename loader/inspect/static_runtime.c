#include "loader/inspect/static_runtime.h"

#include "loader/catalog/catalog.h"
#include "loader/elf/sections.h"

/* This file is linked into applications. If the strings below lay among their constants, each would
 * seem to hold a runtime. */
#define APART_FROM_CONSTANTS __attribute__((section("cubridge_runtime_marks")))

/* Every runtime has this name for its shared memory. Programs that only call one do not. */
APART_FROM_CONSTANTS static const char of_any_runtime[] = "/cudart.shm.";

/* What the first runtime of each major brought, newest first: a driver function that it looks up,
 * and a message. A program may list the driver's functions itself, so both must be there. */
APART_FROM_CONSTANTS static const struct generation {
    int cuda;
    char function[64], message[64];
} generations[] = {
    {13000, "cuCtxSynchronize_v2", "Duplicate entry kernels named"},
    {12000, "cuLibraryLoadData", "different versions of CUDA Dynamic Parallelism"},
    {11000, "cuCtxResetPersistingL2Cache", "cudaCtxResetPersistingL2Cache"},
};

const char *cbr_shared_runtime(const cbr_elf *elf)
{
    CBR_FOR_EACH (const char, name, elf->needed)
        if (cbr_parse_library_name(name).library == CBR_CUDART)
            return name;
    return NULL;
}

int cbr_static_runtime(const cbr_elf *elf)
{
    if (cbr_shared_runtime(elf))
        return 0;
    cbr_file_range constants = cbr_elf_section(elf, ".rodata");
    if (!cbr_elf_range_holds(elf, constants, of_any_runtime))
        return 0;
    for (size_t i = 0; i < CBR_COUNT(generations); i++)
        if (cbr_elf_range_holds(elf, constants, generations[i].message) &&
            cbr_elf_range_holds(elf, constants, generations[i].function))
            return generations[i].cuda;
    return CBR_OLDER_RUNTIME;
}
