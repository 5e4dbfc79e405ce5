/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */
#if LINK
PARTIAL(cusolverDnGeqrf, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGeqrf_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGesvd, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGesvd_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGetDeterministicMode, status, "CUDA 12.2 and later", {0})
PARTIAL(cusolverDnGetEmulationSpecialValuesSupport, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnGetEmulationStrategy, status, "CUDA 13.0 and later", {0})
PARTIAL(cusolverDnGetFixedPointEmulationMantissaBitOffset, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnGetFixedPointEmulationMantissaControl, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnGetFixedPointEmulationMaxMantissaBitCount, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnGetMathMode, status, "CUDA 13.0 and later", {0})
PARTIAL(cusolverDnGetrf, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGetrf_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnGetrs, status, "CUDA 11.8 to 12.9", {0})
IDENTICAL(cusolverDnLoggerForceDisable, status)
IDENTICAL(cusolverDnLoggerOpenFile, status)
IDENTICAL(cusolverDnLoggerSetCallback, status)
IDENTICAL(cusolverDnLoggerSetFile, status)
IDENTICAL(cusolverDnLoggerSetLevel, status)
IDENTICAL(cusolverDnLoggerSetMask, status)
PARTIAL(cusolverDnPotrf, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnPotrf_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnPotrs, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnSetDeterministicMode, status, "CUDA 12.2 and later", {0})
PARTIAL(cusolverDnSetEmulationSpecialValuesSupport, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnSetEmulationStrategy, status, "CUDA 13.0 and later", {0})
PARTIAL(cusolverDnSetFixedPointEmulationMantissaBitOffset, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnSetFixedPointEmulationMantissaControl, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnSetFixedPointEmulationMaxMantissaBitCount, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnSetMathMode, status, "CUDA 13.0 and later", {0})
PARTIAL(cusolverDnSyevd, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnSyevd_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnSyevdx, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnSyevdx_bufferSize, status, "CUDA 11.8 to 12.9", {0})
PARTIAL(cusolverDnXgeev, status, "CUDA 12.6 and later", {0})
PARTIAL(cusolverDnXgeev_bufferSize, status, "CUDA 12.6 and later", {0})
PARTIAL(cusolverDnXlarft, status, "CUDA 12.4 and later", {0})
PARTIAL(cusolverDnXlarft_bufferSize, status, "CUDA 12.4 and later", {0})
PARTIAL(cusolverDnXsyevBatched, status, "CUDA 12.6 and later", {0})
PARTIAL(cusolverDnXsyevBatched_bufferSize, status, "CUDA 12.6 and later", {0})
PARTIAL(cusolverDnXsygvd, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnXsygvd_bufferSize, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnXsygvdx, status, "CUDA 13.2 and later", {0})
PARTIAL(cusolverDnXsygvdx_bufferSize, status, "CUDA 13.2 and later", {0})
IDENTICAL(cusolverGetProperty, status)
IDENTICAL(cusolverGetVersion, status)
#endif
#if ON(11, 13)
REFUSED(cusolverDnCgehd2, status) /* undeclared */
REFUSED(cusolverDnCgehd2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnClahr2, status) /* undeclared */
REFUSED(cusolverDnClanhe, status) /* undeclared */
REFUSED(cusolverDnClanhe_bufferSize, status) /* undeclared */
REFUSED(cusolverDnClarfb, status) /* undeclared */
REFUSED(cusolverDnCungqrHost, status) /* undeclared */
REFUSED(cusolverDnDgehd2, status) /* undeclared */
REFUSED(cusolverDnDgehd2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDlahr2, status) /* undeclared */
REFUSED(cusolverDnDlansy, status) /* undeclared */
REFUSED(cusolverDnDlansy_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDlarfb, status) /* undeclared */
REFUSED(cusolverDnDorgqrHost, status) /* undeclared */
REFUSED(cusolverDnSgehd2, status) /* undeclared */
REFUSED(cusolverDnSgehd2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSlahr2, status) /* undeclared */
REFUSED(cusolverDnSlansy, status) /* undeclared */
REFUSED(cusolverDnSlansy_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSlarfb, status) /* undeclared */
REFUSED(cusolverDnSorgqrHost, status) /* undeclared */
REFUSED(cusolverDnZgehd2, status) /* undeclared */
REFUSED(cusolverDnZgehd2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZlahr2, status) /* undeclared */
REFUSED(cusolverDnZlanhe, status) /* undeclared */
REFUSED(cusolverDnZlanhe_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZlarfb, status) /* undeclared */
REFUSED(cusolverDnZungqrHost, status) /* undeclared */
REFUSED(cusolverSpClangeHost, status) /* undeclared */
REFUSED(cusolverSpCndsydmHost, status) /* undeclared */
REFUSED(cusolverSpDlangeHost, status) /* undeclared */
REFUSED(cusolverSpDndsydmHost, status) /* undeclared */
REFUSED(cusolverSpSlangeHost, status) /* undeclared */
REFUSED(cusolverSpSndsydmHost, status) /* undeclared */
REFUSED(cusolverSpXcsrbndHost, status) /* undeclared */
REFUSED(cusolverSpXcsrndHost, status) /* undeclared */
REFUSED(cusolverSpXndsydmNnzHost, status) /* undeclared */
REFUSED(cusolverSpZlangeHost, status) /* undeclared */
REFUSED(cusolverSpZndsydmHost, status) /* undeclared */
#endif
#if ON(11, 13) || ON(12, 13)
REFUSED(cublasCbatchAccGemm, status) /* undeclared */
REFUSED(cublasCbatchAccGemm_BufferSize, status) /* undeclared */
REFUSED(cublasCbatchGemm, status) /* undeclared */
REFUSED(cublasCbatchTrsm, status) /* undeclared */
REFUSED(cublasDbatchAccGemm, status) /* undeclared */
REFUSED(cublasDbatchAccGemm_BufferSize, status) /* undeclared */
REFUSED(cublasDbatchGemm, status) /* undeclared */
REFUSED(cublasDbatchTrsm, status) /* undeclared */
REFUSED(cublasSbatchAccGemm, status) /* undeclared */
REFUSED(cublasSbatchAccGemm_BufferSize, status) /* undeclared */
REFUSED(cublasSbatchGemm, status) /* undeclared */
REFUSED(cublasSbatchTrsm, status) /* undeclared */
REFUSED(cublasZbatchAccGemm, status) /* undeclared */
REFUSED(cublasZbatchAccGemm_BufferSize, status) /* undeclared */
REFUSED(cublasZbatchGemm, status) /* undeclared */
REFUSED(cublasZbatchTrsm, status) /* undeclared */
REFUSED(cusolverDnCaxpyHost, status) /* undeclared */
REFUSED(cusolverDnCeyeBatch, status) /* undeclared */
REFUSED(cusolverDnCgehrd, status) /* undeclared */
REFUSED(cusolverDnCgehrd_bufferSize, status) /* undeclared */
REFUSED(cusolverDnCgelqfHost, status) /* undeclared */
REFUSED(cusolverDnCgemmHost, status) /* undeclared */
REFUSED(cusolverDnCgeqlfHost, status) /* undeclared */
REFUSED(cusolverDnCgeqrfHost, status) /* undeclared */
REFUSED(cusolverDnCgeqrf_ApI, status) /* undeclared */
REFUSED(cusolverDnCgeqrf_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnCgercond, status) /* undeclared */
REFUSED(cusolverDnCgercond_bufferSize, status) /* undeclared */
REFUSED(cusolverDnChegst, status) /* undeclared */
REFUSED(cusolverDnChegst2, status) /* undeclared */
REFUSED(cusolverDnChegst2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnChegst_bufferSize, status) /* undeclared */
REFUSED(cusolverDnChemv, status) /* undeclared */
REFUSED(cusolverDnChemv_bufferSize, status) /* undeclared */
REFUSED(cusolverDnClacpyHost, status) /* undeclared */
REFUSED(cusolverDnClange, status) /* undeclared */
REFUSED(cusolverDnClangeHost, status) /* undeclared */
REFUSED(cusolverDnClange_bufferSize, status) /* undeclared */
REFUSED(cusolverDnClanheHost, status) /* undeclared */
REFUSED(cusolverDnClantrHost, status) /* undeclared */
REFUSED(cusolverDnClarfgHost, status) /* undeclared */
REFUSED(cusolverDnClarft, status) /* undeclared */
REFUSED(cusolverDnClarft_bufferSize, status) /* undeclared */
REFUSED(cusolverDnClarnvHost, status) /* undeclared */
REFUSED(cusolverDnClascl, status) /* undeclared */
REFUSED(cusolverDnClasetHost, status) /* undeclared */
REFUSED(cusolverDnClauumHost, status) /* undeclared */
REFUSED(cusolverDnCnrm2Host, status) /* undeclared */
REFUSED(cusolverDnCpolar, status) /* undeclared */
REFUSED(cusolverDnCpolar_bufferSize, status) /* undeclared */
REFUSED(cusolverDnCpotrfHost, status) /* undeclared */
REFUSED(cusolverDnCpotriHost, status) /* undeclared */
REFUSED(cusolverDnCpotrsHost, status) /* undeclared */
REFUSED(cusolverDnCsscalHost, status) /* undeclared */
REFUSED(cusolverDnCsytriHost, status) /* undeclared */
REFUSED(cusolverDnCsytrsHost, status) /* undeclared */
REFUSED(cusolverDnCtrtriHost, status) /* undeclared */
REFUSED(cusolverDnCungbrHost, status) /* undeclared */
REFUSED(cusolverDnCunghrHost, status) /* undeclared */
REFUSED(cusolverDnCunglqHost, status) /* undeclared */
REFUSED(cusolverDnCungqr_ApI, status) /* undeclared */
REFUSED(cusolverDnCungqr_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnCungtrHost, status) /* undeclared */
REFUSED(cusolverDnCunmqrHost, status) /* undeclared */
REFUSED(cusolverDnCunmtrHost, status) /* undeclared */
REFUSED(cusolverDnDaxpyHost, status) /* undeclared */
REFUSED(cusolverDnDeyeBatch, status) /* undeclared */
REFUSED(cusolverDnDgehrd, status) /* undeclared */
REFUSED(cusolverDnDgehrd_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDgelqfHost, status) /* undeclared */
REFUSED(cusolverDnDgemmHost, status) /* undeclared */
REFUSED(cusolverDnDgeqlfHost, status) /* undeclared */
REFUSED(cusolverDnDgeqrfHost, status) /* undeclared */
REFUSED(cusolverDnDgeqrf_ApI, status) /* undeclared */
REFUSED(cusolverDnDgeqrf_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDgercond, status) /* undeclared */
REFUSED(cusolverDnDgercond_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDlacpyHost, status) /* undeclared */
REFUSED(cusolverDnDlamchHost, status) /* undeclared */
REFUSED(cusolverDnDlange, status) /* undeclared */
REFUSED(cusolverDnDlangeHost, status) /* undeclared */
REFUSED(cusolverDnDlange_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDlansyHost, status) /* undeclared */
REFUSED(cusolverDnDlantrHost, status) /* undeclared */
REFUSED(cusolverDnDlarfgHost, status) /* undeclared */
REFUSED(cusolverDnDlarft, status) /* undeclared */
REFUSED(cusolverDnDlarft_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDlarnvHost, status) /* undeclared */
REFUSED(cusolverDnDlascl, status) /* undeclared */
REFUSED(cusolverDnDlasetHost, status) /* undeclared */
REFUSED(cusolverDnDlauumHost, status) /* undeclared */
REFUSED(cusolverDnDnrm2Host, status) /* undeclared */
REFUSED(cusolverDnDorgbrHost, status) /* undeclared */
REFUSED(cusolverDnDorghrHost, status) /* undeclared */
REFUSED(cusolverDnDorglqHost, status) /* undeclared */
REFUSED(cusolverDnDorgqr_ApI, status) /* undeclared */
REFUSED(cusolverDnDorgqr_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDorgtrHost, status) /* undeclared */
REFUSED(cusolverDnDormqrHost, status) /* undeclared */
REFUSED(cusolverDnDormtrHost, status) /* undeclared */
REFUSED(cusolverDnDpolar, status) /* undeclared */
REFUSED(cusolverDnDpolar_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDpotrfHost, status) /* undeclared */
REFUSED(cusolverDnDpotriHost, status) /* undeclared */
REFUSED(cusolverDnDpotrsHost, status) /* undeclared */
REFUSED(cusolverDnDscalHost, status) /* undeclared */
REFUSED(cusolverDnDsteqrHost, status) /* undeclared */
REFUSED(cusolverDnDsterfHost, status) /* undeclared */
REFUSED(cusolverDnDsygst, status) /* undeclared */
REFUSED(cusolverDnDsygst2, status) /* undeclared */
REFUSED(cusolverDnDsygst2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDsygst_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDsymv, status) /* undeclared */
REFUSED(cusolverDnDsymv_bufferSize, status) /* undeclared */
REFUSED(cusolverDnDsytriHost, status) /* undeclared */
REFUSED(cusolverDnDsytrsHost, status) /* undeclared */
REFUSED(cusolverDnDtrtriHost, status) /* undeclared */
REFUSED(cusolverDnGeqrf, status) /* removed */
REFUSED(cusolverDnGeqrf_bufferSize, status) /* removed */
REFUSED(cusolverDnGesvd, status) /* removed */
REFUSED(cusolverDnGesvd_bufferSize, status) /* removed */
REFUSED(cusolverDnGetrf, status) /* removed */
REFUSED(cusolverDnGetrf_bufferSize, status) /* removed */
REFUSED(cusolverDnGetrs, status) /* removed */
REFUSED(cusolverDnPotrf, status) /* removed */
REFUSED(cusolverDnPotrf_bufferSize, status) /* removed */
REFUSED(cusolverDnPotrs, status) /* removed */
REFUSED(cusolverDnSaxpyHost, status) /* undeclared */
REFUSED(cusolverDnSeyeBatch, status) /* undeclared */
REFUSED(cusolverDnSgehrd, status) /* undeclared */
REFUSED(cusolverDnSgehrd_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSgelqfHost, status) /* undeclared */
REFUSED(cusolverDnSgemmHost, status) /* undeclared */
REFUSED(cusolverDnSgeqlfHost, status) /* undeclared */
REFUSED(cusolverDnSgeqrfHost, status) /* undeclared */
REFUSED(cusolverDnSgeqrf_ApI, status) /* undeclared */
REFUSED(cusolverDnSgeqrf_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSgercond, status) /* undeclared */
REFUSED(cusolverDnSgercond_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSlacpyHost, status) /* undeclared */
REFUSED(cusolverDnSlamchHost, status) /* undeclared */
REFUSED(cusolverDnSlange, status) /* undeclared */
REFUSED(cusolverDnSlangeHost, status) /* undeclared */
REFUSED(cusolverDnSlange_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSlansyHost, status) /* undeclared */
REFUSED(cusolverDnSlantrHost, status) /* undeclared */
REFUSED(cusolverDnSlarfgHost, status) /* undeclared */
REFUSED(cusolverDnSlarft, status) /* undeclared */
REFUSED(cusolverDnSlarft_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSlarnvHost, status) /* undeclared */
REFUSED(cusolverDnSlascl, status) /* undeclared */
REFUSED(cusolverDnSlasetHost, status) /* undeclared */
REFUSED(cusolverDnSlauumHost, status) /* undeclared */
REFUSED(cusolverDnSnrm2Host, status) /* undeclared */
REFUSED(cusolverDnSorgbrHost, status) /* undeclared */
REFUSED(cusolverDnSorghrHost, status) /* undeclared */
REFUSED(cusolverDnSorglqHost, status) /* undeclared */
REFUSED(cusolverDnSorgqr_ApI, status) /* undeclared */
REFUSED(cusolverDnSorgqr_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSorgtrHost, status) /* undeclared */
REFUSED(cusolverDnSormqrHost, status) /* undeclared */
REFUSED(cusolverDnSormtrHost, status) /* undeclared */
REFUSED(cusolverDnSpolar, status) /* undeclared */
REFUSED(cusolverDnSpolar_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSpotrfHost, status) /* undeclared */
REFUSED(cusolverDnSpotriHost, status) /* undeclared */
REFUSED(cusolverDnSpotrsHost, status) /* undeclared */
REFUSED(cusolverDnSscalHost, status) /* undeclared */
REFUSED(cusolverDnSsteqrHost, status) /* undeclared */
REFUSED(cusolverDnSsterfHost, status) /* undeclared */
REFUSED(cusolverDnSsygst, status) /* undeclared */
REFUSED(cusolverDnSsygst2, status) /* undeclared */
REFUSED(cusolverDnSsygst2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSsygst_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSsymv, status) /* undeclared */
REFUSED(cusolverDnSsymv_bufferSize, status) /* undeclared */
REFUSED(cusolverDnSsytriHost, status) /* undeclared */
REFUSED(cusolverDnSsytrsHost, status) /* undeclared */
REFUSED(cusolverDnStrtriHost, status) /* undeclared */
REFUSED(cusolverDnSyevd, status) /* removed */
REFUSED(cusolverDnSyevd_bufferSize, status) /* removed */
REFUSED(cusolverDnSyevdx, status) /* removed */
REFUSED(cusolverDnSyevdx_bufferSize, status) /* removed */
REFUSED(cusolverDnXfillRandNormalOnDevice, status) /* undeclared */
REFUSED(cusolverDnXfillRandNormalOnHost, status) /* undeclared */
REFUSED(cusolverDnZaxpyHost, status) /* undeclared */
REFUSED(cusolverDnZdscalHost, status) /* undeclared */
REFUSED(cusolverDnZeyeBatch, status) /* undeclared */
REFUSED(cusolverDnZgehrd, status) /* undeclared */
REFUSED(cusolverDnZgehrd_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZgelqfHost, status) /* undeclared */
REFUSED(cusolverDnZgemmHost, status) /* undeclared */
REFUSED(cusolverDnZgeqlfHost, status) /* undeclared */
REFUSED(cusolverDnZgeqrfHost, status) /* undeclared */
REFUSED(cusolverDnZgeqrf_ApI, status) /* undeclared */
REFUSED(cusolverDnZgeqrf_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZgercond, status) /* undeclared */
REFUSED(cusolverDnZgercond_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZhegst, status) /* undeclared */
REFUSED(cusolverDnZhegst2, status) /* undeclared */
REFUSED(cusolverDnZhegst2_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZhegst_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZhemv, status) /* undeclared */
REFUSED(cusolverDnZhemv_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZlacpyHost, status) /* undeclared */
REFUSED(cusolverDnZlange, status) /* undeclared */
REFUSED(cusolverDnZlangeHost, status) /* undeclared */
REFUSED(cusolverDnZlange_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZlanheHost, status) /* undeclared */
REFUSED(cusolverDnZlantrHost, status) /* undeclared */
REFUSED(cusolverDnZlarfgHost, status) /* undeclared */
REFUSED(cusolverDnZlarft, status) /* undeclared */
REFUSED(cusolverDnZlarft_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZlarnvHost, status) /* undeclared */
REFUSED(cusolverDnZlascl, status) /* undeclared */
REFUSED(cusolverDnZlasetHost, status) /* undeclared */
REFUSED(cusolverDnZlauumHost, status) /* undeclared */
REFUSED(cusolverDnZnrm2Host, status) /* undeclared */
REFUSED(cusolverDnZpolar, status) /* undeclared */
REFUSED(cusolverDnZpolar_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZpotrfHost, status) /* undeclared */
REFUSED(cusolverDnZpotriHost, status) /* undeclared */
REFUSED(cusolverDnZpotrsHost, status) /* undeclared */
REFUSED(cusolverDnZsytriHost, status) /* undeclared */
REFUSED(cusolverDnZsytrsHost, status) /* undeclared */
REFUSED(cusolverDnZtrtriHost, status) /* undeclared */
REFUSED(cusolverDnZungbrHost, status) /* undeclared */
REFUSED(cusolverDnZunghrHost, status) /* undeclared */
REFUSED(cusolverDnZunglqHost, status) /* undeclared */
REFUSED(cusolverDnZungqr_ApI, status) /* undeclared */
REFUSED(cusolverDnZungqr_ApI_bufferSize, status) /* undeclared */
REFUSED(cusolverDnZungtrHost, status) /* undeclared */
REFUSED(cusolverDnZunmqrHost, status) /* undeclared */
REFUSED(cusolverDnZunmtrHost, status) /* undeclared */
ADAPTED(cusolverGetProperty, status) /* meaning */
ADAPTED(cusolverGetVersion, status) /* meaning */
REFUSED(cusolverIidentityHost, status) /* undeclared */
REFUSED(cusolverRfSetupM, status) /* undeclared */
REFUSED(cusolverSpCcsrbtfHost, status) /* undeclared */
REFUSED(cusolverSpCcsrluAnalysisHost, status) /* undeclared */
REFUSED(cusolverSpCcsrluExtractBTFHost, status) /* undeclared */
REFUSED(cusolverSpCcsrluExtractMHost, status) /* undeclared */
REFUSED(cusolverSpCcsrlucondHost, status) /* undeclared */
REFUSED(cusolverSpCcsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpCcsrsubm2denseHost, status) /* undeclared */
REFUSED(cusolverSpCreateGluInfo, status) /* undeclared */
REFUSED(cusolverSpCreateSnluInfo, status) /* undeclared */
REFUSED(cusolverSpCsnluBuffersize, status) /* undeclared */
REFUSED(cusolverSpCsnluFactor, status) /* undeclared */
REFUSED(cusolverSpCsnluSolve, status) /* undeclared */
REFUSED(cusolverSpCsymgthr, status) /* undeclared */
REFUSED(cusolverSpCsymgthrHost, status) /* undeclared */
REFUSED(cusolverSpDcsrbtfHost, status) /* undeclared */
REFUSED(cusolverSpDcsrluAnalysisHost, status) /* undeclared */
REFUSED(cusolverSpDcsrluExtractBTFHost, status) /* undeclared */
REFUSED(cusolverSpDcsrluExtractMHost, status) /* undeclared */
REFUSED(cusolverSpDcsrlucondHost, status) /* undeclared */
REFUSED(cusolverSpDcsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpDcsrsubm2denseHost, status) /* undeclared */
REFUSED(cusolverSpDestroyGluInfo, status) /* undeclared */
REFUSED(cusolverSpDestroySnluInfo, status) /* undeclared */
REFUSED(cusolverSpDgluAnalysis, status) /* undeclared */
REFUSED(cusolverSpDgluBufferSize, status) /* undeclared */
REFUSED(cusolverSpDgluExtractMHost, status) /* undeclared */
REFUSED(cusolverSpDgluFactor, status) /* undeclared */
REFUSED(cusolverSpDgluNumericBoost, status) /* undeclared */
REFUSED(cusolverSpDgluReset, status) /* undeclared */
REFUSED(cusolverSpDgluSetup, status) /* undeclared */
REFUSED(cusolverSpDgluSetupByTile, status) /* undeclared */
REFUSED(cusolverSpDgluSolve, status) /* undeclared */
REFUSED(cusolverSpDnrminf, status) /* undeclared */
REFUSED(cusolverSpDsnluBuffersize, status) /* undeclared */
REFUSED(cusolverSpDsnluFactor, status) /* undeclared */
REFUSED(cusolverSpDsnluSolve, status) /* undeclared */
REFUSED(cusolverSpDsymgthr, status) /* undeclared */
REFUSED(cusolverSpDsymgthrHost, status) /* undeclared */
REFUSED(cusolverSpLcsrqrBufferInfo, status) /* undeclared */
REFUSED(cusolverSpLcsrqrFactor, status) /* undeclared */
REFUSED(cusolverSpLcsrqrSetup, status) /* undeclared */
REFUSED(cusolverSpLcsrqrSolve, status) /* undeclared */
REFUSED(cusolverSpLcsrqrSolveRefine, status) /* undeclared */
REFUSED(cusolverSpLcsrqrZeroPivot, status) /* undeclared */
REFUSED(cusolverSpLcsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpQcsrqrBufferInfo, status) /* undeclared */
REFUSED(cusolverSpQcsrqrFactor, status) /* undeclared */
REFUSED(cusolverSpQcsrqrSetup, status) /* undeclared */
REFUSED(cusolverSpQcsrqrSolve, status) /* undeclared */
REFUSED(cusolverSpQcsrqrSolveRefine, status) /* undeclared */
REFUSED(cusolverSpQcsrqrZeroPivot, status) /* undeclared */
REFUSED(cusolverSpQcsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpScsrbtfHost, status) /* undeclared */
REFUSED(cusolverSpScsrluAnalysisHost, status) /* undeclared */
REFUSED(cusolverSpScsrluExtractBTFHost, status) /* undeclared */
REFUSED(cusolverSpScsrluExtractMHost, status) /* undeclared */
REFUSED(cusolverSpScsrlucondHost, status) /* undeclared */
REFUSED(cusolverSpScsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpScsrsubm2denseHost, status) /* undeclared */
REFUSED(cusolverSpSsnluBuffersize, status) /* undeclared */
REFUSED(cusolverSpSsnluFactor, status) /* undeclared */
REFUSED(cusolverSpSsnluSolve, status) /* undeclared */
REFUSED(cusolverSpSsymgthr, status) /* undeclared */
REFUSED(cusolverSpSsymgthrHost, status) /* undeclared */
REFUSED(cusolverSpXcsr2cscHost, status) /* undeclared */
REFUSED(cusolverSpXcsr2csc_bufferSizeHost, status) /* undeclared */
REFUSED(cusolverSpXcsrluConfigHost, status) /* undeclared */
REFUSED(cusolverSpXcsrluNnzMHost, status) /* undeclared */
REFUSED(cusolverSpXcsrnsepHost, status) /* undeclared */
REFUSED(cusolverSpXcsrqrConfigInfo, status) /* undeclared */
REFUSED(cusolverSpXcsrsubmHost, status) /* undeclared */
REFUSED(cusolverSpXcsrsubmNnzHost, status) /* undeclared */
REFUSED(cusolverSpXcsrsympermHost, status) /* undeclared */
REFUSED(cusolverSpXcsrsymperm_bufferSizeHost, status) /* undeclared */
REFUSED(cusolverSpXgluZeroPivot, status) /* undeclared */
REFUSED(cusolverSpXsnluAnalysis, status) /* undeclared */
REFUSED(cusolverSpXsnluFlops, status) /* undeclared */
REFUSED(cusolverSpXsnluReport, status) /* undeclared */
REFUSED(cusolverSpXsnluResizeSupernodeBy, status) /* undeclared */
REFUSED(cusolverSpXsnluSetReorder, status) /* undeclared */
REFUSED(cusolverSpZcsrbtfHost, status) /* undeclared */
REFUSED(cusolverSpZcsrluAnalysisHost, status) /* undeclared */
REFUSED(cusolverSpZcsrluExtractBTFHost, status) /* undeclared */
REFUSED(cusolverSpZcsrluExtractMHost, status) /* undeclared */
REFUSED(cusolverSpZcsrlucondHost, status) /* undeclared */
REFUSED(cusolverSpZcsrqrrcond, status) /* undeclared */
REFUSED(cusolverSpZcsrsubm2denseHost, status) /* undeclared */
REFUSED(cusolverSpZsnluBuffersize, status) /* undeclared */
REFUSED(cusolverSpZsnluFactor, status) /* undeclared */
REFUSED(cusolverSpZsnluSolve, status) /* undeclared */
REFUSED(cusolverSpZsymgthr, status) /* undeclared */
REFUSED(cusolverSpZsymgthrHost, status) /* undeclared */
REFUSED(cusolverXcsrqr_dump, status) /* undeclared */
REFUSED(pegasusCcsr2dense, status) /* undeclared */
REFUSED(pegasusCcsrmvHost, status) /* undeclared */
REFUSED(pegasusDcsr2dense, status) /* undeclared */
REFUSED(pegasusDcsrmvHost, status) /* undeclared */
REFUSED(pegasusScsr2dense, status) /* undeclared */
REFUSED(pegasusScsrmvHost, status) /* undeclared */
REFUSED(pegasusXcoo2csr, status) /* undeclared */
REFUSED(pegasusXcooStableSortByRow, status) /* undeclared */
REFUSED(pegasusXcooStableSort_bufferSizeExt, status) /* undeclared */
REFUSED(pegasusXcsr2coo, status) /* undeclared */
REFUSED(pegasusZcsr2dense, status) /* undeclared */
REFUSED(pegasusZcsrmvHost, status) /* undeclared */
#endif
#if ON(11, 13) || ON(12, 13) || LINK
IDENTICAL(cusolverDnCCgels, status)
IDENTICAL(cusolverDnCCgels_bufferSize, status)
IDENTICAL(cusolverDnCCgesv, status)
IDENTICAL(cusolverDnCCgesv_bufferSize, status)
IDENTICAL(cusolverDnCEgels, status)
IDENTICAL(cusolverDnCEgels_bufferSize, status)
IDENTICAL(cusolverDnCEgesv, status)
IDENTICAL(cusolverDnCEgesv_bufferSize, status)
IDENTICAL(cusolverDnCKgels, status)
IDENTICAL(cusolverDnCKgels_bufferSize, status)
IDENTICAL(cusolverDnCKgesv, status)
IDENTICAL(cusolverDnCKgesv_bufferSize, status)
IDENTICAL(cusolverDnCYgels, status)
IDENTICAL(cusolverDnCYgels_bufferSize, status)
IDENTICAL(cusolverDnCYgesv, status)
IDENTICAL(cusolverDnCYgesv_bufferSize, status)
IDENTICAL(cusolverDnCgebrd, status)
IDENTICAL(cusolverDnCgebrd_bufferSize, status)
IDENTICAL(cusolverDnCgeqrf, status)
IDENTICAL(cusolverDnCgeqrf_bufferSize, status)
IDENTICAL(cusolverDnCgesvd, status)
IDENTICAL(cusolverDnCgesvd_bufferSize, status)
IDENTICAL(cusolverDnCgesvdaStridedBatched, status)
IDENTICAL(cusolverDnCgesvdaStridedBatched_bufferSize, status)
IDENTICAL(cusolverDnCgesvdj, status)
IDENTICAL(cusolverDnCgesvdjBatched, status)
IDENTICAL(cusolverDnCgesvdjBatched_bufferSize, status)
IDENTICAL(cusolverDnCgesvdj_bufferSize, status)
IDENTICAL(cusolverDnCgetrf, status)
IDENTICAL(cusolverDnCgetrf_bufferSize, status)
IDENTICAL(cusolverDnCgetrs, status)
IDENTICAL(cusolverDnCheevd, status)
IDENTICAL(cusolverDnCheevd_bufferSize, status)
IDENTICAL(cusolverDnCheevdx, status)
IDENTICAL(cusolverDnCheevdx_bufferSize, status)
IDENTICAL(cusolverDnCheevj, status)
IDENTICAL(cusolverDnCheevjBatched, status)
IDENTICAL(cusolverDnCheevjBatched_bufferSize, status)
IDENTICAL(cusolverDnCheevj_bufferSize, status)
IDENTICAL(cusolverDnChegvd, status)
IDENTICAL(cusolverDnChegvd_bufferSize, status)
IDENTICAL(cusolverDnChegvdx, status)
IDENTICAL(cusolverDnChegvdx_bufferSize, status)
IDENTICAL(cusolverDnChegvj, status)
IDENTICAL(cusolverDnChegvj_bufferSize, status)
IDENTICAL(cusolverDnChetrd, status)
IDENTICAL(cusolverDnChetrd_bufferSize, status)
IDENTICAL(cusolverDnClaswp, status)
IDENTICAL(cusolverDnClauum, status)
IDENTICAL(cusolverDnClauum_bufferSize, status)
IDENTICAL(cusolverDnCpotrf, status)
IDENTICAL(cusolverDnCpotrfBatched, status)
IDENTICAL(cusolverDnCpotrf_bufferSize, status)
IDENTICAL(cusolverDnCpotri, status)
IDENTICAL(cusolverDnCpotri_bufferSize, status)
IDENTICAL(cusolverDnCpotrs, status)
IDENTICAL(cusolverDnCpotrsBatched, status)
IDENTICAL(cusolverDnCreate, status)
IDENTICAL(cusolverDnCreateGesvdjInfo, status)
IDENTICAL(cusolverDnCreateParams, status)
IDENTICAL(cusolverDnCreateSyevjInfo, status)
IDENTICAL(cusolverDnCsytrf, status)
IDENTICAL(cusolverDnCsytrf_bufferSize, status)
IDENTICAL(cusolverDnCsytri, status)
IDENTICAL(cusolverDnCsytri_bufferSize, status)
IDENTICAL(cusolverDnCungbr, status)
IDENTICAL(cusolverDnCungbr_bufferSize, status)
IDENTICAL(cusolverDnCungqr, status)
IDENTICAL(cusolverDnCungqr_bufferSize, status)
IDENTICAL(cusolverDnCungtr, status)
IDENTICAL(cusolverDnCungtr_bufferSize, status)
IDENTICAL(cusolverDnCunmqr, status)
IDENTICAL(cusolverDnCunmqr_bufferSize, status)
IDENTICAL(cusolverDnCunmtr, status)
IDENTICAL(cusolverDnCunmtr_bufferSize, status)
IDENTICAL(cusolverDnDBgels, status)
IDENTICAL(cusolverDnDBgels_bufferSize, status)
IDENTICAL(cusolverDnDBgesv, status)
IDENTICAL(cusolverDnDBgesv_bufferSize, status)
IDENTICAL(cusolverDnDDgels, status)
IDENTICAL(cusolverDnDDgels_bufferSize, status)
IDENTICAL(cusolverDnDDgesv, status)
IDENTICAL(cusolverDnDDgesv_bufferSize, status)
IDENTICAL(cusolverDnDHgels, status)
IDENTICAL(cusolverDnDHgels_bufferSize, status)
IDENTICAL(cusolverDnDHgesv, status)
IDENTICAL(cusolverDnDHgesv_bufferSize, status)
IDENTICAL(cusolverDnDSgels, status)
IDENTICAL(cusolverDnDSgels_bufferSize, status)
IDENTICAL(cusolverDnDSgesv, status)
IDENTICAL(cusolverDnDSgesv_bufferSize, status)
IDENTICAL(cusolverDnDXgels, status)
IDENTICAL(cusolverDnDXgels_bufferSize, status)
IDENTICAL(cusolverDnDXgesv, status)
IDENTICAL(cusolverDnDXgesv_bufferSize, status)
IDENTICAL(cusolverDnDestroy, status)
IDENTICAL(cusolverDnDestroyGesvdjInfo, status)
IDENTICAL(cusolverDnDestroyParams, status)
IDENTICAL(cusolverDnDestroySyevjInfo, status)
IDENTICAL(cusolverDnDgebrd, status)
IDENTICAL(cusolverDnDgebrd_bufferSize, status)
IDENTICAL(cusolverDnDgeqrf, status)
IDENTICAL(cusolverDnDgeqrf_bufferSize, status)
IDENTICAL(cusolverDnDgesvd, status)
IDENTICAL(cusolverDnDgesvd_bufferSize, status)
IDENTICAL(cusolverDnDgesvdaStridedBatched, status)
IDENTICAL(cusolverDnDgesvdaStridedBatched_bufferSize, status)
IDENTICAL(cusolverDnDgesvdj, status)
IDENTICAL(cusolverDnDgesvdjBatched, status)
IDENTICAL(cusolverDnDgesvdjBatched_bufferSize, status)
IDENTICAL(cusolverDnDgesvdj_bufferSize, status)
IDENTICAL(cusolverDnDgetrf, status)
IDENTICAL(cusolverDnDgetrf_bufferSize, status)
IDENTICAL(cusolverDnDgetrs, status)
IDENTICAL(cusolverDnDlaswp, status)
IDENTICAL(cusolverDnDlauum, status)
IDENTICAL(cusolverDnDlauum_bufferSize, status)
IDENTICAL(cusolverDnDorgbr, status)
IDENTICAL(cusolverDnDorgbr_bufferSize, status)
IDENTICAL(cusolverDnDorgqr, status)
IDENTICAL(cusolverDnDorgqr_bufferSize, status)
IDENTICAL(cusolverDnDorgtr, status)
IDENTICAL(cusolverDnDorgtr_bufferSize, status)
IDENTICAL(cusolverDnDormqr, status)
IDENTICAL(cusolverDnDormqr_bufferSize, status)
IDENTICAL(cusolverDnDormtr, status)
IDENTICAL(cusolverDnDormtr_bufferSize, status)
IDENTICAL(cusolverDnDpotrf, status)
IDENTICAL(cusolverDnDpotrfBatched, status)
IDENTICAL(cusolverDnDpotrf_bufferSize, status)
IDENTICAL(cusolverDnDpotri, status)
IDENTICAL(cusolverDnDpotri_bufferSize, status)
IDENTICAL(cusolverDnDpotrs, status)
IDENTICAL(cusolverDnDpotrsBatched, status)
IDENTICAL(cusolverDnDsyevd, status)
IDENTICAL(cusolverDnDsyevd_bufferSize, status)
IDENTICAL(cusolverDnDsyevdx, status)
IDENTICAL(cusolverDnDsyevdx_bufferSize, status)
IDENTICAL(cusolverDnDsyevj, status)
IDENTICAL(cusolverDnDsyevjBatched, status)
IDENTICAL(cusolverDnDsyevjBatched_bufferSize, status)
IDENTICAL(cusolverDnDsyevj_bufferSize, status)
IDENTICAL(cusolverDnDsygvd, status)
IDENTICAL(cusolverDnDsygvd_bufferSize, status)
IDENTICAL(cusolverDnDsygvdx, status)
IDENTICAL(cusolverDnDsygvdx_bufferSize, status)
IDENTICAL(cusolverDnDsygvj, status)
IDENTICAL(cusolverDnDsygvj_bufferSize, status)
IDENTICAL(cusolverDnDsytrd, status)
IDENTICAL(cusolverDnDsytrd_bufferSize, status)
IDENTICAL(cusolverDnDsytrf, status)
IDENTICAL(cusolverDnDsytrf_bufferSize, status)
IDENTICAL(cusolverDnDsytri, status)
IDENTICAL(cusolverDnDsytri_bufferSize, status)
IDENTICAL(cusolverDnGetStream, status)
IDENTICAL(cusolverDnIRSInfosCreate, status)
IDENTICAL(cusolverDnIRSInfosDestroy, status)
IDENTICAL(cusolverDnIRSInfosGetMaxIters, status)
IDENTICAL(cusolverDnIRSInfosGetNiters, status)
IDENTICAL(cusolverDnIRSInfosGetOuterNiters, status)
IDENTICAL(cusolverDnIRSInfosGetResidualHistory, status)
IDENTICAL(cusolverDnIRSInfosRequestResidual, status)
IDENTICAL(cusolverDnIRSParamsCreate, status)
IDENTICAL(cusolverDnIRSParamsDestroy, status)
IDENTICAL(cusolverDnIRSParamsDisableFallback, status)
IDENTICAL(cusolverDnIRSParamsEnableFallback, status)
IDENTICAL(cusolverDnIRSParamsGetMaxIters, status)
IDENTICAL(cusolverDnIRSParamsSetMaxIters, status)
IDENTICAL(cusolverDnIRSParamsSetMaxItersInner, status)
IDENTICAL(cusolverDnIRSParamsSetRefinementSolver, status)
IDENTICAL(cusolverDnIRSParamsSetSolverLowestPrecision, status)
IDENTICAL(cusolverDnIRSParamsSetSolverMainPrecision, status)
IDENTICAL(cusolverDnIRSParamsSetSolverPrecisions, status)
IDENTICAL(cusolverDnIRSParamsSetTol, status)
IDENTICAL(cusolverDnIRSParamsSetTolInner, status)
IDENTICAL(cusolverDnIRSXgels, status)
IDENTICAL(cusolverDnIRSXgels_bufferSize, status)
IDENTICAL(cusolverDnIRSXgesv, status)
IDENTICAL(cusolverDnIRSXgesv_bufferSize, status)
IDENTICAL(cusolverDnSBgels, status)
IDENTICAL(cusolverDnSBgels_bufferSize, status)
IDENTICAL(cusolverDnSBgesv, status)
IDENTICAL(cusolverDnSBgesv_bufferSize, status)
IDENTICAL(cusolverDnSHgels, status)
IDENTICAL(cusolverDnSHgels_bufferSize, status)
IDENTICAL(cusolverDnSHgesv, status)
IDENTICAL(cusolverDnSHgesv_bufferSize, status)
IDENTICAL(cusolverDnSSgels, status)
IDENTICAL(cusolverDnSSgels_bufferSize, status)
IDENTICAL(cusolverDnSSgesv, status)
IDENTICAL(cusolverDnSSgesv_bufferSize, status)
IDENTICAL(cusolverDnSXgels, status)
IDENTICAL(cusolverDnSXgels_bufferSize, status)
IDENTICAL(cusolverDnSXgesv, status)
IDENTICAL(cusolverDnSXgesv_bufferSize, status)
IDENTICAL(cusolverDnSetAdvOptions, status)
IDENTICAL(cusolverDnSetStream, status)
IDENTICAL(cusolverDnSgebrd, status)
IDENTICAL(cusolverDnSgebrd_bufferSize, status)
IDENTICAL(cusolverDnSgeqrf, status)
IDENTICAL(cusolverDnSgeqrf_bufferSize, status)
IDENTICAL(cusolverDnSgesvd, status)
IDENTICAL(cusolverDnSgesvd_bufferSize, status)
IDENTICAL(cusolverDnSgesvdaStridedBatched, status)
IDENTICAL(cusolverDnSgesvdaStridedBatched_bufferSize, status)
IDENTICAL(cusolverDnSgesvdj, status)
IDENTICAL(cusolverDnSgesvdjBatched, status)
IDENTICAL(cusolverDnSgesvdjBatched_bufferSize, status)
IDENTICAL(cusolverDnSgesvdj_bufferSize, status)
IDENTICAL(cusolverDnSgetrf, status)
IDENTICAL(cusolverDnSgetrf_bufferSize, status)
IDENTICAL(cusolverDnSgetrs, status)
IDENTICAL(cusolverDnSlaswp, status)
IDENTICAL(cusolverDnSlauum, status)
IDENTICAL(cusolverDnSlauum_bufferSize, status)
IDENTICAL(cusolverDnSorgbr, status)
IDENTICAL(cusolverDnSorgbr_bufferSize, status)
IDENTICAL(cusolverDnSorgqr, status)
IDENTICAL(cusolverDnSorgqr_bufferSize, status)
IDENTICAL(cusolverDnSorgtr, status)
IDENTICAL(cusolverDnSorgtr_bufferSize, status)
IDENTICAL(cusolverDnSormqr, status)
IDENTICAL(cusolverDnSormqr_bufferSize, status)
IDENTICAL(cusolverDnSormtr, status)
IDENTICAL(cusolverDnSormtr_bufferSize, status)
IDENTICAL(cusolverDnSpotrf, status)
IDENTICAL(cusolverDnSpotrfBatched, status)
IDENTICAL(cusolverDnSpotrf_bufferSize, status)
IDENTICAL(cusolverDnSpotri, status)
IDENTICAL(cusolverDnSpotri_bufferSize, status)
IDENTICAL(cusolverDnSpotrs, status)
IDENTICAL(cusolverDnSpotrsBatched, status)
IDENTICAL(cusolverDnSsyevd, status)
IDENTICAL(cusolverDnSsyevd_bufferSize, status)
IDENTICAL(cusolverDnSsyevdx, status)
IDENTICAL(cusolverDnSsyevdx_bufferSize, status)
IDENTICAL(cusolverDnSsyevj, status)
IDENTICAL(cusolverDnSsyevjBatched, status)
IDENTICAL(cusolverDnSsyevjBatched_bufferSize, status)
IDENTICAL(cusolverDnSsyevj_bufferSize, status)
IDENTICAL(cusolverDnSsygvd, status)
IDENTICAL(cusolverDnSsygvd_bufferSize, status)
IDENTICAL(cusolverDnSsygvdx, status)
IDENTICAL(cusolverDnSsygvdx_bufferSize, status)
IDENTICAL(cusolverDnSsygvj, status)
IDENTICAL(cusolverDnSsygvj_bufferSize, status)
IDENTICAL(cusolverDnSsytrd, status)
IDENTICAL(cusolverDnSsytrd_bufferSize, status)
IDENTICAL(cusolverDnSsytrf, status)
IDENTICAL(cusolverDnSsytrf_bufferSize, status)
IDENTICAL(cusolverDnSsytri, status)
IDENTICAL(cusolverDnSsytri_bufferSize, status)
IDENTICAL(cusolverDnXgeqrf, status)
IDENTICAL(cusolverDnXgeqrf_bufferSize, status)
IDENTICAL(cusolverDnXgesvd, status)
IDENTICAL(cusolverDnXgesvd_bufferSize, status)
IDENTICAL(cusolverDnXgesvdjGetResidual, status)
IDENTICAL(cusolverDnXgesvdjGetSweeps, status)
IDENTICAL(cusolverDnXgesvdjSetMaxSweeps, status)
IDENTICAL(cusolverDnXgesvdjSetSortEig, status)
IDENTICAL(cusolverDnXgesvdjSetTolerance, status)
IDENTICAL(cusolverDnXgesvdp, status)
IDENTICAL(cusolverDnXgesvdp_bufferSize, status)
IDENTICAL(cusolverDnXgesvdr, status)
IDENTICAL(cusolverDnXgesvdr_bufferSize, status)
IDENTICAL(cusolverDnXgetrf, status)
IDENTICAL(cusolverDnXgetrf_bufferSize, status)
IDENTICAL(cusolverDnXgetrs, status)
IDENTICAL(cusolverDnXpotrf, status)
IDENTICAL(cusolverDnXpotrf_bufferSize, status)
IDENTICAL(cusolverDnXpotrs, status)
IDENTICAL(cusolverDnXsyevd, status)
IDENTICAL(cusolverDnXsyevd_bufferSize, status)
IDENTICAL(cusolverDnXsyevdx, status)
IDENTICAL(cusolverDnXsyevdx_bufferSize, status)
IDENTICAL(cusolverDnXsyevjGetResidual, status)
IDENTICAL(cusolverDnXsyevjGetSweeps, status)
IDENTICAL(cusolverDnXsyevjSetMaxSweeps, status)
IDENTICAL(cusolverDnXsyevjSetSortEig, status)
IDENTICAL(cusolverDnXsyevjSetTolerance, status)
IDENTICAL(cusolverDnXsytrs, status)
IDENTICAL(cusolverDnXsytrs_bufferSize, status)
IDENTICAL(cusolverDnXtrtri, status)
IDENTICAL(cusolverDnXtrtri_bufferSize, status)
IDENTICAL(cusolverDnZCgels, status)
IDENTICAL(cusolverDnZCgels_bufferSize, status)
IDENTICAL(cusolverDnZCgesv, status)
IDENTICAL(cusolverDnZCgesv_bufferSize, status)
IDENTICAL(cusolverDnZEgels, status)
IDENTICAL(cusolverDnZEgels_bufferSize, status)
IDENTICAL(cusolverDnZEgesv, status)
IDENTICAL(cusolverDnZEgesv_bufferSize, status)
IDENTICAL(cusolverDnZKgels, status)
IDENTICAL(cusolverDnZKgels_bufferSize, status)
IDENTICAL(cusolverDnZKgesv, status)
IDENTICAL(cusolverDnZKgesv_bufferSize, status)
IDENTICAL(cusolverDnZYgels, status)
IDENTICAL(cusolverDnZYgels_bufferSize, status)
IDENTICAL(cusolverDnZYgesv, status)
IDENTICAL(cusolverDnZYgesv_bufferSize, status)
IDENTICAL(cusolverDnZZgels, status)
IDENTICAL(cusolverDnZZgels_bufferSize, status)
IDENTICAL(cusolverDnZZgesv, status)
IDENTICAL(cusolverDnZZgesv_bufferSize, status)
IDENTICAL(cusolverDnZgebrd, status)
IDENTICAL(cusolverDnZgebrd_bufferSize, status)
IDENTICAL(cusolverDnZgeqrf, status)
IDENTICAL(cusolverDnZgeqrf_bufferSize, status)
IDENTICAL(cusolverDnZgesvd, status)
IDENTICAL(cusolverDnZgesvd_bufferSize, status)
IDENTICAL(cusolverDnZgesvdaStridedBatched, status)
IDENTICAL(cusolverDnZgesvdaStridedBatched_bufferSize, status)
IDENTICAL(cusolverDnZgesvdj, status)
IDENTICAL(cusolverDnZgesvdjBatched, status)
IDENTICAL(cusolverDnZgesvdjBatched_bufferSize, status)
IDENTICAL(cusolverDnZgesvdj_bufferSize, status)
IDENTICAL(cusolverDnZgetrf, status)
IDENTICAL(cusolverDnZgetrf_bufferSize, status)
IDENTICAL(cusolverDnZgetrs, status)
IDENTICAL(cusolverDnZheevd, status)
IDENTICAL(cusolverDnZheevd_bufferSize, status)
IDENTICAL(cusolverDnZheevdx, status)
IDENTICAL(cusolverDnZheevdx_bufferSize, status)
IDENTICAL(cusolverDnZheevj, status)
IDENTICAL(cusolverDnZheevjBatched, status)
IDENTICAL(cusolverDnZheevjBatched_bufferSize, status)
IDENTICAL(cusolverDnZheevj_bufferSize, status)
IDENTICAL(cusolverDnZhegvd, status)
IDENTICAL(cusolverDnZhegvd_bufferSize, status)
IDENTICAL(cusolverDnZhegvdx, status)
IDENTICAL(cusolverDnZhegvdx_bufferSize, status)
IDENTICAL(cusolverDnZhegvj, status)
IDENTICAL(cusolverDnZhegvj_bufferSize, status)
IDENTICAL(cusolverDnZhetrd, status)
IDENTICAL(cusolverDnZhetrd_bufferSize, status)
IDENTICAL(cusolverDnZlaswp, status)
IDENTICAL(cusolverDnZlauum, status)
IDENTICAL(cusolverDnZlauum_bufferSize, status)
IDENTICAL(cusolverDnZpotrf, status)
IDENTICAL(cusolverDnZpotrfBatched, status)
IDENTICAL(cusolverDnZpotrf_bufferSize, status)
IDENTICAL(cusolverDnZpotri, status)
IDENTICAL(cusolverDnZpotri_bufferSize, status)
IDENTICAL(cusolverDnZpotrs, status)
IDENTICAL(cusolverDnZpotrsBatched, status)
IDENTICAL(cusolverDnZsytrf, status)
IDENTICAL(cusolverDnZsytrf_bufferSize, status)
IDENTICAL(cusolverDnZsytri, status)
IDENTICAL(cusolverDnZsytri_bufferSize, status)
IDENTICAL(cusolverDnZungbr, status)
IDENTICAL(cusolverDnZungbr_bufferSize, status)
IDENTICAL(cusolverDnZungqr, status)
IDENTICAL(cusolverDnZungqr_bufferSize, status)
IDENTICAL(cusolverDnZungtr, status)
IDENTICAL(cusolverDnZungtr_bufferSize, status)
IDENTICAL(cusolverDnZunmqr, status)
IDENTICAL(cusolverDnZunmqr_bufferSize, status)
IDENTICAL(cusolverDnZunmtr, status)
IDENTICAL(cusolverDnZunmtr_bufferSize, status)
IDENTICAL(cusolverRfAccessBundledFactorsDevice, status)
IDENTICAL(cusolverRfAnalyze, status)
IDENTICAL(cusolverRfBatchAnalyze, status)
IDENTICAL(cusolverRfBatchRefactor, status)
IDENTICAL(cusolverRfBatchResetValues, status)
IDENTICAL(cusolverRfBatchSetupHost, status)
IDENTICAL(cusolverRfBatchSolve, status)
IDENTICAL(cusolverRfBatchZeroPivot, status)
IDENTICAL(cusolverRfCreate, status)
IDENTICAL(cusolverRfDestroy, status)
IDENTICAL(cusolverRfExtractBundledFactorsHost, status)
IDENTICAL(cusolverRfExtractSplitFactorsHost, status)
IDENTICAL(cusolverRfGetAlgs, status)
IDENTICAL(cusolverRfGetMatrixFormat, status)
IDENTICAL(cusolverRfGetNumericBoostReport, status)
IDENTICAL(cusolverRfGetNumericProperties, status)
IDENTICAL(cusolverRfGetResetValuesFastMode, status)
IDENTICAL(cusolverRfRefactor, status)
IDENTICAL(cusolverRfResetValues, status)
IDENTICAL(cusolverRfSetAlgs, status)
IDENTICAL(cusolverRfSetMatrixFormat, status)
IDENTICAL(cusolverRfSetNumericProperties, status)
IDENTICAL(cusolverRfSetResetValuesFastMode, status)
IDENTICAL(cusolverRfSetupDevice, status)
IDENTICAL(cusolverRfSetupHost, status)
IDENTICAL(cusolverRfSolve, status)
IDENTICAL(cusolverSpCcsrcholBufferInfo, status)
IDENTICAL(cusolverSpCcsrcholBufferInfoHost, status)
IDENTICAL(cusolverSpCcsrcholDiag, status)
IDENTICAL(cusolverSpCcsrcholFactor, status)
IDENTICAL(cusolverSpCcsrcholFactorHost, status)
IDENTICAL(cusolverSpCcsrcholSolve, status)
IDENTICAL(cusolverSpCcsrcholSolveHost, status)
IDENTICAL(cusolverSpCcsrcholZeroPivot, status)
IDENTICAL(cusolverSpCcsrcholZeroPivotHost, status)
IDENTICAL(cusolverSpCcsreigsHost, status)
IDENTICAL(cusolverSpCcsreigvsi, status)
IDENTICAL(cusolverSpCcsreigvsiHost, status)
IDENTICAL(cusolverSpCcsrlsqvqrHost, status)
IDENTICAL(cusolverSpCcsrlsvchol, status)
IDENTICAL(cusolverSpCcsrlsvcholHost, status)
IDENTICAL(cusolverSpCcsrlsvluHost, status)
IDENTICAL(cusolverSpCcsrlsvqr, status)
IDENTICAL(cusolverSpCcsrlsvqrHost, status)
IDENTICAL(cusolverSpCcsrluBufferInfoHost, status)
IDENTICAL(cusolverSpCcsrluExtractHost, status)
IDENTICAL(cusolverSpCcsrluFactorHost, status)
IDENTICAL(cusolverSpCcsrluSolveHost, status)
IDENTICAL(cusolverSpCcsrluZeroPivotHost, status)
IDENTICAL(cusolverSpCcsrqrBufferInfo, status)
IDENTICAL(cusolverSpCcsrqrBufferInfoBatched, status)
IDENTICAL(cusolverSpCcsrqrBufferInfoHost, status)
IDENTICAL(cusolverSpCcsrqrFactor, status)
IDENTICAL(cusolverSpCcsrqrFactorHost, status)
IDENTICAL(cusolverSpCcsrqrSetup, status)
IDENTICAL(cusolverSpCcsrqrSetupHost, status)
IDENTICAL(cusolverSpCcsrqrSolve, status)
IDENTICAL(cusolverSpCcsrqrSolveHost, status)
IDENTICAL(cusolverSpCcsrqrZeroPivot, status)
IDENTICAL(cusolverSpCcsrqrZeroPivotHost, status)
IDENTICAL(cusolverSpCcsrqrsvBatched, status)
IDENTICAL(cusolverSpCcsrzfdHost, status)
IDENTICAL(cusolverSpCreate, status)
IDENTICAL(cusolverSpCreateCsrcholInfo, status)
IDENTICAL(cusolverSpCreateCsrcholInfoHost, status)
IDENTICAL(cusolverSpCreateCsrluInfoHost, status)
IDENTICAL(cusolverSpCreateCsrqrInfo, status)
IDENTICAL(cusolverSpCreateCsrqrInfoHost, status)
IDENTICAL(cusolverSpDcsrcholBufferInfo, status)
IDENTICAL(cusolverSpDcsrcholBufferInfoHost, status)
IDENTICAL(cusolverSpDcsrcholDiag, status)
IDENTICAL(cusolverSpDcsrcholFactor, status)
IDENTICAL(cusolverSpDcsrcholFactorHost, status)
IDENTICAL(cusolverSpDcsrcholSolve, status)
IDENTICAL(cusolverSpDcsrcholSolveHost, status)
IDENTICAL(cusolverSpDcsrcholZeroPivot, status)
IDENTICAL(cusolverSpDcsrcholZeroPivotHost, status)
IDENTICAL(cusolverSpDcsreigsHost, status)
IDENTICAL(cusolverSpDcsreigvsi, status)
IDENTICAL(cusolverSpDcsreigvsiHost, status)
IDENTICAL(cusolverSpDcsrlsqvqrHost, status)
IDENTICAL(cusolverSpDcsrlsvchol, status)
IDENTICAL(cusolverSpDcsrlsvcholHost, status)
IDENTICAL(cusolverSpDcsrlsvluHost, status)
IDENTICAL(cusolverSpDcsrlsvqr, status)
IDENTICAL(cusolverSpDcsrlsvqrHost, status)
IDENTICAL(cusolverSpDcsrluBufferInfoHost, status)
IDENTICAL(cusolverSpDcsrluExtractHost, status)
IDENTICAL(cusolverSpDcsrluFactorHost, status)
IDENTICAL(cusolverSpDcsrluSolveHost, status)
IDENTICAL(cusolverSpDcsrluZeroPivotHost, status)
IDENTICAL(cusolverSpDcsrqrBufferInfo, status)
IDENTICAL(cusolverSpDcsrqrBufferInfoBatched, status)
IDENTICAL(cusolverSpDcsrqrBufferInfoHost, status)
IDENTICAL(cusolverSpDcsrqrFactor, status)
IDENTICAL(cusolverSpDcsrqrFactorHost, status)
IDENTICAL(cusolverSpDcsrqrSetup, status)
IDENTICAL(cusolverSpDcsrqrSetupHost, status)
IDENTICAL(cusolverSpDcsrqrSolve, status)
IDENTICAL(cusolverSpDcsrqrSolveHost, status)
IDENTICAL(cusolverSpDcsrqrZeroPivot, status)
IDENTICAL(cusolverSpDcsrqrZeroPivotHost, status)
IDENTICAL(cusolverSpDcsrqrsvBatched, status)
IDENTICAL(cusolverSpDcsrzfdHost, status)
IDENTICAL(cusolverSpDestroy, status)
IDENTICAL(cusolverSpDestroyCsrcholInfo, status)
IDENTICAL(cusolverSpDestroyCsrcholInfoHost, status)
IDENTICAL(cusolverSpDestroyCsrluInfoHost, status)
IDENTICAL(cusolverSpDestroyCsrqrInfo, status)
IDENTICAL(cusolverSpDestroyCsrqrInfoHost, status)
IDENTICAL(cusolverSpGetStream, status)
IDENTICAL(cusolverSpScsrcholBufferInfo, status)
IDENTICAL(cusolverSpScsrcholBufferInfoHost, status)
IDENTICAL(cusolverSpScsrcholDiag, status)
IDENTICAL(cusolverSpScsrcholFactor, status)
IDENTICAL(cusolverSpScsrcholFactorHost, status)
IDENTICAL(cusolverSpScsrcholSolve, status)
IDENTICAL(cusolverSpScsrcholSolveHost, status)
IDENTICAL(cusolverSpScsrcholZeroPivot, status)
IDENTICAL(cusolverSpScsrcholZeroPivotHost, status)
IDENTICAL(cusolverSpScsreigsHost, status)
IDENTICAL(cusolverSpScsreigvsi, status)
IDENTICAL(cusolverSpScsreigvsiHost, status)
IDENTICAL(cusolverSpScsrlsqvqrHost, status)
IDENTICAL(cusolverSpScsrlsvchol, status)
IDENTICAL(cusolverSpScsrlsvcholHost, status)
IDENTICAL(cusolverSpScsrlsvluHost, status)
IDENTICAL(cusolverSpScsrlsvqr, status)
IDENTICAL(cusolverSpScsrlsvqrHost, status)
IDENTICAL(cusolverSpScsrluBufferInfoHost, status)
IDENTICAL(cusolverSpScsrluExtractHost, status)
IDENTICAL(cusolverSpScsrluFactorHost, status)
IDENTICAL(cusolverSpScsrluSolveHost, status)
IDENTICAL(cusolverSpScsrluZeroPivotHost, status)
IDENTICAL(cusolverSpScsrqrBufferInfo, status)
IDENTICAL(cusolverSpScsrqrBufferInfoBatched, status)
IDENTICAL(cusolverSpScsrqrBufferInfoHost, status)
IDENTICAL(cusolverSpScsrqrFactor, status)
IDENTICAL(cusolverSpScsrqrFactorHost, status)
IDENTICAL(cusolverSpScsrqrSetup, status)
IDENTICAL(cusolverSpScsrqrSetupHost, status)
IDENTICAL(cusolverSpScsrqrSolve, status)
IDENTICAL(cusolverSpScsrqrSolveHost, status)
IDENTICAL(cusolverSpScsrqrZeroPivot, status)
IDENTICAL(cusolverSpScsrqrZeroPivotHost, status)
IDENTICAL(cusolverSpScsrqrsvBatched, status)
IDENTICAL(cusolverSpScsrzfdHost, status)
IDENTICAL(cusolverSpSetStream, status)
IDENTICAL(cusolverSpXcsrcholAnalysis, status)
IDENTICAL(cusolverSpXcsrcholAnalysisHost, status)
IDENTICAL(cusolverSpXcsrissymHost, status)
IDENTICAL(cusolverSpXcsrluAnalysisHost, status)
IDENTICAL(cusolverSpXcsrluNnzHost, status)
IDENTICAL(cusolverSpXcsrmetisndHost, status)
IDENTICAL(cusolverSpXcsrpermHost, status)
IDENTICAL(cusolverSpXcsrperm_bufferSizeHost, status)
IDENTICAL(cusolverSpXcsrqrAnalysis, status)
IDENTICAL(cusolverSpXcsrqrAnalysisBatched, status)
IDENTICAL(cusolverSpXcsrqrAnalysisHost, status)
IDENTICAL(cusolverSpXcsrsymamdHost, status)
IDENTICAL(cusolverSpXcsrsymmdqHost, status)
IDENTICAL(cusolverSpXcsrsymrcmHost, status)
IDENTICAL(cusolverSpZcsrcholBufferInfo, status)
IDENTICAL(cusolverSpZcsrcholBufferInfoHost, status)
IDENTICAL(cusolverSpZcsrcholDiag, status)
IDENTICAL(cusolverSpZcsrcholFactor, status)
IDENTICAL(cusolverSpZcsrcholFactorHost, status)
IDENTICAL(cusolverSpZcsrcholSolve, status)
IDENTICAL(cusolverSpZcsrcholSolveHost, status)
IDENTICAL(cusolverSpZcsrcholZeroPivot, status)
IDENTICAL(cusolverSpZcsrcholZeroPivotHost, status)
IDENTICAL(cusolverSpZcsreigsHost, status)
IDENTICAL(cusolverSpZcsreigvsi, status)
IDENTICAL(cusolverSpZcsreigvsiHost, status)
IDENTICAL(cusolverSpZcsrlsqvqrHost, status)
IDENTICAL(cusolverSpZcsrlsvchol, status)
IDENTICAL(cusolverSpZcsrlsvcholHost, status)
IDENTICAL(cusolverSpZcsrlsvluHost, status)
IDENTICAL(cusolverSpZcsrlsvqr, status)
IDENTICAL(cusolverSpZcsrlsvqrHost, status)
IDENTICAL(cusolverSpZcsrluBufferInfoHost, status)
IDENTICAL(cusolverSpZcsrluExtractHost, status)
IDENTICAL(cusolverSpZcsrluFactorHost, status)
IDENTICAL(cusolverSpZcsrluSolveHost, status)
IDENTICAL(cusolverSpZcsrluZeroPivotHost, status)
IDENTICAL(cusolverSpZcsrqrBufferInfo, status)
IDENTICAL(cusolverSpZcsrqrBufferInfoBatched, status)
IDENTICAL(cusolverSpZcsrqrBufferInfoHost, status)
IDENTICAL(cusolverSpZcsrqrFactor, status)
IDENTICAL(cusolverSpZcsrqrFactorHost, status)
IDENTICAL(cusolverSpZcsrqrSetup, status)
IDENTICAL(cusolverSpZcsrqrSetupHost, status)
IDENTICAL(cusolverSpZcsrqrSolve, status)
IDENTICAL(cusolverSpZcsrqrSolveHost, status)
IDENTICAL(cusolverSpZcsrqrZeroPivot, status)
IDENTICAL(cusolverSpZcsrqrZeroPivotHost, status)
IDENTICAL(cusolverSpZcsrqrsvBatched, status)
IDENTICAL(cusolverSpZcsrzfdHost, status)
#endif
#if ON(12, 13)
IDENTICAL(cusolverDnGetDeterministicMode, status)
IDENTICAL(cusolverDnSetDeterministicMode, status)
IDENTICAL(cusolverDnXgeev, status)
IDENTICAL(cusolverDnXgeev_bufferSize, status)
REFUSED(cusolverDnXlansy, status) /* undeclared */
REFUSED(cusolverDnXlansy_bufferSize, status) /* undeclared */
IDENTICAL(cusolverDnXlarft, status)
IDENTICAL(cusolverDnXlarft_bufferSize, status)
IDENTICAL(cusolverDnXsyevBatched, status)
IDENTICAL(cusolverDnXsyevBatched_bufferSize, status)
#endif
