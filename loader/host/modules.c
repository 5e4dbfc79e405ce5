#include "loader/host/modules.h"

#include "loader/base/files.h"
#include "loader/base/sized.h"
#include "loader/base/text.h"
#include "loader/catalog/catalog.h"
#include "loader/elf/symbols.h"
#include "loader/explain/fixes.h"
#include "loader/load/room.h"
#include "loader/report/report.h"
#include "loader/search/process.h"
#include "loader/search/typed_paths.h"

#include <dlfcn.h>
#include <errno.h>

enum { OLDEST_ABI = 1 };

static const char file_prefix[] = "cubridge-";
static const char file_suffix[] = ".so";
static const char entry_name[] = "cubridge_provider_entry";

int cbr_major_of_provider(const char *name)
{
    int major = 0;
    bool numbered =
        cbr_starts_with(name, "cuda") && cbr_parse_count(name + strlen("cuda"), 99, &major);
    return numbered && cbr_major_numbered(major) ? major : 0;
}

const cbr_module *cbr_module_named(const cbr_modules *modules, const char *name)
{
    CBR_FOR_EACH (const cbr_module, module, modules->all)
        if (cbr_equal(module->name, name))
            return module;
    return NULL;
}

void cbr_modules_add_folder(cbr_arena *arena, cbr_modules *modules, const char *folder)
{
    cbr_list_add(arena, &modules->folders, folder);
    cbr_list files =
        cbr_list_folder(arena, folder, cbr_format(arena, "%s?*%s", file_prefix, file_suffix), NULL);
    CBR_FOR_EACH (const char, file, files) {
        const char *name = cbr_copy_part(arena, file + strlen(file_prefix),
                                         strlen(file) - strlen(file_prefix) - strlen(file_suffix));
        cbr_module *module = cbr_module_named(modules, name)
                                 ? NULL
                                 : cbr_list_new(arena, &modules->all, sizeof *module);
        if (module)
            *module =
                (cbr_module){name, cbr_path(arena, folder, file), cbr_major_of_provider(name)};
    }
}

/* The folder may be beside the shared library; in the prefix of a program that links the static
 * one; or where the build meant to install them. */
const char *cbr_own_folder(cbr_arena *arena, size_t place)
{
    const char *own = cbr_folder_of(arena, cbr_own_path(arena));
    const char *const parents[] = {own, cbr_path(arena, own, CBR_BIN_TO_LIB),
                                   cbr_path(arena, own, "../lib"), CBR_INSTALLED_LIB};
    return place < CBR_COUNT(parents)
               ? cbr_real_path(arena, cbr_path(arena, parents[place], "cubridge"))
               : NULL;
}

cbr_modules cbr_modules_find(cbr_arena *arena, cbr_pin path, cubridge_report *report)
{
    cbr_modules modules = {0};
    cbr_list named = {0};
    cbr_read_typed_paths(arena, path, CBR_ANY_PATHS, &named, report);
    CBR_FOR_EACH (const cbr_typed_path, typed, named) {
        if (typed->paths.count == 0)
            cbr_list_add(arena, &modules.folders, typed->item.value);
        CBR_FOR_EACH (const char, folder, typed->paths)
            cbr_modules_add_folder(arena, &modules, cbr_real_path(arena, folder));
    }
    if (named.count)
        return modules;

    /* The first that holds any is the one. */
    const char *folder = NULL;
    for (size_t place = 0; modules.all.count == 0 && (folder = cbr_own_folder(arena, place));
         place++)
        if (folder[0] == '/' && !cbr_list_has(&modules.folders, folder))
            cbr_modules_add_folder(arena, &modules, folder);
    return modules;
}

static cubridge_status incompatible(const cbr_module *module, const char *why,
                                    cubridge_report *report)
{
    cbr_arena arena = {0};
    CBR_REPORT(report, .code = CUBRIDGE_PROVIDER_INCOMPATIBLE, .severity = CUBRIDGE_ERROR,
               .path = module->path, .message = cbr_format(&arena, "%s %s", module->path, why),
               .fix =
                   "install the providers and libcubridge from one release, or rebuild the module");
    cbr_arena_free(&arena);
    return CUBRIDGE_PROVIDER_INCOMPATIBLE;
}

static cubridge_status not_loaded(cbr_arena *arena, const cbr_module *module,
                                  cubridge_report *report)
{
    bool lacked_memory = false;
    const char *said = cbr_why_not_loaded(arena, module->path, &lacked_memory);
    const char *why = cbr_format(arena, "cannot be loaded\nld.so  %s", said);
    return lacked_memory ? cbr_fail(report, CUBRIDGE_OUT_OF_MEMORY, CBR_FIX_NO_ROOM, "%s %s",
                                    module->path, why)
                         : incompatible(module, why, report);
}

