/* All that cubridge knows of NVIDIA's libraries and releases. A new library or CUDA major is new
 * rows here. cmake/Catalog.cmake reads the rows of editions and majors too, so each keeps to a
 * line. */
#include "loader/catalog/catalog.h"

/* clang-format off */
/* CUPTI 12.0 and 12.1 answer as 11.8 does, whatever the list in cupti_version.h says. */
static const cbr_interface cupti_interfaces[] = {
    {"0",      "11.0", "11.7"}, {"0.0.18", "11.8", "12.1"}, {"0.0.19", "12.0", "12.2"},
    {"0.0.20", "12.2", "12.2"}, {"0.0.21", "12.3", "12.3"}, {"0.0.22", "12.4", "12.4"},
    {"0.0.23", "12.5", "12.5"}, {"0.0.24", "12.6", "12.6"}, {"0.0.25", "12.6", "12.8"},
    {"0.0.26", "12.8", "12.8"}, {"0.0.27", "12.9", "12.9"}, {"13"}, {0}};

static const cbr_interface nvvm_interfaces[] = {{"1", "11", "11"}, {"2", "12", "99"}, {0}};

#define ASK(function, shape) .version_function = #function, .version_call = CBR_CALL_##shape

/* Each of NPP's libraries links to its core, which answers for them all. */
#define NPP(stem, heading) \
    .name = (stem), .title = (heading), .wheel = "npp", ASK(nppGetLibVersion, RETURNS_PARTS), \
    .same_release = CBR_BIT(CBR_NPPC)

#define TENSORRT(stem, heading, package) \
    .name = (stem), .title = (heading), .wheel = (package), ASK(getInferLibVersion, RETURNS_INT), \
    .apart = true, .same_release = CBR_BIT(CBR_NVINFER)

