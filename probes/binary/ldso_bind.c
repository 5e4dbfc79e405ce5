/* ld.so's binding of symbol versions and symbols. */
#include "probes/binary/ldso.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"

#include <fnmatch.h>

/* A library with no versions at all only draws a warning. */
static bool lacks_version(const cbr_symbols *provider, const char *version)
{
    for (size_t i = 0; i < provider->version_count; i++)
        if (provider->versions[i].name && !provider->versions[i].file)
            return !cbr_symbols_define_version(provider, version);
    return false;
}

static void check_versions(ldso_process *process, loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 0; i < symbols->version_count; i++) {
        const cbr_symbol_version *wanted = &symbols->versions[i];
        loaded *provider =
            wanted->file && !wanted->weak ? map_get(&process->by_name, wanted->file) : NULL;
        if (provider && lacks_version(binary_symbols(provider->file), wanted->name))
            ldso_add_fault(process, (ldso_fault){.kind = LDSO_NO_VERSION,
                                                 .user = user,
                                                 .name = wanted->name,
                                                 .provider = provider});
    }
}

/* How a file's imports were bound last time. The modules of one package load the same large
 * libraries, and wherever the same definers are present only the rest needs another look. */
typedef struct binding {
    cbr_list definers; /* of binary */
    cbr_list unbound;  /* of const Elf64_Sym */
} binding;

static bool defines(binary *file, const cbr_import *import)
{
    if (cbr_symbols_define(binary_symbols(file), import->name, import->version))
        return true;
    return file->presumed && (!import->file || cbr_equal(import->file, file->elf.soname)) &&
           CBR_IN_C_LOCALE(fnmatch(file->presumed, import->name, FNM_EXTMATCH)) == 0;
}

/* Any definer will do. Among many objects the user's own libraries are tried first, and the search
 * for a symbol goes on from where it last stopped. */
static binary *definer_of(ldso_process *process, const binary *user, const cbr_import *import)
{
    enum { FEW_OBJECTS = 64 };
    cbr_arena *arena = process->machine->arena;
    size_t from_the_start = 0;
    size_t *place = &from_the_start;
    if (process->objects.count > FEW_OBJECTS) {
        CBR_FOR_EACH (const char, name, user->elf.needed) {
            const loaded *object = map_get(&process->by_name, name);
            if (object && defines(object->file, import))
                return object->file;
        }
        const char *key =
            cbr_format(arena, "%s@%s", import->name, import->version ? import->version : "");
        if (!(place = map_get(&process->searches, key)))
            map_put(arena, &process->searches, key, place = NEW(arena, size_t));
    }
    for (; *place < process->objects.count; ++*place) {
        const loaded *object = process->objects.items[*place];
        if (defines(object->file, import))
            return object->file;
    }
    return NULL;
}

static void add_definer(cbr_arena *arena, binding *bound, const binary *definer)
{
    CBR_FOR_EACH (const binary, known, bound->definers)
        if (known == definer)
            return;
    cbr_list_add(arena, &bound->definers, definer);
}

static const binding *binding_of(ldso_process *process, binary *file)
{
    cbr_arena *arena = process->machine->arena;
    bool holds = file->binding != NULL;
    for (size_t i = 0; holds && i < file->binding->definers.count; i++)
        holds = ldso_has_loaded(process, file->binding->definers.items[i]);
    if (holds)
        return file->binding;

    binding *bound = file->binding = NEW(arena, binding);
    const cbr_symbols *symbols = binary_symbols(file);
    binary *last = NULL;
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_import import;
        if (!cbr_symbols_import(symbols, i, &import))
            continue;
        const loaded *named = import.file ? map_get(&process->by_name, import.file) : NULL;
        last = named ? named->file : last;
        last = last && defines(last, &import) ? last : definer_of(process, file, &import);
        if (last)
            add_definer(arena, bound, last);
        else
            cbr_list_add(arena, &bound->unbound, &symbols->table[i]);
    }
    return bound;
}

static bool has_fault(const ldso_process *process, const loaded *user, const loaded *provider)
{
    CBR_FOR_EACH (const ldso_fault, fault, process->faults)
        if (fault->user == user && fault->provider == provider)
            return true;
    return false;
}

/* The driver's symbols have no version to say whose they are, but their names do. */
static loaded *provider_of(const ldso_process *process, const loaded *user,
                           const cbr_import *import)
{
    static const char driver[] = "libcuda.so.1";
    const char *name = import->name;
    if (!import->file && name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z' &&
        cbr_list_has(&user->file->elf.needed, driver))
        return map_get(&process->by_name, driver);
    return import->file ? map_get(&process->by_name, import->file) : NULL;
}

static void check_symbols(ldso_process *process, loaded *user, bool unversioned_too)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    const binding *bound = binding_of(process, user->file);
    CBR_FOR_EACH (const Elf64_Sym, symbol, bound->unbound) {
        cbr_import import;
        size_t index = (size_t)(symbol - symbols->table);
        cbr_symbols_import(symbols, index, &import);
        loaded *provider = provider_of(process, user, &import);
        if ((provider || (unversioned_too && !import.file)) &&
            !has_fault(process, user, provider) && !definer_of(process, user->file, &import))
            ldso_add_fault(process, (ldso_fault){.kind = LDSO_NO_SYMBOL,
                                                 .user = user,
                                                 .name = import.name,
                                                 .provider = provider,
                                                 .lazy = binary_binds_lazily(user->file, index)});
    }
}

cbr_list ldso_undefined(ldso_process *process, const loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    const binding *bound = binding_of(process, user->file);
    cbr_list names = {0};
    CBR_FOR_EACH (const Elf64_Sym, symbol, bound->unbound) {
        cbr_import import;
        cbr_symbols_import(symbols, (size_t)(symbol - symbols->table), &import);
        if (!import.file && !provider_of(process, user, &import) &&
            !definer_of(process, user->file, &import))
            cbr_list_add(process->machine->arena, &names, import.name);
    }
    return names;
}

void ldso_bind(ldso_process *process, bool unversioned_too)
{
    /* With a library missing, any undefined symbol may be its. */
    unversioned_too &= process->faults.count == 0;
    CBR_FOR_EACH (loaded, object, process->objects) {
        check_versions(process, object);
        check_symbols(process, object, unversioned_too);
    }
}
