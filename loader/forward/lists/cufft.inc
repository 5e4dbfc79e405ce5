/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if LINK
PARTIAL(__cufftXtSetJITCallback_12_7, status, "CUDA 12.6 to 12.9", {13, "cufftXtSetJITCallback"}, {0})
PARTIAL(cufftGetPlanPropertyInt64, status, "CUDA 12.4 and later", {0})
IDENTICAL(cufftGetProperty, status)
IDENTICAL(cufftGetVersion, status)
PARTIAL(cufftResetPlanProperty, status, "CUDA 12.4 and later", {0})
PARTIAL(cufftSetPlanPropertyInt64, status, "CUDA 12.4 and later", {0})
AMBIGUOUS(cufftXtSetDistribution, status, "CUDA 11.8 and 12.1")
PARTIAL(cufftXtSetJITCallback, status, "CUDA 13.0 and later", {12, "__cufftXtSetJITCallback_12_7"}, {0})
PARTIAL(cufftXtSetSubformatDefault, status, "no release of CUDA", {0})
#endif
#if ON(11, 12) || ON(11, 13)
REFUSED(cufftEnterCS, status) /* undeclared */
REFUSED(cufftLeaveCS, status) /* undeclared */
REFUSED(cufftMakePlanGuru64, status) /* undeclared */
REFUSED(cufftXtSetDistribution, status) /* removed */
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13)
REFUSED(cufftDebug, status) /* undeclared */
ADAPTED(cufftGetProperty, status) /* meaning */
ADAPTED(cufftGetVersion, status) /* meaning */
REFUSED(cufftXtMakePlanGuru64, status) /* undeclared */
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13) || LINK
IDENTICAL(cufftCreate, status)
IDENTICAL(cufftDestroy, status)
IDENTICAL(cufftEstimate1d, status)
IDENTICAL(cufftEstimate2d, status)
IDENTICAL(cufftEstimate3d, status)
IDENTICAL(cufftEstimateMany, status)
IDENTICAL(cufftExecC2C, status)
IDENTICAL(cufftExecC2R, status)
IDENTICAL(cufftExecD2Z, status)
IDENTICAL(cufftExecR2C, status)
IDENTICAL(cufftExecZ2D, status)
IDENTICAL(cufftExecZ2Z, status)
IDENTICAL(cufftGetSize, status)
IDENTICAL(cufftGetSize1d, status)
IDENTICAL(cufftGetSize2d, status)
IDENTICAL(cufftGetSize3d, status)
IDENTICAL(cufftGetSizeMany, status)
IDENTICAL(cufftGetSizeMany64, status)
IDENTICAL(cufftMakePlan1d, status)
IDENTICAL(cufftMakePlan2d, status)
IDENTICAL(cufftMakePlan3d, status)
IDENTICAL(cufftMakePlanMany, status)
IDENTICAL(cufftMakePlanMany64, status)
IDENTICAL(cufftPlan1d, status)
IDENTICAL(cufftPlan2d, status)
IDENTICAL(cufftPlan3d, status)
IDENTICAL(cufftPlanMany, status)
IDENTICAL(cufftSetAutoAllocation, status)
IDENTICAL(cufftSetStream, status)
IDENTICAL(cufftSetWorkArea, status)
IDENTICAL(cufftXtClearCallback, status)
IDENTICAL(cufftXtExec, status)
IDENTICAL(cufftXtExecDescriptor, status)
IDENTICAL(cufftXtExecDescriptorC2C, status)
IDENTICAL(cufftXtExecDescriptorC2R, status)
IDENTICAL(cufftXtExecDescriptorD2Z, status)
IDENTICAL(cufftXtExecDescriptorR2C, status)
IDENTICAL(cufftXtExecDescriptorZ2D, status)
IDENTICAL(cufftXtExecDescriptorZ2Z, status)
IDENTICAL(cufftXtFree, status)
IDENTICAL(cufftXtGetSizeMany, status)
IDENTICAL(cufftXtMakePlanMany, status)
IDENTICAL(cufftXtMalloc, status)
IDENTICAL(cufftXtMemcpy, status)
IDENTICAL(cufftXtQueryPlan, status)
IDENTICAL(cufftXtSetCallback, status)
IDENTICAL(cufftXtSetCallbackSharedSize, status)
IDENTICAL(cufftXtSetGPUs, status)
IDENTICAL(cufftXtSetWorkArea, status)
IDENTICAL(cufftXtSetWorkAreaPolicy, status)
#endif
#if ON(12, 13)
RENAMED(__cufftXtSetJITCallback_12_7, cufftXtSetJITCallback, status)
IDENTICAL(cufftGetPlanPropertyInt64, status)
IDENTICAL(cufftResetPlanProperty, status)
IDENTICAL(cufftSetPlanPropertyInt64, status)
REFUSED(cufftXtSetJITCallback, status) /* undeclared */
#endif
