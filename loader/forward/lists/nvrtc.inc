/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if LINK
DESCRIBES(nvrtcGetErrorString, text)
PARTIAL(nvrtcGetLTOIR, status, "CUDA 12.1 and later", {0})
PARTIAL(nvrtcGetLTOIRSize, status, "CUDA 12.1 and later", {0})
PARTIAL(nvrtcGetNVVM, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(nvrtcGetNVVMSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(nvrtcGetOptiXIR, status, "CUDA 12.1 and later", {0})
PARTIAL(nvrtcGetOptiXIRSize, status, "CUDA 12.1 and later", {0})
PARTIAL(nvrtcGetPCHCreateStatus, status, "CUDA 12.8 and later", {0})
PARTIAL(nvrtcGetPCHHeapSize, status, "CUDA 12.8 and later", {0})
PARTIAL(nvrtcGetPCHHeapSizeRequired, status, "CUDA 12.8 and later", {0})
PARTIAL(nvrtcGetTileIR, status, "CUDA 13.2 and later", {0})
PARTIAL(nvrtcGetTileIRSize, status, "CUDA 13.2 and later", {0})
PARTIAL(nvrtcSetFlowCallback, status, "CUDA 12.8 and later", {0})
PARTIAL(nvrtcSetPCHHeapSize, status, "CUDA 12.8 and later", {0})
IDENTICAL(nvrtcVersion, status)
#endif
#if ON(11, 12)
IDENTICAL(nvrtcGetNVVM, status)
IDENTICAL(nvrtcGetNVVMSize, status)
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13)
REFUSED(__nvrtcCPEx, status) /* undeclared */
IDENTICAL(nvrtcGetErrorString, text)
ADAPTED(nvrtcVersion, status) /* meaning */
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13) || LINK
IDENTICAL(nvrtcAddNameExpression, status)
IDENTICAL(nvrtcCompileProgram, status)
IDENTICAL(nvrtcCreateProgram, status)
IDENTICAL(nvrtcDestroyProgram, status)
IDENTICAL(nvrtcGetCUBIN, status)
IDENTICAL(nvrtcGetCUBINSize, status)
IDENTICAL(nvrtcGetLoweredName, status)
IDENTICAL(nvrtcGetNumSupportedArchs, status)
IDENTICAL(nvrtcGetPTX, status)
IDENTICAL(nvrtcGetPTXSize, status)
IDENTICAL(nvrtcGetProgramLog, status)
IDENTICAL(nvrtcGetProgramLogSize, status)
IDENTICAL(nvrtcGetSupportedArchs, status)
#endif
#if ON(11, 13) || ON(12, 13)
REFUSED(nvrtcGetNVVM, status) /* removed */
REFUSED(nvrtcGetNVVMSize, status) /* removed */
#endif
#if ON(12, 13)
IDENTICAL(nvrtcGetLTOIR, status)
IDENTICAL(nvrtcGetLTOIRSize, status)
IDENTICAL(nvrtcGetOptiXIR, status)
IDENTICAL(nvrtcGetOptiXIRSize, status)
IDENTICAL(nvrtcGetPCHCreateStatus, status)
IDENTICAL(nvrtcGetPCHHeapSize, status)
IDENTICAL(nvrtcGetPCHHeapSizeRequired, status)
IDENTICAL(nvrtcSetFlowCallback, status)
IDENTICAL(nvrtcSetPCHHeapSize, status)
#endif
