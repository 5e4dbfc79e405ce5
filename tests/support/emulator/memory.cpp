/* Device and pinned memory. Each block is one of the heap's, so ASan sees an overrun. */
#include "driver.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace
{

std::map<const void *, std::shared_ptr<memory_block>, std::greater<>> blocks;

char *as_pointer(CUdeviceptr address)
{
    return reinterpret_cast<char *>(address);
}

CUresult allocate(void **begin, size_t bytes, bool pinned)
{
    RULE(bytes > 0, "a block cannot be empty");
    if (posix_memalign(begin, 256, bytes) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    poison(*begin, bytes);
    auto block = std::make_shared<memory_block>();
    block->begin = static_cast<char *>(*begin);
    block->bytes = bytes;
    block->pinned = pinned;
    block->handle = add_object(block);
    blocks[*begin] = block;
    emulator.device_bytes += pinned ? 0 : int64_t(bytes);
    return CUDA_SUCCESS;
}

CUresult release(const char *function, void *begin, bool pinned)
{
    call this_call(function, CONTEXT_AND_NO_CAPTURE);
    auto block = block_at(begin);
    RULE(block && block->begin == begin && block->pinned == pinned, "that is no such block");
    remove_object(block->handle);
    blocks.erase(begin);
    emulator.device_bytes -= pinned ? 0 : int64_t(block->bytes);
    poison(begin, block->bytes);
    free(begin);
    return this_call.result;
}

/* As a driver does, this takes pageable memory at once, and gives to it only after a wait. */
CUresult copy(void *to, const void *from, size_t bytes, CUstream stream)
{
    emulator.counts.copies++;
    if (bytes == 0)
        return CUDA_SUCCESS;
    if (block_at(to) && block_at(from)) {
        enqueue(stream, {device_range(to, bytes), device_range(from, bytes)},
                [=] { memcpy(to, from, bytes); });
        return CUDA_SUCCESS;
    }
    RULE(!is_captured(stream), "a graph must not copy pageable memory");
    if (block_at(to)) {
        const char *source = static_cast<const char *>(from);
        enqueue(stream, {device_range(to, bytes)},
                [to, staged = std::vector<char>(source, source + bytes)] {
                    memcpy(to, staged.data(), staged.size());
                });
    } else {
        enqueue(stream, {device_range(from, bytes)}, [=] { memcpy(to, from, bytes); });
        wait_for(stream);
    }
    return CUDA_SUCCESS;
}

template <typename Item> CUresult fill(CUdeviceptr to, Item value, size_t count, CUstream stream)
{
    RULE(to % sizeof value == 0, "the address is not aligned");
    if (count > 0)
        enqueue(stream, {device_range(as_pointer(to), count * sizeof value)},
                [=] { std::fill_n(reinterpret_cast<Item *>(to), count, value); });
    return CUDA_SUCCESS;
}

} // namespace

std::shared_ptr<memory_block> block_at(const void *address)
{
    auto found = blocks.lower_bound(address);
    bool inside = found != blocks.end() && address < found->second->begin + found->second->bytes;
    return inside ? found->second : nullptr;
}

std::shared_ptr<memory_block> device_range(const void *begin, size_t bytes)
{
    auto block = block_at(begin);
    RULE(block, "the memory has been freed, or is not the device's");
    RULE(bytes <= size_t(block->begin + block->bytes - static_cast<const char *>(begin)),
         "the range runs past the end of its block");
    return block;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    void *begin = nullptr;
    CUresult result = allocate(&begin, bytes, false);
    *address = CUdeviceptr(begin);
    return result;
}

CUresult cuMemFree(CUdeviceptr address)
{
    return release(__func__, as_pointer(address), false);
}

CUresult cuMemAllocHost(void **begin, size_t bytes)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return allocate(begin, bytes, true);
}

CUresult cuMemHostAlloc(void **begin, size_t bytes, unsigned)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return allocate(begin, bytes, true);
}

CUresult cuMemFreeHost(void *begin)
{
    return release(__func__, begin, true);
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    BEGIN_CALL(CONTEXT);
    RULE(attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER, "this attribute is not emulated");
    *static_cast<CUdeviceptr *>(value) = address;
    return block_at(as_pointer(address)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    BEGIN_CALL(CONTEXT);
    RULE(count == 1 && *attributes == CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
         "these attributes are not emulated");
    auto block = block_at(as_pointer(address));
    *static_cast<unsigned *>(*values) = !block          ? 0
                                        : block->pinned ? CU_MEMORYTYPE_HOST
                                                        : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    BEGIN_CALL(CONTEXT);
    return copy(as_pointer(to), as_pointer(from), bytes, stream);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return copy(as_pointer(to), as_pointer(from), bytes, CU_STREAM_LEGACY);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count)
{
    BEGIN_CALL(CONTEXT_AND_NO_CAPTURE);
    return fill(to, value, count, CU_STREAM_LEGACY);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    BEGIN_CALL(CONTEXT);
    return fill(to, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    BEGIN_CALL(CONTEXT);
    return fill(to, value, count, stream);
}
