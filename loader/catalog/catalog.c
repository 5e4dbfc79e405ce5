#include "loader/catalog/catalog.h"

#include "loader/base/text.h"

#include <string.h>
#include <strings.h>

/* clang-format off */
const cbr_library cbr_libraries[CBR_LIBRARY_COUNT] = {
    [CBR_DRIVER]    = {"cuda",      "the driver", "",             "cuDriverGetVersion",    CBR_CALL_CUDA},
    [CBR_CUDART]    = {"cudart",    "cudart",     "cuda_runtime", "cudaRuntimeGetVersion", CBR_CALL_CUDA,
                       .follows_toolkit = true},
    [CBR_CUBLASLT]  = {"cublasLt",  "cuBLASLt",   "cublas",       "cublasLtGetProperty",   CBR_CALL_PROPERTY,
                       "cublasLtGetCudartVersion"},
    [CBR_CUBLAS]    = {"cublas",    "cuBLAS",     "cublas",       "cublasGetProperty",     CBR_CALL_PROPERTY,
                       "cublasGetCudartVersion", .same_release = CBR_BIT(CBR_CUBLASLT)},
    [CBR_CUFFT]     = {"cufft",     "cuFFT",      "cufft",        "cufftGetProperty",      CBR_CALL_PROPERTY,
                       .companions = CBR_BIT(CBR_NVJITLINK) | CBR_BIT(CBR_NVRTC), .companions_since = 12},
    [CBR_CURAND]    = {"curand",    "cuRAND",     "curand",       "curandGetProperty",     CBR_CALL_PROPERTY},
    [CBR_CUSPARSE]  = {"cusparse",  "cuSPARSE",   "cusparse",     "cusparseGetProperty",   CBR_CALL_PROPERTY},
    [CBR_CUSOLVER]  = {"cusolver",  "cuSOLVER",   "cusolver",     "cusolverGetProperty",   CBR_CALL_PROPERTY},
    [CBR_NVRTC]     = {"nvrtc",     "NVRTC",      "cuda_nvrtc",   "nvrtcVersion",          CBR_CALL_TWO_PARTS,
                       .follows_toolkit = true},
    [CBR_NVJITLINK] = {"nvJitLink", "nvJitLink",  "nvjitlink",    "nvJitLinkVersion",      CBR_CALL_TWO_PARTS,
                       .follows_toolkit = true},
    [CBR_CUDNN]     = {"cudnn",     "cuDNN",      "cudnn",        "cudnnGetProperty",      CBR_CALL_PROPERTY,
                       "cudnnGetCudartVersion",
                       .companions = CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_CUBLASLT) | CBR_BIT(CBR_NVRTC)},
    [CBR_NCCL]      = {"nccl",      "NCCL",       "nccl",         "ncclGetVersion",        CBR_CALL_NCCL_PACKED},
};

static const cbr_part nvrtc_parts[] = {{"libnvrtc-builtins", true}, {0}};

static const cbr_part cudnn8_parts[] = {
    {"libcudnn_ops_infer", true},  {"libcudnn_cnn_infer", true},  {"libcudnn_adv_infer", false},
    {"libcudnn_ops_train", false}, {"libcudnn_cnn_train", false}, {"libcudnn_adv_train", false}, {0}};

static const cbr_part cudnn9_parts[] = {
    {"libcudnn_graph", true}, {"libcudnn_ops", true}, {"libcudnn_cnn", true}, {"libcudnn_adv", false},
    {"libcudnn_engines_precompiled", false}, {"libcudnn_engines_runtime_compiled", false},
    {"libcudnn_engines_tensor_ir", false}, {"libcudnn_heuristic", false}, {0}};

