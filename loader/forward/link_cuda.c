/* Programs print these strings without looking at the status, so with no driver there must be
 * one. */
#include "loader/forward/link.h"

#include <cubridge/link.h>

#include <stddef.h>

int cbr_real_cuGetErrorName(int result, const char **name);
int cbr_real_cuGetErrorString(int result, const char **text);
int cuGetErrorName(int result, const char **name);
int cuGetErrorString(int result, const char **text);

int cuGetErrorName(int result, const char **name)
{
    if (!name || !cubridge_link_error("cuda"))
        return cbr_real_cuGetErrorName(result, name);
    *name = result ? "CUDA_ERROR_NO_DEVICE" : "CUDA_SUCCESS";
    return 0;
}

int cuGetErrorString(int result, const char **text)
{
    const char *error = cubridge_link_error("cuda");
    if (!error)
        error = cbr_link_explain(&cbr_link_cuda, result);
    if (!text || !error)
        return cbr_real_cuGetErrorString(result, text);
    *text = result ? error : "no error";
    return 0;
}
