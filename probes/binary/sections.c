#include "probes/binary/sections.h"

#include "loader/base/text.h"
#include "loader/internal.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SECTIONS = 4096, MAX_NAME_TABLE = 1 << 20, MAX_SCANNED = 512 << 20, MAX_NAMES = 256 };
enum { WINDOW = 256 << 10, LONGEST_SONAME = 64 };

static file_range range_of(const cbr_elf *elf, const Elf64_Shdr *section)
{
    bool within = section->sh_type != SHT_NOBITS && section->sh_offset <= elf->size &&
                  section->sh_size <= elf->size - section->sh_offset;
    return within ? (file_range){section->sh_offset, section->sh_size} : (file_range){0};
}

static file_range find_in_table(const cbr_elf *elf, cbr_arena *scratch, const char *name)
{
    const Elf64_Ehdr *header = &elf->header;
    if (header->e_shnum > MAX_SECTIONS || header->e_shstrndx >= header->e_shnum)
        return (file_range){0};
    Elf64_Shdr *sections = cbr_alloc(scratch, header->e_shnum, sizeof *sections);
    if (!sections ||
        !cbr_elf_read_at(elf, header->e_shoff, sections, header->e_shnum * sizeof *sections))
        return (file_range){0};
    file_range table = range_of(elf, &sections[header->e_shstrndx]);
    char *names = table.size <= MAX_NAME_TABLE ? cbr_alloc(scratch, table.size + 1, 1) : NULL;
    if (!names || !cbr_elf_read_at(elf, table.offset, names, table.size))
        return (file_range){0};
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_name < table.size && cbr_equal(names + sections[i].sh_name, name))
            return range_of(elf, &sections[i]);
    return (file_range){0};
}

file_range find_section(const cbr_elf *elf, const char *name)
{
    cbr_arena scratch = {0};
    file_range range = find_in_table(elf, &scratch, name);
    cbr_arena_free(&scratch);
    return range;
}

cbr_list strings_in_section(const cbr_elf *elf, const char *name)
{
    cbr_list strings = {0};
    file_range range = find_section(elf, name);
    char *bytes = range.size <= MAX_NAME_TABLE ? cbr_alloc(elf->arena, range.size + 1, 1) : NULL;
    if (!bytes || !cbr_elf_read_at(elf, range.offset, bytes, range.size))
        return strings;
    for (size_t at = 0; at < range.size; at += strlen(bytes + at) + 1)
        if (bytes[at])
            cbr_list_add(elf->arena, &strings, bytes + at);
    return strings;
}

/* A name counts if it is a whole string. In a sentence it is an error message. */
static void add_name_around(cbr_arena *arena, const char *window, const char *end, const char *dot,
                            cbr_list *names)
{
    const char *start = dot;
    while (start > window && dot - start < LONGEST_SONAME && isalpha((unsigned char)start[-1]))
        start--;
    const char *terminator =
        memchr(dot, '\0', (size_t)(end - dot < LONGEST_SONAME ? end - dot : LONGEST_SONAME));
    bool in_sentence = start > window && (start[-1] == ' ' || start[-1] == '/');
    if (terminator && !in_sentence && cbr_parse_library_name(start).library != CBR_NO_LIBRARY &&
        names->count < MAX_NAMES && !cbr_list_has(names, start))
        cbr_list_add(arena, names, cbr_copy(arena, start));
}

static void scan(const cbr_elf *elf, file_range range, char *window, cbr_list *names)
{
    /* Windows overlap, so that each name lies whole in one of them with the byte before it. */
    for (uint64_t done = 0; done < range.size && done < MAX_SCANNED;
         done += WINDOW - 4 * LONGEST_SONAME) {
        size_t size = range.size - done < WINDOW ? range.size - done : WINDOW;
        if (!cbr_elf_read_at(elf, range.offset + done, window, size))
            return;
        const char *end = window + size;
        const char *dot = window + (done && size > LONGEST_SONAME ? LONGEST_SONAME : 0);
        for (; (dot = memchr(dot, '.', (size_t)(end - dot))); dot++)
            if (end - dot > 3 && dot[1] == 's' && dot[2] == 'o')
                add_name_around(elf->arena, window, end, dot, names);
    }
}

cbr_list cuda_names_in(const cbr_elf *elf)
{
    cbr_arena scratch = {0};
    cbr_list names = {0};
    char *window = cbr_alloc(&scratch, WINDOW, 1);
    if (window) {
        scan(elf, find_section(elf, ".rodata"), window, &names);
        scan(elf, find_section(elf, ".data"), window, &names);
    }
    cbr_arena_free(&scratch);
    return names;
}
