/* The one function that a provider's module exports. */
#include "providers/modules/module.h"

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= cbr_provider.abi && cbr_provider.abi <= newest_abi ? &cbr_provider : NULL;
}
