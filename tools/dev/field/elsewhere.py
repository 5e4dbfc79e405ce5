"""Compares a check for another machine with a check on a machine of that kind."""

import json

from sandbox import Sandbox
from setups import R470, R535, R550, R575, R580

MACHINES = [(R470, "70"), (R535, "70,80"), (R550, "90"), (R575, "120"), (R580, "61"), (R580, "90")]


def verdict(box: Sandbox, *arguments: str) -> str:
    """The verdict, with the codes of the errors and the warnings."""
    result = box.run("cuprobe", "check", "--json", *arguments)
    if not result.stdout:
        return result.stderr
    report = json.loads(result.stdout)
    codes = [found["code"] for found in report["diagnostics"] if found["severity"] != "note"]
    return " ".join([report["verdict"], *codes])


def compare(box: Sandbox, module: str) -> tuple[bool, str]:
    """Whether all agree, and a line for each machine."""
    truths = []
    for number, (driver, gpus) in enumerate(MACHINES):
        box.install_driver(driver, gpus)
        truths.append(verdict(box, module))
        box.run("cuprobe", "profile", "--out", f"{number}.json").check_returncode()
    box.remove_driver()

    agree, lines = True, []
    for number, ((driver, gpus), truth) in enumerate(zip(MACHINES, truths, strict=True)):
        branch = driver.release.split(".")[0]
        lines.append(f"driver {branch}, sm {gpus}: {truth}")
        for options in (["--driver", branch, "--arch", gpus], ["--on", f"{number}.json"]):
            if (said := verdict(box, *options, module)) != truth:
                agree = False
                lines.append(f"  but with {options[0]}: {said}")
    return agree, "\n".join(["", *lines])
