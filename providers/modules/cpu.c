/* The entry point of the CPU provider. */
#include "providers/assemble/common/args.h"
#include "providers/infer/common/backend.h"
#include "providers/md/common/backend.h"
#include "providers/runtime/cpu/session.h"

static const cubridge_capability assemble = {
    .size = sizeof assemble,
    .name = CUBRIDGE_ASSEMBLE,
    .version = CUBRIDGE_ASSEMBLE_VERSION,
    .table = &cbr_assemble_table,
};

static const cubridge_capability md = {
    .size = sizeof md,
    .name = CUBRIDGE_MD,
    .version = CUBRIDGE_MD_VERSION,
    .table = &cbr_md_table,
};

static const cubridge_capability infer = {
    .size = sizeof infer,
    .name = CUBRIDGE_INFER,
    .version = CUBRIDGE_INFER_VERSION,
    .table = &cbr_infer_table,
};

static const cubridge_capability *const capabilities[] = {&assemble, &md, &infer};

static const cubridge_provider provider = {
    .size = sizeof provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = "cpu",
    .capabilities = capabilities,
    .capability_count = sizeof capabilities / sizeof capabilities[0],
    .open = cbr_open_session,
    .close = cbr_close_session,
};

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : NULL;
}
