/* The dynamic symbols of an ELF file, and their versions. */
#ifndef LOADER_ELF_SYMBOLS_H
#define LOADER_ELF_SYMBOLS_H

#include "loader/elf/file.h"

typedef struct cbr_symbol_version {
    const char *name; /* NULL for an index that is not in use */
    const char *file; /* the soname that must define it; NULL if this file does */
    bool weak;        /* ld.so lets the other file lack it */
} cbr_symbol_version;

typedef struct cbr_symbols {
    const Elf64_Sym *table;
    size_t count;
    const char *strings;
    size_t strings_size;

    const uint16_t *version_of; /* by symbol; NULL if the file has no versions */
    cbr_symbol_version *versions;
    size_t version_count;

    bool gnu_hash; /* else the System V table */
    const uint32_t *buckets, *chains;
    uint32_t bucket_count, first_hashed;
} cbr_symbols;

typedef struct cbr_import {
    const char *name;
    const char *version, *file; /* both NULL if it is unversioned */
} cbr_import;

typedef struct cbr_export {
    const char *name;
    const char *version; /* NULL if it has none */
} cbr_export;

/* Returns false if the tables are damaged; `symbols` is then empty. `elf` must still be open. */
bool cbr_symbols_read(const cbr_elf *elf, cbr_symbols *symbols);

/* True if symbol `index` is undefined and not weak. */
bool cbr_symbols_import(const cbr_symbols *symbols, size_t index, cbr_import *import);

/* True if symbol `index` is defined, and other files can see it. */
bool cbr_symbols_export(const cbr_symbols *symbols, size_t index, cbr_export *export);

/* True if ld.so would bind a reference to this file. `version` may be NULL. */
bool cbr_symbols_define(const cbr_symbols *symbols, const char *name, const char *version);

bool cbr_symbols_define_version(const cbr_symbols *symbols, const char *version);

uint32_t cbr_sysv_hash(const char *name);

#endif
