/* Calls, handles, devices and contexts. */
#include "driver.hpp"

#include <cstring>
#include <map>

namespace
{

constexpr int DEVICES = 2;
constexpr size_t MEMORY_BYTES = size_t(16) << 30;

std::mutex one_call;
int retained[DEVICES]; /* a context is the address of its count */
thread_local std::vector<CUcontext> context_stack;

std::map<uintptr_t, std::shared_ptr<object>> objects;
uintptr_t last_handle = 100; /* beyond those of the default streams */

CUcontext current_context()
{
    return context_stack.empty() ? nullptr : context_stack.back();
}

bool is_retained(CUcontext context)
{
    return context && *reinterpret_cast<int *>(context) > 0;
}

emulator_panel initial_panel()
{
    emulator_panel panel{};
    const char *seed = getenv("EMULATOR_SEED");
    const char *multiprocessors = getenv("EMULATOR_MULTIPROCESSORS");
    panel.allows_legacy_stream = getenv("EMULATOR_LEGACY_STREAM") != nullptr;
    panel.seed = seed ? strtoull(seed, nullptr, 10) : 1;
    panel.multiprocessors = multiprocessors ? atoi(multiprocessors) : 2;
    if (getenv("EMULATOR_TRACE"))
        panel.observe = [](const char *function) { fprintf(stderr, "%s\n", function); };
    return panel;
}

} // namespace

emulator_panel emulator = initial_panel();

call::call(const char *function, call_needs needs) : turn(one_call)
{
    name = function;
    if (emulator.observe)
        emulator.observe(function);
    RULE(needs == NOTHING || is_retained(current_context()), "no context is current");
    RULE(needs != CONTEXT_AND_NO_CAPTURE || !thread_is_capturing(), "not allowed in a capture");

    if (++emulator.counts.calls == emulator.failing_call) {
        emulator.failed_function = function;
        result = CUDA_ERROR_LAUNCH_FAILED;
        spoil_capture();
    } else if (emulator.failed_function && emulator.keeps_failing && needs != NOTHING) {
        result = CUDA_ERROR_ILLEGAL_STATE;
    }
}

uintptr_t add_object(std::shared_ptr<object> made)
{
    made->context = current_context();
    made->made_by = call::name;
    objects[++last_handle] = std::move(made);
    emulator.objects++;
    return last_handle;
}

std::shared_ptr<object> find_object(uintptr_t handle)
{
    auto found = objects.find(handle);
    RULE(found != objects.end(), "the handle has been destroyed, or was never made");
    RULE(found->second->context == current_context(), "the handle is of another context");
    return found->second;
}

void remove_object(uintptr_t handle)
{
    auto found = find_object(handle);
    RULE(found->unfinished_uses == 0, "work that uses it has not been waited for");
    found->destroyed_by = call::name;
    objects.erase(handle);
    emulator.objects--;
}

CUresult cuInit(unsigned)
{
    return __builtin_cpu_supports("fma") ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    BEGIN_CALL(NOTHING);
    *device = ordinal;
    return ordinal >= 0 && ordinal < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice)
{
    snprintf(name, size_t(length), "Emulated GPU");
    return CUDA_SUCCESS;
}

/* CUDA 13's header renames this to its second version, and the loader needs the first. */
#undef cuDeviceGetUuid
EXPORTED CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    memset(uuid, device + 1, sizeof *uuid);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult, const char **name)
{
    *name = "CUDA_ERROR_EMULATED";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice)
{
    BEGIN_CALL(NOTHING);
    const std::map<CUdevice_attribute, int> values = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_DEFAULT},
        {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, emulator.multiprocessors},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0},
        {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
         emulator.has_slow_doubles ? 64 : 2},
    };
    RULE(values.count(attribute), "this attribute is not emulated");
    *value = values.at(attribute);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *unused, size_t *total)
{
    BEGIN_CALL(CONTEXT);
    *total = MEMORY_BYTES;
    *unused = MEMORY_BYTES - size_t(emulator.device_bytes);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    BEGIN_CALL(NOTHING);
    retained[device]++;
    *context = reinterpret_cast<CUcontext>(&retained[device]);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    call this_call(__func__, NOTHING);
    RULE(retained[device]-- > 0, "the context is not retained");
    for (const auto &[handle, left] : objects)
        REQUIRE(is_retained(left->context), "what %s made has leaked", left->made_by);
    return this_call.result;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    BEGIN_CALL(NOTHING);
    RULE(is_retained(context), "the context is not retained");
    context_stack.push_back(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    call this_call(__func__, NOTHING);
    RULE(!context_stack.empty(), "no context is current");
    RULE(context_stack.size() > 1 || !thread_is_capturing(), "a capture has not been ended");
    *context = context_stack.back();
    context_stack.pop_back();
    return this_call.result;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    if (!context_stack.empty())
        context_stack.pop_back();
    if (context)
        context_stack.push_back(context);
    return CUDA_SUCCESS;
}
