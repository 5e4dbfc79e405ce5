"""Real packages, and what the loader must say of each library in them."""

from dataclasses import dataclass

NPP = "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps"
TENSORRT = "nvinfer nvinfer_plugin nvonnxparser"


@dataclass(frozen=True)
class Package:
    name: str
    cuda_major: int
    recipe: str  # an installer and its packages, or "toolkit" and a name of tools/matrix/toolkits
    versions: dict[str, str]  # by libraries, joined by spaces; as the packages are numbered
    needs: str = ""  # wheels of tools/matrix/toolkits that hold what it links to
    unverified: str = ""  # libraries whose version call is missing, or cannot be made here
    large: bool = False


def wheel(
    pin: str, major: int, libraries: str, version: str, *, needs: str = "", large: bool = False
) -> Package:
    name = pin.replace("==", "-")
    return Package(name, major, f"wheels {pin}", {libraries: version}, needs=needs, large=large)


PACKAGES = [
    wheel("nvidia-cuda-cupti-cu11==11.7.101", 11, "cupti", "11.7.101"),
    wheel("nvidia-cuda-cupti-cu11==11.8.87", 11, "cupti", "11.8.87"),
    wheel("nvidia-cuda-cupti-cu12==12.0.146", 12, "cupti", "12.0.146", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.1.105", 12, "cupti", "12.1.105"),
    wheel("nvidia-cuda-cupti-cu12==12.2.142", 12, "cupti", "12.2.142", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.3.101", 12, "cupti", "12.3.101", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.5.82", 12, "cupti", "12.5.82", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.6.80", 12, "cupti", "12.6.80", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.8.90", 12, "cupti", "12.8.90", large=True),
    wheel("nvidia-cuda-cupti-cu12==12.9.79", 12, "cupti", "12.9.79"),
    wheel("nvidia-cuda-cupti==13.0.85", 13, "cupti", "13.0.85"),
    Package(
        "nvidia-cuda-cupti-13.2.23",
        13,
        "wheels nvidia-cuda-cupti==13.2.23",
        {"cupti": "13.2.23"},
        unverified="cupti",
    ),
    wheel("nvidia-cuda-nvcc-cu11==11.8.89", 11, "nvvm", "11.8.89"),
    wheel("nvidia-cuda-nvcc-cu12==12.9.86", 12, "nvvm", "12.9.86"),
    wheel("nvidia-nvvm==13.0.88", 13, "nvvm", "13.0.88"),
    wheel("nvidia-cufile-cu12==1.14.1.1", 12, "cufile", "1.14.1"),
    wheel("nvidia-cufile==1.20.1.14", 13, "cufile", "1.20.1"),
    wheel("nvidia-npp-cu11==11.8.0.86", 11, NPP, "11.8.0", large=True),
    wheel("nvidia-npp-cu12==12.4.1.87", 12, NPP, "12.4.1", large=True),
    wheel("nvidia-npp==13.2.0.93", 13, NPP, "13.2.0"),
    wheel("nvidia-nvjpeg-cu11==11.9.0.86", 11, "nvjpeg", "11.9.0"),
    wheel("nvidia-nvjpeg-cu12==12.4.0.76", 12, "nvjpeg", "12.4.0"),
    wheel("nvidia-nvjpeg==13.3.2.43", 13, "nvjpeg", "13.3.2"),
    wheel("nvidia-cusparselt-cu12==0.6.2", 12, "cusparseLt", "0.6.2"),
    wheel("nvidia-cusparselt-cu12==0.8.1", 12, "cusparseLt", "0.8.1", large=True),
    wheel("nvidia-cusparselt-cu13==0.8.1", 13, "cusparseLt", "0.8.1", large=True),
    wheel("nvidia-cusparselt-cu13==0.10.0", 13, "cusparseLt", "0.10.0", large=True),
    wheel("cutensor-cu11==1.7.0", 11, "cutensor", "1.7.0", needs="wheels-11"),
    wheel("cutensor-cu11==2.2.0", 11, "cutensor", "2.2.0", needs="wheels-11", large=True),
    wheel("cutensor-cu12==2.9.0", 12, "cutensor", "2.9.0", needs="wheels-12", large=True),
    wheel("cutensor-cu13==2.9.0", 13, "cutensor", "2.9.0", needs="wheels-13", large=True),
    wheel("nvidia-cudss-cu12==0.7.1.4", 12, "cudss", "0.7.1", needs="wheels-12"),
    Package(
        "nvidia-cudss-cu12-1.0.0.35",
        12,
        "wheels nvidia-cudss-cu12==1.0.0.35",
        {"cudss": "1.0.0"},
        needs="wheels-12",
        unverified="cudss",
    ),
    wheel("nvidia-cudss-cu13==0.8.0.10", 13, "cudss", "0.8.0", needs="wheels-13", large=True),
    wheel("nvidia-nvshmem-cu11==3.2.5", 11, "nvshmem_host", "3.2.5"),
    wheel("nvidia-nvshmem-cu12==3.3.20", 12, "nvshmem_host", "3.3.20", large=True),
    wheel("nvidia-nvshmem-cu13==3.9.1", 13, "nvshmem_host", "3.9.1", large=True),
    wheel("tensorrt-lean-cu12-libs==11.4.0.106", 12, "nvinfer_lean", "11.4.0"),
    wheel("tensorrt-lean-cu13-libs==10.16.1.11", 13, "nvinfer_lean", "10.16.1", large=True),
    # PyPI holds no later full TensorRT: those wheels are fetched from NVIDIA's own index.
    Package(
        "tensorrt-8.5",
        11,
        "wheels --python-version=3.10 --platform=manylinux_2_17_x86_64 tensorrt==8.5.3.1",
        {TENSORRT: "8.5.3"},
        needs="wheels-11 cudnn-8",
        large=True,
    ),
    Package(
        "debian",
        11,
        "debs libcupti11.8 libnvvm4 libcufile0 libnppc11 libnvjpeg11",
        {"cupti nvvm": "11.8", "cufile": "1.4.0", "nppc": "11.8.0", "nvjpeg": "11.9.0"},
        unverified="cufile",
    ),
    Package(
        "conda-11",
        11,
        "toolkit conda-11",
        {"cupti nvvm": "11.8", NPP: "11.8.0", "nvjpeg": "11.9.0"},
    ),
    Package(
        "conda-12",
        12,
        "conda --no-deps cuda-version=12.4 cuda-cupti=12.4.127 cuda-nvvm-impl=12.4.131"
        " libcufile=1.9.1.3 libnvjpeg=12.3.1.117",
        {"cupti": "12.4.127", "nvvm": "12.4.131", "cufile": "1.9.1", "nvjpeg": "12.3.1"},
    ),
    Package(
        "conda-12-large",
        12,
        "conda cuda-version=12.4 libnpp=12.2.5.30 cusparselt=0.8.1.1 cutensor=2.6.0.4"
        " libcudss=0.5.0.16 libnvshmem3=3.5.19",
        {
            NPP: "12.2.5",
            "cusparseLt": "0.8.1",
            "cutensor": "2.6.0",
            "cudss": "0.5.0",
            "nvshmem_host": "3.5.19",
        },
        large=True,
    ),
    Package(
        "conda-13",
        13,
        "conda cuda-version=13.2 cuda-cupti=13.2.23 cuda-nvvm-impl=13.2.51 libcufile=1.17.0.44"
        " libnvjpeg=13.0.4.44 libnpp=13.1.0.44 cusparselt=0.9.0.3",
        {
            "cupti": "13.2.23",
            "nvvm": "13.2.51",
            "cufile": "1.17.0",
            "nvjpeg": "13.0.4",
            NPP: "13.1.0",
            "cusparseLt": "0.9.0",
        },
        unverified="cupti",
        large=True,
    ),
]
