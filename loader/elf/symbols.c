#include "loader/elf/symbols.h"

#include "loader/base/text.h"

enum { VERSION_INDEX_MASK = 0x7fff, VERSION_HIDDEN = 0x8000, MAX_VERSIONS = 4096 };

/* Real chains have a handful of entries. */
enum { MAX_CHAIN = 65536 };

static const char *string_at(const cbr_symbols *symbols, uint64_t index)
{
    return index < symbols->strings_size ? symbols->strings + index : "";
}

/* An empty GNU table says nothing of the undefined symbols, but each of them has a relocation. */
static void count_relocated(const cbr_elf *elf, int64_t address_tag, int64_t size_tag,
                            cbr_symbols *symbols)
{
    uint64_t count = cbr_elf_tag(elf, size_tag) / sizeof(Elf64_Rela);
    const Elf64_Rela *table =
        cbr_elf_table(elf, cbr_elf_tag(elf, address_tag), count, sizeof *table);
    for (uint64_t i = 0; table && i < count; i++)
        if (ELF64_R_SYM(table[i].r_info) >= symbols->count)
            symbols->count = ELF64_R_SYM(table[i].r_info) + 1;
}

/* The file does not state how many symbols it has: they end where the last chain does. */
static bool count_gnu_hashed(const cbr_elf *elf, uint64_t chains, cbr_symbols *symbols)
{
    uint64_t last = 0;
    for (uint32_t i = 0; i < symbols->bucket_count; i++)
        if (symbols->buckets[i] > last)
            last = symbols->buckets[i];
    symbols->count = symbols->first_hashed;
    if (last == 0 || last < symbols->first_hashed) {
        symbols->bucket_count = 0;
        count_relocated(elf, DT_RELA, DT_RELASZ, symbols);
        count_relocated(elf, DT_JMPREL, DT_PLTRELSZ, symbols);
        return true;
    }
    for (uint32_t hash = 0, length = 0; !(hash & 1); last++)
        if (length++ == MAX_CHAIN ||
            !cbr_elf_read(elf, chains + 4 * (last - symbols->first_hashed), &hash, sizeof hash))
            return false;
    symbols->count = last;
    symbols->chains = cbr_elf_table(elf, chains, last - symbols->first_hashed, sizeof(uint32_t));
    return symbols->chains != NULL;
}

static bool read_gnu_hash(const cbr_elf *elf, uint64_t address, cbr_symbols *symbols)
{
    struct {
        uint32_t bucket_count, first_hashed, bloom_words, bloom_shift;
    } header;
    if (!cbr_elf_read(elf, address, &header, sizeof header))
        return false;
    uint64_t buckets = address + sizeof header + 8 * (uint64_t)header.bloom_words;
    symbols->gnu_hash = true;
    symbols->bucket_count = header.bucket_count;
    symbols->first_hashed = header.first_hashed;
    symbols->buckets = cbr_elf_table(elf, buckets, header.bucket_count, sizeof(uint32_t));
    return symbols->buckets &&
           count_gnu_hashed(elf, buckets + 4 * (uint64_t)header.bucket_count, symbols);
}

static bool read_sysv_hash(const cbr_elf *elf, uint64_t address, cbr_symbols *symbols)
{
    struct {
        uint32_t bucket_count, symbol_count;
    } header;
    if (!address || !cbr_elf_read(elf, address, &header, sizeof header))
        return false;
    uint64_t words = (uint64_t)header.bucket_count + header.symbol_count;
    symbols->buckets = cbr_elf_table(elf, address + sizeof header, words, sizeof(uint32_t));
    if (!symbols->buckets)
        return false;
    symbols->bucket_count = header.bucket_count;
    symbols->chains = symbols->buckets + header.bucket_count;
    symbols->count = header.symbol_count;
    return true;
}

static bool add_version(cbr_symbols *symbols, unsigned index, cbr_symbol_version version)
{
    index &= VERSION_INDEX_MASK;
    if (index >= symbols->version_count)
        return false;
    symbols->versions[index] = version;
    return true;
}

static bool read_version_definitions(const cbr_elf *elf, cbr_symbols *symbols)
{
    uint64_t address = cbr_elf_tag(elf, DT_VERDEF);
    for (unsigned read = 0; address; read++) {
        Elf64_Verdef entry;
        Elf64_Verdaux name;
        if (read == MAX_VERSIONS || !cbr_elf_read(elf, address, &entry, sizeof entry) ||
            !cbr_elf_read(elf, address + entry.vd_aux, &name, sizeof name) ||
            !add_version(symbols, entry.vd_ndx,
                         (cbr_symbol_version){.name = string_at(symbols, name.vda_name)}))
            return false;
        address = entry.vd_next ? address + entry.vd_next : 0;
    }
    return true;
}

static bool read_version_needs(const cbr_elf *elf, cbr_symbols *symbols)
{
    unsigned read = 0;
    for (uint64_t address = cbr_elf_tag(elf, DT_VERNEED); address;) {
        Elf64_Verneed file;
        if (!cbr_elf_read(elf, address, &file, sizeof file))
            return false;
        Elf64_Vernaux need = {.vna_next = file.vn_aux};
        uint64_t next = address;
        do {
            next += need.vna_next;
            if (read++ == MAX_VERSIONS || !cbr_elf_read(elf, next, &need, sizeof need))
                return false;
            cbr_symbol_version version = {string_at(symbols, need.vna_name),
                                          string_at(symbols, file.vn_file),
                                          need.vna_flags & VER_FLG_WEAK};
            if (!add_version(symbols, need.vna_other, version))
                return false;
        } while (need.vna_next);
        address = file.vn_next ? address + file.vn_next : 0;
    }
    return true;
}

