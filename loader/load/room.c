#include "loader/load/room.h"

#include "loader/elf/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

/* The addresses that ld.so reserves for the file, or 0 if it cannot be read. */
static size_t span_of(cbr_arena *arena, const char *path)
{
    cbr_elf elf;
    size_t span = 0;
    if (cbr_elf_open(arena, path, &elf) == CUBRIDGE_OK)
        for (size_t i = 0; i < elf.header.e_phnum; i++)
            if (elf.segments[i].p_type == PT_LOAD)
                span = elf.segments[i].p_vaddr + elf.segments[i].p_memsz;
    cbr_elf_close(&elf);
    return span;
}

/* ld.so has an errno of its own, so its failure to map the file shows only by trying as much. A
 * span that no library has is damage. */
static bool has_no_room_for(size_t span)
{
    const size_t most_plausible = (size_t)1 << 36;
    if (span == 0 || span > most_plausible)
        return false;
    void *room = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return errno == ENOMEM;
    munmap(room, span);
    return false;
}

const char *cbr_why_not_loaded(cbr_arena *arena, const char *path, bool *lacked_memory)
{
    *lacked_memory = errno == ENOMEM;
    const char *said = cbr_copy(arena, dlerror());
    *lacked_memory = *lacked_memory || has_no_room_for(span_of(arena, path));
    return said;
}
