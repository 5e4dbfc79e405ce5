/* All that cubridge knows of NVIDIA's libraries and releases. A new library or CUDA major is new
 * rows here. cmake/Catalog.cmake reads the rows of editions and majors too, so each keeps to a
 * line. */
#include "loader/catalog/catalog.h"

/* clang-format off */
const cbr_library cbr_libraries[CBR_LIBRARY_COUNT] = {
    [CBR_DRIVER]    = {"cuda",      "the driver", "",             "cuDriverGetVersion",    CBR_CALL_CUDA},
    [CBR_NVML]      = {"nvidia-ml", "NVML",       "",             "nvmlSystemGetNVMLVersion", CBR_CALL_TEXT,
                       .alias = "nvml"},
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

/* CUDA 13's wheels have no suffix in their names, so their versions are pinned instead. apt
 * takes a version that ends in "*" as a plain prefix, so its patterns end otherwise. */
const cbr_edition cbr_editions[] = {
    {CBR_CUDART,    11, "11.0", "nvidia-cuda-runtime-cu11",  "cudatoolkit",  "cuda-cudart-@", "cuda-cudart-@", .stand_in = "11.8.0"},
    {CBR_CUDART,    12, "12",   "nvidia-cuda-runtime-cu12",  "cuda-cudart",  "cuda-cudart-@", "cuda-cudart-@", .stand_in = "12.9.0"},
    {CBR_CUDART,    13, "13",   "nvidia-cuda-runtime==13.*", "cuda-cudart",  "cuda-cudart-@", "cuda-cudart-@"},
    {CBR_CUBLASLT,  11, "11",   "nvidia-cublas-cu11",        "cudatoolkit",  "libcublas-@",   "libcublas-@", .stand_in = "11.11.3"},
    {CBR_CUBLASLT,  12, "12",   "nvidia-cublas-cu12",        "libcublas",    "libcublas-@",   "libcublas-@", .stand_in = "12.9.2"},
    {CBR_CUBLASLT,  13, "13",   "nvidia-cublas==13.*",       "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUBLAS,    11, "11",   "nvidia-cublas-cu11",        "cudatoolkit",  "libcublas-@",   "libcublas-@", .stand_in = "11.11.3"},
    {CBR_CUBLAS,    12, "12",   "nvidia-cublas-cu12",        "libcublas",    "libcublas-@",   "libcublas-@", .stand_in = "12.9.2"},
    {CBR_CUBLAS,    13, "13",   "nvidia-cublas==13.*",       "libcublas",    "libcublas-@",   "libcublas-@"},
    {CBR_CUFFT,     11, "10",   "nvidia-cufft-cu11",         "cudatoolkit",  "libcufft-@",    "libcufft-@", .stand_in = "10.9.0"},
    {CBR_CUFFT,     12, "11",   "nvidia-cufft-cu12",         "libcufft",     "libcufft-@",    "libcufft-@", .stand_in = "11.4.1"},
    {CBR_CUFFT,     13, "12",   "nvidia-cufft==12.*",        "libcufft",     "libcufft-@",    "libcufft-@"},
    {CBR_CURAND,    11, "10",   "nvidia-curand-cu11",        "cudatoolkit",  "libcurand-@",   "libcurand-@",   .since = "10.2"},
    {CBR_CURAND,    12, "10",   "nvidia-curand-cu12",        "libcurand",    "libcurand-@",   "libcurand-@",   .since = "10.3.1"},
    {CBR_CURAND,    13, "10",   "nvidia-curand==10.4.*",     "libcurand",    "libcurand-@",   "libcurand-@",   .since = "10.4"},
    {CBR_CUSPARSE,  11, "11",   "nvidia-cusparse-cu11",      "cudatoolkit",  "libcusparse-@", "libcusparse-@", .stand_in = "11.7.5"},
    {CBR_CUSPARSE,  12, "12",   "nvidia-cusparse-cu12",      "libcusparse",  "libcusparse-@", "libcusparse-@"},
    {CBR_CUSPARSE,  13, "12",   "nvidia-cusparse==12.*",     "libcusparse",  "libcusparse-@", "libcusparse-@"},
    {CBR_CUSOLVER,  11, "11",   "nvidia-cusolver-cu11",      "cudatoolkit",  "libcusolver-@", "libcusolver-@", .stand_in = "11.4.1"},
    {CBR_CUSOLVER,  12, "11",   "nvidia-cusolver-cu12",      "libcusolver",  "libcusolver-@", "libcusolver-@", .stand_in = "11.7.5"},
    {CBR_CUSOLVER,  13, "12",   "nvidia-cusolver==12.*",     "libcusolver",  "libcusolver-@", "libcusolver-@"},
    {CBR_NVRTC,     11, "11.2", "nvidia-cuda-nvrtc-cu11",    "cudatoolkit",  "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts, .stand_in = "11.8.0"},
    {CBR_NVRTC,     12, "12",   "nvidia-cuda-nvrtc-cu12",    "cuda-nvrtc",   "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts, .stand_in = "12.9.0"},
    {CBR_NVRTC,     13, "13",   "nvidia-cuda-nvrtc==13.*",   "cuda-nvrtc",   "cuda-nvrtc-@",  "cuda-nvrtc-@",  nvrtc_parts},
    {CBR_NVJITLINK, 12, "12",   "nvidia-nvjitlink-cu12",     "libnvjitlink", "libnvjitlink-@", "libnvjitlink-@"},
    {CBR_NVJITLINK, 13, "13",   "nvidia-nvjitlink==13.*",    "libnvjitlink", "libnvjitlink-@", "libnvjitlink-@"},
    {CBR_CUDNN,     11, "9",    "nvidia-cudnn-cu11==9.*",    "cudnn=9",      "libcudnn9-cuda-11", "libcudnn9-cuda-11", cudnn9_parts},
    {CBR_CUDNN,     12, "9",    "nvidia-cudnn-cu12==9.*",    "cudnn=9",      "libcudnn9-cuda-12", "libcudnn9-cuda-12", cudnn9_parts},
    {CBR_CUDNN,     13, "9",    "nvidia-cudnn-cu13==9.*",    "cudnn=9",      "libcudnn9-cuda-13", "libcudnn9-cuda-13", cudnn9_parts},
    {CBR_CUDNN,     11, "8",    "nvidia-cudnn-cu11==8.*",    "cudnn=8",      "libcudnn8=*+cuda11.[0-9]", "libcudnn8-8.*.cuda11.*", cudnn8_parts},
    {CBR_CUDNN,     12, "8",    "nvidia-cudnn-cu12==8.*",    "cudnn=8",      "libcudnn8=*+cuda12.[0-9]", "libcudnn8-8.*.cuda12.*", cudnn8_parts},
    {CBR_NCCL,      11, "2",    "nvidia-nccl-cu11",          "nccl",         "libnccl2=*+cuda11.[0-9]",  "libnccl-2.*+cuda11.*"},
    {CBR_NCCL,      12, "2",    "nvidia-nccl-cu12",          "nccl",         "libnccl2=*+cuda12.[0-9]",  "libnccl-2.*+cuda12.*"},
    {CBR_NCCL,      13, "2",    "nvidia-nccl-cu13",          "nccl",         "libnccl2=*+cuda13.[0-9]",  "libnccl-2.*+cuda13.*"},
    {0},
};

const cbr_major cbr_majors[] = {
    {.number = 13, .driver_floor = "580.65.06", .shares_wheel_folder = true},
    {.number = 12, .driver_floor = "525.60.13"},
    {.number = 11, .driver_floor = "450.80.02", .first_wheels = "11.7"},
    {0},
};
/* clang-format on */