/* Most files use a few indexes, so a small table is tried first. */
static bool read_versions(const cbr_elf *elf, cbr_symbols *symbols)
{
    uint64_t address = cbr_elf_tag(elf, DT_VERSYM);
    if (!address)
        return true;
    symbols->version_of = cbr_elf_table(elf, address, symbols->count, sizeof(uint16_t));
    for (size_t count = 64; symbols->version_of && count <= MAX_VERSIONS; count *= 8) {
        symbols->version_count = count;
        symbols->versions = cbr_alloc(elf->arena, count, sizeof *symbols->versions);
        if (symbols->versions && read_version_definitions(elf, symbols) &&
            read_version_needs(elf, symbols))
            return true;
    }
    return false;
}

static bool read_tables(const cbr_elf *elf, cbr_symbols *symbols)
{
    uint64_t gnu_hash = cbr_elf_tag(elf, DT_GNU_HASH);
    if (gnu_hash ? !read_gnu_hash(elf, gnu_hash, symbols)
                 : !read_sysv_hash(elf, cbr_elf_tag(elf, DT_HASH), symbols))
        return false;
    symbols->strings_size = cbr_elf_tag(elf, DT_STRSZ);
    symbols->strings = cbr_elf_table(elf, cbr_elf_tag(elf, DT_STRTAB), symbols->strings_size, 1);
    symbols->table =
        cbr_elf_table(elf, cbr_elf_tag(elf, DT_SYMTAB), symbols->count, sizeof(Elf64_Sym));
    return symbols->strings && symbols->table && read_versions(elf, symbols);
}

bool cbr_symbols_read(const cbr_elf *elf, cbr_symbols *symbols)
{
    *symbols = (cbr_symbols){0};
    if (read_tables(elf, symbols))
        return true;
    *symbols = (cbr_symbols){0};
    return false;
}

/* Indexes 0 and 1 mean "no version". */
static const cbr_symbol_version *version_of(const cbr_symbols *symbols, size_t index)
{
    size_t version = symbols->version_of ? symbols->version_of[index] & VERSION_INDEX_MASK : 0;
    bool known = version > 1 && version < symbols->version_count && symbols->versions[version].name;
    return known ? &symbols->versions[version] : NULL;
}

bool cbr_symbols_import(const cbr_symbols *symbols, size_t index, cbr_import *import)
{
    const Elf64_Sym *symbol = &symbols->table[index];
    if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL)
        return false;
    const cbr_symbol_version *version = version_of(symbols, index);
    *import = (cbr_import){.name = string_at(symbols, symbol->st_name)};
    if (version && version->file) {
        import->version = version->name;
        import->file = version->file;
    }
    return true;
}

bool cbr_symbols_export(const cbr_symbols *symbols, size_t index, cbr_export *export)
{
    const Elf64_Sym *symbol = &symbols->table[index];
    const cbr_symbol_version *version = version_of(symbols, index);
    *export = (cbr_export){.name = string_at(symbols, symbol->st_name),
                           .version = version ? version->name : NULL};
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;
}

static bool matches(const cbr_symbols *symbols, size_t index, const char *name, const char *version)
{
    const Elf64_Sym *symbol = &symbols->table[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        !cbr_equal(string_at(symbols, symbol->st_name), name))
        return false;
    const cbr_symbol_version *defined = version_of(symbols, index);
    if (!defined)
        return true;
    if (version)
        return cbr_equal(defined->name, version);
    /* A reference with no version takes the default one, or the oldest, which has index 2. */
    return !(symbols->version_of[index] & VERSION_HIDDEN) || defined == &symbols->versions[2];
}

static bool in_gnu_table(const cbr_symbols *symbols, const char *name, const char *version)
{
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    size_t index = symbols->buckets[hash % symbols->bucket_count];
    for (; index && index >= symbols->first_hashed && index < symbols->count; index++) {
        uint32_t entry = symbols->chains[index - symbols->first_hashed];
        if ((entry | 1) == (hash | 1) && matches(symbols, index, name, version))
            return true;
        if (entry & 1)
            break;
    }
    return false;
}

uint32_t cbr_sysv_hash(const char *name)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static bool in_sysv_table(const cbr_symbols *symbols, const char *name, const char *version)
{
    size_t index = symbols->buckets[cbr_sysv_hash(name) % symbols->bucket_count];
    for (size_t step = 0; index && index < symbols->count && step < symbols->count; step++) {
        if (matches(symbols, index, name, version))
            return true;
        index = symbols->chains[index];
    }
    return false;
}

bool cbr_symbols_define(const cbr_symbols *symbols, const char *name, const char *version)
{
    if (symbols->bucket_count == 0)
        return false;
    return symbols->gnu_hash ? in_gnu_table(symbols, name, version)
                             : in_sysv_table(symbols, name, version);
}

bool cbr_symbols_define_version(const cbr_symbols *symbols, const char *version)
{
    for (size_t i = 0; i < symbols->version_count; i++) {
        const cbr_symbol_version *entry = &symbols->versions[i];
        if (entry->name && !entry->file && cbr_equal(entry->name, version))
            return true;
    }
    return false;
}
