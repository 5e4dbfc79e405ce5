#include "probes/profile/profile.h"

/* The name may be a file's, such as libcuda.so.535.104.05. */
bool comes_with_driver(const char *name)
{
    if (cbr_starts_with(name, "libnvidia-"))
        return !cbr_starts_with(name, "libnvidia-container");
    return cbr_starts_with(name, "libcuda.so") || owner_of(name) == CBR_DRIVER;
}

bool is_profiled(const char *name)
{
    return is_nvidia_library(name) || is_system_runtime(name);
}
