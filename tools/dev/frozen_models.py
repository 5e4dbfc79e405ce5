#!/usr/bin/env python3
"""Checks the reader of .pb files against the DeePMD-kit that is installed, with its TensorFlow.

It trains a tiny model with each option for a few steps on random frames, freezes and compresses it,
and compares `cumd infer` with DeePMD-kit's own results. A model that we do not support must be
refused by its feature. Models are kept in WORK, so a second run only compares.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

np = import_module("numpy")

ATOMS = 27
OUTPUTS = ("energy", "force", "virial", "atom_energy", "atom_virial")
DESCRIPTOR = {"type": "se_e2_a", "sel": [14, 16, 15], "rcut": 3.9, "rcut_smth": 0.7, "seed": 1}


@dataclass
class Case:
    descriptor: dict[str, Any] = field(default_factory=dict)
    fitting: dict[str, Any] = field(default_factory=dict)
    model: dict[str, Any] = field(default_factory=dict)
    compress: str = ""  # the options of dp compress, if it applies
    refusal: str = ""


CASES = {
    "plain": Case(compress="-s 0.01"),
    "skips": Case(
        {"resnet_dt": True, "neuron": [2, 5, 5, 10]}, {"resnet_dt": False, "neuron": [20, 20, 40]}
    ),
    "one_side": Case(
        {"type_one_side": True, "exclude_types": [[0, 1], [2, 2]], "neuron": [1, 2]},
        {"neuron": [3]},
        compress="-s 0.2 -e 3",
    ),
    "isolated_type": Case({"exclude_types": [[0, 0], [0, 1], [0, 2]]}, compress="-s 0.1"),
    "gelu_tf": Case(
        {"activation_function": "gelu_tf"},
        {"activation_function": "gelu_tf"},
        compress="-s 0.05 -e 2",
    ),
    "silu": Case({"activation_function": "silu"}, {"activation_function": "softplus"}),
    "relu": Case(
        {"activation_function": "relu"}, {"activation_function": "relu6"}, compress="-s 0.1"
    ),
    "linear": Case({"activation_function": "none"}, {"activation_function": "sigmoid"}),
    "gelu": Case({"activation_function": "gelu"}, {"activation_function": "none"}),
    "vacuum": Case(
        {
            "set_davg_zero": True,
            "sel": [40, 44],
            "exclude_types": [[1, 1]],
            "resnet_dt": True,
            "neuron": [2, 4],
        },
        {"atom_ener": [-3.5, None], "neuron": [3, 3], "activation_function": "gelu_tf"},
        {"type_map": ["O", "H"]},
    ),
    "spare_slots": Case({"set_davg_zero": True, "sel": [60, 70, 80]}, compress="-s 0.05 -e 3"),
    "float32": Case({"precision": "float32"}, {"precision": "float32"}, compress="-s 0.01"),
    "shared_layers": Case(fitting={"layer_name": ["a", "b", "c", "d"]}),
    "no_slots": Case({"sel": [14, 0, 15]}),
    "one_type": Case({"sel": [40]}, {"neuron": []}, {"type_map": ["Cu"]}, compress="-s 0.1"),
    "silut": Case(fitting={"activation_function": "silut"}, refusal="softplus, sigmoid or silu"),
    "fparam": Case(fitting={"numb_fparam": 1}, refusal="numb_fparam"),
    "aparam": Case(fitting={"numb_aparam": 1}, refusal="numb_aparam"),
    "type_embedding": Case(model={"type_embedding": {"neuron": [4]}}, refusal="type_embedding"),
    "se_e3": Case({"type": "se_e3", "axis_neuron": None, "sel": [6, 6, 6]}, refusal="se_e2_a"),
    "se_e2_r": Case({"type": "se_e2_r", "axis_neuron": None}, refusal="se_e2_r"),
    "se_atten": Case({"type": "se_atten", "sel": 40, "attn_layer": 0}, refusal="se_atten"),
}


def release() -> tuple[int, ...]:
    return tuple(map(int, import_module("deepmd").__version__.split(".")[:2]))


def training_input(case: Case) -> dict[str, Any]:
    descriptor = {**DESCRIPTOR, "neuron": [3, 6], "axis_neuron": 2, **case.descriptor}
    model = {
        "type_map": ["O", "H", "C"],
        "descriptor": {key: value for key, value in descriptor.items() if value is not None},
        "fitting_net": {"neuron": [5, 5, 4], "seed": 2, **case.fitting},
        **case.model,
    }
    training = {"training_data": {"systems": ["data"], "batch_size": 1}, "seed": 3}
    return {
        "model": model,
        "learning_rate": {"type": "exp", "start_lr": 1e-2, "stop_lr": 1e-3, "decay_steps": 2},
        "loss": {},
        "training": {**training, "numb_steps": 4, "disp_freq": 4, "save_freq": 4},
    }


def write_system(folder: Path, names: list[str], frames: int, disorder: float) -> None:
    """Writes a disordered cubic lattice in a sheared cell, with random labels."""
    random = np.random.default_rng(frames)
    lattice = 2.2 * np.indices((3, 3, 3)).reshape(3, ATOMS).T.ravel()
    arrays = {
        "coord": lattice + random.uniform(-disorder, disorder, (frames, 3 * ATOMS)),
        "box": np.tile([6.6, 0, 0, 0.3, 6.6, 0, 0.2, -0.4, 6.6], (frames, 1)),
        "energy": random.normal(-2000, 1, frames),
        "force": random.normal(size=(frames, 3 * ATOMS)),
        "fparam": random.normal(size=(frames, 1)),
        "aparam": random.normal(size=(frames, ATOMS)),
    }
    # One close contact takes a slot past the end of a table, where releases before 3.2 differ.
    if disorder > 0.5 and release() >= (3, 2):
        arrays["coord"][-1, 3:6] = arrays["coord"][-1, :3] + [0.2, 0.1, 0.15]
    (folder / "set.000").mkdir(parents=True, exist_ok=True)
    for name, values in arrays.items():
        np.save(folder / "set.000" / name, values)
    np.savetxt(folder / "type.raw", np.arange(ATOMS) // 2 % len(names), fmt="%d")
    (folder / "type_map.raw").write_text("\n".join(names) + "\n")


def run_dp(command: str) -> None:
    """Runs it in this process, since TensorFlow takes long to start."""
    is_old = release() < (3, 0)
    import_module("deepmd.env" if is_old else "deepmd.tf.env").tf.reset_default_graph()
    main = import_module("deepmd.entrypoints.main" if is_old else "deepmd.main").main
    main([*command.split(), "--log-level", "ERROR"])


def save_results(model: Path) -> None:
    inputs = [np.load(f"test/set.000/{name}.npy") for name in ("coord", "box")]
    potential = import_module("deepmd.infer").DeepPot(str(model))
    results = potential.eval(*inputs, np.loadtxt("test/type.raw", dtype=int), atomic=True)
    np.savez(model.with_suffix(".npz"), **dict(zip(OUTPUTS, results, strict=True)))


def make_models(case: Case) -> None:
    settings = training_input(case)
    Path("input.json").write_text(json.dumps(settings))
    write_system(Path("data"), settings["model"]["type_map"], 6, 0.35)
    write_system(Path("test"), settings["model"]["type_map"], 2, 0.8)
    run_dp("train input.json")
    run_dp("freeze -o frozen.pb")
    if case.compress:
        run_dp(f"compress -i frozen.pb -o compressed.pb {case.compress}")
    for model in [] if case.refusal else Path().glob("*.pb"):
        save_results(model)
    Path("made").touch()


def judge(cumd: Path, case: Case, model: Path) -> tuple[bool, str]:
    command = [str(cumd), "infer", str(model), "test", "--out", "out", "--precision", "f64"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if case.refusal or ran.returncode:
        return bool(case.refusal) and case.refusal in ran.stderr, ran.stderr.partition("\n")[0]
    expected = np.load(model.with_suffix(".npz"))
    error = max(
        np.linalg.norm(np.load(f"out/{name}.npy").ravel() - values.ravel()) / np.linalg.norm(values)
        for name, values in expected.items()
    )
    return error < (1e-5 if "precision" in case.descriptor else 1e-8), f"{error:.1e}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cumd", type=lambda text: Path(text).resolve())
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("cases", nargs="*", help=f"by default all: {', '.join(CASES)}")
    options = parser.parse_args()
    failures = 0
    for name in options.cases or CASES:
        (options.work / name).mkdir(parents=True, exist_ok=True)
        os.chdir(options.work / name)
        if not Path("made").exists():
            make_models(CASES[name])
        for model in sorted(Path().glob("*.pb")):
            passed, detail = judge(options.cumd, CASES[name], model)
            print("ok    " if passed else "FAILED", name, model, detail, flush=True)
            failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
