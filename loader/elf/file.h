/* Reads what ld.so would read of an ELF file, and runs nothing.
 *
 * The reader uses pread(), not mmap(): CUDA libraries add up to many gigabytes, which a cluster's
 * address-space limit may refuse, and a file that shrinks under a mapping raises SIGBUS. Every
 * offset and count is checked against the file's size. */
#ifndef LOADER_ELF_FILE_H
#define LOADER_ELF_FILE_H

#include "loader/base/arena.h"

#include <cubridge/status.h>

#include <elf.h>
#include <stdint.h>

#if defined(__x86_64__)
enum { CBR_ELF_MACHINE = EM_X86_64 };
#elif defined(__aarch64__)
enum { CBR_ELF_MACHINE = EM_AARCH64 };
#else
#error "cubridge supports x86-64 and aarch64"
#endif

typedef struct cbr_elf {
    cbr_arena *arena;
    int file; /* -1 once closed */
    uint64_t size, device, inode;
    const char *problem; /* after a failure, a phrase such as "is empty" */

    Elf64_Ehdr header;
    const Elf64_Phdr *segments;
    const Elf64_Dyn *dynamic;
    size_t dynamic_count; /* 0 in a static program */

    const char *soname, *rpath, *runpath; /* NULL if absent */
    cbr_list needed;
} cbr_elf;

/* Gives CUBRIDGE_LIBRARY_MISSING if nothing is at `path`, else CUBRIDGE_PERMISSION_DENIED,
 * CUBRIDGE_WRONG_ARCHITECTURE or CUBRIDGE_DAMAGED_FILE, as for any library whose headers every
 * ld.so refuses. Close it whatever the result. What has been read stays valid after that. */
cubridge_status cbr_elf_open(cbr_arena *arena, const char *path, cbr_elf *elf);
void cbr_elf_close(cbr_elf *elf);

/* The file's path with links resolved, for one system call. */
const char *cbr_elf_real_path(const cbr_elf *elf, const char *path);

/* The first segment of this type, or NULL. */
const Elf64_Phdr *cbr_elf_segment(const cbr_elf *elf, uint32_t type);

bool cbr_elf_is_program(const cbr_elf *elf);

/* The value of a dynamic entry, or 0. */
uint64_t cbr_elf_tag(const cbr_elf *elf, int64_t tag);

bool cbr_elf_read_at(const cbr_elf *elf, uint64_t offset, void *bytes, size_t size);

/* The same by virtual address. */
bool cbr_elf_read(const cbr_elf *elf, uint64_t address, void *bytes, size_t size);

/* A copy of an array in the file, followed by a NUL byte; NULL if it is not all there. */
const void *cbr_elf_table(const cbr_elf *elf, uint64_t address, uint64_t count, size_t size);

/* The first part of the file's notes as text, with NUL bytes turned into spaces. */
const char *cbr_elf_notes(const cbr_elf *elf);

#endif
