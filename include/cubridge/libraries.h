/* Find and load one coherent set of CUDA libraries, and get function pointers from it.
 *
 * Ownership: requests are the caller's and are not kept. A loaded library stays loaded, so its
 * function pointers are valid until the process ends.
 *
 * Thread safety: safe. None of these calls starts the driver (cuInit) in this process, so all are
 * safe before a fork(). As with dlopen(), do not load from a library's constructor while other
 * threads load.
 *
 * Errors: the status names the root cause and the report gives its fix. A machine without a
 * usable driver is only a warning, unless "cuda" or "nvml" is among the requests. So is a runtime
 * that the program has linked and that is too new for the driver: its library is "cudart". */
#ifndef CUBRIDGE_LIBRARIES_H
#define CUBRIDGE_LIBRARIES_H

#include <cubridge/options.h>
#include <cubridge/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function to resolve. This struct never grows. */
typedef struct cubridge_symbol {
    const char *name; /* as exported, such as "cublasCreate_v2" */
    void *pointer;    /* the address of your function pointer, or NULL to only require the name */
    bool optional;    /* if the library lacks it, your pointer becomes NULL */
} cubridge_symbol;

typedef struct cubridge_request {
    size_t size;

    /* One of these, in any letter case. A report has the name before the "or".
     *
     *   "cuda" (the driver), and "nvidia-ml" or "nvml", which comes with it;
     *   "cudart", "cublas", "cublasLt", "cufft", "curand", "cusparse", "cusolver", "nvrtc",
     *   "nvJitLink", "cudnn", "nccl";
     *   "cupti", "nvvm", "cufile", "nvjpeg", "cusparseLt", "cutensor", "cudss";
     *   "nvshmem_host" or "nvshmem";
     *   "nppc" or "npp", and each of NPP's others, such as "nppig" and "npps";
     *   "nvinfer" or "tensorrt", "nvinfer_plugin", "nvonnxparser", "nvinfer_lean". */
    const char *library;

    /* Inclusive bounds on the library's own version, or NULL. A bound has one to three numbers and
     * compares only those, so "12.1" to "12" takes 12.1.0 up to any 12.x. The driver's version
     * is the newest CUDA that it supports, NVML's is the driver's release, such as 550.54.14, and
     * CUPTI's and NVVM's are their toolkit's. */
    const char *min_version;
    const char *max_version;

    const cubridge_symbol *symbols;
    size_t symbol_count;
} cubridge_request;

/* Selects the requested libraries, with those they depend on, and loads nothing. The choice is in
 * the report: see cubridge_report_selected(). */
cubridge_status cubridge_find(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report);

/* Selects as cubridge_find() does, loads the driver and the set, confirms each version through
 * the library's own call, and sets the symbols' pointers. After a failure none has been set.
 *
 * Where the files leave a doubt about the driver, as with a compat driver, it is first started in a
 * short-lived child process, and the next is taken if that fails. The fork() runs your
 * pthread_atfork() handlers and raises SIGCHLD. options.driver prevents all of that. */
cubridge_status cubridge_load(const cubridge_options *options, const cubridge_request *requests,
                              size_t count, cubridge_report *report);

/* Selects as cubridge_find() does, and replaces `file` with the result, atomically. With
 * options.selection, other processes replay it and scan no folders. */
cubridge_status cubridge_save_selection(const cubridge_options *options,
                                        const cubridge_request *requests, size_t count,
                                        const char *file, cubridge_report *report);

/* Lists every copy of every library as a candidate, and loads nothing. The selected ones are the
 * set that the preferred CUDA major can supply. What is absent is no error. */
cubridge_status cubridge_survey(const cubridge_options *options, cubridge_report *report);

#ifdef __cplusplus
}
#endif
#endif
