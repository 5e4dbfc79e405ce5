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

void driver_facts_add(cbr_arena *arena, driver_facts *facts, cbr_device device)
{
    cbr_device *kept = NEW(arena, cbr_device);
    *kept = device;
    kept->ordinal = (int)facts->devices.count;
    cbr_list_add(arena, &facts->devices, kept);
    cbr_gpu_range_add(&facts->gpus, device.sm);
}

static cubridge_status probe_driver(const probe *parent, const char *path, driver_facts *facts)
{
    cbr_list answers = {0};
    const char *doing = cbr_format(parent->arena, "starting the driver %s", path);
    cubridge_status status =
        probe_in_child(parent, ask, path, doing, CUBRIDGE_DRIVER_NOT_READY, &answers);
    *facts = (driver_facts){answers.count ? (int)strtol(answers.items[0], NULL, 10) : 0};
    for (size_t i = 1; i + FIELDS_PER_DEVICE <= answers.count; i += FIELDS_PER_DEVICE)
        driver_facts_add(parent->arena, facts,
                         (cbr_device){.sm = (int)strtol(answers.items[i], NULL, 10),
                                      .name = answers.items[i + 1],
                                      .uuid = answers.items[i + 2],
                                      .parent_uuid = answers.items[i + 3],
                                      .compute_mode = (int)strtol(answers.items[i + 4], NULL, 10)});
    return status;
}

/* The processes of one traced command may each see other GPUs. */
static const char *key_of(cbr_arena *arena, const char *real_path)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible ? cbr_format(arena, "%s\n%s", real_path, visible) : cbr_copy(arena, real_path);
}

void suppose_answer(driver_probe *asker, const char *real_path, const driver_answer *answer)
{
    map_put(asker->arena, &asker->answers, key_of(asker->arena, real_path), answer);
}

const driver_answer *known_answer(const driver_probe *asker, const char *real_path)
{
    static const driver_answer misfit = {
        .failure = {.code = CUBRIDGE_DRIVER_MISMATCH,
                    .severity = CUBRIDGE_ERROR,
                    .message = "it brings a libcuda of its own, which works only with the kernel "
                               "module of the same release",
                    .fix = "leave libcuda out of it, so that each machine's own is loaded"}};
    const driver_answer *known = map_get(&asker->answers, key_of(asker->arena, real_path));
    return known || !asker->supposes ? known : &misfit;
}

const driver_answer *ask_driver(driver_probe *asker, const char *real_path)
{
    cbr_arena *arena = asker->arena;
    if (known_answer(asker, real_path))
        return known_answer(asker, real_path);
    driver_answer *answer = NEW(arena, driver_answer);
    map_put(arena, &asker->answers, key_of(arena, real_path), answer);
    probe asking = {.arena = arena, .report = cubridge_report_create(), .seconds = asker->seconds};
    cubridge_status status = probe_driver(&asking, real_path, &answer->facts);
    const cubridge_diagnostic *error = cubridge_report_error(asking.report);
    if (status != CUBRIDGE_OK)
        answer->failure =
            (cubridge_diagnostic){.code = status,
                                  .severity = CUBRIDGE_ERROR,
                                  .library = cbr_libraries[CBR_DRIVER].name,
                                  .message = cbr_copy(arena, error ? error->message : ""),
                                  .fix = cbr_copy(arena, error ? error->fix : "")};
    cubridge_report_destroy(asking.report);
    return answer;
}

static cubridge_diagnostic start(void *asker, const char *real_path, int *version)
{
    const driver_answer *answer = ask_driver(asker, real_path);
    *version = answer->facts.version;
    return answer->failure;
}

driver_probe *new_driver_probe(cbr_arena *arena, int seconds)
{
    driver_probe *asker = NEW(arena, driver_probe);
    *asker = (driver_probe){
        .arena = arena, .seconds = seconds, .starter = {.start = start, .context = asker}};
    return asker;
}
