"""Writes a .yaml model again as a .dp file, as `dp convert-backend` would."""

import json
from pathlib import Path

import h5py
import numpy as np
import yaml


def write_dp(source: Path, path: Path, compression: str | None = None) -> Path:
    def stored(entry: object) -> object:
        if isinstance(entry, list):
            return [stored(item) for item in entry]
        if not isinstance(entry, dict):
            return entry
        if "dtype" not in entry:
            return {key: stored(value) for key, value in entry.items()}
        values = np.array(entry["value"], dtype=entry["dtype"])
        name = f"variable_{len(file):04}"
        return file.create_dataset(name, data=values, compression=compression).name

    with h5py.File(path, "w") as file:
        file.attrs["json"] = json.dumps(stored(yaml.safe_load(source.read_text())))
    return path
