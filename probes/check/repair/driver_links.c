/* The links that put another driver in front. */
#include "probes/check/repair/repair.h"

#include <string.h>

void link_driver(subject *item, repair *plan)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_candidate *driver = choose_spare_driver(item->exam);
    if (!driver)
        return;
    const char *const helpers[] = {
        cbr_format(arena, "libnvidia-gpucomp.so.%s", cbr_driver_release(driver)),
        "libnvidia-ptxjitcompiler.so.1", "libnvidia-nvvm.so.4", "libnvidia-ml.so.1",
        "libdxcore.so"};
    for (size_t i = 0; i < CBR_COUNT(helpers); i++) {
        link_file(item, plan, cbr_path(arena, driver->real_folder, helpers[i]));
        link_file(item, plan,
                  cbr_path(arena, driver->real_folder,
                           cbr_format(arena, "%.*s.so.%s", (int)strcspn(helpers[i], "."),
                                      helpers[i], cbr_driver_release(driver))));
    }
    link_candidate(item, plan, driver, item->now.cuda_major);
    add_link(arena, plan, "libcuda.so", driver->path);
}

bool other_driver_could_help(const problem *found)
{
    return found->code != CUBRIDGE_DRIVER_TOO_OLD && found->code != CUBRIDGE_GPU_UNSUPPORTED &&
           found->code != CUBRIDGE_DEVICE_BUSY;
}

void plan_driver_alone(exam *state, repair *plan)
{
    ldso_process process = {&state->ldso, {cbr_getenv("LD_LIBRARY_PATH")}};
    ldso_fault where;
    binary *found = ldso_search(&process, NULL, "libcuda.so.1", &where);
    const cbr_candidate *driver = found ? binary_candidate(found) : NULL;
    if (!driver || driver->flaw.code)
        link_driver(&(subject){state}, plan);
}
