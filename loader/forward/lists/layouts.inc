/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if ON(11, 12)
#define OLD_SIZE_cudaDeviceProp 728
#define NEW_SIZE_cudaDeviceProp 1032
#define RUNS_cudaDeviceProp {0, 0, 284}, {288, 288, 440},
#define OLD_SIZE_cudaExternalMemoryBufferDesc 24
#define NEW_SIZE_cudaExternalMemoryBufferDesc 24
#define RUNS_cudaExternalMemoryBufferDesc {0, 0, 20},
#define OLD_SIZE_cudaExternalMemoryHandleDesc 40
#define NEW_SIZE_cudaExternalMemoryHandleDesc 40
#define RUNS_cudaExternalMemoryHandleDesc {0, 0, 4}, {8, 8, 28},
#define OLD_SIZE_cudaExternalMemoryMipmappedArrayDesc 64
#define NEW_SIZE_cudaExternalMemoryMipmappedArrayDesc 64
#define RUNS_cudaExternalMemoryMipmappedArrayDesc {0, 0, 28}, {32, 32, 32},
#define OLD_SIZE_cudaExternalSemaphoreHandleDesc 32
#define NEW_SIZE_cudaExternalSemaphoreHandleDesc 32
#define RUNS_cudaExternalSemaphoreHandleDesc {0, 0, 4}, {8, 8, 20},
#define OLD_SIZE_cudaFuncAttributes 56
#define NEW_SIZE_cudaFuncAttributes 144
#define RUNS_cudaFuncAttributes {0, 0, 52},
#define OLD_SIZE_cudaPointerAttributes 24
#define NEW_SIZE_cudaPointerAttributes 24
#define RUNS_cudaPointerAttributes {0, 0, 24},
#define OLD_SIZE_cudaResourceDesc 64
#define NEW_SIZE_cudaResourceDesc 64
#define RUNS_cudaResourceDesc {0, 0, 4}, {8, 8, 56},
#define OLD_SIZE_cudaResourceViewDesc 48
#define NEW_SIZE_cudaResourceViewDesc 48
#define RUNS_cudaResourceViewDesc {0, 0, 4}, {8, 8, 40},
#define OLD_SIZE_cudaTextureDesc 68
#define NEW_SIZE_cudaTextureDesc 72
#define RUNS_cudaTextureDesc {0, 0, 68},
#endif
#if ON(11, 13)
#define OLD_SIZE_cudaDeviceProp 728
#define NEW_SIZE_cudaDeviceProp 1008
#define LOST_cudaDeviceProp_clockRate 348
#define LOST_cudaDeviceProp_deviceOverlap 384
#define LOST_cudaDeviceProp_kernelExecTimeoutEnabled 392
#define LOST_cudaDeviceProp_computeMode 404
#define LOST_cudaDeviceProp_maxTexture1DLinear 416
#define LOST_cudaDeviceProp_memoryClockRate 608
#define LOST_cudaDeviceProp_singleToDoublePrecisionPerfRatio 668
#define LOST_cudaDeviceProp_cooperativeMultiDeviceLaunch 692
#define RUNS_cudaDeviceProp {0, 0, 284}, {288, 288, 60}, {352, 352, 32}, {388, 384, 4}, {396, 388, 8}, {408, 396, 8}, {420, 404, 188}, {612, 592, 28}, {640, 624, 28}, {672, 652, 20}, {696, 672, 32},
#define OLD_SIZE_cudaExternalMemoryBufferDesc 24
#define NEW_SIZE_cudaExternalMemoryBufferDesc 88
#define RUNS_cudaExternalMemoryBufferDesc {0, 0, 20},
#define OLD_SIZE_cudaExternalMemoryHandleDesc 40
#define NEW_SIZE_cudaExternalMemoryHandleDesc 104
#define RUNS_cudaExternalMemoryHandleDesc {0, 0, 4}, {8, 8, 28},
#define OLD_SIZE_cudaExternalMemoryMipmappedArrayDesc 64
#define NEW_SIZE_cudaExternalMemoryMipmappedArrayDesc 128
#define RUNS_cudaExternalMemoryMipmappedArrayDesc {0, 0, 28}, {32, 32, 32},
#define OLD_SIZE_cudaExternalSemaphoreHandleDesc 32
#define NEW_SIZE_cudaExternalSemaphoreHandleDesc 96
#define RUNS_cudaExternalSemaphoreHandleDesc {0, 0, 4}, {8, 8, 20},
#define OLD_SIZE_cudaFuncAttributes 56
#define NEW_SIZE_cudaFuncAttributes 144
#define RUNS_cudaFuncAttributes {0, 0, 52},
#define OLD_SIZE_cudaPointerAttributes 24
#define NEW_SIZE_cudaPointerAttributes 88
#define RUNS_cudaPointerAttributes {0, 0, 24},
#define OLD_SIZE_cudaResourceDesc 64
#define NEW_SIZE_cudaResourceDesc 144
#define RUNS_cudaResourceDesc {0, 0, 4}, {8, 8, 56},
#define OLD_SIZE_cudaResourceViewDesc 48
#define NEW_SIZE_cudaResourceViewDesc 112
#define RUNS_cudaResourceViewDesc {0, 0, 4}, {8, 8, 40},
#define OLD_SIZE_cudaTextureDesc 68
#define NEW_SIZE_cudaTextureDesc 72
#define RUNS_cudaTextureDesc {0, 0, 68},
#endif
#if ON(12, 13)
#define OLD_SIZE_cudaDeviceProp 1032
#define NEW_SIZE_cudaDeviceProp 1008
#define LOST_cudaDeviceProp_clockRate 348
#define LOST_cudaDeviceProp_deviceOverlap 384
#define LOST_cudaDeviceProp_kernelExecTimeoutEnabled 392
#define LOST_cudaDeviceProp_computeMode 404
#define LOST_cudaDeviceProp_maxTexture1DLinear 416
#define LOST_cudaDeviceProp_memoryClockRate 608
#define LOST_cudaDeviceProp_singleToDoublePrecisionPerfRatio 668
#define LOST_cudaDeviceProp_cooperativeMultiDeviceLaunch 692
#define RUNS_cudaDeviceProp {0, 0, 284}, {288, 288, 60}, {352, 352, 32}, {388, 384, 4}, {396, 388, 8}, {408, 396, 8}, {420, 404, 188}, {612, 592, 28}, {640, 624, 28}, {672, 652, 20}, {696, 672, 84},
#define OLD_SIZE_cudaExternalMemoryBufferDesc 24
#define NEW_SIZE_cudaExternalMemoryBufferDesc 88
#define RUNS_cudaExternalMemoryBufferDesc {0, 0, 20},
#define OLD_SIZE_cudaExternalMemoryHandleDesc 40
#define NEW_SIZE_cudaExternalMemoryHandleDesc 104
#define RUNS_cudaExternalMemoryHandleDesc {0, 0, 4}, {8, 8, 28},
#define OLD_SIZE_cudaExternalMemoryMipmappedArrayDesc 64
#define NEW_SIZE_cudaExternalMemoryMipmappedArrayDesc 128
#define RUNS_cudaExternalMemoryMipmappedArrayDesc {0, 0, 28}, {32, 32, 32},
#define OLD_SIZE_cudaExternalSemaphoreHandleDesc 32
#define NEW_SIZE_cudaExternalSemaphoreHandleDesc 96
#define RUNS_cudaExternalSemaphoreHandleDesc {0, 0, 4}, {8, 8, 20},
#define OLD_SIZE_cudaFuncAttributes 144
#define NEW_SIZE_cudaFuncAttributes 144
#define RUNS_cudaFuncAttributes {0, 0, 76},
#define OLD_SIZE_cudaPointerAttributes 24
#define NEW_SIZE_cudaPointerAttributes 88
#define RUNS_cudaPointerAttributes {0, 0, 24},
#define OLD_SIZE_cudaResourceDesc 64
#define NEW_SIZE_cudaResourceDesc 144
#define RUNS_cudaResourceDesc {0, 0, 4}, {8, 8, 56},
#define OLD_SIZE_cudaResourceViewDesc 48
#define NEW_SIZE_cudaResourceViewDesc 112
#define RUNS_cudaResourceViewDesc {0, 0, 4}, {8, 8, 40},
#define OLD_SIZE_cudaTextureDesc 72
#define NEW_SIZE_cudaTextureDesc 72
#define RUNS_cudaTextureDesc {0, 0, 72},
#endif
