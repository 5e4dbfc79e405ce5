/* What went wrong, as a code. The numbers and their names never change; new codes are appended.
 *
 * Ownership: names are static strings. Thread safety: safe. Errors: none. */
#ifndef CUBRIDGE_STATUS_H
#define CUBRIDGE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cubridge_status {
    CUBRIDGE_OK = 0,

    /* Libraries */
    CUBRIDGE_LIBRARY_MISSING = 1,         /* no copy of any version */
    CUBRIDGE_WRONG_MAJOR = 2,             /* only another CUDA or cuDNN major is there */
    CUBRIDGE_NOT_ON_PATH = 3,             /* a good copy exists where ld.so does not look */
    CUBRIDGE_SONAME_MISMATCH = 4,         /* a link or copy gives one major another's name */
    CUBRIDGE_MIXED_INSTALLS = 5,          /* libraries that do not work together */
    CUBRIDGE_SYMBOL_MISSING = 6,          /* the library is too old within its major */
    CUBRIDGE_STUB_LIBRARY = 7,            /* a link-time stub */
    CUBRIDGE_DAMAGED_FILE = 8,            /* empty, truncated, dangling, or not ELF */
    CUBRIDGE_WRONG_ARCHITECTURE = 9,      /* another ELF class or machine */
    CUBRIDGE_PERMISSION_DENIED = 10,      /* a file or device node cannot be opened */
    CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD = 11, /* glibc or libstdc++ lacks a symbol version */

    /* The driver and the GPUs */
    CUBRIDGE_DRIVER_MISSING = 12,
    CUBRIDGE_DRIVER_TOO_OLD = 13,
    CUBRIDGE_DRIVER_MISMATCH = 14,  /* libcuda does not fit the kernel module or the GPU */
    CUBRIDGE_DRIVER_NOT_READY = 15, /* Fabric Manager, nvidia_uvm, a crash or a hang */
    CUBRIDGE_NO_DEVICE = 16,
    CUBRIDGE_DEVICE_BUSY = 17,
    CUBRIDGE_GPU_UNSUPPORTED = 18,
    CUBRIDGE_PTX_TOO_NEW = 19,

    /* Packages and providers */
    CUBRIDGE_PACKAGE_CONFLICT = 20,
    CUBRIDGE_CPU_ONLY_BUILD = 21,
    CUBRIDGE_PROVIDER_INCOMPATIBLE = 22, /* a module of another ABI, or not a provider */
    CUBRIDGE_PROVIDER_MISSING = 23,
    CUBRIDGE_CAPABILITY_MISSING = 24,

    /* Requests and settings */
    CUBRIDGE_VERSION_OUT_OF_RANGE = 25, /* no copy within the requested versions */
    CUBRIDGE_EXCLUDED = 26,             /* the site file excludes the folder */
    CUBRIDGE_INVALID_SETTING = 27,      /* a CUBRIDGE_* variable, site file or saved selection */
    CUBRIDGE_INVALID_ARGUMENT = 28,
    CUBRIDGE_OUT_OF_MEMORY = 29,
    CUBRIDGE_IO_ERROR = 30,
    CUBRIDGE_FORKED = 31,     /* CUDA was started before fork() and cannot be used in the child */
    CUBRIDGE_CUDA_ERROR = 32, /* any other failure of a driver call */

    /* The data given to a kernel */
    CUBRIDGE_NOT_FINITE = 33,
    CUBRIDGE_OVERFLOW = 34,
    CUBRIDGE_INDEX_OUT_OF_RANGE = 35,

    CUBRIDGE_WRONG_RESULT = 36, /* a self-test failed */

    /* Simulations */
    CUBRIDGE_UNSUPPORTED = 37, /* valid input that asks for something that is not implemented */
    CUBRIDGE_BLOWN_UP = 38,    /* a force or a motion is out of range */

    CUBRIDGE_CANNOT_TELL = 39, /* something that decides whether a program loads was not seen */

    CUBRIDGE_SPLIT_MOLECULE = 40, /* a bond goes across the box, and is not taken as periodic */

    CUBRIDGE_PROVIDER_FAILED = 41, /* an exception, or another failure of a provider's own code */

    CUBRIDGE_SLOW_PRECISION = 42 /* f64 was asked of a GPU that is much faster in f32 */
} cubridge_status;

/* The code as reports spell it, such as "wrong-major"; "unknown" for any other number. */
const char *cubridge_status_name(cubridge_status status);

#ifdef __cplusplus
}
#endif
#endif
