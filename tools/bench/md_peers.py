#!/usr/bin/env python3
"""Times cubridge, OpenMM and GROMACS on one GPU, and gives each one's force error.

It writes results.json, results.md and results.svg. docs/benchmark-md.md is the manual.
"""

import argparse
import lzma
import math
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mdpeers.cases import CASES
from mdpeers.machine import describe_machine
from mdpeers.report import read_results, write_report
from mdpeers.results import GROMACS, OPENMM, PINNED, SCHEMA, Results
from mdpeers.table import markdown
from mdpeers.work import BenchError, Job, run, say

STAGES = ("build", "equilibrate", "reference", "convert", "measure", "report")
CODES = ("cubridge", "openmm", "gromacs")


def some_of(names: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        for name in chosen:
            if name not in names:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(names)}")
        return [name for name in names if name in chosen]

    return parse


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, required=True, metavar="DIR", help="keeps the prepared inputs")
    add("--out", type=Path, metavar="DIR", help="gets the results; by default, the work folder")
    add("--prefix", type=Path, metavar="DIR", help="of cubridge; by default cumd is on PATH")
    add("--gmx", default="gmx", metavar="PROGRAM", help="a CUDA build of GROMACS; gmx")
    add("--examples", type=Path, metavar="DIR", help="OpenMM's; by default, this environment's")
    for option, names in (("--systems", list(CASES)), ("--codes", CODES), ("--stages", STAGES)):
        add(option, type=some_of(names), metavar="A,B", help=f"some of {','.join(names)}")
    add("--seconds", type=float, default=1.5, help="timed for a figure, and half in a sweep; 1.5")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="to use; by default, all")
    add("--cpu", action="store_true", help="use no GPU, to try the command on a small system")
    # Measuring converts too, and does so while OpenMM gets ready.
    stages = [stage for stage in STAGES if stage != "convert"]
    parser.set_defaults(systems=list(CASES), codes=CODES, stages=stages)
    options = parser.parse_args()
    if not 0 < options.seconds < math.inf:
        parser.error("--seconds must be positive and finite")
    if options.cores < 1:
        parser.error("--cores must be positive")
    options.work = options.work.absolute()
    options.out = options.out or options.work
    return options


def find_program(name: str | Path, option: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise BenchError(f"cannot find the program {name}; give {option}")
    return Path(found).absolute()


def find_ours(options: argparse.Namespace, name: str) -> Path:
    return find_program(options.prefix / "bin" / name if options.prefix else name, "--prefix")


def run_stages(options: argparse.Namespace) -> None:
    """All but the report, which needs no more than Python. What can be missing is sought first."""
    from mdpeers import stages
    from mdpeers.gromacs_inputs import find_gmx

    wanted, codes = set(options.stages), options.codes
    on_gpu = not options.cpu and bool(wanted & {"equilibrate", "reference", "measure"})
    machine = describe_machine(options.cores, on_gpu)
    versions, cumd, gmx = {}, Path("cumd"), None
    if wanted & {"equilibrate", "measure"}:
        cumd = find_ours(options, "cumd")
        versions[PINNED] = run(cumd, "--version").split()[-1]
    if "measure" in wanted and "openmm" in codes:
        from mdpeers.openmm_peer import VERSION

        versions[OPENMM] = VERSION
    if wanted & {"convert", "measure"} and "gromacs" in codes:
        gmx = find_gmx(find_program(options.gmx, "--gmx"), find_ours(options, "cuprobe"))
        versions[GROMACS] = gmx.version()
    shared = (options.work, options.examples, cumd, options.seconds, options.cores, options.cpu)
    jobs = [Job(CASES[name], *shared) for name in options.systems]

    if "build" in wanted:
        stages.build(jobs)
    if "equilibrate" in wanted:
        stages.equilibrate(jobs)
    if "reference" in wanted and "measure" not in wanted:
        stages.reference(jobs)
    if "convert" in wanted and gmx:
        stages.convert(jobs, gmx)
    if "measure" in wanted:
        command = shlex.join(sys.argv)
        results = Results(
            schema=SCHEMA, command=command, machine=machine, versions=versions, systems={}
        )
        options.out.mkdir(parents=True, exist_ok=True)
        for name, system in stages.measure(jobs, "cubridge" in codes, "openmm" in codes, gmx):
            results["systems"][name] = system
            write_report(options.out, results)  # so that a run that is cut short keeps its figures


def main() -> None:
    options = parse_options()
    try:
        if options.stages != ["report"]:
            run_stages(options)
        if "report" in options.stages:
            results = read_results(options.out)
            write_report(options.out, results)
            print(markdown(results))
    except ImportError as error:
        sys.exit(f"error: {error}; docs/benchmark-md.md says what to install")
    except (BenchError, OSError, lzma.LZMAError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    say("done")


if __name__ == "__main__":
    main()
