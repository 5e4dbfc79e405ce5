/* An index of every symbol would be a waste for a few questions about large libraries, and asking
 * each file is quadratic for many small ones. So the index is made once the asking has cost as
 * much. */
#include "probes/binary/definers.h"

typedef struct member {
    binary *file;
    const char *path;
    size_t place;
} member;

void definers_add(cbr_arena *arena, definers *set, binary *file, const char *path)
{
    if (map_get(&set->by_path, path))
        return;
    member *added = NEW(arena, member);
    *added = (member){file, path, set->files.count};
    map_put(arena, &set->by_path, path, added);
    cbr_list_add(arena, &set->files, added);
}

static void index_file(cbr_arena *arena, definers *set, const member *holder)
{
    const cbr_symbols *symbols = binary_symbols(holder->file);
    for (size_t i = 1; i < symbols->count; i++) {
        const Elf64_Sym *symbol = &symbols->table[i];
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_name < symbols->strings_size &&
            !map_get(&set->first, symbols->strings + symbol->st_name))
            map_put_lasting(arena, &set->first, symbols->strings + symbol->st_name, holder);
    }
}

static bool has_symbol(definers *set, const member *holder, const char *symbol)
{
    const cbr_symbols *symbols = binary_symbols(holder->file);
    set->searched++;
    if (holder->place >= set->counted) {
        set->counted = holder->place + 1;
        set->symbols += symbols->count;
    }
    return cbr_symbols_define(symbols, symbol, NULL);
}

const char *definers_find(cbr_arena *arena, definers *set, const char *symbol)
{
    for (; set->searched > set->symbols && set->indexed < set->counted; set->indexed++)
        index_file(arena, set, set->files.items[set->indexed]);
    const member *first = map_get(&set->first, symbol);
    for (size_t i = first ? first->place : set->indexed; i < set->files.count; i++) {
        const member *holder = set->files.items[i];
        if (has_symbol(set, holder, symbol))
            return holder->path;
    }
    return NULL;
}
