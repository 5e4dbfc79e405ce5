/* The provider for one CUDA major: that of the cuda.h that it is built with. */
#include "providers/assemble/cuda/assembler.h"
#include "providers/modules/module.h"

#define PROVIDER_NAME(major) "cuda" QUOTE(major)

_Static_assert(CUDA_VERSION / 1000 == CBR_CUDA_MAJOR, "cuda.h is from another toolkit than nvcc");

static const cubridge_request cufft = {.size = sizeof cufft, .library = "cufft"};
static const cubridge_request cublaslt = {.size = sizeof cublaslt, .library = "cublasLt"};

static const cubridge_capability *const capabilities[] = {
    CAPABILITY(CUBRIDGE_ASSEMBLE, .table = &cbr_assemble_table),
    CAPABILITY(CUBRIDGE_MD, .table = &cbr_md_table, .libraries = &cufft, .library_count = 1),
    CAPABILITY(CUBRIDGE_INFER, .table = &cbr_infer_table, .libraries = &cublaslt,
               .library_count = 1),
};

/* All assemblers share the session's modules. A simulation or a potential loads its own. */
static cubridge_status open_session(const cubridge_host *host, void **session,
                                    cubridge_report *report)
{
    static const void *const images[] = {cbr_assemble_32, cbr_assemble_64};
    return cbr_open_session(host, images, COUNT_OF(images), session, report);
}

const cubridge_provider cbr_provider = {
    .size = sizeof cbr_provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = PROVIDER_NAME(CBR_CUDA_MAJOR),
    .cuda_major = CBR_CUDA_MAJOR,
    .capabilities = capabilities,
    .capability_count = COUNT_OF(capabilities),
    .open = open_session,
    .close = cbr_close_session,
};
