/* The entry point of the provider for one CUDA major: that of the cuda.h that it is built with. */
#include "providers/assemble/cuda/assembler.h"
#include "providers/infer/common/backend.h"
#include "providers/md/common/backend.h"

#define QUOTE(text) #text
#define PROVIDER_NAME(major) "cuda" QUOTE(major)

_Static_assert(CUDA_VERSION / 1000 == CBR_CUDA_MAJOR, "cuda.h is from another toolkit than nvcc");

static const cubridge_capability assemble = {
    .size = sizeof assemble,
    .name = CUBRIDGE_ASSEMBLE,
    .version = CUBRIDGE_ASSEMBLE_VERSION,
    .table = &cbr_assemble_table,
};

static const cubridge_request cufft = {.size = sizeof cufft, .library = "cufft"};

static const cubridge_capability md = {
    .size = sizeof md,
    .name = CUBRIDGE_MD,
    .version = CUBRIDGE_MD_VERSION,
    .table = &cbr_md_table,
    .libraries = &cufft,
    .library_count = 1,
};

static const cubridge_request cublaslt = {.size = sizeof cublaslt, .library = "cublasLt"};

static const cubridge_capability infer = {
    .size = sizeof infer,
    .name = CUBRIDGE_INFER,
    .version = CUBRIDGE_INFER_VERSION,
    .table = &cbr_infer_table,
    .libraries = &cublaslt,
    .library_count = 1,
};

static const cubridge_capability *const capabilities[] = {&assemble, &md, &infer};

static const cubridge_provider provider = {
    .size = sizeof provider,
    .abi = CUBRIDGE_PROVIDER_ABI,
    .name = PROVIDER_NAME(CBR_CUDA_MAJOR),
    .cuda_major = CBR_CUDA_MAJOR,
    .capabilities = capabilities,
    .capability_count = sizeof capabilities / sizeof capabilities[0],
    .open = cbr_open_session,
    .close = cbr_close_session,
};

const cubridge_provider *cubridge_provider_entry(uint32_t oldest_abi, uint32_t newest_abi)
{
    return oldest_abi <= provider.abi && provider.abi <= newest_abi ? &provider : NULL;
}
