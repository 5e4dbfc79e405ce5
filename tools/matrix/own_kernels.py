"""The cells that run examples/provider, as cubridge_add_provider() has built and installed it."""

import re
from collections.abc import Callable
from pathlib import Path

from assertions import Outcome
from cells import CELLS, Cell
from expectations import best_set, reason_for_cpu
from forwarding import machine_with
from hosts import HOSTS, NO_DRIVER, RECENT, Host
from machines import Machine

# The test driver has no memory, nor what CUDA's runtime starts with. Only a CUDA module meets that.
NO_MEMORY = ["error[cuda-error]"]
NO_RUNTIME = ["error[driver-too-old]"]


def run_example(machine: Machine, name: str) -> tuple[int, list[str], list[str]]:
    """The exit status, the lines printed, and the diagnostics."""
    result = machine.run(f"matrix/example/bin/{name}")
    diagnostics = re.findall(r"^\w+\[[a-z-]+\]", result.stderr, re.MULTILINE)
    return result.returncode, result.stdout.splitlines(), diagnostics


def check_example(outcome: Outcome, machine: Machine, cell: Cell, host: Host) -> None:
    has_gpu = bool(host.majors) and host.has_code
    if chosen := best_set(cell, host) if has_gpu else None:
        opened = f"cuda{chosen.main.major}, with cuBLAS {chosen.version('cublas')}"
        layer = (1, [opened], NO_RUNTIME)
    else:
        warning = f"warning[{reason_for_cpu(cell, host)}]"
        layer = (0, ["cpu, with plain loops", "14 2 6 0"], [warning])
    outcome.expect(f"layer, on {host.title}", run_example(machine, "layer"), layer)

    saxpy = (1, [], NO_MEMORY) if has_gpu else (0, ["cpu: 12 24 36"], layer[2])
    outcome.expect(f"saxpy, on {host.title}", run_example(machine, "saxpy"), saxpy)


def example_in(name: str, hosts: list[Host]) -> Callable[[Outcome, Path], None]:
    def check(outcome: Outcome, prefix: Path) -> None:
        cell = CELLS[name]()
        for host in hosts:
            with machine_with(cell, host, prefix) as machine:
                check_example(outcome, machine, cell, host)

    return check


OWN_KERNEL_CELLS = {
    **{
        f"own-{name}": example_in(name, [RECENT, NO_DRIVER])
        for name in ("11.8", "12.0", "12.9", "13", "no-cuda")
    },
    "own-together": example_in("together", [host for host in HOSTS if host.sm < 100]),
}
