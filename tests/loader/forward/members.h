/* Members of cudart's structs, by name, each with a value of its own. The old and the newer side of
 * a test each compile these against their own real header. */
#ifndef TESTS_FORWARD_MEMBERS_H
#define TESTS_FORWARD_MEMBERS_H

#include <cuda_runtime_api.h>

// clang-format off
#define PROPERTIES(X)                                                                              \
    X(name[255], 'x') X(uuid.bytes[15], 2) X(totalGlobalMem, 3) X(maxGridSize[2], 4)               \
    X(totalConstMem, 5) X(major, 6) X(minor, 7) X(texturePitchAlignment, 8)                        \
    X(multiProcessorCount, 9) X(integrated, 10) X(canMapHostMemory, 11) X(maxTexture1DMipmap, 12)  \
    X(maxTexture2D[0], 13) X(pciBusID, 14) X(unifiedAddressing, 15) X(memoryBusWidth, 16)          \
    X(multiGpuBoardGroupID, 17) X(pageableMemoryAccess, 18) X(cooperativeLaunch, 19)               \
    X(sharedMemPerBlockOptin, 20) X(reservedSharedMemPerBlock, 21)
// clang-format on
#define FUNCTION_ATTRIBUTES(X) X(sharedSizeBytes, 1) X(numRegs, 2) X(preferredShmemCarveout, 3)
#define POINTER_ATTRIBUTES(X) X(type, cudaMemoryTypeManaged) X(device, 2)
#define RESOURCE(X) \
    X(resType, cudaResourceTypePitch2D) X(res.pitch2D.desc.w, 2) X(res.pitch2D.pitchInBytes, 3)
#define TEXTURE(X) \
    X(addressMode[2], cudaAddressModeBorder) X(sRGB, 2) X(disableTrilinearOptimization, 3)
#define VIEW(X) X(format, cudaResViewFormatFloat4) X(width, 2) X(lastLayer, 3)
#define MEMORY_HANDLE(X) \
    X(type, cudaExternalMemoryHandleTypeOpaqueFd) X(handle.fd, 2) X(size, 3) X(flags, 4)
#define SEMAPHORE_HANDLE(X) \
    X(type, cudaExternalSemaphoreHandleTypeOpaqueFd) X(handle.fd, 2) X(flags, 3)
#define BUFFER(X) X(offset, 1) X(size, 2) X(flags, 3)
#define MIPMAP(X) X(offset, 1) X(extent.depth, 2) X(numLevels, 3)

#define SET_MEMBER(member, value) subject_->member = (value);
#define TEST_MEMBER(member, value) &&subject_->member == (value)

#define FILL(pointer, members)                        \
    __extension__({                                   \
        __typeof__(*(pointer)) *subject_ = (pointer); \
        members(SET_MEMBER)                           \
    })
#define HOLDS(pointer, members)                       \
    __extension__({                                   \
        __typeof__(*(pointer)) *subject_ = (pointer); \
        1 members(TEST_MEMBER);                       \
    })

/* What the newer side was last called with. */
const char *last_call(void);

#endif
