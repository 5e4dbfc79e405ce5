/* The file has one segment, at address 0, so that addresses are offsets. It has no sections. */
#include "probes/binary/sketch.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Indexes 0 and 1 mean "no version". */
enum { NO_VERSION = 1, ALIGNMENT = 8 };

typedef struct bytes {
    char *data;
    size_t size, capacity;
} bytes;

typedef struct tables {
    cbr_arena *arena;
    bytes strings, symbols, version_of, definitions, needs, hash, dynamic;
    string_map indexes; /* of the versions, by their file and name */
    uint16_t last_index;
} tables;

/* Returns where the data went. */
static uint32_t append(cbr_arena *arena, bytes *to, const void *data, size_t size)
{
    if (to->size + size > to->capacity) {
        char *larger = must_allocate(arena, to->capacity = 2 * (to->size + size));
        to->data = to->size ? memcpy(larger, to->data, to->size) : larger;
    }
    if (size)
        memcpy(to->data + to->size, data, size);
    to->size += size;
    return (uint32_t)(to->size - size);
}
#define APPEND(all, table, type, ...) \
    append((all)->arena, &(all)->table, &(type){__VA_ARGS__}, sizeof(type))

static uint32_t add_string(tables *all, const char *text)
{
    return append(all->arena, &all->strings, text, strlen(text) + 1);
}

static void add_definition(tables *all, const char *name, uint16_t index)
{
    enum { ENTRY = sizeof(Elf64_Verdef) + sizeof(Elf64_Verdaux) };
    if (all->definitions.size)
        ((Elf64_Verdef *)(all->definitions.data + all->definitions.size - ENTRY))->vd_next = ENTRY;
    APPEND(all, definitions, Elf64_Verdef, .vd_version = VER_DEF_CURRENT, .vd_ndx = index,
           .vd_cnt = 1, .vd_aux = sizeof(Elf64_Verdef));
    APPEND(all, definitions, Elf64_Verdaux, .vda_name = add_string(all, name));
}

static void add_need(tables *all, const char *file, const char *name, uint16_t index)
{
    enum { ENTRY = sizeof(Elf64_Verneed) + sizeof(Elf64_Vernaux) };
    if (all->needs.size)
        ((Elf64_Verneed *)(all->needs.data + all->needs.size - ENTRY))->vn_next = ENTRY;
    APPEND(all, needs, Elf64_Verneed, .vn_version = VER_NEED_CURRENT, .vn_cnt = 1,
           .vn_file = add_string(all, file), .vn_aux = sizeof(Elf64_Verneed));
    APPEND(all, needs, Elf64_Vernaux, .vna_other = index, .vna_name = add_string(all, name));
}

/* `file` is NULL for a version that the sketch itself defines. */
static uint16_t index_of_version(tables *all, const char *file, const char *name)
{
    if (!name)
        return NO_VERSION;
    const char *key = cbr_format(all->arena, "%s/%s", file ? file : "", name);
    uint16_t *index = map_get(&all->indexes, key);
    if (index)
        return *index;
    map_put(all->arena, &all->indexes, key, index = NEW(all->arena, uint16_t));
    *index = ++all->last_index;
    if (file)
        add_need(all, file, name, *index);
    else
        add_definition(all, name, *index);
    return *index;
}

static void add_symbol(tables *all, const char *name, uint16_t section, uint16_t version)
{
    APPEND(all, symbols, Elf64_Sym, .st_name = add_string(all, name),
           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = section);
    APPEND(all, version_of, uint16_t, version);
}

/* This is System V's table, with a bucket for each symbol. */
static void add_hash_table(tables *all)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)all->symbols.data;
    uint32_t count = (uint32_t)(all->symbols.size / sizeof *symbols);
    size_t size = (2 + 2 * (size_t)count) * sizeof count;
    uint32_t *words = must_allocate(all->arena, size);
    uint32_t *buckets = words + 2;
    uint32_t *chains = buckets + count;
    words[0] = words[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket = &buckets[cbr_sysv_hash(all->strings.data + symbols[i].st_name) % count];
        chains[i] = *bucket;
        *bucket = i;
    }
    all->hash = (bytes){.data = (char *)words, .size = size};
}

static void add_name(tables *all, int64_t tag, const char *name)
{
    if (name)
        APPEND(all, dynamic, Elf64_Dyn, .d_tag = tag, .d_un.d_val = add_string(all, name));
}

