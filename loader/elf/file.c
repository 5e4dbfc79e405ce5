#include "loader/elf/file.h"

#include "loader/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Far above any real file; they bound the work that a damaged one can cause. */
enum {
    MAX_SEGMENTS = 1024,
    MAX_DYNAMIC_ENTRIES = 16384,
    MAX_STRING = 256 * 1024,
    MAX_ALL_STRINGS = 4 * 1024 * 1024,
    MAX_TABLE_BYTES = 1024 * 1024 * 1024,
    MAX_NOTE_BYTES = 4096
};

static cubridge_status refuse(cbr_elf *elf, cubridge_status status, const char *problem)
{
    elf->problem = problem;
    return status;
}

static cubridge_status damaged(cbr_elf *elf, const char *problem)
{
    return refuse(elf, CUBRIDGE_DAMAGED_FILE, problem);
}

static cubridge_status explain_open_failure(cbr_elf *elf, const char *path, int error)
{
    char target[PATH_MAX] = {0};
    if (error == ELOOP)
        return damaged(elf, "is a loop of links");
    if (error == ENOENT && readlink(path, target, sizeof target - 1) > 0)
        return damaged(elf, cbr_format(elf->arena, "is a dangling link to %s", target));
    if (error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG)
        return refuse(elf, CUBRIDGE_LIBRARY_MISSING, "does not exist");
    bool denied = error == EACCES || error == EPERM;
    return refuse(elf, denied ? CUBRIDGE_PERMISSION_DENIED : CUBRIDGE_DAMAGED_FILE,
                  cbr_format(elf->arena, "cannot be read (%s)", cbr_error_text(elf->arena, error)));
}

bool cbr_elf_read_at(const cbr_elf *elf, uint64_t offset, void *bytes, size_t size)
{
    if (offset > elf->size || size > elf->size - offset)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(elf->file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

/* Returns how many bytes the file holds from `address` to the end of its segment. */
static uint64_t locate(const cbr_elf *elf, uint64_t address, uint64_t *offset)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz) {
            *offset = segment->p_offset + (address - segment->p_vaddr);
            return segment->p_filesz - (address - segment->p_vaddr);
        }
    }
    return 0;
}

bool cbr_elf_read(const cbr_elf *elf, uint64_t address, void *bytes, size_t size)
{
    /* patchelf leaves tables that run on from one segment into the next. */
    for (size_t done = 0; done < size;) {
        uint64_t offset = 0;
        uint64_t available = locate(elf, address + done, &offset);
        size_t piece = available < size - done ? available : size - done;
        if (piece == 0 || !cbr_elf_read_at(elf, offset, (char *)bytes + done, piece))
            return false;
        done += piece;
    }
    return true;
}

const void *cbr_elf_table(const cbr_elf *elf, uint64_t address, uint64_t count, size_t size)
{
    if (count > MAX_TABLE_BYTES / size || count * size > elf->size)
        return NULL;
    void *table = cbr_alloc(elf->arena, count * size + 1, 1);
    return table && cbr_elf_read(elf, address, table, count * size) ? table : NULL;
}

uint64_t cbr_elf_tag(const cbr_elf *elf, int64_t tag)
{
    for (size_t i = elf->dynamic_count; i-- > 0;)
        if (elf->dynamic[i].d_tag == tag)
            return elf->dynamic[i].d_un.d_val;
    return 0;
}

static cubridge_status truncated(cbr_elf *elf, uint64_t wanted)
{
    return damaged(elf, cbr_format(elf->arena,
                                   "is truncated: it has %" PRIu64
                                   " bytes and its headers need %" PRIu64,
                                   elf->size, wanted));
}

static const char *machine_name(int machine)
{
    if (machine == EM_X86_64)
        return "x86-64";
    return machine == EM_AARCH64 ? "aarch64" : "another processor";
}

