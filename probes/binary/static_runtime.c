#include "probes/binary/static_runtime.h"

#include "probes/binary/gpu_code.h"

bool binary_mentions(binary *file, const char *text)
{
    static const bool answers[] = {false, true};
    const bool *known = map_get(&file->mentions, text);
    if (known || file->status != CUBRIDGE_OK)
        return known && *known;
    cbr_elf elf;
    bool found = cbr_elf_open(file->elf.arena, file->path, &elf) == CUBRIDGE_OK &&
                 cbr_elf_range_holds(&elf, cbr_elf_section(&elf, ".rodata"), text);
    cbr_elf_close(&elf);
    map_put(file->elf.arena, &file->mentions, text, &answers[found]);
    return found;
}

/* A runtime opens the driver. Most files do not, and their strings need not be read. */
static int release_by_strings(binary *file)
{
    if (file->status != CUBRIDGE_OK || !binary_imports(file, "dlopen"))
        return 0;
    cbr_elf elf;
    bool readable = cbr_elf_open(file->elf.arena, file->path, &elf) == CUBRIDGE_OK;
    int cuda = readable ? cbr_static_runtime(&elf) : 0;
    cbr_elf_close(&elf);
    return cuda;
}

/* The strings do not tell apart the majors before the catalog's or after it. PTX does, since nvcc
 * writes the newest version that it knows. */
static int read_release(binary *file)
{
    int by_strings = release_by_strings(file);
    if (!by_strings)
        return 0;
    int by_ptx = gpu_code_release(binary_gpu_code(file));
    int first_known = cbr_releases[0].cuda;
    bool agree = by_ptx / 1000 == by_strings / 1000 ||
                 (by_strings / 1000 == cbr_majors[0].number && by_ptx > by_strings) ||
                 (by_strings == CBR_OLDER_RUNTIME && by_ptx && by_ptx < first_known);
    return agree ? by_ptx : by_strings;
}

int binary_static_runtime(binary *file)
{
    if (!file->has_runtime)
        file->runtime = read_release(file);
    file->has_runtime = true;
    return file->runtime;
}
