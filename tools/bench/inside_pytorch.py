#!/usr/bin/env python3
"""Runs the CUDA provider on PyTorch's own tensors, stream and graph, in PyTorch's process.

Every result must have the same bits as the CPU provider's, and PyTorch must not notice.
Exits with 77 if PyTorch is not installed or sees no GPU.
"""

import argparse
import ctypes
import sys
from contextlib import closing
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import NamedTuple

SKIPPED = 77

try:
    import torch
except ImportError:
    print("skipped: PyTorch is not installed")
    sys.exit(SKIPPED)

NFRAMES, NLOC, NALL, NNEI, WIDTH = 2, 3000, 3500, 138, 4
HOST, DEVICE, WARNING = 0, 1, 1


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("cuda_major", c_int),
        *((name, c_char_p) for name in ("cuda_path", "driver", "selection", "device")),
        *((name, c_char_p) for name in ("architectures", "provider", "provider_path")),
        ("threads", c_int),
        ("allocator", c_void_p),
    )


class Config(Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int32) for name in ("precision", "max_nall", "max_frames")),
    )


class Args(Structure):
    _fields_ = (
        ("size", c_size_t),
        *((name, c_int32) for name in ("variant", "flags", "nframes", "nloc", "nall", "nnei")),
        ("memory", c_int),
        *((name, c_void_p) for name in ("stream", "net_deriv", "in_deriv", "rij", "nlist")),
        *((name, c_void_p) for name in ("force", "virial", "atom_virial")),
    )


class Table(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("create", ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(Config), POINTER(c_void_p), c_void_p)),
        ("destroy", ctypes.CFUNCTYPE(None, c_void_p)),
        ("run", ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(Args), c_void_p)),
        ("wait", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)),
    )


class Binding(Structure):
    _fields_ = (("table", POINTER(Table)), ("session", c_void_p), ("version", c_uint32))


class Inputs(NamedTuple):
    net_deriv: torch.Tensor
    in_deriv: torch.Tensor
    rij: torch.Tensor
    nlist: torch.Tensor


class Outputs(NamedTuple):
    force: torch.Tensor
    virial: torch.Tensor
    atom_virial: torch.Tensor


class CubridgeError(RuntimeError):
    """A call failed. The message is its report."""


class Assembler:
    """A context and an assembler, on one provider."""

    def __init__(self, library: ctypes.CDLL, provider: str, dtype: torch.dtype) -> None:
        self._library = library
        self._report = c_void_p(library.cubridge_report_create())
        self._context, self._state = c_void_p(), c_void_p()
        options = Options(ctypes.sizeof(Options), provider=provider.encode())
        if provider == "cuda":
            options.device = str(torch.cuda.current_device()).encode()
        self._check(library.cubridge_open(byref(options), None, byref(self._context), self._report))
        binding = Binding()
        self._check(
            library.cubridge_bind(self._context, b"assemble", 1, byref(binding), self._report)
        )
        self._table = binding.table.contents
        config = Config(ctypes.sizeof(Config), torch.finfo(dtype).bits, NALL, NFRAMES)
        self._check(self._table.create(binding.session, config, self._state, self._report))

    def run(self, inputs: Inputs, outputs: Outputs) -> None:
        """On the GPU this only queues the work, on PyTorch's current stream."""
        memory, stream = HOST, None
        if inputs.nlist.is_cuda:
            memory, stream = DEVICE, torch.cuda.current_stream().cuda_stream
        arrays = (tensor.data_ptr() for tensor in (*inputs, *outputs))
        shape = (NFRAMES, NLOC, NALL, NNEI)
        args = Args(ctypes.sizeof(Args), WIDTH, 0, *shape, memory, stream, *arrays)
        self._check(self._table.run(self._state, args, self._report))

    def wait(self) -> None:
        stream = torch.cuda.current_stream().cuda_stream
        self._check(self._table.wait(self._state, stream, self._report))

    def close(self) -> None:
        self._table.destroy(self._state)
        self._library.cubridge_close(self._context)
        self._library.cubridge_report_destroy(self._report)

    def _check(self, status: int) -> None:
        text = self._library.cubridge_report_text(self._report, WARNING).decode()
        self._library.cubridge_report_clear(self._report)
        if status:
            raise CubridgeError(text)


def load_library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path.resolve()))
    library.cubridge_report_create.restype = c_void_p
    library.cubridge_report_text.restype = c_char_p
    return library


