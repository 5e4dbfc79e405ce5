#include "probes/binary/mangling.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"
#include "probes/machine/child.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct word {
    const char *start;
    size_t length;
} word;

bool is_mangled(const char *symbol)
{
    return cbr_starts_with(symbol, "_Z");
}

/* The Itanium ABI puts codes for the kind of thing first, and then each name after its length. */
static word outermost_name(const char *symbol)
{
    const char *at = symbol + strlen("_Z");
    if ((*at == 'T' || *at == 'G') && isupper_l((unsigned char)at[1], cbr_c_locale()))
        at += 2;
    at += strspn(at, "ZNLrVKRO");
    if (*at == 'S')
        return (word){"std", strlen("std")};
    char *name = NULL;
    size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
    return length ? (word){name, strnlen(name, length)} : (word){"", 0};
}

/* The words of MPI_Init, ncclMemFree and THPVariable_Wrap begin MPI, nccl and THPVariable. */
static word first_word(const char *symbol)
{
    const char *start = symbol + strspn(symbol, "_");
    size_t length = 0;
    while (start[length] && start[length] != '_' &&
           !(islower_l((unsigned char)*start, cbr_c_locale()) &&
             isupper_l((unsigned char)start[length], cbr_c_locale())))
        length++;
    return (word){start, length};
}

static word family_word(const char *symbol)
{
    return is_mangled(symbol) ? outermost_name(symbol) : first_word(symbol);
}

const char *family_of_symbol(cbr_arena *arena, const char *symbol)
{
    word family = family_word(symbol);
    return cbr_copy_part(arena, family.start, family.length);
}

size_t count_family(binary *file, const char *family)
{
    const cbr_symbols *symbols = binary_symbols(file);
    size_t count = 0;
    for (size_t i = 1; i < symbols->count && *family; i++) {
        const Elf64_Sym *symbol = &symbols->table[i];
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_name >= symbols->strings_size)
            continue;
        word own = family_word(symbols->strings + symbol->st_name);
        count += own.length == strlen(family) && memcmp(own.start, family, own.length) == 0;
    }
    return count;
}

static cubridge_status demangle(const probe *child, const void *symbol, cbr_list *answers)
{
    char *(*function)(const char *, char *, size_t *, int *) = NULL;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    void *address = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&function, &address, sizeof function);
    char *text = function ? function(symbol, NULL, NULL, NULL) : NULL;
    if (text)
        cbr_list_add(child->arena, answers, cbr_copy(child->arena, text));
    free(text);
    return CUBRIDGE_OK;
}

/* The demangler is libstdc++'s. A crafted name can make it run for ever, so it runs in a child. */
const char *demangled(cbr_arena *arena, const char *symbol)
{
    enum { SECONDS = 2, LONGEST = 400 };
    cbr_list answers = {0};
    if (is_mangled(symbol))
        probe_in_child(&(probe){.arena = arena, .seconds = SECONDS}, demangle, symbol, "demangling",
                       CUBRIDGE_DAMAGED_FILE, &answers);
    if (answers.count == 0)
        return symbol;
    const char *text =
        cbr_replace(arena, answers.items[0],
                    "basic_string<char, std::char_traits<char>, std::allocator<char> >", "string");
    return strlen(text) > LONGEST ? cbr_format(arena, "%.*s...", LONGEST, text) : text;
}
