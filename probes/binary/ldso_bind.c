/* ld.so's binding of symbol versions and symbols. */
#include "probes/binary/ldso.h"

#include "loader/base/text.h"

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

static bool is_defined(ldso_process *process, const cbr_import *import, loaded *likeliest)
{
    if (likeliest &&
        cbr_symbols_define(binary_symbols(likeliest->file), import->name, import->version))
        return true;
    CBR_FOR_EACH (loaded, object, process->objects)
        if (cbr_symbols_define(binary_symbols(object->file), import->name, import->version))
            return true;
    return false;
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
    for (size_t i = 1; i < symbols->count; i++) {
        cbr_import import;
        if (!cbr_symbols_import(symbols, i, &import))
            continue;
        loaded *provider = provider_of(process, user, &import);
        if ((provider || (unversioned_too && !import.file)) &&
            !is_defined(process, &import, provider) && !has_fault(process, user, provider))
            ldso_add_fault(process, (ldso_fault){.kind = LDSO_NO_SYMBOL,
                                                 .user = user,
                                                 .name = import.name,
                                                 .provider = provider,
                                                 .lazy = binary_binds_lazily(user->file, i)});
    }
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
