/* Calls every link library, on a machine with no CUDA. cuBLAS, cuBLASLt, cuSPARSE and the driver
 * come with other targets. */
#include <cubridge/link.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
int cublasCreate_v2(void **handle), cublasLtCreate(void **handle), cusolverDnCreate(void **handle);
int cusparseCreate(void **handle), cufftGetVersion(int *version), curandGetVersion(int *version);
int nvrtcGetNumSupportedArchs(int *count), ncclGetVersion(int *version), nvmlInit_v2(void);
int cuInit(unsigned flags);
#ifdef __cplusplus
}
#endif

int main(void)
{
    void *handle = NULL;
    printf("%d\n", cublasCreate_v2(&handle));
    const char *error = cubridge_link_error("cublas");
    fputs(error ? error : "", stdout);
    int number = 0;
    int all_fail = cublasLtCreate(&handle) && cusolverDnCreate(&handle) &&
                   cusparseCreate(&handle) && cufftGetVersion(&number) &&
                   curandGetVersion(&number) && nvrtcGetNumSupportedArchs(&number) &&
                   ncclGetVersion(&number) && nvmlInit_v2() && cuInit(0);
    return !all_fail;
}
