/* What an application pins. A field left at zero is taken from the CUBRIDGE_* variable named
 * beside it, then from the site file, and is otherwise chosen automatically. docs/settings.md
 * has the details. Every call that takes options accepts NULL.
 *
 * Ownership: the caller's. Calls copy what they keep, except an allocator's `user` pointer.
 * Thread safety: calls only read options.
 * Errors: a bad field gives CUBRIDGE_INVALID_ARGUMENT, a bad variable CUBRIDGE_INVALID_SETTING.
 *
 * Like every struct that a caller fills, these begin with their own size, so that they can grow:
 *
 *     cubridge_options options = {.size = sizeof options, .cuda_major = 12}; */
#ifndef CUBRIDGE_OPTIONS_H
#define CUBRIDGE_OPTIONS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cubridge_memory { CUBRIDGE_HOST = 0, CUBRIDGE_DEVICE = 1 } cubridge_memory;

/* Supplies a provider's scratch arrays: host memory for the CPU provider, device memory for a
 * CUDA one, whose context is current during the call. Blocks are aligned to 256 bytes.
 * `allocate` returns NULL on failure. Both run on the thread that called the provider, except
 * during cubridge_md_step_together(). */
typedef struct cubridge_allocator {
    size_t size;
    void *(*allocate)(void *user, size_t bytes, cubridge_memory memory);
    void (*release)(void *user, void *block, cubridge_memory memory);
    void *user;
} cubridge_allocator;

typedef struct cubridge_options {
    size_t size;

    /* Which libraries. Each of these is strict: if it cannot be met, the call fails. */
    int cuda_major;        /* CUBRIDGE_CUDA: a major, such as 12 */
    const char *cuda_path; /* CUBRIDGE_CUDA_PATH: the only folders to search, joined by ':' */
    const char *driver;    /* CUBRIDGE_DRIVER: the path of libcuda */
    const char *selection; /* CUBRIDGE_SELECTION: a file from cubridge_save_selection() */

    /* Which GPUs must be served. */
    const char *device;        /* CUBRIDGE_DEVICE: an ordinal, "GPU-<uuid>" or "MIG-<uuid>" */
    const char *architectures; /* CUBRIDGE_ARCH: such as "70,90", for a look-up that sees no GPU */

    /* Which provider. */
    const char *provider;      /* CUBRIDGE_PROVIDER: "auto", "cpu", "cuda", "cuda12", ... */
    const char *provider_path; /* CUBRIDGE_PROVIDER_PATH: folders of modules, joined by ':' */
    int threads;               /* CUBRIDGE_THREADS, then OMP_NUM_THREADS: for the CPU provider */
    const cubridge_allocator *allocator;
} cubridge_options;

#ifdef __cplusplus
}
#endif
#endif