static void fill_tables(tables *all, const sketch *library)
{
    add_symbol(all, "", SHN_UNDEF, 0);
    CBR_FOR_EACH (const cbr_export, export, library->exports)
        add_symbol(all, export->name, SHN_ABS, index_of_version(all, NULL, export->version));
    CBR_FOR_EACH (const cbr_import, import, library->imports)
        add_symbol(all, import->name, SHN_UNDEF,
                   index_of_version(all, import->file, import->version));
    add_hash_table(all);
    add_string(all, library->is_stub ? "a stub version of a library" : "");
    CBR_FOR_EACH (const char, name, library->needed)
        add_name(all, DT_NEEDED, name);
    add_name(all, DT_SONAME, library->soname);
    add_name(all, DT_RPATH, library->rpath);
    add_name(all, DT_RUNPATH, library->runpath);
    APPEND(all, dynamic, Elf64_Dyn, .d_tag = DT_STRSZ, .d_un.d_val = all->strings.size);
}

static uint32_t place(cbr_arena *arena, bytes *file, const bytes *table)
{
    static const char padding[ALIGNMENT];
    append(arena, file, padding, -file->size % ALIGNMENT);
    return append(arena, file, table->data, table->size);
}

static void place_tagged(tables *all, bytes *file, int64_t tag, const bytes *table)
{
    if (table->size)
        APPEND(all, dynamic, Elf64_Dyn, .d_tag = tag, .d_un.d_ptr = place(all->arena, file, table));
}

enum { SEGMENTS = 3 };

typedef struct headers {
    Elf64_Ehdr file;
    Elf64_Phdr segments[SEGMENTS];
} headers;

static headers headers_of(uint64_t size, uint64_t dynamic)
{
    return (headers){
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                             EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = CBR_ELF_MACHINE,
                 .e_version = EV_CURRENT,
                 .e_phoff = offsetof(headers, segments),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = SEGMENTS},
        .segments = {{.p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = size, .p_memsz = size},
                     {.p_type = PT_DYNAMIC,
                      .p_flags = PF_R,
                      .p_offset = dynamic,
                      .p_vaddr = dynamic,
                      .p_filesz = size - dynamic,
                      .p_memsz = size - dynamic},
                     {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}}};
}

static bytes image_of(cbr_arena *arena, const sketch *library)
{
    tables all = {.arena = arena, .last_index = NO_VERSION};
    bytes file = {0};
    fill_tables(&all, library);
    append(arena, &file, must_allocate(arena, sizeof(headers)), sizeof(headers));
    place_tagged(&all, &file, DT_HASH, &all.hash);
    place_tagged(&all, &file, DT_SYMTAB, &all.symbols);
    place_tagged(&all, &file, DT_STRTAB, &all.strings);
    place_tagged(&all, &file, DT_VERSYM, &all.version_of);
    place_tagged(&all, &file, DT_VERDEF, &all.definitions);
    place_tagged(&all, &file, DT_VERNEED, &all.needs);
    APPEND(&all, dynamic, Elf64_Dyn, .d_tag = DT_NULL);
    uint32_t dynamic = place(arena, &file, &all.dynamic);
    headers start = headers_of(file.size, dynamic);
    memcpy(file.data, &start, sizeof start);
    return file;
}

sketch sketch_of(binary *file)
{
    cbr_arena *arena = file->elf.arena;
    const cbr_symbols *symbols = binary_symbols(file);
    sketch drawn = {.soname = file->elf.soname,
                    .rpath = file->elf.rpath,
                    .runpath = file->elf.runpath,
                    .needed = file->elf.needed};
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_export export;
        cbr_import import;
        if (cbr_symbols_export(symbols, i, &export))
            cbr_list_add(arena, &drawn.exports,
                         memcpy(NEW(arena, cbr_export), &export, sizeof export));
        else if (cbr_symbols_import(symbols, i, &import) && import.file)
            cbr_list_add(arena, &drawn.imports,
                         memcpy(NEW(arena, cbr_import), &import, sizeof import));
    }
    return drawn;
}

bool sketch_write(cbr_arena *arena, const char *path, const sketch *library)
{
    FILE *file =
        cbr_make_folders(arena, cbr_folder_of(arena, path), 0700) ? NULL : fopen(path, "wxe");
    if (!file)
        return false;
    cbr_arena scratch = {0};
    bytes image = image_of(&scratch, library);
    bool written = fwrite(image.data, 1, image.size, file) == image.size;
    written = fclose(file) == 0 && written;
    int error = errno;
    cbr_arena_free(&scratch);
    errno = error;
    return written;
}
