"""Writes a small se_e2_a model of random weights, smooth and soft enough for dynamics."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml

RCUT = 4.0
EMBEDDING = [1, 4, 8]
AXIS_NEURON = 3


def array(values: np.ndarray) -> dict:
    return {
        "@class": "np.ndarray",
        "@is_variable": True,
        "@version": 1,
        "dtype": "float64",
        "value": values.tolist(),
    }


def layer(random: np.random.Generator, inputs: int, outputs: int, hidden: bool = True) -> dict:
    weights = random.normal(size=(inputs, outputs)) / np.sqrt(inputs)
    biases = 0.3 * random.normal(size=outputs)
    return {
        "@variables": {"w": array(weights), "b": array(biases), "idt": None},
        "activation_function": "tanh" if hidden else "none",
        "resnet": hidden,
    }


def net(random: np.random.Generator, widths: list[int], fitting: bool = False) -> dict:
    layers = [layer(random, *pair) for pair in pairwise(widths)]
    return {"layers": [*layers, layer(random, widths[-1], 1, False)] if fitting else layers}


def descriptor(random: np.random.Generator, sel: tuple[int, int], rcut: float) -> dict:
    shape = (2, sum(sel), 4)
    return {
        "type": "se_e2_a",
        "@version": 2,
        "@variables": {"davg": array(np.zeros(shape)), "dstd": array(np.full(shape, 0.05))},
        "rcut": rcut,
        "rcut_smth": 0.5,
        "env_protection": 0.5,  # nothing keeps atoms apart, so 1/r must stay bounded
        "sel": list(sel),
        "neuron": EMBEDDING[1:],
        "axis_neuron": AXIS_NEURON,
        "type_one_side": True,
        "embeddings": {"ndim": 1, "ntypes": 2, "networks": [net(random, EMBEDDING) for _ in sel]},
    }


def fitting(random: np.random.Generator) -> dict:
    widths = [EMBEDDING[-1] * AXIS_NEURON, 8, 8]
    nets = [net(random, widths, fitting=True) for _ in range(2)]
    return {
        "type": "ener",
        "@version": 2,
        "@variables": {"bias_atom_e": array(np.array([[-3.0], [-1.0]]))},
        "dim_descrpt": widths[0],
        "dim_out": 1,
        "neuron": widths[1:],
        "mixed_types": False,
        "nets": {"ndim": 1, "ntypes": 2, "networks": nets},
    }


def write_model(
    path: Path, sel: tuple[int, int] = (24, 48), seed: int = 1, rcut: float = RCUT
) -> Path:
    random = np.random.default_rng(seed)
    model = {
        "@class": "Model",
        "@version": 2,
        "type": "standard",
        "type_map": ["O", "H"],
        "@variables": {"out_bias": array(np.zeros((1, 2, 1)))},
        "descriptor": descriptor(random, sel, rcut),
        "fitting": fitting(random),
    }
    path.write_text(yaml.safe_dump({"software": "deepmd-kit", "model": model}))
    return path


def write_doubtful_conversion(path: Path, model: Path) -> Path:
    """Marks a copy as TensorFlow's, with an excluded pair whose empty slots have rows."""
    tree = yaml.safe_load(model.read_text()) | {"backend": "TensorFlow"}
    part = tree["model"]["descriptor"]
    part["exclude_types"] = [[1, 1]]
    part["@variables"]["davg"] = array(np.array(part["@variables"]["davg"]["value"]) + 0.01)
    path.write_text(yaml.safe_dump(tree))
    return path
