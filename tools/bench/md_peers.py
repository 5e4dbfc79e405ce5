#!/usr/bin/env python3
"""Times cubridge, OpenMM and GROMACS on one GPU, and gives each one's force error.

It writes results.json, results.md and results.svg. docs/benchmark-md.md is the manual.
"""

import argparse
import lzma
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mdpeers.cases import CASES, DEFAULT_CASES, GROMACS, OPENMM, PROTOCOLS, SYSTEMS
from mdpeers.choices import parse_choice
from mdpeers.machine import describe_machine
from mdpeers.report import read_results, write_report
from mdpeers.results import PINNED, SCHEMA, Results
from mdpeers.table import markdown
from mdpeers.work import BenchError, Job, run, say

STAGES = ("build", "equilibrate", "reference", "convert", "measure", "report")
CODES = ("cubridge", "openmm", "gromacs")
LONGEST_SECONDS = 1_000_000


def some_of(names: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        for name in chosen:
            if name not in names:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(names)}")
        return [*dict.fromkeys(chosen)]

    return parse


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, required=True, metavar="DIR", help="keeps the prepared inputs")
    add("--out", type=Path, metavar="DIR", help="gets the results; by default, the work folder")
    add("--prefix", type=Path, metavar="DIR", help="of cubridge; by default cumd is on PATH")
    add("--baseline", type=Path, metavar="DIR", help="another cubridge, to set beside replicas")
    add("--gmx", default="gmx", metavar="PROGRAM", help="a CUDA build of GROMACS; gmx")
    add("--examples", type=Path, metavar="DIR", help="OpenMM's; by default, this environment's")
    suffixes = ", ".join(protocol.suffix for protocol in PROTOCOLS if protocol.suffix)
    cases = f"in this order; each is one of {', '.join(SYSTEMS)}, and may end in {suffixes}"
    add("--cases", "--systems", type=some_of(list(CASES)), metavar="A,B", help=cases)
    for option, names in (("--codes", CODES), ("--stages", STAGES)):
        add(option, type=some_of(names), metavar="A,B", help=f"some of {','.join(names)}")
    tried = "the values of a peer's setting, in place of the usual; repeat it"
    add(
        "--try",
        type=parse_choice,
        action="append",
        dest="chosen",
        metavar="[CASE:]NAME=A,B",
        help=tried,
    )
    add("--timeout", type=float, metavar="S", help="for each program and trial; by default, none")
    add("--seconds", type=float, default=1.5, help="timed for a figure, and half in a sweep; 1.5")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="to use; by default, all")
    add("--cpu", action="store_true", help="use no GPU, to try the command on a small system")
    # Measuring converts too, and does so while OpenMM gets ready.
    stages = [stage for stage in STAGES if stage != "convert"]
    parser.set_defaults(cases=DEFAULT_CASES, chosen=[], codes=CODES, stages=stages)
    return parser


def parse_options() -> argparse.Namespace:
    parser = make_parser()
    options = parser.parse_args()
    for name, value in (("--seconds", options.seconds), ("--timeout", options.timeout)):
        if value is not None and not 0 < value <= LONGEST_SECONDS:
            parser.error(f"{name} must be positive, and at most {LONGEST_SECONDS}")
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


def ours(options: argparse.Namespace, name: str) -> Path:
    return Path(options.prefix, "bin", name) if options.prefix else Path(name)


def make_jobs(options: argparse.Namespace, cumd: Path, baseline: Path | None) -> list[Job]:
    shared = (options.work, options.examples, cumd, options.seconds, options.cores, options.cpu)
    chosen, timeout = tuple(options.chosen), options.timeout
    return [Job(CASES[name], *shared, chosen, baseline, timeout) for name in options.cases]


def run_stages(options: argparse.Namespace) -> None:
    """All but the report, which needs no more than Python. What can be missing is sought first."""
    from mdpeers import stages
    from mdpeers.gromacs_inputs import find_gmx

    wanted, codes = set(options.stages), options.codes
    on_gpu = not options.cpu and bool(wanted & {"equilibrate", "reference", "measure"})
    machine = describe_machine(options.cores, on_gpu)
    versions, cumd, baseline, gmx = {}, Path("cumd"), None, None
    if wanted & {"equilibrate", "measure"}:
        cumd = find_program(ours(options, "cumd"), "--prefix")
        versions[PINNED] = run(cumd, "--version").split()[-1]
    if "measure" in wanted and options.baseline:
        baseline = find_program(options.baseline / "bin/cumd", "--baseline")
        versions["baseline cubridge"] = run(baseline, "--version").split()[-1]
    if "measure" in wanted and "openmm" in codes:
        from mdpeers.openmm_peer import VERSION

        versions[OPENMM] = VERSION
    if wanted & {"convert", "measure"} and "gromacs" in codes:
        gmx = find_gmx(
            find_program(options.gmx, "--gmx"), ours(options, "cuprobe"), options.timeout
        )
        versions[GROMACS] = gmx.version()
    jobs = make_jobs(options, cumd, baseline)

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
