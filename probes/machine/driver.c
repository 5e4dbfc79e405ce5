#include "probes/machine/driver.h"

#include "loader/base/text.h"
#include "loader/internal.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { FIELDS_PER_DEVICE = 5 };

/* Answers with the version, then each device's fields. */
static cubridge_status ask(const probe *child, const void *path, cbr_list *answers)
{
    cbr_arena *arena = child->arena;
    void *driver = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!driver)
        return cbr_fail(child->report, CUBRIDGE_DAMAGED_FILE, "reinstall NVIDIA's driver",
                        "%s cannot be loaded\nld.so  %s", (const char *)path, dlerror());
    int version = cbr_version_to_cuda(cbr_ask_version(CBR_DRIVER, driver));

    cbr_list_add(arena, answers, cbr_format(arena, "%d", version));

    cbr_machine machine = cbr_machine_read(arena);
    machine.driver_is_fresh = true;
    cbr_list devices = {0};
    cubridge_status status = cbr_start_driver(arena, &machine, driver, &devices, child->report);
    CBR_FOR_EACH (const cbr_device, device, devices) {
        const char *const fields[FIELDS_PER_DEVICE] = {
            cbr_format(arena, "%d", device->sm), device->name, device->uuid, device->parent_uuid,
            cbr_format(arena, "%d", device->compute_mode)};
        for (size_t i = 0; status == CUBRIDGE_OK && i < FIELDS_PER_DEVICE; i++)
            cbr_list_add(arena, answers, fields[i]);
    }
    return status;
}

cubridge_status probe_driver(const probe *parent, const char *path, driver_facts *facts)
{
    cbr_list answers = {0};
    const char *doing = cbr_format(parent->arena, "starting the driver %s", path);
    cubridge_status status =
        probe_in_child(parent, ask, path, doing, CUBRIDGE_DRIVER_NOT_READY, &answers);
    *facts = (driver_facts){answers.count ? (int)strtol(answers.items[0], NULL, 10) : 0};
    for (size_t i = 1; i + FIELDS_PER_DEVICE <= answers.count; i += FIELDS_PER_DEVICE) {
        cbr_device *device = cbr_list_new(parent->arena, &facts->devices, sizeof *device);
        if (!device)
            return cbr_fail_memory(parent->report);
        *device = (cbr_device){.ordinal = (int)(i / FIELDS_PER_DEVICE),
                               .sm = (int)strtol(answers.items[i], NULL, 10),
                               .name = answers.items[i + 1],
                               .uuid = answers.items[i + 2],
                               .parent_uuid = answers.items[i + 3],
                               .compute_mode = (int)strtol(answers.items[i + 4], NULL, 10)};
        cbr_gpu_range_add(&facts->gpus, device->sm);
    }
    return status;
}