def current_context() -> int | None:
    context = c_void_p()
    ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(byref(context))
    return context.value


def random_inputs(dtype: torch.dtype) -> Inputs:
    """A third of the slots are empty. Like a model's, the arrays come from work on the stream."""
    slots = (NFRAMES, NLOC, NNEI)
    return Inputs(
        torch.randn(*slots, WIDTH, dtype=dtype, device="cuda"),
        torch.randn(*slots, WIDTH, 3, dtype=dtype, device="cuda"),
        torch.randn(*slots, 3, dtype=dtype, device="cuda"),
        torch.randint(-NALL // 2, NALL, slots, dtype=torch.int32, device="cuda").clamp(min=-1),
    )


def blank_outputs(dtype: torch.dtype, device: str) -> Outputs:
    shapes = ((NFRAMES, NALL, 3), (NFRAMES, 9), (NFRAMES, NALL, 9))
    return Outputs(*(torch.full(shape, torch.nan, dtype=dtype, device=device) for shape in shapes))


def matches_cpu(cpu: Assembler, inputs: Inputs, outputs: Outputs) -> bool:
    expected = blank_outputs(inputs.rij.dtype, "cpu")
    cpu.run(Inputs(*(tensor.cpu() for tensor in inputs)), expected)
    return all(
        torch.equal(ours.cpu().view(torch.uint8), theirs.view(torch.uint8))
        for ours, theirs in zip(outputs, expected, strict=True)
    )


def force_by_pytorch(inputs: Inputs) -> torch.Tensor:
    pairs = (inputs.net_deriv.double().unsqueeze(-1) * inputs.in_deriv.double()).sum(-2)
    force = torch.zeros(NFRAMES, NALL, 3, dtype=torch.float64, device="cuda")
    force[:, :NLOC] -= pairs.sum(2)
    for frame, nlist in enumerate(inputs.nlist):
        force[frame].index_add_(0, nlist[nlist >= 0].long(), pairs[frame][nlist >= 0])
    return force


def expect(passed: bool, claim: str) -> None:
    print(f"{'ok    ' if passed else 'FAILED'} {claim}", flush=True)
    if not passed:
        sys.exit(1)


def check_stream(gpu: Assembler, cpu: Assembler, dtype: torch.dtype) -> None:
    inputs, outputs = random_inputs(dtype), blank_outputs(dtype, "cuda")
    gpu.run(inputs, outputs)
    gpu.wait()
    expect(matches_cpu(cpu, inputs, outputs), f"{dtype}: on a side stream, the CPU's bits")
    expected = force_by_pytorch(inputs)
    error = float((outputs.force - expected).norm() / expected.norm())
    expect(error < 20 * torch.finfo(dtype).eps, f"{dtype}: within {error:.1e} of index_add_")


def check_graph(gpu: Assembler, cpu: Assembler, dtype: torch.dtype) -> None:
    inputs, outputs = random_inputs(dtype), blank_outputs(dtype, "cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        gpu.run(inputs, outputs)
    for scale in (1.0, 1e9, 1e-9):
        inputs.net_deriv.normal_(std=scale)
        graph.replay()
        gpu.wait()
        expect(matches_cpu(cpu, inputs, outputs), f"{dtype}: replayed at scale {scale:g}, likewise")

    inputs.nlist[0, 0, 0] = NALL
    graph.replay()
    complaint = ""
    try:
        gpu.wait()
    except CubridgeError as error:
        complaint = str(error)
    expect("index-out-of-range" in complaint, f"{dtype}: a bad index in a replay is reported")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libcubridge.so")
    path = parser.parse_args().library
    if not torch.cuda.is_available():
        print("skipped: PyTorch sees no GPU")
        return SKIPPED

    torch.manual_seed(1)
    witness = torch.arange(1000, device="cuda")
    context = current_context()
    library = load_library(path)
    for dtype in (torch.float32, torch.float64):
        with (
            closing(Assembler(library, "cuda", dtype)) as gpu,
            closing(Assembler(library, "cpu", dtype)) as cpu,
            torch.cuda.stream(torch.cuda.Stream()),
        ):
            check_stream(gpu, cpu, dtype)
            check_graph(gpu, cpu, dtype)
    expect(current_context() == context, "PyTorch's context is still current")
    expect(witness.cpu().tolist() == list(range(1000)), "its older tensors are intact")
    return 0


if __name__ == "__main__":
    sys.exit(main())
