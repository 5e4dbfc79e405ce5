/* For a program that links cubridge::cublas or another link library in place of NVIDIA's.
 * It need not include this header, except to ask why a call failed. docs/shim.md has more.
 *
 * Ownership: the text lasts until the process ends.
 * Thread safety: safe.
 * Errors: where a library is missing, each of its functions returns that API's own error status. */
#ifndef CUBRIDGE_LINK_H
#define CUBRIDGE_LINK_H

#ifdef __cplusplus
extern "C" {
#endif

/* Loads "cuda", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "nvrtc", "nvml" or
 * "nccl", unless a call has done so already. Returns NULL if it is there, and otherwise the
 * diagnosis and its fix, as lines that are safe to print.
 *
 * If the program's own runtime is too new for the driver or the GPU, that is the diagnosis for
 * every library but the driver, NVML and NVRTC, although their calls still go through. The name
 * "cudart" asks only whether that runtime has a driver that it can use. */
const char *cubridge_link_error(const char *library);

/* The latest function that was called and that the loaded library lacks, or NULL. Such a call
 * returns "not supported". */
const char *cubridge_link_missing_function(const char *library);

/* The diagnosis of that call, or NULL: which releases have the function, which major was loaded,
 * and the fix. */
const char *cubridge_link_function_error(const char *library);

#ifdef __cplusplus
}
#endif
#endif
