#include "probes/binary/static_runtime.h"

#include "probes/binary/gpu_code.h"
#include "probes/binary/sections.h"

#include <string.h>

enum { WINDOW = 64 << 10 };

/* Every runtime has this name for its shared memory. Programs that only call one do not. */
static const char of_any_runtime[] = "/cudart.shm.";

/* What the first runtime of each major brought, newest first: a driver function that it looks up,
 * and a message. A program may list the driver's functions itself, so both must be there. */
static const struct generation {
    int cuda;
    const char *function, *message;
} generations[] = {
    {13000, "cuCtxSynchronize_v2", "Duplicate entry kernels named"},
    {12000, "cuLibraryLoadData", "different versions of CUDA Dynamic Parallelism"},
    {11000, "cuCtxResetPersistingL2Cache", "cudaCtxResetPersistingL2Cache"},
};

/* This stands for all the runtimes before those. */
enum { OLDER_RUNTIME = 9000 };

static bool range_holds(const cbr_elf *elf, file_range range, const char *text)
{
    char window[WINDOW];
    size_t length = strlen(text);
    /* Windows overlap, so that the text lies whole in one of them. */
    for (uint64_t done = 0; done < range.size; done += WINDOW - length) {
        size_t size = range.size - done < WINDOW ? range.size - done : WINDOW;
        if (!cbr_elf_read_at(elf, range.offset + done, window, size))
            return false;
        if (memmem(window, size, text, length))
            return true;
    }
    return false;
}

bool binary_mentions(binary *file, const char *text)
{
    static const bool answers[] = {false, true};
    const bool *known = map_get(&file->mentions, text);
    if (known || file->status != CUBRIDGE_OK)
        return known && *known;
    cbr_elf elf;
    bool found = cbr_elf_open(file->elf.arena, file->path, &elf) == CUBRIDGE_OK &&
                 range_holds(&elf, find_section(&elf, ".rodata"), text);
    cbr_elf_close(&elf);
    map_put(file->elf.arena, &file->mentions, text, &answers[found]);
    return found;
}

/* A runtime opens the driver. Most files do not, and their strings need not be read. */
static bool may_hold_runtime(binary *file)
{
    CBR_FOR_EACH (const char, name, file->elf.needed)
        if (cbr_parse_library_name(name).library == CBR_CUDART)
            return false;
    return binary_imports(file, "dlopen");
}

static int release_by_strings(binary *file)
{
    for (size_t i = 0; i < CBR_COUNT(generations); i++)
        if (binary_mentions(file, generations[i].message) &&
            binary_mentions(file, generations[i].function))
            return generations[i].cuda;
    return OLDER_RUNTIME;
}

/* The strings do not tell apart the majors before the table's or after it. PTX does, since nvcc
 * writes the newest version that it knows. */
static int read_release(binary *file)
{
    if (!may_hold_runtime(file) || !binary_mentions(file, of_any_runtime))
        return 0;
    int by_strings = release_by_strings(file);
    int by_ptx = gpu_code_release(binary_gpu_code(file));
    int first_known = generations[CBR_COUNT(generations) - 1].cuda;
    bool agree = by_ptx / 1000 == by_strings / 1000 ||
                 (by_strings == generations[0].cuda && by_ptx > by_strings) ||
                 (by_strings == OLDER_RUNTIME && by_ptx && by_ptx < first_known);
    return agree ? by_ptx : by_strings;
}

int binary_static_runtime(binary *file)
{
    if (!file->has_runtime)
        file->runtime = read_release(file);
    file->has_runtime = true;
    return file->runtime;
}
