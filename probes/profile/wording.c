#include "probes/profile/profile.h"

const char *driver_in_words(cbr_arena *arena, const profile *machine)
{
    int cuda = machine->driver.facts.version;
    const char *release = machine->driver_release;
    if (cuda && *release)
        return cbr_format(arena, "driver %s (CUDA %s)", release, cbr_cuda_text(arena, cuda));
    if (cuda)
        return cbr_format(arena, "a driver for CUDA %s", cbr_cuda_text(arena, cuda));
    return *release ? cbr_format(arena, "driver %s", release) : "a driver that is new enough";
}

const char *gpus_in_words(cbr_arena *arena, const profile *machine)
{
    cbr_distinct kinds = {0};
    CBR_FOR_EACH (const cbr_device, device, machine->driver.facts.devices)
        cbr_distinct_add(arena, &kinds, cbr_format(arena, "sm_%d", device->sm));
    return cbr_join(arena, &kinds.list, ", ");
}
