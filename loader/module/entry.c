/* The module's one exported function, and the descriptor that it returns. */
#include "loader/module/module.h"

#include "loader/base/sized.h"

#include <pthread.h>

/* With no definition there is no section, and the two are equal. */
__attribute__((
    weak, visibility("hidden"))) extern const cubridge_definition *const __start_cbr_definitions[],
    *const __stop_cbr_definitions[];

/* cubridge_add_provider() gives this name to an entry point that the sources define themselves. */
__typeof__(cubridge_provider_entry) cubridge_written_entry;

static cubridge_provider provider, written;

CBR_DEFAULT const cubridge_provider *cubridge_written_entry(uint32_t oldest_abi,
                                                            uint32_t newest_abi)
{
    (void)oldest_abi, (void)newest_abi;
    return &provider;
}

static const cubridge_definition *definition_of(const char *name)
{
    for (const cubridge_definition *const *entry = __start_cbr_definitions;
         entry != __stop_cbr_definitions; entry++)
        if ((*entry)->signature && strcmp((*entry)->signature->name, name) == 0)
            return *entry;
    return NULL;
}

static cubridge_status call_function(void *opened, const cubridge_signature *wanted,
                                     const void *args, cubridge_report *report)
{
    const module_session *session = opened;
    const cubridge_definition *found = definition_of(wanted->name);
    const cubridge_signature *own = found ? found->signature : NULL;
    if (own && own->args_size == wanted->args_size && strcmp(own->members, wanted->members) == 0)
        return cbr_module_run(session, found, args, NULL, report);

    module_call call = {.shown = {session->host, report}};
    const char *path = session->host->info->module;
    if (own)
        cubridge_fail(&call.shown, CUBRIDGE_PROVIDER_INCOMPATIBLE,
                      "install the application and its modules from one build",
                      "%s was built with other arguments for %s\nit takes %s, in %zu bytes\n"
                      "the caller has %s, in %zu bytes",
                      path, own->name, own->members, own->args_size, wanted->members,
                      wanted->args_size);
    else
        cubridge_fail(&call.shown, CUBRIDGE_CAPABILITY_MISSING,
                      "open the provider that has it, or add its CUBRIDGE_DEFINE to this one",
                      "%s has no function %s", path, wanted->name);
    cbr_arena_free(&call.arena);
    return call.shown.status;
}

static cubridge_status open_written(const cubridge_host *host, void **session,
                                    cubridge_report *report)
{
    cubridge_status status = cbr_module_attach(host, report);
    return status == CUBRIDGE_OK ? written.open(host, session, report) : status;
}

static void describe(void)
{
    static const cubridge_functions_table table = {sizeof table, call_function};
    static cubridge_capability functions = {sizeof functions, CUBRIDGE_FUNCTIONS,
                                            CUBRIDGE_FUNCTIONS_VERSION, &table};
    static const cubridge_capability *const capabilities[] = {&functions};
    const cubridge_provider *given = cubridge_written_entry(1, CUBRIDGE_PROVIDER_ABI);
    if (given != &provider) {
        /* The host finds whatever is wrong with this one. */
        (void)CBR_READ_SIZED(&written, given);
        provider = written;
        provider.open = written.open ? open_written : NULL;
        return;
    }
    functions.libraries = cbr_module_libraries(&functions.library_count);
    provider = (cubridge_provider){.size = sizeof provider,
                                   .abi = CUBRIDGE_PROVIDER_ABI,
                                   .name = cbr_module_name,
                                   .cuda_major = cbr_module_major,
                                   .capabilities = capabilities,
                                   .capability_count = CBR_COUNT(capabilities),
                                   .open = cbr_module_open,
                                   .close = cbr_module_close};
}

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    static pthread_once_t described = PTHREAD_ONCE_INIT;
    pthread_once(&described, describe);
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : NULL;
}
