/* The arrays that a call borrows. */
#include "loader/module/module.h"

#include <stdlib.h>

typedef struct borrowed {
    void *block;
    void *result; /* where it is copied back to, or NULL */
    size_t bytes;
} borrowed;

enum { ALIGNMENT = 256 }; /* as an allocator's blocks have */

static cubridge_memory memory_of_module(void)
{
    return cbr_module_major ? CUBRIDGE_DEVICE : CUBRIDGE_HOST;
}

static void *allocate(module_call *call, size_t bytes)
{
    const cubridge_allocator *allocator = call->shown.host->allocator;
    void *block = NULL;
    if (allocator)
        return allocator->allocate(allocator->user, bytes, memory_of_module());
    bool failed = cbr_module_major
                      ? CBR_CALL_DRIVER(call, cuMemAlloc_v2, &block, bytes) != CUBRIDGE_OK
                      : posix_memalign(&block, ALIGNMENT, bytes) != 0;
    return failed ? NULL : block;
}

static void release(const module_call *call, void *block)
{
    const cubridge_allocator *allocator = call->shown.host->allocator;
    if (allocator)
        allocator->release(allocator->user, block, memory_of_module());
    else if (cbr_module_major)
        (void)call->session->driver.cuMemFree_v2(block);
    else
        free(block);
}

/* The copy is complete on return, so that a kernel on any stream may follow it. */
static void copy(module_call *call, void *to, const void *from, size_t bytes)
{
    if (CBR_CALL_DRIVER(call, cuMemcpyAsync, to, from, bytes, NULL) == CUBRIDGE_OK)
        CBR_CALL_DRIVER(call, cuStreamSynchronize, NULL);
}

static void *borrow(module_call *call, const char *name, const void *pointer, size_t bytes,
                    cubridge_access access)
{
    borrowed *array = cbr_list_new(&call->arena, &call->arrays, sizeof *array);
    void *block = array ? allocate(call, bytes) : NULL;
    if (!block) {
        if (call->shown.status == CUBRIDGE_OK)
            cubridge_fail(&call->shown, CUBRIDGE_OUT_OF_MEMORY,
                          "use smaller arrays, or free some memory",
                          "%s could not get %zu bytes for %s", call->function, bytes, name);
        return NULL;
    }
    *array = (borrowed){block, access & CUBRIDGE_OUT ? (void *)pointer : NULL, bytes};
    if (access & CUBRIDGE_IN)
        copy(call, block, pointer, bytes);
    return call->shown.status == CUBRIDGE_OK ? block : NULL;
}

void *cubridge_array(cubridge_call *call, const char *name, const void *pointer, size_t count,
                     size_t element_size, cubridge_access access)
{
    module_call *whole = (module_call *)call;
    ptrdiff_t bytes = 0;
    if (call->status != CUBRIDGE_OK || count == 0)
        return NULL;
    if (__builtin_mul_overflow(count, element_size, &bytes))
        cubridge_fail(call, CUBRIDGE_INVALID_ARGUMENT, "check the count",
                      "%s was given a count of %td for %s", whole->function, (ptrdiff_t)count,
                      name);
    else if (!pointer && access != CUBRIDGE_SCRATCH)
        cubridge_fail(call, CUBRIDGE_INVALID_ARGUMENT, "pass an array, or a count of 0",
                      "%s was given NULL for %s", whole->function, name);
    else if (!cbr_module_major && access != CUBRIDGE_SCRATCH)
        return (void *)pointer;
    else
        return borrow(whole, name, pointer, (size_t)bytes, access);
    return NULL;
}

/* Even a call that has failed waits: a kernel may still be using the blocks. */
void cbr_module_return_arrays(module_call *call)
{
    if (cbr_module_major && call->arrays.count)
        cbr_module_driver_status(call, "cuCtxSynchronize",
                                 call->session->driver.cuCtxSynchronize());
    CBR_FOR_EACH (const borrowed, array, call->arrays) {
        if (array->result && call->shown.status == CUBRIDGE_OK)
            copy(call, array->result, array->block, array->bytes);
        if (array->block)
            release(call, array->block);
    }
}
