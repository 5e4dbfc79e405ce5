/* Gives the matrix's test driver a memory, which is the host's. It insists on a context. */
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, LARGEST_BLOCK = 1 << 20 };

int cuCtxSynchronize(void);
int cuMemAlloc_v2(void **block, size_t bytes);
int cuMemFree_v2(void *block);
int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream);
int cuStreamSynchronize(void *stream);

int cuMemAlloc_v2(void **block, size_t bytes)
{
    *block = bytes > LARGEST_BLOCK ? NULL : malloc(bytes);
    return *block ? cuCtxSynchronize() : OUT_OF_MEMORY;
}

int cuMemFree_v2(void *block)
{
    free(block);
    return cuCtxSynchronize();
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream)
{
    memcpy(to, from, bytes);
    return cuStreamSynchronize(stream);
}

int cuStreamSynchronize(void *stream)
{
    (void)stream;
    return cuCtxSynchronize();
}