/* CUDA 13's wheels have no suffix in their names, so their versions are pinned instead. */
const cbr_edition cbr_editions[] = {
    {CBR_CUDART,    11, "11.0", "nvidia-cuda-runtime-cu11",  "cudatoolkit",  "cuda-cudart-@", "cuda-cudart-@"},
    {CBR_CUDART,    12, "12",   "nvidia-cuda-runtime-cu12",  "cuda-cudart",  "cuda-cudart-@", "cuda-cudart-@"},
    {CBR_CUDART,    13, "13",   "nvidia-cuda-runtime==13.*", "cuda-cudart",  "cuda-cudart-@", "cuda-cudart-@"},
    {CBR_CUBLASLT,  11, "11",   "nvidia-cublas-cu11",        "cudatoolkit",  "libcublas-@",   "libcublas-@"},
    {CBR_CUBLASLT,  12, "12",   "nvidia-cublas-cu12",        "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUBLASLT,  13, "13",   "nvidia-cublas==13.*",       "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUBLAS,    11, "11",   "nvidia-cublas-cu11",        "cudatoolkit",  "libcublas-@",   "libcublas-@"},
    {CBR_CUBLAS,    12, "12",   "nvidia-cublas-cu12",        "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUBLAS,    13, "13",   "nvidia-cublas==13.*",       "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUFFT,     11, "10",   "nvidia-cufft-cu11",         "cudatoolkit",  "libcufft-@",    "libcufft-@"},
    {CBR_CUFFT,     12, "11",   "nvidia-cufft-cu12",         "libcufft",     "libcufft-@",    "libcufft-@"},
    {CBR_CUFFT,     13, "12",   "nvidia-cufft==12.*",        "libcufft",     "libcufft-@",    "libcufft-@"},
    {CBR_CURAND,    11, "10",   "nvidia-curand-cu11",        "cudatoolkit",  "libcurand-@",   "libcurand-@",   .since = "10.2"},
    {CBR_CURAND,    12, "10",   "nvidia-curand-cu12",        "libcurand",    "libcurand-@",   "libcurand-@",   .since = "10.3.1"},
    {CBR_CURAND,    13, "10",   "nvidia-curand==10.4.*",     "libcurand",    "libcurand-@",   "libcurand-@",   .since = "10.4"},
    {CBR_CUSPARSE,  11, "11",   "nvidia-cusparse-cu11",      "cudatoolkit",  "libcusparse-@", "libcusparse-@"},
    {CBR_CUSPARSE,  12, "12",   "nvidia-cusparse-cu12",      "libcusparse",  "libcusparse-@", "libcusparse-@"},
    {CBR_CUSPARSE,  13, "12",   "nvidia-cusparse==12.*",     "libcusparse",  "libcusparse-@", "libcusparse-@"},
    {CBR_CUSOLVER,  11, "11",   "nvidia-cusolver-cu11",      "cudatoolkit",  "libcusolver-@", "libcusolver-@"},
    {CBR_CUSOLVER,  12, "11",   "nvidia-cusolver-cu12",      "libcusolver",  "libcusolver-@", "libcusolver-@"},
    {CBR_CUSOLVER,  13, "12",   "nvidia-cusolver==12.*",     "libcusolver",  "libcusolver-@", "libcusolver-@"},
    {CBR_NVRTC,     11, "11.2", "nvidia-cuda-nvrtc-cu11",    "cudatoolkit",  "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts},
    {CBR_NVRTC,     12, "12",   "nvidia-cuda-nvrtc-cu12",    "cuda-nvrtc",   "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts},
    {CBR_NVRTC,     13, "13",   "nvidia-cuda-nvrtc==13.*",   "cuda-nvrtc",   "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts},
    {CBR_NVJITLINK, 12, "12",   "nvidia-nvjitlink-cu12",     "libnvjitlink", "libnvjitlink-@", "libnvjitlink-@"},
    {CBR_NVJITLINK, 13, "13",   "nvidia-nvjitlink==13.*",    "libnvjitlink", "libnvjitlink-@", "libnvjitlink-@"},
    {CBR_CUDNN,     11, "9",    "nvidia-cudnn-cu11==9.*",    "cudnn=9",      "libcudnn9-cuda-11", "libcudnn9-cuda-11", cudnn9_parts},
    {CBR_CUDNN,     12, "9",    "nvidia-cudnn-cu12==9.*",    "cudnn=9",      "libcudnn9-cuda-12", "libcudnn9-cuda-12", cudnn9_parts},
    {CBR_CUDNN,     13, "9",    "nvidia-cudnn-cu13==9.*",    "cudnn=9",      "libcudnn9-cuda-13", "libcudnn9-cuda-13", cudnn9_parts},
    {CBR_CUDNN,     11, "8",    "nvidia-cudnn-cu11==8.*",    "cudnn=8",      "libcudnn8=*+cuda11.*", "libcudnn8-*.cuda11.*", cudnn8_parts},
    {CBR_CUDNN,     12, "8",    "nvidia-cudnn-cu12==8.*",    "cudnn=8",      "libcudnn8=*+cuda12.*", "libcudnn8-*.cuda12.*", cudnn8_parts},
    {CBR_NCCL,      11, "2",    "nvidia-nccl-cu11",          "nccl",         "libnccl2=*+cuda11.*",  "libnccl-*+cuda11.*"},
    {CBR_NCCL,      12, "2",    "nvidia-nccl-cu12",          "nccl",         "libnccl2=*+cuda12.*",  "libnccl-*+cuda12.*"},
    {CBR_NCCL,      13, "2",    "nvidia-nccl-cu13",          "nccl",         "libnccl2=*+cuda13.*",  "libnccl-*+cuda13.*"},
    {0},
};

const cbr_release cbr_releases[] = {
    {11000, 450, 35,  80}, {11010, 455, 35,  86}, {11020, 460, 35,  86}, {11030, 465, 35,  86},
    {11040, 470, 35,  87}, {11050, 495, 35,  87}, {11060, 510, 35,  87}, {11070, 515, 35,  87},
    {11080, 520, 35,  90},
    {12000, 525, 50,  90}, {12010, 530, 50,  90}, {12020, 535, 50,  90}, {12030, 545, 50,  90},
    {12040, 550, 50,  90}, {12050, 555, 50,  90}, {12060, 560, 50,  90}, {12080, 570, 50, 120},
    {12090, 575, 50, 121},
    {13000, 580, 75, 121}, {13010, 590, 75, 121}, {13020, 595, 75, 121}, {13030, 610, 75, 121},
    {0},
};

const cbr_major cbr_majors[] = {{13, "580.65.06"}, {12, "525.60.13"}, {11, "450.80.02"}, {0}};
/* clang-format on */

static cbr_library_id library_with_name(const char *name, size_t length,
                                        int (*compare)(const char *, const char *, size_t))
{
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++)
        if (strlen(cbr_libraries[id].name) == length &&
            compare(cbr_libraries[id].name, name, length) == 0)
            return id;
    return CBR_NO_LIBRARY;
}

cbr_library_id cbr_library_named(const char *name)
{
    return library_with_name(name, strlen(name), strncasecmp);
}

const cbr_major *cbr_major_numbered(int number)
{
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (major->number == number)
            return major;
    return NULL;
}

cbr_set cbr_all_majors(void)
{
    cbr_set majors = 0;
    for (const cbr_major *major = cbr_majors; major->number; major++)
        majors |= CBR_BIT(major->number);
    return majors;
}

static cbr_version own_major(const cbr_edition *edition)
{
    return (cbr_version){1, {cbr_version_parse(edition->suffix, NULL).part[0]}};
}

const cbr_edition *cbr_edition_within(cbr_library_id library, int cuda_major, cbr_version min,
                                      cbr_version max)
{
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++) {
        if (edition->library == library && edition->cuda_major == cuda_major &&
            cbr_version_compare(own_major(edition), min) >= 0 &&
            cbr_version_compare(own_major(edition), max) <= 0)
            return edition;
    }
    return NULL;
}

const cbr_edition *cbr_edition_of(cbr_library_id library, int cuda_major)
{
    return cbr_edition_within(library, cuda_major, (cbr_version){0}, (cbr_version){0});
}

const cbr_part *cbr_parts_of(cbr_library_id library, int major)
{
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == library && own_major(edition).part[0] == major)
            return edition->parts;
    return NULL;
}

