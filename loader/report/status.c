#include "loader/base/arena.h"

#include <cubridge/status.h>
#include <cubridge/version.h>

static const char *const names[] = {
    [CUBRIDGE_OK] = "ok",
    [CUBRIDGE_LIBRARY_MISSING] = "library-missing",
    [CUBRIDGE_WRONG_MAJOR] = "wrong-major",
    [CUBRIDGE_NOT_ON_PATH] = "not-on-path",
    [CUBRIDGE_SONAME_MISMATCH] = "soname-mismatch",
    [CUBRIDGE_MIXED_INSTALLS] = "mixed-installs",
    [CUBRIDGE_SYMBOL_MISSING] = "symbol-missing",
    [CUBRIDGE_STUB_LIBRARY] = "stub-library",
    [CUBRIDGE_DAMAGED_FILE] = "damaged-file",
    [CUBRIDGE_WRONG_ARCHITECTURE] = "wrong-architecture",
    [CUBRIDGE_PERMISSION_DENIED] = "permission-denied",
    [CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD] = "system-library-too-old",
    [CUBRIDGE_DRIVER_MISSING] = "driver-missing",
    [CUBRIDGE_DRIVER_TOO_OLD] = "driver-too-old",
    [CUBRIDGE_DRIVER_MISMATCH] = "driver-mismatch",
    [CUBRIDGE_DRIVER_NOT_READY] = "driver-not-ready",
    [CUBRIDGE_NO_DEVICE] = "no-device",
    [CUBRIDGE_DEVICE_BUSY] = "device-busy",
    [CUBRIDGE_GPU_UNSUPPORTED] = "gpu-unsupported",
    [CUBRIDGE_PTX_TOO_NEW] = "ptx-too-new",
    [CUBRIDGE_PACKAGE_CONFLICT] = "package-conflict",
    [CUBRIDGE_CPU_ONLY_BUILD] = "cpu-only-build",
    [CUBRIDGE_PROVIDER_INCOMPATIBLE] = "provider-incompatible",
    [CUBRIDGE_PROVIDER_MISSING] = "provider-missing",
    [CUBRIDGE_CAPABILITY_MISSING] = "capability-missing",
    [CUBRIDGE_VERSION_OUT_OF_RANGE] = "version-out-of-range",
    [CUBRIDGE_EXCLUDED] = "excluded",
    [CUBRIDGE_INVALID_SETTING] = "invalid-setting",
    [CUBRIDGE_INVALID_ARGUMENT] = "invalid-argument",
    [CUBRIDGE_OUT_OF_MEMORY] = "out-of-memory",
    [CUBRIDGE_IO_ERROR] = "io-error",
    [CUBRIDGE_FORKED] = "forked",
    [CUBRIDGE_CUDA_ERROR] = "cuda-error",
    [CUBRIDGE_NOT_FINITE] = "not-finite",
    [CUBRIDGE_OVERFLOW] = "overflow",
    [CUBRIDGE_INDEX_OUT_OF_RANGE] = "index-out-of-range",
    [CUBRIDGE_WRONG_RESULT] = "wrong-result",
    [CUBRIDGE_UNSUPPORTED] = "unsupported",
    [CUBRIDGE_BLOWN_UP] = "blown-up",
    [CUBRIDGE_CANNOT_TELL] = "cannot-tell",
    [CUBRIDGE_SPLIT_MOLECULE] = "split-molecule",
    [CUBRIDGE_PROVIDER_FAILED] = "provider-failed",
    [CUBRIDGE_SLOW_PRECISION] = "slow-precision",
};

const char *cubridge_status_name(cubridge_status status)
{
    return (size_t)status < CBR_COUNT(names) ? names[status] : "unknown";
}

const char *cubridge_version(void)
{
    return CUBRIDGE_VERSION;
}
