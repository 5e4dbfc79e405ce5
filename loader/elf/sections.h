/* An ELF file's sections. ld.so ignores them, but they show where its strings and GPU code lie. */
#ifndef LOADER_ELF_SECTIONS_H
#define LOADER_ELF_SECTIONS_H

#include "loader/elf/file.h"

typedef struct cbr_file_range {
    uint64_t offset, size;
} cbr_file_range;

/* The result is empty if the file has no such section, or it does not lie within the file. */
cbr_file_range cbr_elf_section(const cbr_elf *elf, const char *name);

/* The cbr_file_range of each section whose name matches an fnmatch() pattern. */
cbr_list cbr_elf_sections(const cbr_elf *elf, const char *pattern);

/* The strings of a small section that holds nothing else, each ended by a NUL. */
cbr_list cbr_elf_section_strings(const cbr_elf *elf, const char *name);

/* Whether `text`, which is short, stands anywhere in a range. */
bool cbr_elf_range_holds(const cbr_elf *elf, cbr_file_range range, const char *text);

#endif