/* A file that is no provider is never loaded, so its constructors never run. */
static cubridge_status inspect(cbr_arena *arena, const cbr_module *module, cubridge_report *report)
{
    cbr_elf elf;
    cbr_symbols symbols;
    cubridge_status status = cbr_elf_open(arena, module->path, &elf);
    bool has_entry = status == CUBRIDGE_OK && cbr_symbols_read(&elf, &symbols) &&
                     cbr_symbols_define(&symbols, entry_name, NULL);
    cbr_elf_close(&elf);
    if (status != CUBRIDGE_OK)
        return CBR_REPORT(report, .code = status, .severity = CUBRIDGE_ERROR, .path = module->path,
                          .message = cbr_format(arena, "%s %s", module->path, elf.problem),
                          .fix = cbr_fix_file(arena, status, module->path));
    return has_entry ? CUBRIDGE_OK
                     : incompatible(module,
                                    "is not a provider: it does not export cubridge_provider_entry",
                                    report);
}

/* The inline functions of cubridge's own capabilities call any entry of the first layout. */
static bool is_whole_table(const cubridge_capability *capability)
{
    const void *table = capability->table;
    if (cbr_equal(capability->name, CUBRIDGE_ASSEMBLE))
        return CBR_READ_SIZED(&(cubridge_assemble_table){0}, table);
    if (cbr_equal(capability->name, CUBRIDGE_INFER))
        return CBR_READ_SIZED(&(cubridge_infer_table){0}, table);
    if (cbr_equal(capability->name, CUBRIDGE_MD))
        return CBR_READ_SIZED(&(cubridge_md_table){0}, table);
    if (cbr_equal(capability->name, CUBRIDGE_FUNCTIONS))
        return CBR_READ_SIZED(&(cubridge_functions_table){0}, table);
    return table != NULL;
}

/* Points the provider at whole copies of its capabilities. */
static cubridge_status read_capabilities(cbr_arena *arena, const cbr_module *module,
                                         cubridge_provider *provider, cubridge_report *report)
{
    cbr_list copies = {0};
    for (size_t i = 0; i < provider->capability_count && !arena->failed; i++) {
        cubridge_capability *copy = cbr_list_new(arena, &copies, sizeof *copy);
        if (copy && !(provider->capabilities && CBR_READ_SIZED(copy, provider->capabilities[i]) &&
                      copy->name && is_whole_table(copy)))
            return incompatible(
                module, cbr_format(arena, "describes its capability %zu incompletely", i), report);
    }
    provider->capabilities = (const cubridge_capability *const *)copies.items;
    return arena->failed ? cbr_fail_memory(report) : CUBRIDGE_OK;
}

/* Fills `provider` from what the module gave. Returns what is wrong with that, or NULL. */
static const char *read_provider(cbr_arena *arena, const cbr_module *module,
                                 const cubridge_provider *given, cubridge_provider *provider)
{
    /* Another ABI may have another layout, but for its first two fields. */
    if (!given || given->size < CBR_SIZE_THROUGH(cubridge_provider, abi) ||
        given->abi < OLDEST_ABI || given->abi > CUBRIDGE_PROVIDER_ABI)
        return cbr_format(arena, "speaks no provider ABI from %d to %d", OLDEST_ABI,
                          CUBRIDGE_PROVIDER_ABI);
    if (!CBR_READ_SIZED(provider, given) || !provider->name || !provider->open || !provider->close)
        return "describes itself incompletely";
    if (!cbr_equal(provider->name, module->name) || provider->cuda_major != module->cuda_major)
        return cbr_format(arena, "is misnamed: it is provider \"%s\", for CUDA major %d",
                          provider->name, provider->cuda_major);
    return NULL;
}

cubridge_status cbr_module_load(cbr_arena *arena, cbr_arena *lasting, const cbr_module *module,
                                const cubridge_provider **provider, cubridge_report *report)
{
    cubridge_status status = inspect(arena, module, report);
    if (status != CUBRIDGE_OK)
        return status;
    errno = 0;
    void *handle = dlopen(module->path, RTLD_NOW | RTLD_LOCAL);
    void *entry = handle ? dlsym(handle, entry_name) : NULL;
    if (!entry)
        return not_loaded(arena, module, report);
    const cubridge_provider *given =
        ((__typeof__(cubridge_provider_entry) *)entry)(OLDEST_ABI, CUBRIDGE_PROVIDER_ABI);
    cubridge_provider *copy = cbr_alloc(lasting, 1, sizeof *copy);
    if (!copy)
        return cbr_fail_memory(report);
    *provider = copy;
    const char *defect = read_provider(arena, module, given, copy);
    return defect ? incompatible(module, defect, report)
                  : read_capabilities(lasting, module, copy, report);
}

cubridge_status cbr_capability_find(const cubridge_provider *provider, const char *name,
                                    uint32_t version, const cubridge_capability **capability,
                                    cubridge_report *report)
{
    static const char fix[] =
        "install a newer provider, or set CUBRIDGE_PROVIDER_PATH to the folder of one that has it";
    for (size_t i = 0; i < provider->capability_count; i++) {
        *capability = provider->capabilities[i];
        if (!cbr_equal((*capability)->name, name))
            continue;
        if ((*capability)->version >= version)
            return CUBRIDGE_OK;
        return cbr_fail(report, CUBRIDGE_CAPABILITY_MISSING, fix,
                        "provider %s has version %u of \"%s\", and %u is needed", provider->name,
                        (*capability)->version, name, version);
    }
    return cbr_fail(report, CUBRIDGE_CAPABILITY_MISSING, fix,
                    "provider %s has no capability \"%s\"", provider->name, name);
}
