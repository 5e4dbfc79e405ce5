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

cubridge_status cbr_library_status(error_sink errors, const char *function, int result,
                                   const char *library, int allocation_failed, const char *fix)
{
    if (result == 0)
        return CUBRIDGE_OK;
    if (result == allocation_failed)
        return cbr_raise(errors, CUBRIDGE_OUT_OF_MEMORY, "free some of the GPU's memory",
                         "%s ran out of memory", function);
    return cbr_raise(errors, CUBRIDGE_CUDA_ERROR, fix, "%s failed with %s's error %d", function,
                     library, result);
}
