#include "providers/md/cuda/functions.h"

#define QUOTE(text) #text
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

cubridge_status cbr_load_md_functions(md_functions *functions, error_sink errors)
{
#define SYMBOL(function, ...) {QUOTE(function), &functions->function, false},
    const cubridge_symbol driver[] = {DRIVER_FUNCTIONS(SYMBOL) MD_DRIVER_FUNCTIONS(SYMBOL)};
    const cubridge_symbol cufft[] = {CUFFT_FUNCTIONS(SYMBOL)};
    const cubridge_request requests[] = {
        {sizeof requests[0], "cuda", .symbols = driver, .symbol_count = COUNT(driver)},
        {sizeof requests[0], "cufft", .symbols = cufft, .symbol_count = COUNT(cufft)},
    };
    return errors.host->load(errors.host, requests, COUNT(requests), errors.report);
}

cubridge_status cbr_cufft_status(error_sink errors, const char *function, int result)
{
    if (result == 0)
        return CUBRIDGE_OK;
    if (result == FFT_ALLOCATION_FAILED)
        return cbr_fail(errors, CUBRIDGE_OUT_OF_MEMORY, "free some of the GPU's memory",
                        "%s ran out of memory", function);
    return cbr_fail(errors, CUBRIDGE_CUDA_ERROR,
                    "run cuprobe doctor, to see whether this cuFFT suits the driver and the GPU",
                    "%s failed with cuFFT's error %d", function, result);
}
