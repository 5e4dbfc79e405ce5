/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
/* From 8 to 9, values of cudnnStatus_t change their meaning. */
#if ON(8, 9)
TRANSLATED(cudnnActivationBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11))
TRANSLATED(cudnnActivationForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnAddTensor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
ADAPTED(cudnnAdvInferVersionCheck, status) /* removed */
ADAPTED(cudnnAdvTrainVersionCheck, status) /* removed */
TRANSLATED(cudnnBackendCreateDescriptor, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnBackendDestroyDescriptor, (word a0), (a0))
TRANSLATED(cudnnBackendExecute, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnBackendFinalize, (word a0), (a0))
TRANSLATED(cudnnBackendGetAttribute, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnBackendInitialize, (word a0), (a0))
TRANSLATED(cudnnBackendSetAttribute, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnBatchNormalizationBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, double a16, word a17, word a18), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18))
TRANSLATED(cudnnBatchNormalizationBackwardEx, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21, double a22, word a23, word a24, word a25, word a26, word a27, word a28, word a29), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29))
TRANSLATED(cudnnBatchNormalizationForwardInference, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, double a13), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13))
TRANSLATED(cudnnBatchNormalizationForwardTraining, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, double a11, word a12, word a13, double a14, word a15, word a16), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16))
TRANSLATED(cudnnBatchNormalizationForwardTrainingEx, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, double a14, word a15, word a16, double a17, word a18, word a19, word a20, word a21, word a22, word a23, word a24), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24))
TRANSLATED(cudnnBuildRNNDynamic, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnCTCLoss, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
TRANSLATED(cudnnCTCLoss_v8, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
ADAPTED(cudnnCnnInferVersionCheck, status) /* removed */
ADAPTED(cudnnCnnTrainVersionCheck, status) /* removed */
TRANSLATED(cudnnConvolutionBackwardBias, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnConvolutionBackwardData, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
TRANSLATED(cudnnConvolutionBackwardFilter, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
TRANSLATED(cudnnConvolutionBiasActivationForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17))
TRANSLATED(cudnnConvolutionForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
REFUSED(cudnnCopyAlgorithmDescriptor, status) /* removed */
TRANSLATED(cudnnCreate, (word a0), (a0))
TRANSLATED(cudnnCreateActivationDescriptor, (word a0), (a0))
REFUSED(cudnnCreateAlgorithmDescriptor, status) /* removed */
REFUSED(cudnnCreateAlgorithmPerformance, status) /* removed */
TRANSLATED(cudnnCreateAttnDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateCTCLossDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateConvolutionDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateDropoutDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateFilterDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateFusedOpsConstParamPack, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnCreateFusedOpsPlan, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnCreateFusedOpsVariantParamPack, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnCreateLRNDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateOpTensorDescriptor, (word a0), (a0))
REFUSED(cudnnCreatePersistentRNNPlan, status) /* removed */
TRANSLATED(cudnnCreatePoolingDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateRNNDataDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateRNNDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateReduceTensorDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateSeqDataDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateSpatialTransformerDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateTensorDescriptor, (word a0), (a0))
TRANSLATED(cudnnCreateTensorTransformDescriptor, (word a0), (a0))
TRANSLATED(cudnnDeriveBNTensorDescriptor, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnDeriveNormTensorDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnDestroy, (word a0), (a0))
TRANSLATED(cudnnDestroyActivationDescriptor, (word a0), (a0))
REFUSED(cudnnDestroyAlgorithmDescriptor, status) /* removed */
REFUSED(cudnnDestroyAlgorithmPerformance, status) /* removed */
TRANSLATED(cudnnDestroyAttnDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyCTCLossDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyConvolutionDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyDropoutDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyFilterDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyFusedOpsConstParamPack, (word a0), (a0))
TRANSLATED(cudnnDestroyFusedOpsPlan, (word a0), (a0))
TRANSLATED(cudnnDestroyFusedOpsVariantParamPack, (word a0), (a0))
TRANSLATED(cudnnDestroyLRNDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyOpTensorDescriptor, (word a0), (a0))
REFUSED(cudnnDestroyPersistentRNNPlan, status) /* removed */
TRANSLATED(cudnnDestroyPoolingDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyRNNDataDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyRNNDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyReduceTensorDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroySeqDataDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroySpatialTransformerDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyTensorDescriptor, (word a0), (a0))
TRANSLATED(cudnnDestroyTensorTransformDescriptor, (word a0), (a0))
TRANSLATED(cudnnDivisiveNormalizationBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13))
TRANSLATED(cudnnDivisiveNormalizationForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11))
TRANSLATED(cudnnDropoutBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnDropoutForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnDropoutGetReserveSpaceSize, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnDropoutGetStatesSize, (word a0, word a1), (a0, a1))
ADAPTED(cudnnFindConvolutionBackwardDataAlgorithm, status) /* cudnnConvolutionBwdDataAlgoPerfStruct, cudnnStatus_t */
ADAPTED(cudnnFindConvolutionBackwardDataAlgorithmEx, status) /* cudnnConvolutionBwdDataAlgoPerfStruct, cudnnStatus_t */
ADAPTED(cudnnFindConvolutionBackwardFilterAlgorithm, status) /* cudnnConvolutionBwdFilterAlgoPerfStruct, cudnnStatus_t */
ADAPTED(cudnnFindConvolutionBackwardFilterAlgorithmEx, status) /* cudnnConvolutionBwdFilterAlgoPerfStruct, cudnnStatus_t */
ADAPTED(cudnnFindConvolutionForwardAlgorithm, status) /* cudnnConvolutionFwdAlgoPerfStruct, cudnnStatus_t */
ADAPTED(cudnnFindConvolutionForwardAlgorithmEx, status) /* cudnnConvolutionFwdAlgoPerfStruct, cudnnStatus_t */
REFUSED(cudnnFindRNNBackwardDataAlgorithmEx, status) /* removed */
REFUSED(cudnnFindRNNBackwardWeightsAlgorithmEx, status) /* removed */
REFUSED(cudnnFindRNNForwardInferenceAlgorithmEx, status) /* removed */
REFUSED(cudnnFindRNNForwardTrainingAlgorithmEx, status) /* removed */
TRANSLATED(cudnnFusedOpsExecute, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnGetActivationDescriptor, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnGetActivationDescriptorSwishBeta, (word a0, word a1), (a0, a1))
REFUSED(cudnnGetAlgorithmDescriptor, status) /* removed */
REFUSED(cudnnGetAlgorithmPerformance, status) /* removed */
REFUSED(cudnnGetAlgorithmSpaceSize, status) /* removed */
TRANSLATED(cudnnGetAttnDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19))
REFUSED(cudnnGetBackdoor, status) /* undeclared */
TRANSLATED(cudnnGetBatchNormalizationBackwardExWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10))
TRANSLATED(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnGetBatchNormalizationTrainingExReserveSpaceSize, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnGetCTCLossDescriptor, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetCTCLossDescriptorEx, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnGetCTCLossDescriptor_v8, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnGetCTCLossWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnGetCTCLossWorkspaceSize_v8, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
REFUSED(cudnnGetCallback, status) /* cudnnDebugStruct, cudnnStatus_t */
TRANSLATED(cudnnGetConvolution2dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnGetConvolution2dForwardOutputDim, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetConvolutionBackwardDataAlgorithmMaxCount, (word a0, word a1), (a0, a1))
ADAPTED(cudnnGetConvolutionBackwardDataAlgorithm_v7, status) /* cudnnConvolutionBwdDataAlgoPerfStruct, cudnnStatus_t */
TRANSLATED(cudnnGetConvolutionBackwardDataWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetConvolutionBackwardFilterAlgorithmMaxCount, (word a0, word a1), (a0, a1))
ADAPTED(cudnnGetConvolutionBackwardFilterAlgorithm_v7, status) /* cudnnConvolutionBwdFilterAlgoPerfStruct, cudnnStatus_t */
TRANSLATED(cudnnGetConvolutionBackwardFilterWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetConvolutionForwardAlgorithmMaxCount, (word a0, word a1), (a0, a1))
ADAPTED(cudnnGetConvolutionForwardAlgorithm_v7, status) /* cudnnConvolutionFwdAlgoPerfStruct, cudnnStatus_t */
TRANSLATED(cudnnGetConvolutionForwardWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetConvolutionGroupCount, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetConvolutionMathType, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetConvolutionNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnGetConvolutionNdForwardOutputDim, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnGetConvolutionReorderType, (word a0, word a1), (a0, a1))
IDENTICAL(cudnnGetCudartVersion, zero)
TRANSLATED(cudnnGetDropoutDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
ADAPTED(cudnnGetErrorString, text) /* cudnnStatus_t */
TRANSLATED(cudnnGetFilter4dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetFilterNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnGetFilterSizeInBytes, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetFoldedConvBackwardDataDescriptors, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13))
TRANSLATED(cudnnGetFusedOpsConstParamPackAttribute, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnGetFusedOpsVariantParamPackAttribute, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnGetLRNDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
IDENTICAL(cudnnGetMaxDeviceVersion, zero)
TRANSLATED(cudnnGetMultiHeadAttnBuffers, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnGetMultiHeadAttnWeights, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnGetNormalizationBackwardWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13))
TRANSLATED(cudnnGetNormalizationForwardTrainingWorkspaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11))
TRANSLATED(cudnnGetNormalizationTrainingReserveSpaceSize, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnGetOpTensorDescriptor, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnGetPooling2dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnGetPooling2dForwardOutputDim, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnGetPoolingNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnGetPoolingNdForwardOutputDim, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
ADAPTED(cudnnGetProperty, status) /* meaning */
REFUSED(cudnnGetRNNBackwardDataAlgorithmMaxCount, status) /* removed */
REFUSED(cudnnGetRNNBackwardWeightsAlgorithmMaxCount, status) /* removed */
REFUSED(cudnnGetRNNBiasMode, status) /* removed */
TRANSLATED(cudnnGetRNNDataDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
REFUSED(cudnnGetRNNDescriptor_v6, status) /* removed */
TRANSLATED(cudnnGetRNNDescriptor_v8, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14))
REFUSED(cudnnGetRNNDropoutLocationsInternal, status) /* undeclared */
REFUSED(cudnnGetRNNForwardInferenceAlgorithmMaxCount, status) /* removed */
REFUSED(cudnnGetRNNForwardTrainingAlgorithmMaxCount, status) /* removed */
REFUSED(cudnnGetRNNLinLayerBiasParams, status) /* removed */
REFUSED(cudnnGetRNNLinLayerMatrixParams, status) /* removed */
REFUSED(cudnnGetRNNMatrixMathType, status) /* removed */
REFUSED(cudnnGetRNNPaddingMode, status) /* removed */
REFUSED(cudnnGetRNNParamsSize, status) /* removed */
REFUSED(cudnnGetRNNProjectionLayers, status) /* removed */
TRANSLATED(cudnnGetRNNTempSpaceSizes, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
REFUSED(cudnnGetRNNTrainingReserveSize, status) /* removed */
TRANSLATED(cudnnGetRNNWeightParams, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9))
TRANSLATED(cudnnGetRNNWeightSpaceSize, (word a0, word a1, word a2), (a0, a1, a2))
REFUSED(cudnnGetRNNWorkspaceSize, status) /* removed */
TRANSLATED(cudnnGetReduceTensorDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnGetReductionIndicesSize, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnGetReductionWorkspaceSize, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnGetSeqDataDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9))
TRANSLATED(cudnnGetStream, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetTensor4dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9))
TRANSLATED(cudnnGetTensorNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnGetTensorSizeInBytes, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnGetTensorTransformDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
ADAPTED(cudnnGetVersion, zero) /* meaning */
TRANSLATED(cudnnIm2Col, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnInitTransformDest, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnLRNCrossChannelBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12))
TRANSLATED(cudnnLRNCrossChannelForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnMakeFusedOpsPlan, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnMultiHeadAttnBackwardData, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21, word a22), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22))
TRANSLATED(cudnnMultiHeadAttnBackwardWeights, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17))
TRANSLATED(cudnnMultiHeadAttnForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21))
TRANSLATED(cudnnNormalizationBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21, word a22, double a23, word a24, word a25, word a26, word a27, word a28, word a29, word a30, word a31, word a32), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32))
TRANSLATED(cudnnNormalizationForwardInference, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, double a19, word a20), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20))
TRANSLATED(cudnnNormalizationForwardTraining, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, double a11, word a12, word a13, word a14, double a15, word a16, word a17, word a18, word a19, word a20, word a21, word a22, word a23, word a24, word a25, word a26, word a27), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27))
TRANSLATED(cudnnOpTensor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10))
ADAPTED(cudnnOpsInferVersionCheck, status) /* removed */
ADAPTED(cudnnOpsTrainVersionCheck, status) /* removed */
TRANSLATED(cudnnPoolingBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11))
TRANSLATED(cudnnPoolingForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
REFUSED(cudnnQueryRuntimeError, status) /* cudnnStatus_t */
REFUSED(cudnnRNNBackwardData, status) /* removed */
REFUSED(cudnnRNNBackwardDataEx, status) /* removed */
TRANSLATED(cudnnRNNBackwardData_v8, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21))
REFUSED(cudnnRNNBackwardWeights, status) /* removed */
REFUSED(cudnnRNNBackwardWeightsEx, status) /* removed */
TRANSLATED(cudnnRNNBackwardWeights_v8, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15))
TRANSLATED(cudnnRNNForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19))
REFUSED(cudnnRNNForwardInference, status) /* removed */
REFUSED(cudnnRNNForwardInferenceEx, status) /* removed */
REFUSED(cudnnRNNForwardTraining, status) /* removed */
REFUSED(cudnnRNNForwardTrainingEx, status) /* removed */
REFUSED(cudnnRNNGetClip, status) /* removed */
TRANSLATED(cudnnRNNGetClip_v8, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
REFUSED(cudnnRNNSetClip, status) /* removed */
TRANSLATED(cudnnRNNSetClip_v8, (word a0, word a1, word a2, double a3, double a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnReduceTensor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11))
TRANSLATED(cudnnReorderFilterAndBias, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
REFUSED(cudnnRestoreAlgorithm, status) /* removed */
TRANSLATED(cudnnRestoreDropoutDescriptor, (word a0, word a1, float a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
REFUSED(cudnnSaveAlgorithm, status) /* removed */
TRANSLATED(cudnnScaleTensor, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSetActivationDescriptor, (word a0, word a1, word a2, double a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSetActivationDescriptorSwishBeta, (word a0, double a1), (a0, a1))
REFUSED(cudnnSetAlgorithmDescriptor, status) /* removed */
REFUSED(cudnnSetAlgorithmPerformance, status) /* removed */
TRANSLATED(cudnnSetAttnDescriptor, (word a0, word a1, word a2, double a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15, word a16, word a17, word a18, word a19), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19))
REFUSED(cudnnSetBackdoor, status) /* undeclared */
REFUSED(cudnnSetBackdoorEx, status) /* undeclared */
TRANSLATED(cudnnSetCTCLossDescriptor, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnSetCTCLossDescriptorEx, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSetCTCLossDescriptor_v8, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
REFUSED(cudnnSetCallback, status) /* cudnnDebugStruct, cudnnStatus_t */
TRANSLATED(cudnnSetConvolution2dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnSetConvolutionGroupCount, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnSetConvolutionMathType, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnSetConvolutionNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnSetConvolutionReorderType, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnSetDropoutDescriptor, (word a0, word a1, float a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnSetFilter4dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnSetFilterNdDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnSetFusedOpsConstParamPackAttribute, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnSetFusedOpsVariantParamPackAttribute, (word a0, word a1, word a2), (a0, a1, a2))
TRANSLATED(cudnnSetLRNDescriptor, (word a0, word a1, double a2, double a3, double a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnSetOpTensorDescriptor, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
REFUSED(cudnnSetPersistentRNNPlan, status) /* removed */
TRANSLATED(cudnnSetPooling2dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnSetPoolingNdDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
REFUSED(cudnnSetRNNAlgorithmDescriptor, status) /* removed */
REFUSED(cudnnSetRNNBiasMode, status) /* removed */
TRANSLATED(cudnnSetRNNDataDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
REFUSED(cudnnSetRNNDescriptor_v6, status) /* removed */
TRANSLATED(cudnnSetRNNDescriptor_v8, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13, word a14), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14))
REFUSED(cudnnSetRNNMatrixMathType, status) /* removed */
REFUSED(cudnnSetRNNPaddingMode, status) /* removed */
REFUSED(cudnnSetRNNProjectionLayers, status) /* removed */
TRANSLATED(cudnnSetReduceTensorDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5), (a0, a1, a2, a3, a4, a5))
TRANSLATED(cudnnSetSeqDataDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnSetSpatialTransformerNdDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnSetStream, (word a0, word a1), (a0, a1))
TRANSLATED(cudnnSetTensor, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSetTensor4dDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnSetTensor4dDescriptorEx, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9))
TRANSLATED(cudnnSetTensorNdDescriptor, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnSetTensorNdDescriptorEx, (word a0, word a1, word a2, word a3, word a4), (a0, a1, a2, a3, a4))
TRANSLATED(cudnnSetTensorTransformDescriptor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnSoftmaxBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10))
TRANSLATED(cudnnSoftmaxForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnSpatialTfGridGeneratorBackward, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSpatialTfGridGeneratorForward, (word a0, word a1, word a2, word a3), (a0, a1, a2, a3))
TRANSLATED(cudnnSpatialTfSamplerBackward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12, word a13), (a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13))
TRANSLATED(cudnnSpatialTfSamplerForward, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8), (a0, a1, a2, a3, a4, a5, a6, a7, a8))
TRANSLATED(cudnnTransformFilter, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
TRANSLATED(cudnnTransformTensor, (word a0, word a1, word a2, word a3, word a4, word a5, word a6), (a0, a1, a2, a3, a4, a5, a6))
TRANSLATED(cudnnTransformTensorEx, (word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7), (a0, a1, a2, a3, a4, a5, a6, a7))
#endif
