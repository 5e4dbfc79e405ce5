#include "probes/binary/binary.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/binary/gpu_code.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static const char *read_interpreter(const cbr_elf *elf)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++)
        if (elf->segments[i].p_type == PT_INTERP && elf->segments[i].p_filesz < PATH_MAX)
            return cbr_elf_table(elf, elf->segments[i].p_vaddr, elf->segments[i].p_filesz, 1);
    return NULL;
}

static binary *read_binary(cbr_arena *arena, const char *path, int error)
{
    binary *file = NEW(arena, binary);
    file->path = path;
    file->error = error;
    file->status = cbr_elf_open(arena, path, &file->elf);
    file->real_path = error ? path : cbr_elf_real_path(&file->elf, path);
    if (file->status == CUBRIDGE_OK)
        file->interpreter = read_interpreter(&file->elf);
    cbr_elf_close(&file->elf);
    return file;
}

binary *binary_at(binaries *known, const char *path)
{
    /* A search tries thousands of names that are not there, and they are all alike. */
    static binary absent = {.status = CUBRIDGE_LIBRARY_MISSING,
                            .error = ENOENT,
                            .elf = {.problem = "does not exist"},
                            .path = "",
                            .real_path = ""};
    binary *file = map_get(&known->by_path, path);
    struct stat status;
    if (file)
        return file;
    if (lstat(path, &status) != 0 && errno != EACCES && errno != ELOOP)
        return &absent;

    path = cbr_copy(known->arena, path);
    if (stat(path, &status) != 0) {
        file = read_binary(known->arena, path, errno);
    } else {
        const char *inode =
            cbr_format(known->arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
        file = map_get(&known->by_inode, inode);
        if (!file)
            map_put(known->arena, &known->by_inode, inode,
                    file = read_binary(known->arena, path, 0));
    }
    map_put(known->arena, &known->by_path, path, file);
    return file;
}

bool binary_is_program(const binary *file)
{
    return cbr_elf_is_program(&file->elf);
}

bool binary_asks_for_execstack(const binary *file)
{
    const Elf64_Phdr *stack = cbr_elf_segment(&file->elf, PT_GNU_STACK);
    return stack ? stack->p_flags & PF_X : file->elf.header.e_machine == EM_X86_64;
}

cbr_library_id binary_library(const binary *file)
{
    return file->elf.soname ? cbr_parse_library_name(file->elf.soname).library : CBR_NO_LIBRARY;
}

/* True the first time, if the file can be opened again. Close `elf` then. */
static bool reopen(const binary *file, bool *done, cbr_elf *elf)
{
    if (*done || file->status != CUBRIDGE_OK)
        return false;
    *done = true;
    if (cbr_elf_open(file->elf.arena, file->path, elf) == CUBRIDGE_OK)
        return true;
    cbr_elf_close(elf);
    return false;
}

const cbr_symbols *binary_symbols(binary *file)
{
    cbr_elf elf;
    if (reopen(file, &file->has_symbols, &elf)) {
        cbr_symbols_read(&elf, &file->symbols);
        cbr_elf_close(&elf);
    }
    return &file->symbols;
}

bool binary_imports(binary *file, const char *symbol)
{
    const cbr_symbols *symbols = binary_symbols(file);
    for (size_t i = 1; i < symbols->count; i++)
        if (symbols->table[i].st_shndx == SHN_UNDEF &&
            symbols->table[i].st_name < symbols->strings_size &&
            cbr_equal(symbols->strings + symbols->table[i].st_name, symbol))
            return true;
    return false;
}

bool binary_binds_lazily(const binary *file, size_t symbol)
{
    const cbr_elf *known = &file->elf;
    bool done = cbr_elf_tag(known, DT_FLAGS) & DF_BIND_NOW ||
                cbr_elf_tag(known, DT_FLAGS_1) & DF_1_NOW || cbr_getenv("LD_BIND_NOW");
    cbr_elf elf;
    if (!reopen(file, &done, &elf))
        return false;
    uint64_t count = cbr_elf_tag(&elf, DT_RELASZ) / sizeof(Elf64_Rela);
    const Elf64_Rela *at_start =
        cbr_elf_table(&elf, cbr_elf_tag(&elf, DT_RELA), count, sizeof *at_start);
    cbr_elf_close(&elf);
    for (uint64_t i = 0; at_start && i < count; i++)
        if (ELF64_R_SYM(at_start[i].r_info) == symbol)
            return false;
    return true;
}

const held_names *binary_names(binary *file)
{
    cbr_elf elf;
    if (reopen(file, &file->has_names, &elf)) {
        if (binary_imports(file, "dlopen"))
            file->names = names_in_strings(&elf);
        cbr_elf_close(&elf);
    }
    return &file->names;
}

cbr_set binary_names_begun_in_code(binary *file)
{
    cbr_elf elf;
    if (reopen(file, &file->has_read_code, &elf)) {
        if (binary_imports(file, "dlopen"))
            file->begun_in_code = names_begun_in_code(&elf);
        cbr_elf_close(&elf);
    }
    return file->begun_in_code;
}

const cbr_list *binary_cuda_names(binary *file)
{
    return &binary_names(file)->catalog;
}

/* loader/forward/link_functions.c writes these notes. */
cbr_set binary_link_libraries(binary *file)
{
    static const char lead[] = "cubridge::";
    cbr_elf elf;
    if (reopen(file, &file->has_link_libraries, &elf)) {
        for (const char *at = cbr_elf_notes(&elf); (at = strstr(at, lead));) {
            at += strlen(lead);
            cbr_library_id id = cbr_library_named(cbr_copy_part(elf.arena, at, strcspn(at, " ")));
            file->link_libraries |= id == CBR_NO_LIBRARY ? 0 : CBR_BIT(id);
        }
        cbr_elf_close(&elf);
    }
    return file->link_libraries;
}

const cbr_list *binary_gpu_code(binary *file)
{
    cbr_elf elf;
    if (reopen(file, &file->has_gpu_code, &elf)) {
        file->gpu_code = gpu_code_in(&elf);
        cbr_elf_close(&elf);
    }
    return &file->gpu_code;
}

/* A wheel's version is in the metadata of its site-packages. */
static const cbr_list *wheel_metadata(cbr_arena *arena, const char *path)
{
    const char *wheels = strstr(path, "/nvidia/");
    if (!wheels)
        return NULL;
    cbr_list *names = NEW(arena, cbr_list);
    *names = cbr_list_folder(arena, cbr_copy_part(arena, path, (size_t)(wheels - path)),
                             "nvidia_*.dist-info", NULL);
    return names;
}

static cbr_candidate *inspect_as(const binary *file, cbr_library_id library)
{
    cbr_arena *arena = file->elf.arena;
    const char *parent = cbr_folder_of(arena, file->real_path);
    cbr_folder *folder = NEW(arena, cbr_folder);
    *folder = (cbr_folder){.path = parent,
                           .found_by = "ld.so",
                           .tier = CBR_ENVIRONMENT,
                           .install = parent,
                           .on_ld_path = true,
                           .packages = wheel_metadata(arena, file->real_path)};
    return cbr_inspect(arena, folder, library, file->real_path, NULL);
}

cbr_candidate *binary_candidate(binary *file)
{
    if (!file->candidate && binary_library(file) != CBR_NO_LIBRARY)
        file->candidate = inspect_as(file, binary_library(file));
    return file->candidate;
}

cbr_candidate *binary_any_candidate(binary *file)
{
    cbr_library_id library =
        file->elf.soname ? cbr_parse_any_library_name(file->elf.soname).library : CBR_NO_LIBRARY;
    if (!file->add_on && CBR_ADD_ONS & CBR_BIT(library))
        file->add_on = inspect_as(file, library);
    return file->add_on ? file->add_on : binary_candidate(file);
}

bool binary_is_stand_in(binary *file)
{
    const cbr_candidate *candidate = binary_candidate(file);
    return candidate && candidate->stand_in;
}

bool binary_refuses(binary *file, const char *function)
{
    cbr_elf elf;
    if (reopen(file, &file->has_refused, &elf)) {
        cbr_list names = cbr_elf_section_strings(&elf, ".cubridge.refused");
        CBR_FOR_EACH (const char, name, names)
            map_put(elf.arena, &file->refused, name, name);
        cbr_elf_close(&elf);
    }
    return map_get(&file->refused, function) != NULL;
}
