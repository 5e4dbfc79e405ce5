# Written by tools/dev/forward/lists, from NVIDIA's headers. docs/shim.md explains it.
# set struct, and one of: size OLD NEW; copy OLD_OFFSET NEW_OFFSET BYTES; lost NAME OFFSET
11-on-12 cudaDeviceProp size 728 1032
11-on-12 cudaDeviceProp copy 0 0 284
11-on-12 cudaDeviceProp copy 288 288 440
11-on-12 cudaExternalMemoryBufferDesc size 24 24
11-on-12 cudaExternalMemoryBufferDesc copy 0 0 20
11-on-12 cudaExternalMemoryHandleDesc size 40 40
11-on-12 cudaExternalMemoryHandleDesc copy 0 0 4
11-on-12 cudaExternalMemoryHandleDesc copy 8 8 28
11-on-12 cudaExternalMemoryMipmappedArrayDesc size 64 64
11-on-12 cudaExternalMemoryMipmappedArrayDesc copy 0 0 28
11-on-12 cudaExternalMemoryMipmappedArrayDesc copy 32 32 32
11-on-12 cudaExternalSemaphoreHandleDesc size 32 32
11-on-12 cudaExternalSemaphoreHandleDesc copy 0 0 4
11-on-12 cudaExternalSemaphoreHandleDesc copy 8 8 20
11-on-12 cudaFuncAttributes size 56 144
11-on-12 cudaFuncAttributes copy 0 0 52
11-on-12 cudaPointerAttributes size 24 24
11-on-12 cudaPointerAttributes copy 0 0 24
11-on-12 cudaResourceDesc size 64 64
11-on-12 cudaResourceDesc copy 0 0 4
11-on-12 cudaResourceDesc copy 8 8 56
11-on-12 cudaResourceViewDesc size 48 48
11-on-12 cudaResourceViewDesc copy 0 0 4
11-on-12 cudaResourceViewDesc copy 8 8 40
11-on-12 cudaTextureDesc size 68 72
11-on-12 cudaTextureDesc copy 0 0 68
11-on-13 cudaDeviceProp size 728 1008
11-on-13 cudaDeviceProp lost clockRate 348
11-on-13 cudaDeviceProp lost deviceOverlap 384
11-on-13 cudaDeviceProp lost kernelExecTimeoutEnabled 392
11-on-13 cudaDeviceProp lost computeMode 404
11-on-13 cudaDeviceProp lost maxTexture1DLinear 416
11-on-13 cudaDeviceProp lost memoryClockRate 608
11-on-13 cudaDeviceProp lost singleToDoublePrecisionPerfRatio 668
11-on-13 cudaDeviceProp lost cooperativeMultiDeviceLaunch 692
11-on-13 cudaDeviceProp copy 0 0 284
11-on-13 cudaDeviceProp copy 288 288 60
11-on-13 cudaDeviceProp copy 352 352 32
11-on-13 cudaDeviceProp copy 388 384 4
11-on-13 cudaDeviceProp copy 396 388 8
11-on-13 cudaDeviceProp copy 408 396 8
11-on-13 cudaDeviceProp copy 420 404 188
11-on-13 cudaDeviceProp copy 612 592 28
11-on-13 cudaDeviceProp copy 640 624 28
11-on-13 cudaDeviceProp copy 672 652 20
11-on-13 cudaDeviceProp copy 696 672 32
11-on-13 cudaExternalMemoryBufferDesc size 24 88
11-on-13 cudaExternalMemoryBufferDesc copy 0 0 20
11-on-13 cudaExternalMemoryHandleDesc size 40 104
11-on-13 cudaExternalMemoryHandleDesc copy 0 0 4
11-on-13 cudaExternalMemoryHandleDesc copy 8 8 28
11-on-13 cudaExternalMemoryMipmappedArrayDesc size 64 128
11-on-13 cudaExternalMemoryMipmappedArrayDesc copy 0 0 28
11-on-13 cudaExternalMemoryMipmappedArrayDesc copy 32 32 32
11-on-13 cudaExternalSemaphoreHandleDesc size 32 96
11-on-13 cudaExternalSemaphoreHandleDesc copy 0 0 4
11-on-13 cudaExternalSemaphoreHandleDesc copy 8 8 20
11-on-13 cudaFuncAttributes size 56 144
11-on-13 cudaFuncAttributes copy 0 0 52
11-on-13 cudaPointerAttributes size 24 88
11-on-13 cudaPointerAttributes copy 0 0 24
11-on-13 cudaResourceDesc size 64 144
11-on-13 cudaResourceDesc copy 0 0 4
11-on-13 cudaResourceDesc copy 8 8 56
11-on-13 cudaResourceViewDesc size 48 112
11-on-13 cudaResourceViewDesc copy 0 0 4
11-on-13 cudaResourceViewDesc copy 8 8 40
11-on-13 cudaTextureDesc size 68 72
11-on-13 cudaTextureDesc copy 0 0 68
12-on-13 cudaDeviceProp size 1032 1008
12-on-13 cudaDeviceProp lost clockRate 348
12-on-13 cudaDeviceProp lost deviceOverlap 384
12-on-13 cudaDeviceProp lost kernelExecTimeoutEnabled 392
12-on-13 cudaDeviceProp lost computeMode 404
12-on-13 cudaDeviceProp lost maxTexture1DLinear 416
12-on-13 cudaDeviceProp lost memoryClockRate 608
12-on-13 cudaDeviceProp lost singleToDoublePrecisionPerfRatio 668
12-on-13 cudaDeviceProp lost cooperativeMultiDeviceLaunch 692
12-on-13 cudaDeviceProp copy 0 0 284
12-on-13 cudaDeviceProp copy 288 288 60
12-on-13 cudaDeviceProp copy 352 352 32
12-on-13 cudaDeviceProp copy 388 384 4
12-on-13 cudaDeviceProp copy 396 388 8
12-on-13 cudaDeviceProp copy 408 396 8
12-on-13 cudaDeviceProp copy 420 404 188
12-on-13 cudaDeviceProp copy 612 592 28
12-on-13 cudaDeviceProp copy 640 624 28
12-on-13 cudaDeviceProp copy 672 652 20
12-on-13 cudaDeviceProp copy 696 672 84
12-on-13 cudaExternalMemoryBufferDesc size 24 88
12-on-13 cudaExternalMemoryBufferDesc copy 0 0 20
12-on-13 cudaExternalMemoryHandleDesc size 40 104
12-on-13 cudaExternalMemoryHandleDesc copy 0 0 4
12-on-13 cudaExternalMemoryHandleDesc copy 8 8 28
12-on-13 cudaExternalMemoryMipmappedArrayDesc size 64 128
12-on-13 cudaExternalMemoryMipmappedArrayDesc copy 0 0 28
12-on-13 cudaExternalMemoryMipmappedArrayDesc copy 32 32 32
12-on-13 cudaExternalSemaphoreHandleDesc size 32 96
12-on-13 cudaExternalSemaphoreHandleDesc copy 0 0 4
12-on-13 cudaExternalSemaphoreHandleDesc copy 8 8 20
12-on-13 cudaFuncAttributes size 144 144
12-on-13 cudaFuncAttributes copy 0 0 76
12-on-13 cudaPointerAttributes size 24 88
12-on-13 cudaPointerAttributes copy 0 0 24
12-on-13 cudaResourceDesc size 64 144
12-on-13 cudaResourceDesc copy 0 0 4
12-on-13 cudaResourceDesc copy 8 8 56
12-on-13 cudaResourceViewDesc size 48 112
12-on-13 cudaResourceViewDesc copy 0 0 4
12-on-13 cudaResourceViewDesc copy 8 8 40
12-on-13 cudaTextureDesc size 72 72
12-on-13 cudaTextureDesc copy 0 0 72
