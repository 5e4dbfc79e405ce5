/* A shared library that links NVIDIA's real cuBLAS, in the process of linked.c. Its calls, and
 * cuBLAS's own calls into cuBLASLt, must not be captured by the link libraries. */
#include <cublasLt.h>
#include <cublas_v2.h>

#include <dlfcn.h>
#include <stdio.h>

__attribute__((visibility("default"))) void neighbour_report(void);

static void print_owner(const char *function)
{
    Dl_info owner = {0};
    dladdr(dlsym(RTLD_DEFAULT, function), &owner);
    printf("neighbour-binds %s\n", owner.dli_fname ? owner.dli_fname : "nothing");
}

void neighbour_report(void)
{
    int packed = 0;
    if (cublasGetVersion(NULL, &packed) == CUBLAS_STATUS_SUCCESS)
        printf("neighbour %d.%d.%d\n", packed / 10000, packed / 100 % 100, packed % 100);
    print_owner("cublasGetVersion_v2");
    print_owner("cublasLtMatmul");
}