const cbr_library cbr_libraries[CBR_LIBRARY_COUNT] = {
    [CBR_DRIVER]     = {.name = "cuda", .title = "the driver", .wheel = "",
                        ASK(cuDriverGetVersion, CUDA), .no_gpu_code = true},
    [CBR_NVML]       = {.name = "nvidia-ml", .alias = "nvml", .title = "NVML", .wheel = "",
                        ASK(nvmlSystemGetNVMLVersion, TEXT), .no_gpu_code = true},

    [CBR_CUDART]     = {.name = "cudart", .title = "cudart", .wheel = "cuda_runtime",
                        ASK(cudaRuntimeGetVersion, CUDA), .starts_driver_since = 1,
                        .follows_toolkit = true, .no_gpu_code = true},
    [CBR_CUBLASLT]   = {.name = "cublasLt", .title = "cuBLASLt", .wheel = "cublas",
                        ASK(cublasLtGetProperty, PROPERTY), .cuda_function = "cublasLtGetCudartVersion"},
    [CBR_CUBLAS]     = {.name = "cublas", .title = "cuBLAS", .wheel = "cublas",
                        ASK(cublasGetProperty, PROPERTY), .cuda_function = "cublasGetCudartVersion",
                        .same_release = CBR_BIT(CBR_CUBLASLT)},
    [CBR_CUFFT]      = {.name = "cufft", .title = "cuFFT", .wheel = "cufft",
                        ASK(cufftGetProperty, PROPERTY),
                        .companions = CBR_BIT(CBR_NVJITLINK) | CBR_BIT(CBR_NVRTC), .companions_since = 12},
    [CBR_CURAND]     = {.name = "curand", .title = "cuRAND", .wheel = "curand",
                        ASK(curandGetProperty, PROPERTY)},
    [CBR_CUSPARSE]   = {.name = "cusparse", .title = "cuSPARSE", .wheel = "cusparse",
                        ASK(cusparseGetProperty, PROPERTY), .links = CBR_BIT(CBR_NVJITLINK)},
    [CBR_CUSOLVER]   = {.name = "cusolver", .title = "cuSOLVER", .wheel = "cusolver",
                        ASK(cusolverGetProperty, PROPERTY),
                        .links = CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_CUSPARSE) | CBR_BIT(CBR_NVJITLINK)},
    [CBR_NVRTC]      = {.name = "nvrtc", .title = "NVRTC", .wheel = "cuda_nvrtc",
                        ASK(nvrtcVersion, TWO_PARTS), .follows_toolkit = true, .writes_ptx = true},
    [CBR_NVJITLINK]  = {.name = "nvJitLink", .title = "nvJitLink", .wheel = "nvjitlink",
                        ASK(nvJitLinkVersion, TWO_PARTS), .follows_toolkit = true},
    [CBR_CUDNN]      = {.name = "cudnn", .title = "cuDNN", .wheel = "cudnn",
                        ASK(cudnnGetProperty, PROPERTY), .cuda_function = "cudnnGetCudartVersion", .apart = true,
                        .companions = CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_CUBLASLT) | CBR_BIT(CBR_NVRTC)},
    [CBR_NCCL]       = {.name = "nccl", .title = "NCCL", .wheel = "nccl",
                        ASK(ncclGetVersion, PACKED), .apart = true},

    [CBR_CUPTI]      = {.name = "cupti", .title = "CUPTI", .wheel = "cuda_cupti",
                        .numbering = CBR_NUMBERED_BY_RELEASE,
                        ASK(cuptiGetVersion, PACKED), .interfaces = cupti_interfaces,
                        .calls_driver_since = "13.2", .follows_toolkit = true},
    [CBR_NVVM]       = {.name = "nvvm", .title = "NVVM", .wheel = "nvvm",
                        .numbering = CBR_NUMBERED_BY_ABI, .stamp = "Cuda compilation tools, release ",
                        ASK(nvvmVersion, TWO_PARTS), .interfaces = nvvm_interfaces,
                        .follows_toolkit = true, .writes_ptx = true},
    [CBR_CUFILE]     = {.name = "cufile", .title = "cuFile", .wheel = "cufile", .numbering = CBR_NUMBERED_BY_ABI,
                        ASK(cuFileGetVersion, CUDA_PAIR), .no_gpu_code = true},
    [CBR_NPPC]       = {NPP("nppc", "NPP"), .alias = "npp"},
    [CBR_NPPIAL]     = {NPP("nppial", "NPPIAL")},
    [CBR_NPPICC]     = {NPP("nppicc", "NPPICC")},
    [CBR_NPPIDEI]    = {NPP("nppidei", "NPPIDEI")},
    [CBR_NPPIF]      = {NPP("nppif", "NPPIF")},
    [CBR_NPPIG]      = {NPP("nppig", "NPPIG")},
    [CBR_NPPIM]      = {NPP("nppim", "NPPIM")},
    [CBR_NPPIST]     = {NPP("nppist", "NPPIST")},
    [CBR_NPPISU]     = {NPP("nppisu", "NPPISU")},
    [CBR_NPPITC]     = {NPP("nppitc", "NPPITC")},
    [CBR_NPPS]       = {NPP("npps", "NPPS")},
    [CBR_NVJPEG]     = {.name = "nvjpeg", .title = "nvJPEG", .wheel = "nvjpeg",
                        ASK(nvjpegGetProperty, PROPERTY)},
    [CBR_CUSPARSELT] = {.name = "cusparseLt", .title = "cuSPARSELt", .wheel = "cusparselt",
                        ASK(cusparseLtGetProperty, PROPERTY), .apart = true},
    [CBR_CUTENSOR]   = {.name = "cutensor", .title = "cuTENSOR", .wheel = "cutensor",
                        ASK(cutensorGetVersion, RETURNS_SIZE), .cuda_function = "cutensorGetCudartVersion",
                        .apart = true, .links = CBR_BIT(CBR_CUBLASLT)},
    [CBR_CUDSS]      = {.name = "cudss", .title = "cuDSS", .wheel = "cudss",
                        ASK(cudssGetProperty, PROPERTY), .starts_driver_since = 1,
                        .apart = true, .links = CBR_BIT(CBR_CUBLAS) | CBR_BIT(CBR_NVRTC)},
    [CBR_NVSHMEM]    = {.name = "nvshmem_host", .alias = "nvshmem", .title = "NVSHMEM", .wheel = "nvshmem",
                        ASK(nvshmemx_vendor_get_version_info, THREE_PARTS), .apart = true},
    [CBR_NVINFER]        = {TENSORRT("nvinfer", "TensorRT", "tensorrt"), .alias = "tensorrt"},
    [CBR_NVINFER_PLUGIN] = {TENSORRT("nvinfer_plugin", "TensorRT plugins", "tensorrt")},
    [CBR_NVONNXPARSER]   = {TENSORRT("nvonnxparser", "TensorRT ONNX parser", "tensorrt")},
    [CBR_NVINFER_LEAN]   = {TENSORRT("nvinfer_lean", "TensorRT lean runtime", "tensorrt_lean")},
};

static const cbr_part nvrtc_parts[] = {{"libnvrtc-builtins", true}, {0}};