static cubridge_status read_header(cbr_elf *elf)
{
    Elf64_Ehdr header = {0};
    if (elf->size == 0)
        return damaged(elf, "is empty (0 bytes)");
    if (!cbr_elf_read_at(elf, 0, &header, elf->size < sizeof header ? elf->size : sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return damaged(elf, "is not an ELF file");
    if (elf->size < sizeof header)
        return truncated(elf, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return refuse(elf, CUBRIDGE_WRONG_ARCHITECTURE, "is a 32-bit file");
    if (header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != CBR_ELF_MACHINE)
        return refuse(elf, CUBRIDGE_WRONG_ARCHITECTURE,
                      cbr_format(elf->arena, "is built for %s, not %s",
                                 machine_name(header.e_machine), machine_name(CBR_ELF_MACHINE)));
    if (header.e_type != ET_DYN && header.e_type != ET_EXEC)
        return damaged(elf, "is neither a program nor a shared library");
    if (header.e_phentsize != sizeof(Elf64_Phdr) || header.e_phnum > MAX_SEGMENTS)
        return damaged(elf, "has a damaged ELF header");
    elf->header = header;
    return CUBRIDGE_OK;
}

static uint64_t end_of(uint64_t offset, uint64_t size)
{
    return offset > UINT64_MAX - size ? UINT64_MAX : offset + size;
}

/* mmap() can only put a page of the file at a page of memory. */
static bool is_off_page(const Elf64_Phdr *segment)
{
    return segment->p_type == PT_LOAD &&
           (segment->p_vaddr - segment->p_offset) % (uint64_t)getpagesize() != 0;
}

static cubridge_status misaligned(cbr_elf *elf)
{
    return damaged(elf, cbr_format(elf->arena,
                                   "has a segment whose address and offset are not aligned alike "
                                   "to this machine's pages of %d KiB",
                                   getpagesize() / 1024));
}

static cubridge_status read_segments(cbr_elf *elf)
{
    size_t count = elf->header.e_phnum;
    Elf64_Phdr *segments = cbr_alloc(elf->arena, count, sizeof *segments);
    if (!segments)
        return refuse(elf, CUBRIDGE_OUT_OF_MEMORY, "needs more memory to read");
    elf->segments = segments;
    if (!cbr_elf_read_at(elf, elf->header.e_phoff, segments, count * sizeof *segments))
        return truncated(elf, end_of(elf->header.e_phoff, count * sizeof *segments));
    uint64_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t end = end_of(segments[i].p_offset, segments[i].p_filesz);
        if (segments[i].p_type == PT_LOAD && segments[i].p_filesz && end > wanted)
            wanted = end;
        if (segments[i].p_filesz && is_off_page(&segments[i]))
            return misaligned(elf);
    }
    if (!cbr_elf_segment(elf, PT_LOAD))
        return damaged(elf, "has no loadable segments");
    return wanted > elf->size ? truncated(elf, wanted) : CUBRIDGE_OK;
}

static cubridge_status read_dynamic(cbr_elf *elf)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        if (elf->segments[i].p_type != PT_DYNAMIC)
            continue;
        uint64_t count = elf->segments[i].p_filesz / sizeof(Elf64_Dyn);
        if (count <= MAX_DYNAMIC_ENTRIES)
            elf->dynamic = cbr_elf_table(elf, elf->segments[i].p_vaddr, count, sizeof(Elf64_Dyn));
        if (!elf->dynamic)
            return damaged(elf, "has a damaged dynamic section");
        while (elf->dynamic_count < count && elf->dynamic[elf->dynamic_count].d_tag != DT_NULL)
            elf->dynamic_count++;
        break;
    }
    return CUBRIDGE_OK;
}

/* The string table of a large library has megabytes, so names are fetched one by one. */
static const char *read_string(const cbr_elf *elf, uint64_t index)
{
    uint64_t table_size = cbr_elf_tag(elf, DT_STRSZ);
    for (uint64_t size = 128; index < table_size && size <= MAX_STRING; size *= 2) {
        uint64_t length = table_size - index < size ? table_size - index : size;
        const char *text = cbr_elf_table(elf, cbr_elf_tag(elf, DT_STRTAB) + index, length, 1);
        if (!text || strlen(text) < length)
            return text;
    }
    return NULL;
}

static cubridge_status read_names(cbr_elf *elf)
{
    size_t bytes = 0;
    for (size_t i = 0; i < elf->dynamic_count; i++) {
        int64_t tag = elf->dynamic[i].d_tag;
        if (tag != DT_NEEDED && tag != DT_SONAME && tag != DT_RPATH && tag != DT_RUNPATH)
            continue;
        const char *text = read_string(elf, elf->dynamic[i].d_un.d_val);
        if (!text || (bytes += strlen(text)) > MAX_ALL_STRINGS)
            return damaged(elf, "has a damaged string table");
        if (tag == DT_NEEDED)
            cbr_list_add(elf->arena, &elf->needed, text);
        else if (tag == DT_SONAME)
            elf->soname = text;
        else if (tag == DT_RPATH)
            elf->rpath = text;
        else
            elf->runpath = text;
    }
    return CUBRIDGE_OK;
}

