/* A program written for NVIDIA's headers, and built once with the link libraries. It prints what it
 * was given, one "key value" to a line, and judges nothing.
 *
 *     linked [NEIGHBOUR]    first loads that build of neighbour.c */
#include <cubridge/link.h>

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

static bool greet_neighbour(const char *path)
{
    void *neighbour = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    void (*report)(void) = NULL;
    *(void **)&report = neighbour ? dlsym(neighbour, "neighbour_report") : NULL;
    if (report)
        report();
    else
        fprintf(stderr, "%s\n", dlerror());
    return report != NULL;
}

static void print_status(const char *library, int status)
{
    const char *error = cubridge_link_error(library);
    printf("status %s %d\n", library, status);
    if (error) {
        printf("diagnosed %s\n", library);
        fputs(error, stderr);
    }
}

static void use_driver(void)
{
    int version = 0;
    CUresult status = cuInit(0);
    print_status("cuda", (int)status);
    if (status == CUDA_SUCCESS && cuDriverGetVersion(&version) == CUDA_SUCCESS)
        printf("driver %d\n", version);
}

static void use_cublas(void)
{
    int packed = 0;
    cublasStatus_t status = cublasGetVersion(NULL, &packed);
    print_status("cublas", (int)status);
    if (status == CUBLAS_STATUS_SUCCESS)
        printf("version cublas %d.%d.%d\n", packed / 10000, packed / 100 % 100, packed % 100);
}

/* The descriptor is on the stack, at the size that these headers give it. */
static void use_cublas_lt(void)
{
    cublasLtMatmulDescOpaque_t operation;
    cublasLtEpilogue_t given = CUBLASLT_EPILOGUE_BIAS;
    cublasLtEpilogue_t kept = CUBLASLT_EPILOGUE_DEFAULT;
    cublasLtMatmulDescAttributes_t which = CUBLASLT_MATMUL_DESC_EPILOGUE;
    size_t size = 0;
    cublasStatus_t status = cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    print_status("cublasLt", (int)status);
    if (status != CUBLAS_STATUS_SUCCESS)
        return;
    cublasLtMatmulDescSetAttribute(&operation, which, &given, sizeof given);
    cublasLtMatmulDescGetAttribute(&operation, which, &kept, sizeof kept, &size);
    printf("epilogue %s\n", kept == given ? "kept" : "lost");
    size_t packed = cublasLtGetVersion();
    printf("version cublasLt %zu.%zu.%zu\n", packed / 10000, packed / 100 % 100, packed % 100);
}

static void use_cufft(void)
{
    int packed = 0;
    cufftResult status = cufftGetVersion(&packed);
    print_status("cufft", (int)status);
    if (status == CUFFT_SUCCESS)
        printf("version cufft %d.%d.%d\n", packed / 1000, packed / 100 % 10, packed % 100);
}

static int print_object(struct dl_phdr_info *object, size_t size, void *key)
{
    (void)size;
    printf("%s %s\n", (const char *)key, object->dlpi_name);
    return 0;
}

int main(int argc, char **argv)
{
    dl_iterate_phdr(print_object, "at-start");
    if (argc > 1 && !greet_neighbour(argv[1]))
        return 1;
    use_driver();
    use_cublas();
    use_cublas_lt();
    use_cufft();
    dl_iterate_phdr(print_object, "loaded");
    return 0;
}
