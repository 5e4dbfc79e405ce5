/* A libFuzzer target for every reader of other people's binary files: ELF, its symbols, sections,
 * strings and GPU code, and ld.so.cache. tools/dev/fuzz builds and runs it. */
#include "loader/elf/ldcache.h"
#include "loader/elf/symbols.h"
#include "probes/binary/gpu_code.h"
#include "probes/binary/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_elf(cbr_elf *elf)
{
    cbr_symbols symbols;
    cbr_import import;
    cbr_symbols_read(elf, &symbols);
    for (size_t i = 0; i < symbols.count && i < 256; i++)
        if (cbr_symbols_import(&symbols, i, &import))
            (void)cbr_symbols_define(&symbols, import.name, import.version);
    (void)cbr_symbols_define(&symbols, "cusolverGetProperty", NULL);
    (void)cbr_symbols_define_version(&symbols, "libcusolver.so.11");
    (void)cbr_elf_notes(elf);
    (void)names_in_strings(elf);
    (void)names_begun_in_code(elf);
    (void)cbr_elf_section_strings(elf, ".rodata");
    cbr_list code = gpu_code_in(elf);
    (void)gpu_code_text(elf->arena, &code);
    if (gpu_code_fit(&code, 90, 12040) > gpu_code_best_fit(&code, 90, 12040))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[64];
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    cbr_arena arena = {0};
    cbr_elf elf;
    if (cbr_elf_open(&arena, path, &elf) == CUBRIDGE_OK)
        read_elf(&elf);
    else if (!*elf.problem)
        abort();
    cbr_elf_close(&elf);
    cbr_list entries = cbr_ldcache_read(&arena, path);
    CBR_FOR_EACH (const cbr_cache_entry, entry, entries)
        if (strlen(entry->name) > size || strlen(entry->path) > size)
            abort();
    cbr_arena_free(&arena);
    close(file);
    return 0;
}
