#include "providers/runtime/cuda/driver.h"

#define QUOTE(text) #text

cubridge_status cbr_load_driver(cuda_driver *driver, error_sink errors)
{
#define SYMBOL(function) {QUOTE(function), &driver->function, false},
    const cubridge_symbol symbols[] = {DRIVER_FUNCTIONS(SYMBOL)};
    const cubridge_request request = {
        .size = sizeof request,
        .library = "cuda",
        .symbols = symbols,
        .symbol_count = sizeof symbols / sizeof symbols[0],
    };
    return errors.host->load(errors.host, &request, 1, errors.report);
}

cubridge_status cbr_driver_status(error_sink errors, const char *function, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return CUBRIDGE_OK;
    return errors.host->driver_failed(errors.host, function, (int)result, errors.report);
}
