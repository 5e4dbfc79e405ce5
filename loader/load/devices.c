#include "loader/load/devices.h"

#include "loader/base/text.h"
#include "loader/catalog/cuda_abi.h"
#include "loader/explain/driver_errors.h"
#include "loader/report/report.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DEVICES = 1024 };

typedef struct driver_calls {
    cbr_cuInit *init;
    cbr_cuDeviceGetCount *count;
    cbr_cuDeviceGet *get;
    cbr_cuDeviceGetName *name;
    cbr_cuDeviceGetAttribute *attribute;
    cbr_cuDeviceGetUuid *gpu_uuid;
    cbr_cuDeviceGetUuid_v2 *instance_uuid;
} driver_calls;

#define FIND(driver, function) (cbr_##function *)dlsym(driver, #function)

static bool resolve(void *driver, driver_calls *calls)
{
    *calls = (driver_calls){
        .init = FIND(driver, cuInit),
        .count = FIND(driver, cuDeviceGetCount),
        .get = FIND(driver, cuDeviceGet),
        .name = FIND(driver, cuDeviceGetName),
        .attribute = FIND(driver, cuDeviceGetAttribute),
        .gpu_uuid = FIND(driver, cuDeviceGetUuid),
        .instance_uuid = FIND(driver, cuDeviceGetUuid_v2),
    };
    return calls->init && calls->count && calls->get && calls->name && calls->attribute;
}

/* Returns the UUID without its prefix, or nothing if the driver does not tell. */
static const char *read_uuid(cbr_arena *arena, cbr_cuDeviceGetUuid *ask, int device)
{
    unsigned char bytes[CBR_CU_UUID_BYTES];
    char text[3 * CBR_CU_UUID_BYTES];
    if (!ask || ask(bytes, device) != 0)
        return "";
    for (int i = 0, length = 0; i < CBR_CU_UUID_BYTES; i++)
        length += snprintf(text + length, sizeof "-ff", "%s%02x",
                           i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
    return cbr_copy(arena, text);
}

static int describe(cbr_arena *arena, const driver_calls *calls, int ordinal, cbr_device *out)
{
    char name[256] = {0};
    int device = 0;
    int major = 0;
    int minor = 0;
    int result = calls->get(&device, ordinal);
    if (result == 0)
        result = calls->name(name, sizeof name - 1, device);
    if (result == 0)
        result = calls->attribute(&major, CBR_CU_CAPABILITY_MAJOR, device);
    if (result == 0)
        result = calls->attribute(&minor, CBR_CU_CAPABILITY_MINOR, device);

    const char *gpu = read_uuid(arena, calls->gpu_uuid, device);
    const char *instance = read_uuid(arena, calls->instance_uuid, device);
    const char *parent = *gpu ? cbr_format(arena, "GPU-%s", gpu) : "";
    bool is_mig = *gpu && *instance && !cbr_equal(gpu, instance);
    *out = (cbr_device){.ordinal = ordinal,
                        .sm = 10 * major + minor,
                        .name = cbr_copy(arena, name),
                        .uuid = is_mig ? cbr_format(arena, "MIG-%s", instance) : parent,
                        .parent_uuid = parent};
    if (result == 0 && calls->attribute(&out->compute_mode, CBR_CU_COMPUTE_MODE, device) != 0)
        out->compute_mode = 0;
    return result;
}

static int list_devices(cbr_arena *arena, const driver_calls *calls, cbr_list *devices)
{
    int count = 0;
    int result = calls->count(&count);
    for (int ordinal = 0; result == 0 && ordinal < count && ordinal < MAX_DEVICES; ordinal++) {
        cbr_device *device = cbr_list_new(arena, devices, sizeof *device);
        if (device)
            result = describe(arena, calls, ordinal, device);
    }
    return result == 0 && count <= 0 ? CBR_CU_NO_DEVICE : result;
}

int cbr_start_result(cbr_arena *arena, void *driver)
{
    driver_calls calls;
    int result = resolve(driver, &calls) ? calls.init(0) : CBR_CU_NOT_FOUND;
    return result ? result : list_devices(arena, &calls, &(cbr_list){0});
}

cubridge_status cbr_start_driver(cbr_arena *arena, const cbr_machine *machine, void *driver,
                                 cbr_list *devices, cubridge_report *report)
{
    driver_calls calls;
    int result = resolve(driver, &calls) ? calls.init(0) : CBR_CU_NOT_FOUND;
    if (result != 0)
        return cbr_explain_driver_error(machine, driver, "cuInit", result, report);
    result = list_devices(arena, &calls, devices);
    if (result != 0)
        return cbr_explain_driver_error(machine, driver, "listing the GPUs", result, report);
    return arena->failed ? cbr_fail_memory(report) : CUBRIDGE_OK;
}

static bool begins(const char *text, const char *start)
{
    return cbr_starts_with_in_any_case(text, start);
}

static const char *visible_lines(cbr_arena *arena, const cbr_list *devices)
{
    const char *lines = "";
    CBR_FOR_EACH (const cbr_device, device, *devices)
        lines = cbr_format(arena, "%s\nfound  %d: %s, %s", lines, device->ordinal, device->name,
                           device->uuid);
    return lines;
}

cubridge_status cbr_choose_device(cbr_arena *arena, const cbr_list *devices, cbr_pin pin,
                                  const cbr_device **chosen, cubridge_report *report)
{
    const char *wanted = pin.value ? pin.value : "0";
    int ordinal = -1;
    bool by_uuid =
        (begins(wanted, "GPU-") || begins(wanted, "MIG-")) && strlen(wanted) > strlen("GPU-");
    if (!by_uuid && !cbr_parse_count(wanted, INT_MAX, &ordinal))
        return cbr_refuse_pin(pin, "an ordinal such as 0, or a UUID from nvidia-smi -L", report);

    size_t matches = 0;
    CBR_FOR_EACH (const cbr_device, device, *devices)
        if (by_uuid ? begins(device->uuid, wanted) || begins(device->parent_uuid, wanted)
                    : device->ordinal == ordinal) {
            *chosen = device;
            matches++;
        }
    if (matches == 1)
        return CUBRIDGE_OK;
    /* The driver shows a process one MIG instance, and fixes which one when it starts. */
    const char *fix = "name one of the visible devices";
    if (!matches && by_uuid)
        fix = cbr_format(arena,
                         "%s, or make that one visible before the program starts:\nexport "
                         "CUDA_VISIBLE_DEVICES=%s",
                         fix, cbr_shell_word(arena, wanted));
    return cbr_fail(report, CUBRIDGE_NO_DEVICE, fix, "%s: \"%s\" matches %s visible GPU%s",
                    pin.origin, wanted, matches ? "more than one" : "no",
                    visible_lines(arena, devices));
}

bool cbr_driver_is_started(void *driver)
{
    driver_calls calls;
    int count = 0;
    return resolve(driver, &calls) && calls.count(&count) == 0;
}

cbr_gpu_range cbr_gpus_if_started(cbr_arena *arena, void *driver, cbr_pin device)
{
    cbr_gpu_range range = {0};
    driver_calls calls;
    cbr_list devices = {0};
    const cbr_device *chosen = NULL;
    if (!resolve(driver, &calls) || list_devices(arena, &calls, &devices) != 0)
        return range;
    if (device.value && cbr_choose_device(arena, &devices, device, &chosen, NULL) != CUBRIDGE_OK)
        chosen = NULL;
    CBR_FOR_EACH (const cbr_device, each, devices)
        if (!chosen || each == chosen)
            cbr_gpu_range_add(&range, each->sm);
    return range;
}