static const cbr_part cudnn8_parts[] = {
    {"libcudnn_ops_infer", true},  {"libcudnn_cnn_infer", true},  {"libcudnn_adv_infer", false},
    {"libcudnn_ops_train", false}, {"libcudnn_cnn_train", false}, {"libcudnn_adv_train", false}, {0}};

static const cbr_part cudnn9_parts[] = {
    {"libcudnn_graph", true}, {"libcudnn_ops", true}, {"libcudnn_cnn", true}, {"libcudnn_adv", false},
    {"libcudnn_engines_precompiled", false}, {"libcudnn_engines_runtime_compiled", false},
    {"libcudnn_engines_tensor_ir", false}, {"libcudnn_heuristic", false}, {0}};

#define NPP_EDITIONS(id) \
    {id, 11, "11", "nvidia-npp-cu11",  "cudatoolkit", "libnpp-@", "libnpp-@"}, \
    {id, 12, "12", "nvidia-npp-cu12",  "libnpp",      "libnpp-@", "libnpp-@"}, \
    {id, 13, "13", "nvidia-npp==13.*", "libnpp",      "libnpp-@", "libnpp-@"}

/* conda-forge has no TensorRT. Its packages for apt and dnf hold the CUDA major in their version. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a literal in parentheses would not join the next. */
#define TENSORRT_EDITION(id, cuda, own, pip, package, wheel_folder) \
    {id, cuda, #own, pip, NULL, package #own "=*+cuda" #cuda ".[0-9]", \
     package #own "-" #own ".*.cuda" #cuda ".*", .folder = (wheel_folder)}
/* NOLINTEND(bugprone-macro-parentheses) */
#define TENSORRT_EDITIONS(id, wheel, package, folder) \
    TENSORRT_EDITION(id, 12, 11, wheel "-cu12-libs==11.*", package, folder), \
    TENSORRT_EDITION(id, 13, 11, wheel "-cu13-libs==11.*", package, folder), \
    TENSORRT_EDITION(id, 11, 10, wheel "-cu11-libs==10.*", package, folder), \
    TENSORRT_EDITION(id, 12, 10, wheel "-cu12-libs==10.*", package, folder), \
    TENSORRT_EDITION(id, 13, 10, wheel "-cu13-libs==10.*", package, folder)
#define FULL_TENSORRT_EDITIONS(id, package) \
    TENSORRT_EDITIONS(id, "tensorrt", package, "tensorrt_libs"), \
    TENSORRT_EDITION(id, 11, 8, "tensorrt==8.5.*", package, "tensorrt"), \
    TENSORRT_EDITION(id, 12, 8, "tensorrt==8.6.*", package, "tensorrt_libs")

/* The columns are the library, the CUDA major, the end of the soname, and the packages of pip,
 * conda, apt and dnf. Within a CUDA major, the newest comes first.
 *
 * CUDA 13's wheels have no suffix in their names, so their versions are pinned instead. apt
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

    {CBR_CUPTI,     11, "11.8", "nvidia-cuda-cupti-cu11==11.8.*", "cudatoolkit=11.8", "cuda-cupti-11-8", "cuda-cupti-11-8"},
    {CBR_CUPTI,     11, "11.7", "nvidia-cuda-cupti-cu11==11.7.*", "cudatoolkit=11.7", "cuda-cupti-11-7", "cuda-cupti-11-7"},
    {CBR_CUPTI,     12, "12",   "nvidia-cuda-cupti-cu12",    "cuda-cupti",   "cuda-cupti-@",  "cuda-cupti-@"},
    {CBR_CUPTI,     13, "13",   "nvidia-cuda-cupti==13.*",   "cuda-cupti",   "cuda-cupti-@",  "cuda-cupti-@"},
    {CBR_NVVM,      11, "4",    "nvidia-cuda-nvcc-cu11",     "cudatoolkit",  "cuda-nvcc-@",   "cuda-nvcc-@", .folder = "nvidia/cuda_nvcc/nvvm/lib64"},
    {CBR_NVVM,      12, "4",    "nvidia-cuda-nvcc-cu12",     "cuda-nvvm-impl", "cuda-nvcc-@", "cuda-nvcc-@", .folder = "nvidia/cuda_nvcc/nvvm/lib64"},
    {CBR_NVVM,      13, "4",    "nvidia-nvvm==13.*",         "cuda-nvvm-impl", "libnvvm-@",   "libnvvm-@"},
    {CBR_CUFILE,    11, "0",    NULL,                        NULL,           "libcufile-@",   "libcufile-@", .since = "1.0"},
    {CBR_CUFILE,    12, "0",    "nvidia-cufile-cu12",        "libcufile",    "libcufile-@",   "libcufile-@", .since = "1.5"},
    {CBR_CUFILE,    13, "0",    "nvidia-cufile==1.*",        "libcufile",    "libcufile-@",   "libcufile-@", .since = "1.15"},
    NPP_EDITIONS(CBR_NPPC),   NPP_EDITIONS(CBR_NPPIAL), NPP_EDITIONS(CBR_NPPICC), NPP_EDITIONS(CBR_NPPIDEI),
    NPP_EDITIONS(CBR_NPPIF),  NPP_EDITIONS(CBR_NPPIG),  NPP_EDITIONS(CBR_NPPIM),  NPP_EDITIONS(CBR_NPPIST),
    NPP_EDITIONS(CBR_NPPISU), NPP_EDITIONS(CBR_NPPITC), NPP_EDITIONS(CBR_NPPS),
    {CBR_NVJPEG,    11, "11",   "nvidia-nvjpeg-cu11",        "cudatoolkit",  "libnvjpeg-@",   "libnvjpeg-@"},
    {CBR_NVJPEG,    12, "12",   "nvidia-nvjpeg-cu12",        "libnvjpeg",    "libnvjpeg-@",   "libnvjpeg-@"},
    {CBR_NVJPEG,    13, "13",   "nvidia-nvjpeg==13.*",       "libnvjpeg",    "libnvjpeg-@",   "libnvjpeg-@"},
    {CBR_CUSPARSELT, 11, "0",   NULL,                        "cusparselt",   NULL,            NULL},
    {CBR_CUSPARSELT, 12, "0",   "nvidia-cusparselt-cu12",    "cusparselt",   "libcusparselt0-cuda-12", "libcusparselt0-cuda-12",
     .earlier = {"0.7", "cusparselt/lib"}},
    {CBR_CUSPARSELT, 13, "0",   "nvidia-cusparselt-cu13",    "cusparselt",   "libcusparselt0-cuda-13", "libcusparselt0-cuda-13",
     .folder = "nvidia/cu13/lib", .earlier = {"0.9", "nvidia/cusparselt/lib"}},
    {CBR_CUTENSOR,  11, "2",    "cutensor-cu11==2.*",        "cutensor=2",   "libcutensor2",  "libcutensor2", .folder = "cutensor/lib"},
    {CBR_CUTENSOR,  12, "2",    "cutensor-cu12==2.*",        "cutensor=2",   "libcutensor2-cuda-12", "libcutensor2-cuda-12", .folder = "cutensor/lib"},
    {CBR_CUTENSOR,  13, "2",    "cutensor-cu13==2.*",        "cutensor=2",   "libcutensor2-cuda-13", "libcutensor2-cuda-13", .folder = "cutensor/lib"},
    {CBR_CUTENSOR,  11, "1",    "cutensor-cu11==1.*",        "cutensor=1",   "libcutensor1",  "libcutensor1", .folder = "cutensor/lib"},
    {CBR_CUTENSOR,  12, "1",    "cutensor-cu12==1.*",        "cutensor=1",   "libcutensor1",  "libcutensor1", .folder = "cutensor/lib"},
    {CBR_CUDSS,     12, "1",    "nvidia-cudss-cu12==1.*",    NULL,           NULL,            NULL, .folder = "nvidia/cu12/lib"},
    {CBR_CUDSS,     13, "1",    "nvidia-cudss-cu13==1.*",    NULL,           NULL,            NULL, .folder = "nvidia/cu13/lib"},
    {CBR_CUDSS,     12, "0",    "nvidia-cudss-cu12==0.*",    "libcudss=0",   "libcudss0-cuda-12", "libcudss0-cuda-12", .folder = "nvidia/cu12/lib"},
    {CBR_CUDSS,     13, "0",    "nvidia-cudss-cu13==0.*",    "libcudss=0",   "libcudss0-cuda-13", "libcudss0-cuda-13", .folder = "nvidia/cu13/lib"},
    {CBR_NVSHMEM,   11, "3",    "nvidia-nvshmem-cu11",       NULL,           "libnvshmem3-cuda-11", "libnvshmem3-cuda-11"},
    {CBR_NVSHMEM,   12, "3",    "nvidia-nvshmem-cu12",       "libnvshmem3",  "libnvshmem3-cuda-12", "libnvshmem3-cuda-12"},
    {CBR_NVSHMEM,   13, "3",    "nvidia-nvshmem-cu13",       "libnvshmem3",  "libnvshmem3-cuda-13", "libnvshmem3-cuda-13"},
    FULL_TENSORRT_EDITIONS(CBR_NVINFER, "libnvinfer"),
    FULL_TENSORRT_EDITIONS(CBR_NVINFER_PLUGIN, "libnvinfer-plugin"),
    FULL_TENSORRT_EDITIONS(CBR_NVONNXPARSER, "libnvonnxparsers"),
    TENSORRT_EDITIONS(CBR_NVINFER_LEAN, "tensorrt-lean", "libnvinfer-lean", "tensorrt_lean_libs"),
    {0},
};

#define ALL_OF_TENSORRT (CBR_BIT(CBR_NVINFER_LEAN + 1) - CBR_BIT(CBR_NVONNXPARSER))

const cbr_place cbr_places[] = {
    {CBR_BIT(CBR_NCCL),       CBR_IN_SDK,           "comm_libs/1*/nccl/lib"},
    {CBR_BIT(CBR_NCCL),       CBR_IN_SDK,           "comm_libs/nccl/lib"},
    {CBR_BIT(CBR_CUPTI),      CBR_IN_TOOLKIT,       "extras/CUPTI/lib64"},
    {CBR_BIT(CBR_CUPTI),      CBR_IN_SDK,           "cuda/1*/extras/CUPTI/lib64"},
    {CBR_BIT(CBR_NVVM),       CBR_IN_TOOLKIT,       "nvvm/lib64"},
    {CBR_BIT(CBR_NVVM),       CBR_IN_SDK,           "cuda/1*/nvvm/lib64"},
    {CBR_BIT(CBR_NVVM),       CBR_IN_SITE_PACKAGES, "nvidia/cuda_nvcc/nvvm/lib64"},
    {CBR_BIT(CBR_CUSPARSELT), CBR_IN_SITE_PACKAGES, "cusparselt/lib"},
    {CBR_BIT(CBR_CUSPARSELT), CBR_IN_SYSTEM_FOLDER, "libcusparseLt/1*"},
    {CBR_BIT(CBR_CUSPARSELT), CBR_IN_VARIABLE,      "CUSPARSELT_DIR"},
    {CBR_BIT(CBR_CUTENSOR),   CBR_IN_TOOLKIT,       "lib/1*"},
    {CBR_BIT(CBR_CUTENSOR),   CBR_IN_SITE_PACKAGES, "cutensor/lib"},
    {CBR_BIT(CBR_CUTENSOR),   CBR_IN_SYSTEM_FOLDER, "libcutensor/1*"},
    {CBR_BIT(CBR_CUTENSOR),   CBR_IN_VARIABLE,      "CUTENSOR_ROOT"},
    {CBR_BIT(CBR_CUTENSOR),   CBR_IN_VARIABLE,      "CUTENSOR_PATH"},
    {CBR_BIT(CBR_CUDSS),      CBR_IN_SYSTEM_FOLDER, "libcudss/1*"},
    {CBR_BIT(CBR_CUDSS),      CBR_IN_VARIABLE,      "CUDSS_DIR"},
    {CBR_BIT(CBR_NVSHMEM),    CBR_IN_SDK,           "comm_libs/1*/nvshmem/lib"},
    {CBR_BIT(CBR_NVSHMEM),    CBR_IN_SYSTEM_FOLDER, "nvshmem/1*"},
    {CBR_BIT(CBR_NVSHMEM),    CBR_IN_VARIABLE,      "NVSHMEM_HOME"},
    {ALL_OF_TENSORRT,         CBR_IN_SITE_PACKAGES, "tensorrt_libs"},
    {ALL_OF_TENSORRT,         CBR_IN_SITE_PACKAGES, "tensorrt_lean_libs"},
    {ALL_OF_TENSORRT,         CBR_IN_SITE_PACKAGES, "tensorrt"},
    {ALL_OF_TENSORRT,         CBR_IN_VARIABLE,      "TENSORRT_ROOT"},
    {0},
};

const cbr_major cbr_majors[] = {
    {.number = 13, .driver_floor = "580.65.06", .shares_wheel_folder = true},
    {.number = 12, .driver_floor = "525.60.13"},
    {.number = 11, .driver_floor = "450.80.02", .first_wheels = "11.7"},
    {0},
};
/* clang-format on */
