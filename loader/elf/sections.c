#include "loader/elf/sections.h"

#include "loader/base/c_locale.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_SECTIONS = 4096, MAX_NAME_TABLE = 1 << 20, WINDOW = 64 << 10 };

static cbr_file_range range_of(const cbr_elf *elf, const Elf64_Shdr *section)
{
    bool within = section->sh_type != SHT_NOBITS && section->sh_offset <= elf->size &&
                  section->sh_size <= elf->size - section->sh_offset;
    return within ? (cbr_file_range){section->sh_offset, section->sh_size} : (cbr_file_range){0};
}

static cbr_list find_in_table(const cbr_elf *elf, cbr_arena *scratch, const char *pattern)
{
    const Elf64_Ehdr *header = &elf->header;
    cbr_list found = {0};
    if (header->e_shnum > MAX_SECTIONS || header->e_shstrndx >= header->e_shnum)
        return found;
    Elf64_Shdr *sections = cbr_alloc(scratch, header->e_shnum, sizeof *sections);
    if (!sections ||
        !cbr_elf_read_at(elf, header->e_shoff, sections, header->e_shnum * sizeof *sections))
        return found;
    cbr_file_range table = range_of(elf, &sections[header->e_shstrndx]);
    char *names = table.size <= MAX_NAME_TABLE ? cbr_alloc(scratch, table.size + 1, 1) : NULL;
    if (!names || !cbr_elf_read_at(elf, table.offset, names, table.size))
        return found;
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_name >= table.size ||
            CBR_IN_C_LOCALE(fnmatch(pattern, names + sections[i].sh_name, 0)))
            continue;
        cbr_file_range *range = cbr_list_new(elf->arena, &found, sizeof *range);
        if (range)
            *range = range_of(elf, &sections[i]);
    }
    return found;
}

cbr_list cbr_elf_sections(const cbr_elf *elf, const char *pattern)
{
    cbr_arena scratch = {0};
    cbr_list ranges = find_in_table(elf, &scratch, pattern);
    elf->arena->failed |= scratch.failed;
    cbr_arena_free(&scratch);
    return ranges;
}

cbr_file_range cbr_elf_section(const cbr_elf *elf, const char *name)
{
    cbr_list ranges = cbr_elf_sections(elf, name);
    return ranges.count ? *(const cbr_file_range *)ranges.items[0] : (cbr_file_range){0};
}

cbr_list cbr_elf_section_strings(const cbr_elf *elf, const char *name)
{
    cbr_list strings = {0};
    cbr_file_range range = cbr_elf_section(elf, name);
    char *bytes = range.size <= MAX_NAME_TABLE ? cbr_alloc(elf->arena, range.size + 1, 1) : NULL;
    if (!bytes || !cbr_elf_read_at(elf, range.offset, bytes, range.size))
        return strings;
    for (size_t at = 0; at < range.size; at += strlen(bytes + at) + 1)
        if (bytes[at])
            cbr_list_add(elf->arena, &strings, bytes + at);
    return strings;
}

bool cbr_elf_range_holds(const cbr_elf *elf, cbr_file_range range, const char *text)
{
    cbr_arena scratch = {0};
    char *window = cbr_alloc(&scratch, WINDOW, 1);
    size_t length = strlen(text);
    bool found = false;
    /* Windows overlap, so that the text lies whole in one of them. */
    for (uint64_t done = 0; window && !found && done < range.size; done += WINDOW - length) {
        size_t size = range.size - done < WINDOW ? range.size - done : WINDOW;
        if (!cbr_elf_read_at(elf, range.offset + done, window, size))
            break;
        found = memmem(window, size, text, length) != NULL;
    }
    elf->arena->failed |= scratch.failed;
    cbr_arena_free(&scratch);
    return found;
}
