#include "providers/runtime/cuda/driver.h"

cubridge_status cbr_load_driver(cuda_driver *functions, error_sink errors)
{
    const cubridge_symbol symbols[] = {DRIVER_FUNCTIONS(SYMBOL_OF)};
    const cubridge_request request = REQUEST_FOR("cuda", symbols);
    return errors.host->load(errors.host, &request, 1, errors.report);
}

cubridge_status cbr_driver_status(error_sink errors, const char *function, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return CUBRIDGE_OK;
    return errors.host->driver_failed(errors.host, function, (int)result, errors.report);
}
