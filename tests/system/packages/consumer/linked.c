/* Calls cuBLAS through the link library, on a machine that has none. */
#include <cubridge/link.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C"
#endif
    int
    cublasCreate_v2(void **handle);

int main(void)
{
    void *handle = NULL;
    printf("%d\n", cublasCreate_v2(&handle));
    const char *error = cubridge_link_error("cublas");
    fputs(error ? error : "", stdout);
    return 0;
}
