/* An ELF file's sections. ld.so ignores them, but they show where its strings and GPU code lie. */
#ifndef PROBES_BINARY_SECTIONS_H
#define PROBES_BINARY_SECTIONS_H

#include "loader/internal.h"

typedef struct file_range {
    uint64_t offset, size;
} file_range;

/* The result is empty if the file has no such section, or it does not lie within the file. */
file_range find_section(const cbr_elf *elf, const char *name);

/* The file_range of each section whose name matches an fnmatch() pattern. */
cbr_list find_sections(const cbr_elf *elf, const char *pattern);

/* The strings of a small section that holds nothing else, each ended by a NUL. */
cbr_list strings_in_section(const cbr_elf *elf, const char *name);

#endif
