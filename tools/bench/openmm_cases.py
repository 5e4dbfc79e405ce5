#!/usr/bin/env python3
"""Compares cumd with OpenMM's Reference platform, on the cases in tests/system/openmm."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).resolve().parents[2] / "tests/system/openmm"), None, "__main__")
