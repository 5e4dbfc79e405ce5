"""What the figures were measured on."""

import os
import platform
import re
from datetime import datetime, timezone
from pathlib import Path

from mdpeers.work import BenchError, run


def describe_gpu() -> dict[str, str]:
    """Each code picks a GPU in its own way, so they are sure to agree only if they see one."""
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        query.append(f"--id={visible}")
        os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # which is how nvidia-smi numbers them
    try:
        gpus = run(*query).strip().splitlines()
    except BenchError as failure:
        raise BenchError(f"{failure}; to try the benchmark without a GPU, give --cpu") from failure
    if len(gpus) != 1:
        raise BenchError(f"{len(gpus)} GPUs are visible; name one in CUDA_VISIBLE_DEVICES")
    card, driver = gpus[0].rsplit(", ", 1)
    return {"card": card, "driver": driver}


def describe_machine(cores: int, on_gpu: bool) -> dict[str, str]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        **(describe_gpu() if on_gpu else {"card": "no GPU", "driver": "none"}),
        "cpu": model[1] if model else platform.machine(),
        "cores": str(cores),
        "date": datetime.now(timezone.utc).date().isoformat(),
    }
