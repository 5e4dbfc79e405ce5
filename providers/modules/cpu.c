/* The CPU provider. */
#include "providers/modules/module.h"
#include "providers/runtime/cpu/session.h"

static const cubridge_capability *const capabilities[] = {
    CAPABILITY(CUBRIDGE_ASSEMBLE, .table = &cbr_assemble_table),
    CAPABILITY(CUBRIDGE_MD, .table = &cbr_md_table),
    CAPABILITY(CUBRIDGE_INFER, .table = &cbr_infer_table),
};

const cubridge_provider cbr_provider = {
    .size = sizeof cbr_provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = "cpu",
    .capabilities = capabilities,
    .capability_count = COUNT_OF(capabilities),
    .open = cbr_open_session,
    .close = cbr_close_session,
};
