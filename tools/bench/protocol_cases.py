#!/usr/bin/env python3
"""Writes Systems as simulation protocols have them, for `cumd speed` and openmm_speed.py to time.

The folder gets system.xml. The membrane also gets a state.xml, which needs minimising.
"""

import argparse
from pathlib import Path

import openmm
from mdpeers.build import starting_state
from mdpeers.membrane import add_protocol, load_membrane
from mdpeers.work import read_text
from openmm import unit


def membrane(options: argparse.Namespace) -> openmm.System:
    system, pdb = load_membrane()
    state = starting_state(system, pdb.positions)
    (options.out / "state.xml").write_text(openmm.XmlSerializer.serialize(state))
    if not options.plain:
        add_protocol(system, pdb)
    return system


def restrained(options: argparse.Namespace) -> openmm.System:
    system = openmm.XmlSerializer.deserialize(read_text(options.system))
    state = openmm.XmlSerializer.deserialize(read_text(options.state))
    force = openmm.CustomExternalForce("k*periodicdistance(x, y, z, x0, y0, z0)^2")
    force.addGlobalParameter("k", 10)
    for name in ("x0", "y0", "z0"):
        force.addPerParticleParameter(name)
    for atom, position in enumerate(state.getPositions()):
        if system.getParticleMass(atom) > 5 * unit.dalton:
            force.addParticle(atom, position)
    system.addForce(force)
    return system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    cases = parser.add_subparsers(required=True)
    case = cases.add_parser(
        "membrane",
        help="OpenMM's POPC patch with CHARMM36, the force switch, restraints and a barostat",
    )
    case.add_argument("--plain", action="store_true", help="only as createSystem() makes it")
    case.set_defaults(build=membrane)
    case = cases.add_parser("restrained", help="a System with every heavy atom restrained")
    case.add_argument("system", type=Path)
    case.add_argument("state", type=Path)
    case.set_defaults(build=restrained)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    system = options.build(options)
    (options.out / "system.xml").write_text(openmm.XmlSerializer.serialize(system))


if __name__ == "__main__":
    main()