const char *cbr_edition_soname(cbr_arena *arena, const cbr_edition *edition)
{
    return cbr_format(arena, "lib%s.so.%s", cbr_libraries[edition->library].name, edition->suffix);
}

const cbr_release *cbr_release_at_most(int cuda_major, int cuda)
{
    const cbr_release *found = NULL;
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->cuda / 1000 == cuda_major && (!found || release->cuda <= cuda))
            found = release;
    return found;
}

int cbr_cuda_of_driver_branch(int branch)
{
    /* Older drivers are all too old alike; 10.0 stands for them. */
    int cuda = 10000;
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->driver_branch <= branch)
            cuda = release->cuda;
    return cuda;
}

bool cbr_release_knows_gpu(int cuda, int sm)
{
    const cbr_release *release = cbr_release_at_most(cuda / 1000, cuda);
    bool newer_than_table = !release || release[1].cuda == 0;
    return newer_than_table || sm <= release->newest_sm;
}

cbr_library_name cbr_parse_library_name(const char *file_name)
{
    enum { HASH_LENGTH = 8 };
    cbr_library_name none = {CBR_NO_LIBRARY, "", false};
    if (!cbr_starts_with(file_name, "lib"))
        return none;
    const char *name = file_name + strlen("lib");
    size_t length = strcspn(name, "-.");
    const char *rest = name + length;
    bool renamed = false;
    for (; *rest == '-' && strspn(rest + 1, "0123456789abcdef") == HASH_LENGTH; renamed = true)
        rest += 1 + HASH_LENGTH;

    if (!cbr_starts_with(rest, ".so"))
        return none;
    const char *suffix = rest + strlen(".so");
    const char *end = suffix;
    if (*suffix == '.' && cbr_version_parse(++suffix, &end).count == 0)
        return none;
    if (*end)
        return none;
    return (cbr_library_name){library_with_name(name, length, strncmp), suffix, renamed};
}

cbr_set cbr_majors_of_name(cbr_library_name name)
{
    cbr_set majors = 0;
    int own = cbr_version_parse(name.suffix, NULL).part[0];
    for (const cbr_edition *edition = cbr_editions; own && edition->suffix; edition++)
        if (edition->library == name.library && own_major(edition).part[0] == own)
            majors |= CBR_BIT(edition->cuda_major);
    return majors;
}

int cbr_only_member(cbr_set set)
{
    return __builtin_popcount(set) == 1 ? __builtin_ctz(set) : 0;
}