const Elf64_Phdr *cbr_elf_segment(const cbr_elf *elf, uint32_t type)
{
    for (size_t i = 0; elf->segments && i < elf->header.e_phnum; i++)
        if (elf->segments[i].p_type == type)
            return &elf->segments[i];
    return NULL;
}

/* libc.so.6 has an interpreter too, but it also has a soname. */
bool cbr_elf_is_program(const cbr_elf *elf)
{
    return elf->header.e_type == ET_EXEC || cbr_elf_tag(elf, DT_FLAGS_1) & DF_1_PIE ||
           (cbr_elf_segment(elf, PT_INTERP) && !elf->soname);
}

static const char *flaw_of_identity(const Elf64_Ehdr *header)
{
    enum { LAST_GNU_ABI_VERSION = 3 };
    static const unsigned char padding[EI_NIDENT - EI_PAD];
    const unsigned char *identity = header->e_ident;
    bool is_gnu = identity[EI_OSABI] == ELFOSABI_GNU;
    if (identity[EI_VERSION] != EV_CURRENT || header->e_version != EV_CURRENT)
        return "has an unknown ELF version";
    if (!is_gnu && identity[EI_OSABI] != ELFOSABI_SYSV)
        return "is marked with another operating system's ABI";
    if (identity[EI_ABIVERSION] > (is_gnu ? LAST_GNU_ABI_VERSION : 0))
        return "has an ABI version that ld.so does not know";
    return memcmp(identity + EI_PAD, padding, sizeof padding) != 0
               ? "has stray bytes in its ELF header's padding"
               : NULL;
}

/* ld.so asks more of a library than the kernel does of a program: an AppImage, for one, keeps its
 * mark in the padding. */
static cubridge_status check_library(cbr_elf *elf)
{
    const char *flaw = flaw_of_identity(&elf->header);
    if (flaw)
        return damaged(elf, flaw);
    if (elf->dynamic_count == 0)
        return damaged(elf, "has no dynamic section, like a file of debugging symbols");
    for (size_t i = 0; i < elf->header.e_phnum; i++)
        if (is_off_page(&elf->segments[i]))
            return misaligned(elf);
    return CUBRIDGE_OK;
}

cubridge_status cbr_elf_open(cbr_arena *arena, const char *path, cbr_elf *elf)
{
    *elf = (cbr_elf){.arena = arena, .problem = ""};
    elf->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat file;
    if (elf->file < 0 || fstat(elf->file, &file) != 0)
        return explain_open_failure(elf, path, errno);
    elf->size = (uint64_t)file.st_size;
    elf->device = file.st_dev;
    elf->inode = file.st_ino;
    if (!S_ISREG(file.st_mode))
        return damaged(elf, "is not a regular file");

    cubridge_status status = read_header(elf);
    if (status == CUBRIDGE_OK)
        status = read_segments(elf);
    if (status == CUBRIDGE_OK)
        status = read_dynamic(elf);
    if (status == CUBRIDGE_OK)
        status = read_names(elf);
    return status == CUBRIDGE_OK && !cbr_elf_is_program(elf) ? check_library(elf) : status;
}

void cbr_elf_close(cbr_elf *elf)
{
    if (elf->file >= 0)
        close(elf->file);
    elf->file = -1;
}

const char *cbr_elf_real_path(const cbr_elf *elf, const char *path)
{
    char real[PATH_MAX] = {0};
    const char *link = cbr_format(elf->arena, "/proc/self/fd/%d", elf->file);
    if (elf->file >= 0 && readlink(link, real, sizeof real - 1) > 0 && real[0] == '/')
        return cbr_copy(elf->arena, real);
    return cbr_real_path(elf->arena, path);
}

const char *cbr_elf_notes(const cbr_elf *elf)
{
    char text[MAX_NOTE_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_NOTE && segment->p_filesz <= sizeof text - length &&
            cbr_elf_read_at(elf, segment->p_offset, text + length, segment->p_filesz))
            length += segment->p_filesz;
    }
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    return cbr_copy_part(elf->arena, text, length);
}
