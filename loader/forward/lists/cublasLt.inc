/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if LINK
IDENTICAL(cublasLtDisableCpuInstructionsSetMask, zero)
PARTIAL(cublasLtEmulationDescCreate, status, "CUDA 13.0 and later", {0})
PARTIAL(cublasLtEmulationDescDestroy, status, "CUDA 13.0 and later", {0})
PARTIAL(cublasLtEmulationDescGetAttribute, status, "CUDA 13.0 and later", {0})
PARTIAL(cublasLtEmulationDescInit_internal, status, "CUDA 13.0 and later", {0})
PARTIAL(cublasLtEmulationDescSetAttribute, status, "CUDA 13.0 and later", {0})
IDENTICAL(cublasLtGetCudartVersion, zero)
IDENTICAL(cublasLtGetProperty, status)
DESCRIBES(cublasLtGetStatusString, text)
IDENTICAL(cublasLtGetVersion, zero)
PARTIAL(cublasLtGroupedMatrixLayoutCreate, status, "CUDA 13.1 and later", {0})
PARTIAL(cublasLtGroupedMatrixLayoutInit_internal, status, "CUDA 13.1 and later", {0})
WRAPPED(cublasLtMatmulPreferenceSetAttribute, status)
#endif
#if ON(11, 12) || ON(11, 13)
REFUSED(cublasLtE4m3E4m3Fp32Bf16Bf16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Bf16Bf16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Bf16Bf16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Bf16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Bf16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Bf16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16Fp16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16Fp16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp16Fp16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp32Fp32MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp32Fp32MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E4m3Fp32Fp32Fp32MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16Bf16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16Bf16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16Bf16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E5m2MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E5m2MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Bf16E5m2MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E5m2MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E5m2MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16E5m2MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16Fp16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16Fp16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp16Fp16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp32Fp32MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp32Fp32MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE4m3E5m2Fp32Fp32Fp32MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16Bf16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16Bf16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16Bf16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E5m2MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E5m2MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Bf16E5m2MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E4m3MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E4m3MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E4m3MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E5m2MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E5m2MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16E5m2MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16Fp16MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16Fp16MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp16Fp16MatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp32Fp32MatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp32Fp32MatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtE5m2E4m3Fp32Fp32Fp32MatmulAlgoInit, status) /* undeclared */
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13)
REFUSED(cublasLtACCMatmul, status) /* undeclared */
REFUSED(cublasLtACCMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtACCMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtACCMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtACCMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtACCMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtAlgoCharacteristicGetAttribute, status) /* undeclared */
REFUSED(cublasLtBIIMatmul, status) /* undeclared */
REFUSED(cublasLtBIIMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtBIIMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtBIIMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtBIIMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtBIIMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtBSBMatmul, status) /* undeclared */
REFUSED(cublasLtBSBMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtBSBMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtBSBMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtBSBMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtBSBMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtBSSMatmul, status) /* undeclared */
REFUSED(cublasLtBSSMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtBSSMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtBSSMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtBSSMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtBSSMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtCCCMatmul, status) /* undeclared */
REFUSED(cublasLtCCCMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtCCCMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtCCCMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtCCCMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtCCCMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtCtxInit, status) /* undeclared */
REFUSED(cublasLtDDDMatmul, status) /* undeclared */
REFUSED(cublasLtDDDMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtDDDMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtDDDMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtDDDMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtDDDMatmulAlgoInit, status) /* undeclared */
ADAPTED(cublasLtGetCudartVersion, zero) /* meaning */
ADAPTED(cublasLtGetProperty, status) /* meaning */
IDENTICAL(cublasLtGetStatusString, text)
ADAPTED(cublasLtGetVersion, zero) /* meaning */
REFUSED(cublasLtHHHMatmul, status) /* undeclared */
REFUSED(cublasLtHHHMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtHHHMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtHHHMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtHHHMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtHHHMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtHSHMatmul, status) /* undeclared */
REFUSED(cublasLtHSHMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtHSHMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtHSHMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtHSHMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtHSHMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtHSSMatmul, status) /* undeclared */
REFUSED(cublasLtHSSMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtHSSMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtHSSMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtHSSMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtHSSMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtHeuristicLutSerializeEntry, status) /* undeclared */
REFUSED(cublasLtKCCMatmul, status) /* undeclared */
REFUSED(cublasLtKCCMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtKCCMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtKCCMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtKCCMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtKCCMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtKCKMatmul, status) /* undeclared */
REFUSED(cublasLtKCKMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtKCKMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtKCKMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtKCKMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtKCKMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtLegacyGemmACC, status) /* undeclared */
REFUSED(cublasLtLegacyGemmBII, status) /* undeclared */
REFUSED(cublasLtLegacyGemmBSS, status) /* undeclared */
REFUSED(cublasLtLegacyGemmCCC, status) /* undeclared */
REFUSED(cublasLtLegacyGemmDDD, status) /* undeclared */
REFUSED(cublasLtLegacyGemmHHH, status) /* undeclared */
REFUSED(cublasLtLegacyGemmHSH, status) /* undeclared */
REFUSED(cublasLtLegacyGemmHSS, status) /* undeclared */
REFUSED(cublasLtLegacyGemmSSS, status) /* undeclared */
REFUSED(cublasLtLegacyGemmTSS, status) /* undeclared */
REFUSED(cublasLtLegacyGemmTST, status) /* undeclared */
REFUSED(cublasLtLegacyGemmUtilizationCCC, status) /* undeclared */
REFUSED(cublasLtLegacyGemmUtilizationDDD, status) /* undeclared */
REFUSED(cublasLtLegacyGemmUtilizationZZZ, status) /* undeclared */
REFUSED(cublasLtLegacyGemmZZZ, status) /* undeclared */
REFUSED(cublasLtMatmulAlgoConfigGetAttributeRange, status) /* undeclared */
ADAPTED(cublasLtMatmulPreferenceSetAttribute, status) /* meaning */
REFUSED(cublasLtSSSMatmul, status) /* undeclared */
REFUSED(cublasLtSSSMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtSSSMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtSSSMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtSSSMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtSSSMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtShutdownCtx, status) /* undeclared */
REFUSED(cublasLtTSSMatmul, status) /* undeclared */
REFUSED(cublasLtTSSMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtTSSMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtTSSMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtTSSMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtTSSMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtTSTMatmul, status) /* undeclared */
REFUSED(cublasLtTSTMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtTSTMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtTSTMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtTSTMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtTSTMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtVCCMatmul, status) /* undeclared */
REFUSED(cublasLtVCCMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtVCCMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtVCCMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtVCCMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtVCCMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtVCVMatmul, status) /* undeclared */
REFUSED(cublasLtVCVMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtVCVMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtVCVMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtVCVMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtVCVMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLtZZZMatmul, status) /* undeclared */
REFUSED(cublasLtZZZMatmulAlgoCapGetAttribute, status) /* undeclared */
REFUSED(cublasLtZZZMatmulAlgoCheck, status) /* undeclared */
REFUSED(cublasLtZZZMatmulAlgoGetHeuristic, status) /* undeclared */
REFUSED(cublasLtZZZMatmulAlgoGetIds, status) /* undeclared */
REFUSED(cublasLtZZZMatmulAlgoInit, status) /* undeclared */
REFUSED(cublasLt_for_cublas_BII, status) /* undeclared */
REFUSED(cublasLt_for_cublas_BSS, status) /* undeclared */
REFUSED(cublasLt_for_cublas_CCC, status) /* undeclared */
REFUSED(cublasLt_for_cublas_DDD, status) /* undeclared */
REFUSED(cublasLt_for_cublas_HHH, status) /* undeclared */
REFUSED(cublasLt_for_cublas_HSH, status) /* undeclared */
REFUSED(cublasLt_for_cublas_HSS, status) /* undeclared */
REFUSED(cublasLt_for_cublas_SSS, status) /* undeclared */
REFUSED(cublasLt_for_cublas_TSS, status) /* undeclared */
REFUSED(cublasLt_for_cublas_TST, status) /* undeclared */
REFUSED(cublasLt_for_cublas_ZZZ, status) /* undeclared */
#endif
#if ON(11, 12) || ON(11, 13) || ON(12, 13) || LINK
IDENTICAL(cublasLtCreate, status)
IDENTICAL(cublasLtDestroy, status)
IDENTICAL(cublasLtGetStatusName, text)
IDENTICAL(cublasLtHeuristicsCacheGetCapacity, status)
IDENTICAL(cublasLtHeuristicsCacheSetCapacity, status)
IDENTICAL(cublasLtLoggerForceDisable, status)
IDENTICAL(cublasLtLoggerOpenFile, status)
IDENTICAL(cublasLtLoggerSetCallback, status)
IDENTICAL(cublasLtLoggerSetFile, status)
IDENTICAL(cublasLtLoggerSetLevel, status)
IDENTICAL(cublasLtLoggerSetMask, status)
IDENTICAL(cublasLtMatmul, status)
IDENTICAL(cublasLtMatmulAlgoCapGetAttribute, status)
IDENTICAL(cublasLtMatmulAlgoCheck, status)
IDENTICAL(cublasLtMatmulAlgoConfigGetAttribute, status)
IDENTICAL(cublasLtMatmulAlgoConfigSetAttribute, status)
IDENTICAL(cublasLtMatmulAlgoGetHeuristic, status)
IDENTICAL(cublasLtMatmulAlgoGetIds, status)
IDENTICAL(cublasLtMatmulAlgoInit, status)
IDENTICAL(cublasLtMatmulDescCreate, status)
IDENTICAL(cublasLtMatmulDescDestroy, status)
IDENTICAL(cublasLtMatmulDescGetAttribute, status)
IDENTICAL(cublasLtMatmulDescInit_internal, status)
IDENTICAL(cublasLtMatmulDescSetAttribute, status)
IDENTICAL(cublasLtMatmulPreferenceCreate, status)
IDENTICAL(cublasLtMatmulPreferenceDestroy, status)
IDENTICAL(cublasLtMatmulPreferenceGetAttribute, status)
IDENTICAL(cublasLtMatmulPreferenceInit_internal, status)
IDENTICAL(cublasLtMatrixLayoutCreate, status)
IDENTICAL(cublasLtMatrixLayoutDestroy, status)
IDENTICAL(cublasLtMatrixLayoutGetAttribute, status)
IDENTICAL(cublasLtMatrixLayoutInit_internal, status)
IDENTICAL(cublasLtMatrixLayoutSetAttribute, status)
IDENTICAL(cublasLtMatrixTransform, status)
IDENTICAL(cublasLtMatrixTransformDescCreate, status)
IDENTICAL(cublasLtMatrixTransformDescDestroy, status)
IDENTICAL(cublasLtMatrixTransformDescGetAttribute, status)
IDENTICAL(cublasLtMatrixTransformDescInit_internal, status)
IDENTICAL(cublasLtMatrixTransformDescSetAttribute, status)
#endif
#if ON(12, 13)
REFUSED(cublasLtClearNvjetCache, status) /* undeclared */
REFUSED(cublasLtGetEnvironmentMode, status) /* undeclared */
REFUSED(cublasLtSetEnvironmentMode, status) /* undeclared */
#endif
