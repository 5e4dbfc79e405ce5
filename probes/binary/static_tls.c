#include "probes/binary/static_tls.h"

#include <limits.h>

/* glibc's surplus has been the same by default since long before the tunables, which came in 2.32.
 * What a namespace adds to it has varied. */
enum {
    DEFAULT_SURPLUS = 1664,
    DEFAULT_OPTIONAL = 512,
    DEFAULT_NAMESPACES = 4,
    MAX_NAMESPACES = 16,
    LEAST_PER_NAMESPACE = 288,
    MOST_PER_NAMESPACE = 336,
    BLOCK_ALIGNMENT = 64
};

/* A file's initial-exec references. */
typedef struct tls_references {
    bool to_itself;
    cbr_list symbols; /* the names of those that ld.so looks up */
} tls_references;

static void add_references(binary *file, const cbr_elf *elf, tls_references *found)
{
    uint64_t count = cbr_elf_tag(elf, DT_RELASZ) / sizeof(Elf64_Rela);
    uint64_t relative = cbr_elf_tag(elf, DT_RELACOUNT);
    uint64_t wanted = elf->header.e_machine == EM_X86_64 ? R_X86_64_TPOFF64 : R_AARCH64_TLS_TPREL;
    const cbr_symbols *symbols = binary_symbols(file);
    count -= relative < count ? relative : count;
    const Elf64_Rela *table = cbr_elf_table(
        elf, cbr_elf_tag(elf, DT_RELA) + relative * sizeof *table, count, sizeof *table);
    for (uint64_t i = 0; table && i < count; i++) {
        size_t index = ELF64_R_SYM(table[i].r_info);
        if (ELF64_R_TYPE(table[i].r_info) != wanted || index >= symbols->count)
            continue;
        const Elf64_Sym *symbol = &symbols->table[index];
        if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
            found->to_itself = true;
        else if (symbol->st_name < symbols->strings_size)
            cbr_list_add(file->elf.arena, &found->symbols, symbols->strings + symbol->st_name);
    }
}

/* Linkers flag such a file on x86-64, but not always on aarch64. */
static const tls_references *references_of(binary *file)
{
    if (file->tls)
        return file->tls;
    file->tls = NEW(file->elf.arena, tls_references);
    if (file->elf.header.e_machine == EM_X86_64 &&
        !(cbr_elf_tag(&file->elf, DT_FLAGS) & DF_STATIC_TLS))
        return file->tls;
    cbr_arena scratch = {0};
    cbr_elf elf;
    if (cbr_elf_open(&scratch, file->path, &elf) == CUBRIDGE_OK)
        add_references(file, &elf, file->tls);
    cbr_elf_close(&elf);
    cbr_arena_free(&scratch);
    return file->tls;
}

static const loaded *definer_of(const ldso_process *process, const char *symbol)
{
    CBR_FOR_EACH (const loaded, object, process->objects)
        if (cbr_elf_segment(&object->file->elf, PT_TLS) &&
            cbr_symbols_define(binary_symbols(object->file), symbol, NULL))
            return object;
    return NULL;
}

/* Every host has the C library, though the host itself may be unknown. */
static void add_taker(const ldso_process *process, const loaded *object, cbr_list *files)
{
    if (!object || !cbr_elf_segment(&object->file->elf, PT_TLS) ||
        !ldso_is_opened_later(process, object) ||
        cbr_symbols_define_version(binary_symbols(object->file), "GLIBC_PRIVATE"))
        return;
    CBR_FOR_EACH (const binary, known, *files)
        if (known == object->file)
            return;
    cbr_list_add(process->machine->arena, files, object->file);
}

void static_tls_add_takers(const ldso_process *process, cbr_list *files)
{
    CBR_FOR_EACH (const loaded, object, process->objects) {
        if (!ldso_is_opened_later(process, object))
            continue;
        const tls_references *references = references_of(object->file);
        if (references->to_itself)
            add_taker(process, object, files);
        CBR_FOR_EACH (const char, symbol, references->symbols)
            if (!process->started || !definer_of(process->started, symbol))
                add_taker(process, definer_of(process, symbol), files);
    }
}

static uint64_t block_alignment(const ldso_process *process)
{
    uint64_t alignment = BLOCK_ALIGNMENT;
    CBR_FOR_EACH (const loaded, object, (process->started ? process->started : process)->objects) {
        const Elf64_Phdr *segment = cbr_elf_segment(&object->file->elf, PT_TLS);
        if (segment && segment->p_align > alignment && !ldso_is_opened_later(process, object))
            alignment = segment->p_align;
    }
    return alignment;
}

tls_room static_tls_room(ldso_process *process)
{
    long optional = DEFAULT_OPTIONAL;
    long namespaces = DEFAULT_NAMESPACES;
    if (ldso_rules_of(process)->ldso->can_widen_static_tls) {
        optional = ldso_tunable(process, STATIC_TLS_TUNABLE, 0, INT_MAX, optional);
        namespaces = ldso_tunable(process, "glibc.rtld.nns", 1, MAX_NAMESPACES, namespaces);
    }
    long more = namespaces - DEFAULT_NAMESPACES;
    long surplus = DEFAULT_SURPLUS + optional - DEFAULT_OPTIONAL;
    long least = surplus + more * (more > 0 ? LEAST_PER_NAMESPACE : MOST_PER_NAMESPACE);
    long most = surplus + more * (more > 0 ? MOST_PER_NAMESPACE : LEAST_PER_NAMESPACE);
    uint64_t alignment = block_alignment(process);
    return (tls_room){.least = (uint64_t)least,
                      .most = (uint64_t)most + alignment - 1,
                      .alignment = alignment,
                      .tunable = (uint64_t)optional};
}
