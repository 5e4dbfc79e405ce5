/* The inside of the emulated driver, which the emulated cuFFT uses too. */
#ifndef TESTS_EMULATOR_DRIVER_HPP
#define TESTS_EMULATOR_DRIVER_HPP

#include "common.hpp"
#include "emulator.h"

#include <cuda.h>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#define RULE(condition, text) REQUIRE(condition, "%s: %s", call::name, text)

/* What a function needs in order to be called. */
enum call_needs { NOTHING, CONTEXT, CONTEXT_AND_NO_CAPTURE };

/* A call in progress. Calls take turns, and each may be made to fail. One that fails does nothing,
 * unless its job is to end something. */
struct call {
    call(const char *function, call_needs needs);
    std::lock_guard<std::mutex> turn;
    CUresult result = CUDA_SUCCESS;
    static inline const char *name;
};

#define BEGIN_CALL(needs)                 \
    call this_call(__func__, needs);      \
    if (this_call.result != CUDA_SUCCESS) \
    return this_call.result

/* What a handle or an address stands for. It outlives its destruction while work refers to it. */
struct object {
    virtual ~object() = default;
    CUcontext context;
    const char *made_by;
    const char *destroyed_by = nullptr;
    int unfinished_uses = 0;
};

using object_list = std::vector<std::shared_ptr<object>>;

/* Handles are numbers that are never used again. */
uintptr_t add_object(std::shared_ptr<object> made);
std::shared_ptr<object> find_object(uintptr_t handle);
void remove_object(uintptr_t handle);

template <typename Kind, typename Handle> std::shared_ptr<Kind> make(Handle *handle)
{
    auto made = std::make_shared<Kind>();
    *handle = Handle(add_object(made));
    return made;
}

template <typename Kind, typename Handle> std::shared_ptr<Kind> find(Handle handle)
{
    auto found = std::dynamic_pointer_cast<Kind>(find_object(uintptr_t(handle)));
    RULE(found, "the handle is of another kind");
    return found;
}

template <typename Kind, typename Handle> CUresult destroy(const char *function, Handle handle)
{
    call this_call(function, CONTEXT_AND_NO_CAPTURE);
    find<Kind>(handle);
    remove_object(uintptr_t(handle));
    return this_call.result;
}

/* memory.cpp */

struct memory_block : object {
    char *begin;
    size_t bytes;
    bool pinned;
    uintptr_t handle;
};

/* The device or pinned memory that holds an address, or nothing. */
std::shared_ptr<memory_block> block_at(const void *address);
std::shared_ptr<memory_block> device_range(const void *begin, size_t bytes);

/* streams.cpp */

void enqueue(CUstream stream, object_list uses, std::function<void()> action);
void wait_for(CUstream stream);
bool is_captured(CUstream stream);
bool thread_is_capturing();

/* After a failure in this thread, its capture gives no graph. */
void spoil_capture();

#endif
