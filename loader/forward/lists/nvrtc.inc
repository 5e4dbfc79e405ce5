/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if ON(11, 12)
IDENTICAL(nvrtcGetNVVM, status)
IDENTICAL(nvrtcGetNVVMSize, status)
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13)
REFUSED(__nvrtcCPEx, status) /* undeclared */
IDENTICAL(nvrtcAddNameExpression, status)
IDENTICAL(nvrtcCompileProgram, status)
IDENTICAL(nvrtcCreateProgram, status)
IDENTICAL(nvrtcDestroyProgram, status)
IDENTICAL(nvrtcGetCUBIN, status)
IDENTICAL(nvrtcGetCUBINSize, status)
IDENTICAL(nvrtcGetErrorString, text)
IDENTICAL(nvrtcGetLoweredName, status)
IDENTICAL(nvrtcGetNumSupportedArchs, status)
IDENTICAL(nvrtcGetPTX, status)
IDENTICAL(nvrtcGetPTXSize, status)
IDENTICAL(nvrtcGetProgramLog, status)
IDENTICAL(nvrtcGetProgramLogSize, status)
IDENTICAL(nvrtcGetSupportedArchs, status)
ADAPTED(nvrtcVersion, status) /* meaning */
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
