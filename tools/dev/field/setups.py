"""Real packages, installed as users install them, and the code that shows whether they load."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Driver:
    release: str
    cuda: int  # the newest that it supports


R470 = Driver(release="470.82.01", cuda=11040)
R535 = Driver(release="535.104.05", cuda=12020)
R550 = Driver(release="550.54.14", cuda=12040)
R575 = Driver(release="575.57.08", cuda=12090)
R580 = Driver(release="580.65.06", cuda=13000)
DRIVERS = [R550, R575, R580]


@dataclass(frozen=True)
class Setup:
    name: str
    install: str
    module: str  # what cuprobe is asked about
    # Python that fails unless the package and its CUDA libraries load. It cannot make a context.
    use: str
    # Words of the cause, any of which will do. A healthy set-up has none.
    cause: tuple[str, ...] = ()
    force: str = ""  # installed afterwards, with --no-deps
    driver: Driver = R550
    glibc: tuple[int, int] = (2, 28)  # the oldest on which it behaves so
    large: bool = False  # it takes more than a gigabyte, with its fix


WARP = "import warp; assert warp.is_cuda_available(), 'no CUDA'"
NUMBA = "import numba.cuda; from numba.cuda.cudadrv import nvvm; nvvm.NVVM()"
CUPY = "import cupy; from cupy.cuda import cublas, cufft, nvrtc; nvrtc.getVersion()"
TENSORFLOW = "import tensorflow as tf; assert tf.config.list_physical_devices('GPU'), 'no GPU'"
TORCH = "import torch; assert torch.backends.cudnn.version()"
JAX = "import jax; from jax_cuda12_plugin import _versions; _versions.cudnn_get_version()"

SETUPS = [
    Setup(
        name="triton", install="triton==3.9.0", module="triton", use="import triton", driver=R580
    ),
    Setup(name="warp", install="warp-lang==1.20.1", module="warp", use=WARP, driver=R580),
    Setup(
        name="warp-old-driver",
        install="warp-lang==1.20.1",
        module="warp",
        use=WARP,
        cause=("CUDA 13",),
    ),
    Setup(
        name="taichi",
        install="taichi==1.7.4",
        module="taichi",
        use="import taichi; assert taichi._lib.core.with_cuda()",
    ),
    Setup(
        name="numba-cuda-alone",
        install="numba-cuda==0.30.4",
        module="numba_cuda",
        use=NUMBA,
        cause=("cudart", "nvvm", "cuda-runtime"),
    ),
    Setup(
        name="ctranslate2-execstack",
        install="ctranslate2==4.4.0 setuptools<80",
        module="ctranslate2",
        use="import ctranslate2",
        cause=("executable stack",),
        glibc=(2, 41),
    ),
    Setup(
        name="cupy",
        install="cupy-cuda12x[ctk]==14.3.0",
        module="cupy",
        use=CUPY,
        driver=R575,
        large=True,
    ),
    Setup(
        name="cupy-alone",
        install="cupy-cuda12x==14.3.0",
        module="cupy",
        use=CUPY,
        cause=("cublas", "cufft", "nvrtc"),
        driver=R575,
        large=True,
    ),
    Setup(
        name="jax", install="jax[cuda12]==0.10.2", module="jax", use=JAX, driver=R575, large=True
    ),
    Setup(
        name="paddle-alone",
        install="paddlepaddle-gpu==2.6.2 setuptools",
        module="paddle",
        use="import paddle; assert paddle.device.get_cudnn_version(), 'no cuDNN'",
        cause=("cudnn",),
        large=True,
    ),
    Setup(
        name="tensorflow",
        install="tensorflow[and-cuda]==2.22.0",
        module="tensorflow",
        use=TENSORFLOW,
        driver=R575,
        large=True,
    ),
    Setup(
        name="tensorflow-alone",
        install="tensorflow==2.22.0",
        module="tensorflow",
        use=TENSORFLOW,
        cause=("cudart", "cublas", "and-cuda"),
        driver=R575,
        large=True,
    ),
    Setup(name="torch", install="torch==2.5.1", module="torch", use=TORCH, large=True),
    Setup(
        name="torch-old-nccl",
        install="torch==2.5.1",
        force="nvidia-nccl-cu12==2.18.1",
        module="torch",
        use=TORCH,
        cause=("nccl",),
        large=True,
    ),
    Setup(
        name="torchvision-too-new",
        install="torch==2.5.1 torchvision==0.20.1",
        force="torchvision==0.21.0",
        module="torchvision",
        use="import torchvision",
        cause=("2.5.1",),
        large=True,
    ),
    Setup(
        name="torchaudio-cuda-13",
        install="torch==2.5.1 numpy",
        force="torchaudio==2.11.1",
        module="torchaudio",
        use="import torchaudio",
        cause=("2.5.1", "libcudart.so.13"),
        large=True,
    ),
]
